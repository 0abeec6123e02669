/*
 * The signs, outside the store, that this device has one. No single place serves every device:
 * the root may be read-only, and the store's own partition may be missing.
 */
#include <libgen.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "teasel.h"

#define STATE_DIRECTORY "/var/lib/teasel-supplicant"
/* In that directory and in RUN_DIRECTORY: the store's path and its mount point, a line each. */
#define NOTE "store"
/* Added to the store's path: a hard link to its index, which stays when the store is moved. */
#define LINK_SUFFIX ".index"
/* How the names begin under which `teasel disk open` shows a disk. */
#define TEASEL_DISK "/dev/mapper/teasel_"

struct note {
	char path[PATH_MAX], mount[PATH_MAX];
};

static struct note expected;
static bool was_seen_in_this_boot;

static bool read_note(const char *file, struct note *note)
{
	FILE *stream = fopen(file, "re");

	if (!stream)
		return false;
	bool is_whole = fscanf(stream, "%4095[^\n] %4095[^\n]", note->path, note->mount) == 2;

	fclose(stream);
	return is_whole;
}

static bool load(const char *file, const char *chosen_path)
{
	struct note note;

	if (!read_note(file, &note) || (chosen_path && strcmp(note.path, chosen_path)))
		return false;
	expected = note;
	return true;
}

const char *marks_load(const char *chosen_path)
{
	was_seen_in_this_boot = load(RUN_DIRECTORY "/" NOTE, chosen_path);
	if (was_seen_in_this_boot || load(STATE_DIRECTORY "/" NOTE, chosen_path))
		return expected.path;
	return NULL;
}

/* Like realpath(), but the end of `path` need not exist. */
static void resolve(const char *path, char resolved[PATH_MAX])
{
	char parent[PATH_MAX];
	const char *last = strrchr(path, '/');

	if (realpath(path, resolved))
		return;
	*resolved = '\0';
	if (last && last != path) {
		snprintf(parent, sizeof(parent), "%.*s", (int)(last - path), path);
		resolve(parent, resolved);
	}
	strncat(resolved, last ? last : path, PATH_MAX - 1 - strlen(resolved));
}

static bool is_within(const char *path, const char *directory)
{
	size_t length = strlen(directory);

	return !strncmp(path, directory, length) && (!path[length] || path[length] == '/');
}

/* The deepest mount point above `path` in `table`. Returns false if that cannot be read. */
static bool mount_point(const char *table, const char *path, char deepest[PATH_MAX])
{
	char target[PATH_MAX], directory[PATH_MAX];
	FILE *stream = setmntent(table, "re");
	struct mntent *entry;

	strcpy(deepest, "/");
	if (!stream)
		return false;
	resolve(path, target);
	while ((entry = getmntent(stream))) {
		if (hasmntopt(entry, MNTOPT_NOAUTO))
			continue;
		/* The kernel's names need no resolving, which could wait for a dead server. */
		if (strcmp(table, KERNEL_TABLE))
			resolve(entry->mnt_dir, directory);
		else
			snprintf(directory, sizeof(directory), "%s", entry->mnt_dir);
		if (is_within(target, directory) && strlen(directory) > strlen(deepest))
			strcpy(deepest, directory);
	}
	endmntent(stream);
	return true;
}

static bool is_unmounted(const char *directory)
{
	char mounted[PATH_MAX];

	return mount_point(KERNEL_TABLE, directory, mounted) && strcmp(mounted, directory);
}

const char *marks_awaited_mount(const char *path)
{
	static char listed[PATH_MAX];

	if (*expected.mount && is_unmounted(expected.mount))
		return expected.mount;
	return mount_point("/etc/fstab", path, listed) && is_unmounted(listed) ? listed : NULL;
}

bool marks_needs_store(const char *path)
{
	char directory[PATH_MAX], deepest[PATH_MAX];
	FILE *stream = setmntent("/etc/fstab", "re");
	struct mntent *entry;
	bool found = false;

	if (!stream)
		return false;
	mount_point("/etc/fstab", path, deepest);
	while (!found && (entry = getmntent(stream))) {
		resolve(entry->mnt_dir, directory);
		found = !strncmp(entry->mnt_fsname, TEASEL_DISK, strlen(TEASEL_DISK)) &&
			!strcmp(directory, deepest);
	}
	endmntent(stream);
	return found;
}

bool marks_expect_store(const char *path)
{
	char name[PATH_MAX];
	struct stat index;

	if (was_seen_in_this_boot)
		return true;
	snprintf(name, sizeof(name), "%s" LINK_SUFFIX, path);
	/* If ours is the index's last name, the store was deleted, which is how a device is reset. */
	if (!stat(name, &index))
		return index.st_nlink > 1;
	return *expected.path;
}

static void save(const char *directory, const struct note *note)
{
	char text[sizeof(*note)];
	struct note saved;

	snprintf(text, sizeof(text), "%s/" NOTE, directory);
	if (read_note(text, &saved) && !strcmp(saved.path, note->path) &&
	    !strcmp(saved.mount, note->mount))
		return;
	snprintf(text, sizeof(text), "%s\n%s", note->path, note->mount);
	write_note(directory, NOTE, text);
}

static void link_index(const char *path)
{
	char index[PATH_MAX], name[PATH_MAX];
	struct stat wanted, linked;

	snprintf(index, sizeof(index), "%s/" INDEX_NAME, path);
	snprintf(name, sizeof(name), "%s" LINK_SUFFIX, path);
	if (stat(index, &wanted) || (!stat(name, &linked) && is_same_file(&linked, &wanted)))
		return;
	unlink(name);
	if (!link(index, name))
		sync_directory(dirname(name));
}

/* Each mark is made where it can be. */
void marks_record(const char *path)
{
	struct note note;

	snprintf(note.path, sizeof(note.path), "%s", path);
	mount_point(KERNEL_TABLE, path, note.mount);
	if (!*expected.path)
		expected = note;
	was_seen_in_this_boot = true;
	save(RUN_DIRECTORY, &expected);
	save(STATE_DIRECTORY, &note);
	link_index(path);
}
