/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The environment that puts a command on the software device, or links the tracepoints in. */

#ifndef LAUNCH_ENVIRONMENT_H
#define LAUNCH_ENVIRONMENT_H

#include "base/text.h"

struct launch_options {
	bool trace, soft, force_verbs;
	/* The patterns of `record --event`, or NULL. */
	const char *events;
	/* The command and its arguments, or NULL if it is not known. */
	char **command;
};

#define ENVIRONMENT_MAX 12

/* The variables to set. Their values include what the user had in them. */
struct environment {
	size_t count;
	struct {
		const char *name;
		char *value;
	} variables[ENVIRONMENT_MAX];
};

/* Free the result even if this fails. */
bool environment_build(struct environment *environment, const struct launch_options *options,
		       struct errmsg *errmsg);
void environment_set(struct environment *environment, const char *name, const char *value);
/* Sets the variables in this process. */
void environment_apply(const struct environment *environment);
void environment_free(struct environment *environment);

/* Becomes the command. Otherwise returns an exit status, after a message. */
int launch_exec(const struct launch_options *options);

#endif /* LAUNCH_ENVIRONMENT_H */
