/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Which job this process belongs to, by what its launcher put in the environment. */

#ifndef RECORD_CLIENT_JOB_IDENTITY_H
#define RECORD_CLIENT_JOB_IDENTITY_H

#include "record/protocol/recorder_config.h"

struct job_identity {
	/* The same in every rank. With some launchers, also in the next run. */
	char id[JOB_ID_SIZE];
	/* The launcher is one that gives every run the same ID. */
	bool id_is_reused;
	/* -1 with no launcher. */
	int rank;
	/* False only if another rank is known to be the node's first. */
	bool is_first_on_node;
};

struct job_identity job_identify(void);

/* Names the socket on which the wrappers that can share a recorder meet. */
void job_name_socket(struct recorder_config *config);

#endif /* RECORD_CLIENT_JOB_IDENTITY_H */
