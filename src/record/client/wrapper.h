/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The wrapper: the `efa-trace record` process that runs one command of a job, usually one rank.
 *
 * It identifies the job (job_identity.c), claims a directory (output_dir.c), and connects to the
 * node's recorder, which the first wrapper starts (connection.c). It then runs the command as its
 * child (child.c). The job's last wrapper prints the summary line (summary.c).
 *
 * The recorder is in ../daemon. What the two share is in ../protocol and ../shm.
 */

#ifndef RECORD_CLIENT_WRAPPER_H
#define RECORD_CLIENT_WRAPPER_H

#include "record/protocol/settings.h"

#define DEFAULT_OUTPUT "efa-trace.out"

struct record_options {
	struct record_settings settings;
	const char *output;
	/* Do not run the command if it cannot be recorded. */
	bool strict;
	char **command;
};

/* Ends as the command did: returns its exit status, or raises the signal that killed it. */
int wrapper_run(const struct record_options *options);

#endif /* RECORD_CLIENT_WRAPPER_H */
