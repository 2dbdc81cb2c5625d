/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What libfabric does in the environment that a job would get. */

#ifndef CHECK_PROBE_H
#define CHECK_PROBE_H

#include <limits.h>

#include "launch/environment.h"

struct libfabric_probe {
	/* libfabric's FI_VERSION(), or 0 if it cannot be loaded. */
	uint32_t version;
	/* Its file, or why not. */
	char library[PATH_MAX];
	bool finds_nic, loads_plugin;
	/* What the loader has against the plug-in, or "". */
	char plugin_error[512];
};

/* Asks a second `efa-trace check`, since a preload needs a new process, which may also crash. */
struct libfabric_probe probe_libfabric(const struct environment *environment);

/* In that second process, does not return. */
void probe_run_if_child(void);

#endif /* CHECK_PROBE_H */
