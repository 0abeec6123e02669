/*
 * Serves OP-TEE's requests for files, in place of tee_supp_fs.c.
 *
 * OP-TEE answers many a passing failure by discarding an object or the whole index. The files are
 * encrypted, so such a request is known by what came before it in the same call, and is refused.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <optee_msg_supplicant.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <tee_supplicant.h>
#include <time.h>
#include <unistd.h>

#include "teasel.h"

/* A write below this offset is to a file's header, and commits all writes before it. */
#define HEADER_END 4096
/* OP-TEE reads beyond this offset only in a file that it has authenticated. */
#define DATA_START 8192

/* An open file. There is one for each name, so a killed client's does not pile up. */
struct file {
	LIST_ENTRY(file) link;
	char name[FILE_NAME_SIZE], path[PATH_MAX];
	/* OP-TEE may still hold a descriptor of the last supplicant's, so it is never given one. */
	uint32_t handle;
	int fd;
	unsigned int opens;
	/* Why it cannot be written until it is opened again, or 0. */
	int write_error;
	bool is_new;
	/* What of an object has yet to reach the disk. */
	bool has_unsaved_data, has_unsaved_name;
};

static LIST_HEAD(, file) files;

static bool is_index(const char *name)
{
	return !strcmp(name, INDEX_NAME);
}

static struct file *by_handle(uint64_t handle)
{
	struct file *file;

	LIST_FOREACH(file, &files, link)
		if (file->handle == handle)
			break;
	return file;
}

static struct file *by_name(const char *name)
{
	struct file *file;

	LIST_FOREACH(file, &files, link)
		if (!strcmp(file->name, name))
			break;
	return file;
}

/* OP-TEE may keep the index open for ever. Its names mean other objects in another store. */
static TEEC_Result confirm_store(void)
{
	const struct file *index = by_name(INDEX_NAME);

	return store_confirm(index ? index->fd : -1);
}

static void forget(struct file *file)
{
	if (file) {
		LIST_REMOVE(file, link);
		close(file->fd);
		free(file);
	}
}

/* Counts on from the time since boot, which passes any earlier supplicant's handles. */
static uint32_t new_handle(void)
{
	static uint32_t last;
	struct timespec now;

	if (!last && !clock_gettime(CLOCK_BOOTTIME, &now))
		last = (uint64_t)now.tv_sec * 100000 + now.tv_nsec / 10000;
	return ++last & INT32_MAX;
}

static bool are_one_file(int one, int other)
{
	struct stat a, b;

	return !fstat(one, &a) && !fstat(other, &b) && is_same_file(&a, &b);
}

/* Takes over a file that has just been opened, and gives OP-TEE its handle. */
static TEEC_Result keep(const struct file *opened, struct tee_ioctl_param *handle)
{
	struct file *file = by_name(opened->name);
	struct file *kept = malloc(sizeof(*kept));

	if (!kept) {
		close(opened->fd);
		return TEEC_ERROR_OUT_OF_MEMORY;
	}
	*kept = *opened;
	/* OP-TEE opens the index only once at a time, but an object as often as it is asked. */
	if (file && !kept->is_new && !is_index(kept->name) && are_one_file(file->fd, kept->fd)) {
		kept->handle = file->handle;
		kept->opens = file->opens;
		kept->has_unsaved_data = file->has_unsaved_data;
		kept->has_unsaved_name = file->has_unsaved_name;
	} else {
		kept->handle = new_handle();
	}
	kept->opens++;
	forget(file);
	LIST_INSERT_HEAD(&files, kept, link);
	handle->a = kept->handle;
	return TEEC_SUCCESS;
}

static void locate(struct file *file)
{
	snprintf(file->path, sizeof(file->path), "%s/%s", store_path(), file->name);
}

static TEEC_Result open_file(struct call *call, struct file *file)
{
	TEEC_Result result = is_index(file->name) ? store_find() : confirm_store();

	/* OP-TEE closes the index when it gives up on an object. */
	call->failed |= is_index(file->name) && call->unproven;
	if (result)
		return result;
	locate(file);
	file->fd = is_index(file->name) ? open(file->path, O_RDWR | O_DSYNC | O_CLOEXEC) :
					  open(file->path, O_RDWR | O_CLOEXEC);
	if (file->fd < 0 && (errno == EROFS || errno == EACCES || errno == EPERM)) {
		file->write_error = errno;
		file->fd = open(file->path, O_RDONLY | O_CLOEXEC);
	}
	if (file->fd < 0 && errno == ENOENT && !is_index(file->name))
		return report(TEEC_ERROR_ITEM_NOT_FOUND, "%s is missing", file->path);
	return file->fd < 0 ? report_errno(file->path) : TEEC_SUCCESS;
}

static TEEC_Result create_object(struct call *call, struct file *file)
{
	TEEC_Result result = confirm_store();

	if (result)
		return result;
	/* A TA asks for the reserve by trying again, which Teasel's do only to delete. */
	if (call->found_disk_full)
		reserve_release();
	else
		reserve_fill();
	strcpy(call->created, file->name);
	call->commits = 0;
	locate(file);
	file->fd = open(file->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (file->fd < 0)
		return report_errno(file->path);
	/* In a store that was mounted just now, the name would be another object's. */
	result = confirm_store();
	if (!result && ftruncate(file->fd, 0))
		result = report_errno(file->path);
	return result;
}

static TEEC_Result create_file(struct call *call, struct file *file)
{
	TEEC_Result result = is_index(file->name) ? store_create(&file->fd) : create_object(call, file);

	file->is_new = true;
	locate(file);
	file->has_unsaved_name = !is_index(file->name);
	if (!result && is_index(file->name) && sync_directory(store_path()))
		result = report_errno(store_path());
	return result;
}

static TEEC_Result remove_file(const struct call *call, struct file *file)
{
	/* One commit after its creation, the index may name an object, whatever OP-TEE was told. */
	if (is_index(file->name) || (!strcmp(file->name, call->created) && call->commits == 1))
		return TEEC_ERROR_ACCESS_DENIED;
	int directory = open(store_path(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (directory < 0)
		return report_errno(store_path());
	TEEC_Result result = confirm_store();

	locate(file);
	if (!result && unlinkat(directory, file->name, 0))
		result = errno == ENOENT ? TEEC_ERROR_ITEM_NOT_FOUND : report_errno(file->path);
	close(directory);
	if (!result) {
		forget(by_name(file->name));
		reserve_fill();
	}
	return result;
}

/* Serves a request that names a file. */
static TEEC_Result by_file_name(struct request *request, struct call *call, size_t count,
				struct tee_ioctl_param *params)
{
	const char *name = tee_supp_param_to_va(params + 1);
	size_t size = MEMREF_SIZE(params + 1);
	struct file file = { .fd = -1 };

	if (size && *name == '/')
		name++, size--;
	memcpy(file.name, name, size < sizeof(file.name) ? size : sizeof(file.name));
	if (!memchr(file.name, '\0', sizeof(file.name)) || !*file.name || *file.name == '.' ||
	    strchr(file.name, '/') || count != (params->a == OPTEE_MRF_REMOVE ? 2 : 3))
		return TEEC_ERROR_BAD_PARAMETERS;
	if (params->a != OPTEE_MRF_OPEN && !request_is_wanted(request))
		return TEEC_ERROR_COMMUNICATION;
	if (params->a == OPTEE_MRF_REMOVE)
		return remove_file(call, &file);

	TEEC_Result result = (params->a == OPTEE_MRF_OPEN ? open_file : create_file)(call, &file);

	if (result) {
		if (file.fd >= 0)
			close(file.fd);
		return result;
	}
	result = keep(&file, params + 2);
	if (!is_index(file.name)) {
		call->failed = false;
		call->unproven = params[2].a;
	}
	return result;
}

static TEEC_Result read_file(struct call *call, const struct file *file, off_t offset,
			     struct tee_ioctl_param *buffer)
{
	char *data = tee_supp_param_to_va(buffer);
	size_t done = 0;

	if (file->handle == call->unproven && !file->is_new && offset >= DATA_START)
		call->unproven = 0;
	while (done < MEMREF_SIZE(buffer)) {
		ssize_t got = pread(file->fd, data + done, MEMREF_SIZE(buffer) - done, offset + done);

		if (got < 0)
			return report_errno(file->path);
		if (!got)
			break;
		done += got;
	}
	MEMREF_SIZE(buffer) = done;
	return TEEC_SUCCESS;
}

static TEEC_Result write_all(const struct file *file, off_t offset, const char *data, size_t size)
{
	errno = file->write_error;
	if (errno)
		return report_errno(file->path);
	for (size_t done = 0; done < size;) {
		ssize_t written = pwrite(file->fd, data + done, size - done, offset + done);

		if (written < 0)
			return report_errno(file->path);
		done += written;
	}
	return TEEC_SUCCESS;
}

/*
 * An object's new version counts only once the index has its hash, so it need not be on the disk
 * before. Saving each write would cost a commit of the file system's journal for each.
 */
static TEEC_Result save_objects(void)
{
	struct file *file;

	LIST_FOREACH(file, &files, link) {
		bool failed = (file->has_unsaved_data && fdatasync(file->fd)) ||
			      (file->has_unsaved_name && sync_directory(store_path()));

		file->has_unsaved_data = file->has_unsaved_name = false;
		if (failed) {
			/* OP-TEE's next write would go over the version that the index still names. */
			file->write_error = errno;
			return report_errno(file->path);
		}
	}
	return TEEC_SUCCESS;
}

static TEEC_Result write_index(struct call *call, const struct file *index, off_t offset,
			       const char *data, size_t size)
{
	bool commits = offset < HEADER_END;
	bool gave_up = call->unproven && !by_handle(call->unproven);

	if (!index->is_new && (call->failed || gave_up))
		return TEEC_ERROR_ACCESS_DENIED;
	TEEC_Result result = save_objects();

	if (!result)
		result = confirm_store();
	if (result)
		return result;
	if (commits) {
		call->commits++;
		call->unproven = 0;
	}
	result = write_all(index, offset, data, size);
	if (!result && (commits || !index->is_new))
		store_note_write(index->fd);
	return result;
}

static TEEC_Result write_file(struct request *request, struct call *call, struct file *file,
			      off_t offset, struct tee_ioctl_param *buffer)
{
	TEEC_Result result = TEEC_ERROR_COMMUNICATION;
	size_t size = MEMREF_SIZE(buffer);
	char *data = malloc(size);

	if (!data)
		return TEEC_ERROR_OUT_OF_MEMORY;
	/* OP-TEE reuses the buffer as soon as the request is withdrawn, so copy it and then ask. */
	memcpy(data, tee_supp_param_to_va(buffer), size);
	if (request_is_wanted(request)) {
		/* The call has gone on to another object. */
		if (!is_index(file->name) && file->handle != call->unproven) {
			call->failed = false;
			call->unproven = 0;
		}
		file->has_unsaved_data = !is_index(file->name);
		result = is_index(file->name) ? write_index(call, file, offset, data, size) :
						write_all(file, offset, data, size);
	}
	free(data);
	return result;
}

static TEEC_Result truncate_file(struct request *request, const struct file *file, off_t size)
{
	if (is_index(file->name))
		return TEEC_ERROR_ACCESS_DENIED;
	if (!request_is_wanted(request))
		return TEEC_ERROR_COMMUNICATION;
	errno = file->write_error;
	return errno || ftruncate(file->fd, size) ? report_errno(file->path) : TEEC_SUCCESS;
}

static TEEC_Result dispatch(struct request *request, struct call *call, size_t count,
			    struct tee_ioctl_param *params)
{
	struct file *file = by_handle(params->b);

	switch (params->a) {
	case OPTEE_MRF_OPEN:
	case OPTEE_MRF_CREATE:
	case OPTEE_MRF_REMOVE:
		return call ? by_file_name(request, call, count, params) : TEEC_ERROR_COMMUNICATION;
	case OPTEE_MRF_READ:
		return call && file ? read_file(call, file, params->c, params + 1) : ERROR_UNAVAILABLE;
	case OPTEE_MRF_WRITE:
		return call && file ? write_file(request, call, file, params->c, params + 1) :
				      ERROR_UNAVAILABLE;
	case OPTEE_MRF_TRUNCATE:
		return file ? truncate_file(request, file, params->c) : ERROR_UNAVAILABLE;
	case OPTEE_MRF_CLOSE:
		if (file && !--file->opens)
			forget(file);
		return TEEC_SUCCESS;
	default:
		/* OP-TEE renames and lists objects in its index. */
		return TEEC_ERROR_NOT_SUPPORTED;
	}
}

TEEC_Result files_process(struct request *request, size_t count, struct tee_ioctl_param *params)
{
	if (!count || !tee_supp_param_is_value(params))
		return TEEC_ERROR_BAD_PARAMETERS;
	struct call *call = count > 1 ? tee_supp_param_to_call(params + 1) : NULL;
	TEEC_Result result = dispatch(request, call, count, params);

	if (call && result) {
		call->failed = true;
		call->found_disk_full |= result == TEEC_ERROR_STORAGE_NO_SPACE;
	}
	return result;
}
