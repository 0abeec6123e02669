/* Failures in words and in codes, and the small files that outlast the process. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "teasel.h"

TEEC_Result report(TEEC_Result result, const char *format, ...)
{
	static char last[512];
	char text[sizeof(last)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (strcmp(text, last)) {
		strcpy(last, text);
		fprintf(stderr, "tee-supplicant: %s\n", text);
		write_note(RUN_DIRECTORY, "failure", text);
	}
	return result;
}

static TEEC_Result code_of(int error)
{
	switch (error) {
	case ENOSPC:
	case EDQUOT:
		return TEEC_ERROR_STORAGE_NO_SPACE;
	case EROFS:
		return ERROR_READ_ONLY;
	case EACCES:
	case EPERM:
		return TEEC_ERROR_ACCESS_DENIED;
	default:
		return ERROR_UNAVAILABLE;
	}
}

TEEC_Result report_errno(const char *path)
{
	return report(code_of(errno), "%s: %m", path);
}

bool write_note(const char *directory, const char *name, const char *text)
{
	char path[PATH_MAX], draft[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	snprintf(draft, sizeof(draft), "%s/%s.new", directory, name);
	if (!mkdir(directory, 0755))
		chmod(directory, 0755);
	int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);

	if (fd < 0)
		return false;
	bool is_written = !fchmod(fd, 0644) && dprintf(fd, "%s\n", text) > 0 && !fsync(fd);

	close(fd);
	return is_written && !rename(draft, path) && !sync_directory(directory);
}

int sync_directory(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		return -1;
	/* Some file systems have nothing to do for a directory, and say so. */
	int result = fsync(fd) && errno != EINVAL ? -1 : 0;

	close(fd);
	return result;
}
