/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the libraries and programs that belong to this copy of efa-trace. */

#ifndef LAUNCH_COMPONENTS_H
#define LAUNCH_COMPONENTS_H

#include "base/text.h"

struct component {
	const char *file;
	/* The file's directory in a build tree, relative to the top of that tree. */
	const char *build_directory;
	/* The file's directory in an installation, relative to the library directory. */
	const char *install_directory;
};

extern const struct component plugin_component, hook_component, soft_device_component,
	join_component, guard_component, recorder_component, emitter_component;

/* Each returns a path for the caller to free, or NULL if the component is missing. */
char *component_directory(const struct component *component, struct errmsg *errmsg);
char *component_path(const struct component *component, struct errmsg *errmsg);

/* Returns the LD_PRELOAD entry for one of LTTng-UST's helper libraries, to be freed. */
char *ust_helper_path(const char *library);

#endif /* LAUNCH_COMPONENTS_H */
