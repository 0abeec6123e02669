/* Tells a place that lasts only until the next boot, as /var/lib does on many read-only roots. */
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>

#include "teasel.h"

static bool is_ram(const struct statfs *system)
{
	return system->f_type == TMPFS_MAGIC || (uint32_t)system->f_type == RAMFS_MAGIC;
}

/* An overlay keeps its changes in its upper directory. The last mount on a place is the one seen. */
static bool overlay_is_in_ram(const char *directory)
{
	struct stat wanted, mounted;
	struct statfs upper;
	struct mntent *entry;
	bool found = false;

	if (stat(directory, &wanted))
		return false;
	FILE *stream = setmntent(KERNEL_TABLE, "re");

	if (!stream)
		return false;
	while ((entry = getmntent(stream))) {
		if (strcmp(entry->mnt_type, "overlay") || stat(entry->mnt_dir, &mounted) ||
		    mounted.st_dev != wanted.st_dev)
			continue;
		char *option = hasmntopt(entry, "upperdir");

		strsep(&option, "=");
		found = option && !statfs(strsep(&option, ","), &upper) && is_ram(&upper);
	}
	endmntent(stream);
	return found;
}

bool ram_holds(const char *path)
{
	char copy[PATH_MAX], *directory = copy;
	struct statfs system;

	snprintf(copy, sizeof(copy), "%s", path);
	while (statfs(directory, &system)) {
		if (strlen(directory) <= 1)
			return false;
		directory = dirname(directory);
	}
	return system.f_type == OVERLAYFS_SUPER_MAGIC ? overlay_is_in_ram(directory) : is_ram(&system);
}
