/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Looks from where the command is, so that a build tree and a moved installation both work. */

#include "config.h"

#include "launch/components.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct part plugin_part = { "libefa_tp-fi.so", "prov/efa/.libs", PLUGIN_DIRECTORY };
const struct part hook_part = { "libefa_tp_hook.so", "prov/efa/.libs", PLUGIN_DIRECTORY };
const struct part soft_device_part = { "libefa_soft.so", "soft/.libs", "efa-trace" };
const struct part join_part = { "libefa_join.so", "src/record/daemon/.libs", "efa-trace" };
const struct part guard_part = { "libefa_guard.so", "src/record/daemon/.libs", "efa-trace" };
const struct part recorder_part = { "efa-recorder", "src/record/daemon", "efa-trace" };
const struct part notes_part = { "libefa_notes.so", "prov/efa/.libs", "efa-trace" };

/* Returns the configured directory `to`, which ends in a slash, as seen from `bin` for BINDIR. */
static char *seen_from(const char *bin, const char *to)
{
	const char *from = BINDIR "/";
	char *path = text_format("%s", bin), *longer;
	size_t common = 0;

	for (size_t i = 0; from[i] && from[i] == to[i]; i++)
		if (from[i] == '/')
			common = i + 1;
	for (from += common; *from; from++) {
		if (*from == '/' && from[-1] != '/') {
			longer = text_format("%s/..", path);
			free(path);
			path = longer;
		}
	}
	longer = text_format("%s/%s", path, to + common);
	free(path);
	return longer;
}

/* Returns the real name of parent/child if `file` is in there. */
static char *directory_with(const char *parent, const char *child, const char *file)
{
	char *directory = text_format("%s/%s", parent, child);
	char *path = text_format("%s/%s", directory, file);
	char *found = access(path, R_OK) ? NULL : realpath(directory, NULL);

	free(path);
	free(directory);
	return found;
}

char *part_directory(const struct part *part, struct errmsg *errmsg)
{
	char *command = realpath("/proc/self/exe", NULL);
	char *bin, *lib, *found;

	if (!command) {
		errmsg_set(errmsg, "cannot tell where efa-trace is installed: /proc/self/exe: %m");
		return NULL;
	}
	bin = dirname(command);
	lib = seen_from(bin, LIBDIR "/");
	found = directory_with(bin, part->built, part->file);
	if (!found)
		found = directory_with(lib, part->installed, part->file);
	/* bin may be a link to somewhere else entirely. */
	if (!found)
		found = directory_with(LIBDIR, part->installed, part->file);
	if (!found)
		errmsg_set(
			errmsg,
			"%s is missing from %s%s: run `make install` again, or copy the whole installation",
			part->file, lib, part->installed);
	free(lib);
	free(command);
	return found;
}

char *part_path(const struct part *part, struct errmsg *errmsg)
{
	char *directory = part_directory(part, errmsg);
	char *path = directory ? text_format("%s/%s", directory, part->file) : NULL;

	free(directory);
	return path;
}

char *helper_path(const char *library)
{
	char *command = LTTNG_IN_PREFIX ? realpath("/proc/self/exe", NULL) : NULL;
	char *moved = command ? seen_from(dirname(command), LTTNG_HELPER_PREFIX) : NULL;
	char *found = moved ? directory_with(moved, ".", library) : NULL;
	char *path = found ? text_format("%s/%s", found, library) :
			     text_format("%s%s", LTTNG_HELPER_PREFIX, library);

	free(found);
	free(moved);
	free(command);
	return path;
}
