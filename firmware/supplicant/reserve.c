/* Disk space that is set aside, because deleting a key writes its object anew. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "teasel.h"

#define NAME ".reserve"
/* For the index's new blocks, and the file system's own. */
#define MARGIN (32 * 1024)

static off_t largest_object(DIR *directory)
{
	struct dirent *entry;
	struct stat file;
	off_t largest = 0;

	while ((entry = readdir(directory)))
		if (entry->d_name[0] != '.' && strcmp(entry->d_name, INDEX_NAME) &&
		    !fstatat(dirfd(directory), entry->d_name, &file, 0) &&
		    file.st_blocks * 512 > largest)
			largest = file.st_blocks * 512;
	return largest;
}

/* Takes as much as it can get. */
void reserve_fill(void)
{
	DIR *directory = opendir(store_path());

	if (!directory)
		return;
	off_t wanted = largest_object(directory) + MARGIN;
	int fd = openat(dirfd(directory), NAME, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	closedir(directory);
	if (fd < 0)
		return;
	for (off_t size = lseek(fd, 0, SEEK_END); size >= 0 && size < wanted;) {
		uint32_t block[1024];

		/* Zeroes would take no space on a file system that compresses. */
		for (size_t n = 0; n < sizeof(block) / sizeof(*block); n++)
			block[n] = mrand48();
		ssize_t written = write(fd, block, sizeof(block));

		size = written > 0 ? size + written : -1;
	}
	close(fd);
}

void reserve_release(void)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/" NAME, store_path());
	if (!unlink(path))
		sync_directory(store_path());
}
