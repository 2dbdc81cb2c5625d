/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the libraries and programs that belong to this copy of efa-trace. */

#ifndef LAUNCH_COMPONENTS_H
#define LAUNCH_COMPONENTS_H

#include "base/text.h"

struct component {
	/* The directories are under the build tree, and under the installed library directory. */
	const char *file, *build_directory, *install_directory;
};

extern const struct component plugin_component, hook_component, soft_device_component,
	join_component, guard_component, recorder_component, emitter_component;

/* Each returns a name to be freed, or NULL. */
char *component_directory(const struct component *component, struct errmsg *errmsg);
char *component_path(const struct component *component, struct errmsg *errmsg);

/* Returns the name under which to preload one of LTTng's libraries, to be freed. */
char *lttng_helper_path(const char *library);

#endif /* LAUNCH_COMPONENTS_H */
