/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which job this process belongs to, by what its launcher put in the environment. */

#ifndef RECORD_CLIENT_JOB_IDENTITY_H
#define RECORD_CLIENT_JOB_IDENTITY_H

#include "record/protocol/recorder_config.h"

struct job {
	/* The same in every rank. With some launchers, also in the next run. */
	char id[JOB_ID_SIZE];
	/* The launcher is one that gives every run the same ID. */
	bool repeats;
	/* -1 with no launcher. */
	int rank;
	/* False only if another rank is known to be the node's first. */
	bool first_on_node;
};

struct job job_find(void);

/* Names the socket on which the wrappers that can share a recorder meet. */
void job_name_socket(struct order *order);

#endif /* RECORD_CLIENT_JOB_IDENTITY_H */
