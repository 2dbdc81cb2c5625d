/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Builds the environment in which a command is traced, or runs on the software device. `run`,
 * `env`, `soft`, `check` and `record` all use it.
 */

#ifndef LAUNCH_ENVIRONMENT_H
#define LAUNCH_ENVIRONMENT_H

#include "base/text.h"

struct launch_options {
	/* Have libfabric load the plug-in. */
	bool trace;
	/* Preload the software device. */
	bool soft;
	/* Turn off the EFA provider's data path direct. */
	bool force_verbs;
	/* Keep the plug-in from tracing MPI calls. */
	bool no_mpi_calls;
	/* The patterns of `record --event`, or NULL. */
	const char *events;
	/* The command and its arguments, or NULL if it is not known. */
	char **command;
};

#define ENVIRONMENT_MAX 12

/* The variables to set. A list, such as LD_PRELOAD, includes the user's own entries. */
struct environment {
	size_t count;
	struct {
		const char *name;
		char *value;
	} variables[ENVIRONMENT_MAX];
};

/* Call environment_free() afterwards, even if this fails. */
bool environment_build(struct environment *environment, const struct launch_options *options,
		       struct errmsg *errmsg);
void environment_set(struct environment *environment, const char *name, const char *value);
/* Sets the variables in this process. */
void environment_apply(const struct environment *environment);
void environment_free(struct environment *environment);

/* Builds the environment and executes the command. On failure, warns and returns an exit status. */
int launch_exec(const struct launch_options *options);

#endif /* LAUNCH_ENVIRONMENT_H */
