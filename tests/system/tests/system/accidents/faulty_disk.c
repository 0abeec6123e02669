/* Preloaded into tee-supplicant, it fails once with EIO where a file /tmp/fail-STEP asks it to. */
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static int index_fd = -1;
static bool is_creating;

static bool fails(const char *request)
{
	if (unlink(request))
		return false;
	errno = EIO;
	return true;
}

int open64(const char *path, int flags, ...)
{
	const char *name = basename(path);
	bool is_index = !strcmp(name, "dirf.db"), is_object = isdigit(*name);
	mode_t mode = 0;

	if (flags & O_CREAT) {
		va_list arguments;

		va_start(arguments, flags);
		mode = va_arg(arguments, mode_t);
		va_end(arguments);
	}
	if ((is_index && fails("/tmp/fail-open-index")) || (is_object && fails("/tmp/fail-open-object")))
		return -1;
	int fd = syscall(SYS_openat, AT_FDCWD, path, flags | O_LARGEFILE, mode);

	if (is_index && (flags & O_RDWR))
		index_fd = fd;
	if (is_index || is_object)
		is_creating = is_object && (flags & O_CREAT);
	return fd;
}

ssize_t pread64(int fd, void *data, size_t size, off64_t offset)
{
	if (fd != index_fd && fails("/tmp/fail-read-object"))
		return -1;
	if (fd == index_fd && fails(is_creating ? "/tmp/fail-find-old-object" : "/tmp/fail-read-index"))
		return -1;
	return preadv64(fd, &(struct iovec){ data, size }, 1, offset);
}

ssize_t pwrite64(int fd, const void *data, size_t size, off64_t offset)
{
	if (fails(fd == index_fd ? "/tmp/fail-write-index" : "/tmp/fail-write-object"))
		return -1;
	ssize_t written = pwritev64(fd, &(struct iovec){ (void *)data, size }, 1, offset);

	/* The header has been written, but OP-TEE is not to know. */
	return fd == index_fd && offset < 4096 && fails("/tmp/fail-after-commit") ? -1 : written;
}
