/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Searches relative to the running program, so that a build tree and a moved installation work. */

#include "config.h"

#include "launch/components.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct component plugin_component = { "libefa_tp-fi.so", "prov/efa/.libs", PLUGIN_DIRECTORY };
const struct component hook_component = { "libefa_tp_hook.so", "prov/efa/.libs", PLUGIN_DIRECTORY };
const struct component soft_device_component = { "libefa_soft.so", "soft/.libs", "efa-trace" };
const struct component join_component = { "libefa_join.so", "src/record/daemon/.libs",
					  "efa-trace" };
const struct component guard_component = { "libefa_guard.so", "src/record/daemon/.libs",
					   "efa-trace" };
const struct component recorder_component = { "efa-recorder", "src/record/daemon", "efa-trace" };
const struct component emitter_component = { "libefa_notes.so", "prov/efa/.libs", "efa-trace" };

/*
 * Returns where the configured directory `to` is now, given that BINDIR has moved to `bin`. `to`
 * ends in a slash.
 */
static char *relocate(const char *bin, const char *to)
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

/* Returns the real path of parent/child if that directory contains `file`, or else NULL. */
static char *directory_with(const char *parent, const char *child, const char *file)
{
	char *directory = text_format("%s/%s", parent, child);
	char *path = text_format("%s/%s", directory, file);
	char *found = access(path, R_OK) ? NULL : realpath(directory, NULL);

	free(path);
	free(directory);
	return found;
}

char *component_directory(const struct component *component, struct errmsg *errmsg)
{
	char *command = realpath("/proc/self/exe", NULL);
	char *bin, *lib, *found;

	if (!command) {
		errmsg_set(errmsg, "cannot tell where efa-trace is installed: /proc/self/exe: %m");
		return NULL;
	}
	bin = dirname(command);
	lib = relocate(bin, LIBDIR "/");
	found = directory_with(bin, component->build_directory, component->file);
	if (!found)
		found = directory_with(lib, component->install_directory, component->file);
	/* BINDIR may be a symbolic link to an unrelated place. */
	if (!found)
		found = directory_with(LIBDIR, component->install_directory, component->file);
	if (!found)
		errmsg_set(
			errmsg,
			"%s is missing from %s%s: run `make install` again, or copy the whole installation",
			component->file, lib, component->install_directory);
	free(lib);
	free(command);
	return found;
}

char *component_path(const struct component *component, struct errmsg *errmsg)
{
	char *directory = component_directory(component, errmsg);
	char *path = directory ? text_format("%s/%s", directory, component->file) : NULL;

	free(directory);
	return path;
}

char *ust_helper_path(const char *library)
{
	char *command = LTTNG_IN_PREFIX ? realpath("/proc/self/exe", NULL) : NULL;
	char *moved = command ? relocate(dirname(command), LTTNG_HELPER_PREFIX) : NULL;
	char *found = moved ? directory_with(moved, ".", library) : NULL;
	char *path = found ? text_format("%s/%s", found, library) :
			     text_format("%s%s", LTTNG_HELPER_PREFIX, library);

	free(found);
	free(moved);
	free(command);
	return path;
}
