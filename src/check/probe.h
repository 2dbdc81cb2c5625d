/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds out how libfabric behaves in the environment that a traced job would get. */

#ifndef CHECK_PROBE_H
#define CHECK_PROBE_H

#include <limits.h>

#include "launch/environment.h"

struct libfabric_probe {
	/* libfabric's FI_VERSION(), or 0 if it cannot be loaded. */
	uint32_t version;
	/* The path of libfabric, or the reason why it cannot be loaded. */
	char library[PATH_MAX];
	/* fi_getinfo() finds the EFA provider. */
	bool finds_nic;
	/* libfabric has loaded the hook provider. */
	bool loads_plugin;
	/* The dynamic loader's error for the hook provider, or "". */
	char plugin_error[512];
};

/*
 * Runs the probe in a child `efa-trace check`. LD_PRELOAD takes effect only in a new process, and
 * libfabric may crash.
 */
struct libfabric_probe probe_libfabric(const struct environment *environment);

/* In that child, runs the probe and exits. In any other process, does nothing. */
void probe_run_if_child(void);

#endif /* CHECK_PROBE_H */
