/* What Teasel adds to tee-supplicant. docs/internals/supplicant.md gives the reasons for its rules. */
#ifndef TEASEL_H
#define TEASEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <tee_client_api.h>

#ifndef __aligned
#define __aligned(x) __attribute__((__aligned__(x)))
#endif
#include <linux/tee.h>

#define INDEX_NAME "dirf.db"
#define FILE_NAME_SIZE 32
#define KERNEL_TABLE "/proc/self/mounts"

/* Codes that OP-TEE passes on to the TA. tas/optee/src/storage.rs reads them. */
#define ERROR_CORRUPT 0xf0100001
#define ERROR_UNAVAILABLE 0xf0100003
#define ERROR_READ_ONLY 0xf0100004

static inline bool is_same_file(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

/* driver.c */

/* The most parameters that the driver sends, with the one that holds the request's number. */
#define MOST_PARAMS 5
/* Far more buffers than OP-TEE's threads can use at once. Killed clients leave the rest behind. */
#define MOST_BUFFERS 64

/* A request, which the driver withdraws if its client is killed. */
struct request {
	int device;
	uint64_t id;
	/* Once this is set, the number may be another request's, and must not be answered. */
	bool withdrawn;
};

/* Answers with `result` and `count` empty parameters. Returns 0 or an errno. */
int request_answer(const struct request *request, uint32_t result, size_t count);
bool request_is_wanted(struct request *request);

/* service.c */

/* Starts the standby, tells clients that we are running, and looks for the store. */
void service_start(int device);

/* files.c */

/* What one call into the TEE has done so far. OP-TEE uses one buffer for all its files. */
struct call {
	/* The object that it created last, and how often it has tried to commit the index since. */
	char created[FILE_NAME_SIZE];
	unsigned int commits;
	/* The handle of the object that it opened last, until that proves readable or is committed. */
	uint32_t unproven;
	/* Something failed, and OP-TEE may be about to discard an object for that. */
	bool failed;
	bool found_disk_full;
};

TEEC_Result files_process(struct request *request, size_t count, struct tee_ioctl_param *params);
/* Defined by optee-client.patch. NULL if the buffer is not ours, or no longer. */
struct call *tee_supp_param_to_call(struct tee_ioctl_param *param);

/* store.c */

/* The directory of the store. */
const char *store_path(void);
/* Takes up whichever store is there now. Gives ITEM_NOT_FOUND only if a new one may be started. */
TEEC_Result store_find(void);
/* Starts a new store, if there may be one, and returns its empty index. */
TEEC_Result store_create(int *index);
/* Fails unless the store is still that of the open `index`, or with -1 the one last found. */
TEEC_Result store_confirm(int index);
/* Tells of a change of our own to the index, which gives the TAs no cause to read it again. */
void store_note_write(int index);
/* Recognises and answers a TA's question of whether the store has changed. */
bool store_is_asked(size_t count, const struct tee_ioctl_param *params);
TEEC_Result store_answer(struct tee_ioctl_param *params);

/* marks.c */

/* The path of the store that this device has used, or NULL. */
const char *marks_load(const char *chosen_path);
/* A file system that must be mounted before the store at `path` can be there, or NULL. */
const char *marks_awaited_mount(const char *path);
/* Whether `path` is on a disk that `teasel disk` opens, with a secret from the store. */
bool marks_needs_store(const char *path);
/* Whether there was a store at `path`, which was not removed to reset the device. */
bool marks_expect_store(const char *path);
void marks_record(const char *path);

/* ram.c */

/* Whether files at `path`, which need not exist yet, are known to be kept in RAM alone. */
bool ram_holds(const char *path);

/* reserve.c */

void reserve_fill(void);
void reserve_release(void);

/* report.c */

#define RUN_DIRECTORY "/run/teasel-supplicant"

/* Logs a failure, leaves it for `teasel doctor`, and returns `result`. */
TEEC_Result report(TEEC_Result result, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* Reports errno for `path`, and returns its code. That is never ITEM_NOT_FOUND. */
TEEC_Result report_errno(const char *path);
/* Replaces a small file that anyone may read, atomically. */
bool write_note(const char *directory, const char *name, const char *text);
/* Makes the names in a directory durable. Returns 0, or -1 with errno set. */
int sync_directory(const char *path);

#endif
