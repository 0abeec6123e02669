/* Finds the store, and tells one that is absent, hidden or replaced from a new device's. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <tee_supplicant.h>
#include <time.h>
#include <unistd.h>

#include "teasel.h"

/* Loading any TA makes these: OP-TEE's lists of installed TAs and of their versions. */
#define OPTEES_OWN_OBJECTS 2
/* The index starts with two copies of its header, which are blank until it is first committed. */
#define HEADERS_SIZE 136

/* Where a supplicant keeps the store unless told: Debian's, OP-TEE's own, and that before 4.4. */
static const char *const usual_paths[] = { "/var/lib/optee-client/data/tee", "/var/lib/tee",
					   "/data/tee", NULL };
/* The plugin that the TAs ask, 7ea5e100-5107-4e00-8000-000000000001, as OP-TEE sends it. */
static const uint32_t plugin_uuid[] = { 0x00e1a57e, 0x004e0751, 0x00000080, 0x01000000 };

static char path[PATH_MAX / 2], index_path[PATH_MAX];
static bool is_path_settled;
/* The index as we last saw or left it, and whether its store holds anything worth keeping. */
static struct stat known;
static bool is_in_use;
/* The store would be gone at the next boot, and nobody has asked for that. */
static bool is_volatile;
/* Changes whenever anyone else has changed the store. */
static uint32_t generation;

const char *store_path(void)
{
	return path;
}

static void set_path(const char *new_path)
{
	size_t length = strlen(new_path);

	while (length > 1 && new_path[length - 1] == '/')
		length--;
	snprintf(path, sizeof(path), "%.*s", (int)length, new_path);
	snprintf(index_path, sizeof(index_path), "%s/" INDEX_NAME, path);
}

static void initialise(void)
{
	const char *chosen = supplicant_params.fs_parent_path;
	struct timespec now;

	/* No TA may take this process's first number for the last one's. */
	clock_gettime(CLOCK_BOOTTIME, &now);
	generation = now.tv_sec * 1000 + now.tv_nsec / 1000000;
	is_path_settled = *chosen;
	set_path(is_path_settled ? chosen : *usual_paths);
	const char *used = marks_load(is_path_settled ? path : NULL);

	if (used) {
		set_path(used);
		is_path_settled = true;
	}
}

/* Returns -1 with errno set if it cannot tell. An object's name is a number in hexadecimal. */
static int count_objects(void)
{
	DIR *directory = opendir(path);
	struct dirent *entry;
	int count = 0;

	if (!directory)
		return errno == ENOENT ? 0 : -1;
	errno = 0;
	while ((entry = readdir(directory)))
		count += !entry->d_name[strspn(entry->d_name, "0123456789abcdef")];
	int error = errno;

	closedir(directory);
	errno = error;
	return error ? -1 : count;
}

/* Takes the usual place whose store was used last, or else one that awaits a mount or exists. */
static void choose_path(void)
{
	const char *best = *usual_paths;
	int64_t best_rank = 0;
	struct stat file;

	for (const char *const *usual = usual_paths; *usual; usual++) {
		int64_t rank = 0;

		set_path(*usual);
		if (count_objects() > OPTEES_OWN_OBJECTS && !stat(index_path, &file))
			rank = 3 + (int64_t)file.st_mtime;
		else if (marks_needs_store(path))
			continue;
		else if (marks_awaited_mount(path))
			rank = 2;
		else if (!stat(path, &file) && !ram_holds(path))
			rank = 1;
		if (rank > best_rank) {
			best = *usual;
			best_rank = rank;
		}
	}
	set_path(best);
}

static bool is_unchanged(void)
{
	struct stat index;

	return !stat(index_path, &index) && is_same_file(&index, &known) &&
	       index.st_ctim.tv_sec == known.st_ctim.tv_sec &&
	       index.st_ctim.tv_nsec == known.st_ctim.tv_nsec;
}

/* Returns -1 with errno set if it cannot tell. */
static int has_committed_index(void)
{
	static const char blank[HEADERS_SIZE];
	char headers[HEADERS_SIZE] = { 0 };
	int fd = open(index_path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return errno == ENOENT ? 0 : -1;
	int result = read(fd, headers, sizeof(headers)) < 0 ? -1 :
							      !!memcmp(headers, blank, sizeof(blank));

	close(fd);
	return result;
}

static void take_into_use(void)
{
	marks_record(path);
	is_in_use = is_path_settled = true;
}

TEEC_Result store_find(void)
{
	if (!*path)
		initialise();
	/* A disk may yet bring the store to another of the usual places. */
	if (is_unchanged() && (!is_volatile || is_path_settled))
		return TEEC_SUCCESS;
	known = (struct stat){ 0 };
	is_in_use = false;
	generation++;
	if (!is_path_settled)
		choose_path();
	is_volatile = !*supplicant_params.fs_parent_path && ram_holds(path);

	const char *mount = marks_awaited_mount(path);

	if (mount)
		return report(ERROR_UNAVAILABLE, "%s, which holds the store, is not mounted", mount);
	int objects = count_objects();

	if (objects < 0)
		return report_errno(path);
	int has_index = has_committed_index();

	if (has_index < 0)
		return report_errno(index_path);
	if (objects && !has_index)
		return report(ERROR_CORRUPT, "%s has lost its index, " INDEX_NAME, path);
	if (objects > OPTEES_OWN_OBJECTS)
		take_into_use();
	else if (marks_expect_store(path))
		return report(ERROR_UNAVAILABLE, "this device has a store, but it is not in %s", path);
	if (!has_index)
		return TEEC_ERROR_ITEM_NOT_FOUND;
	return stat(index_path, &known) ? report_errno(index_path) : TEEC_SUCCESS;
}

static int make_directories(const char *directory)
{
	char copy[sizeof(path)];
	const char *parent = dirname(strcpy(copy, directory));

	if (!mkdir(directory, 0700))
		return sync_directory(parent);
	if (errno != ENOENT)
		return errno == EEXIST ? 0 : -1;
	return make_directories(parent) || mkdir(directory, 0700) || sync_directory(parent) ? -1 : 0;
}

TEEC_Result store_create(int *index)
{
	TEEC_Result result = store_find();

	if (result == TEEC_SUCCESS && count_objects())
		return report(TEEC_ERROR_ACCESS_CONFLICT, "refused to replace %s", index_path);
	if (result != TEEC_SUCCESS && result != TEEC_ERROR_ITEM_NOT_FOUND)
		return result;
	/* Only an index without objects is left. O_EXCL spares one that has been mounted meanwhile. */
	if (make_directories(path) || (!access(index_path, F_OK) && !count_objects() &&
				       unlink(index_path)))
		return report_errno(path);
	*index = open(index_path, O_RDWR | O_CREAT | O_EXCL | O_DSYNC | O_CLOEXEC, 0600);
	if (*index < 0)
		return report_errno(index_path);
	/* It does not count as unchanged before it has been written. */
	fstat(*index, &known);
	known.st_ctim = (struct timespec){ 0 };
	return TEEC_SUCCESS;
}

TEEC_Result store_confirm(int index)
{
	struct stat expected = known, found;

	if ((index >= 0 && fstat(index, &expected)) || stat(index_path, &found))
		return report_errno(index_path);
	if (!is_same_file(&found, &expected))
		return report(ERROR_UNAVAILABLE, "%s was replaced while in use", path);
	return TEEC_SUCCESS;
}

void store_note_write(int index)
{
	if (!is_in_use && count_objects() > OPTEES_OWN_OBJECTS)
		take_into_use();
	fstat(index, &known);
}

bool store_is_asked(size_t count, const struct tee_ioctl_param *params)
{
	return count == 4 && params[0].b == plugin_uuid[0] && params[0].c == plugin_uuid[1] &&
	       params[1].a == plugin_uuid[2] && params[1].b == plugin_uuid[3];
}

/* The answer goes where a plugin gives the length of its output, which needs no buffer. */
TEEC_Result store_answer(struct tee_ioctl_param *params)
{
	TEEC_Result result = store_find();

	params[2].b = generation;
	if (result != TEEC_SUCCESS && result != TEEC_ERROR_ITEM_NOT_FOUND)
		return result;
	/* Only Teasel's TAs ask. OP-TEE may keep its own lists there, so other TAs still load. */
	if (is_volatile)
		return report(ERROR_UNAVAILABLE,
			      "%s is in RAM, where keys would be lost at the next boot; "
			      "mount a disk there, or choose a place with --fs-parent-path", path);
	return TEEC_SUCCESS;
}
