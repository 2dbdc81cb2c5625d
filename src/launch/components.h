/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the libraries and programs that belong to this copy of efa-trace. */

#ifndef LAUNCH_COMPONENTS_H
#define LAUNCH_COMPONENTS_H

#include "base/text.h"

struct part {
	/* The directories are under the build tree, and under the installed library directory. */
	const char *file, *built, *installed;
};

extern const struct part plugin_part, hook_part, soft_device_part, join_part, guard_part,
	recorder_part, notes_part;

/* Each returns a name to be freed, or NULL. */
char *part_directory(const struct part *part, struct errmsg *errmsg);
char *part_path(const struct part *part, struct errmsg *errmsg);

/* Returns the name under which to preload one of LTTng's libraries, to be freed. */
char *helper_path(const char *library);

#endif /* LAUNCH_COMPONENTS_H */
