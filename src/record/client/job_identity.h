/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Identifies the job that this process belongs to, from its launcher's environment variables. */

#ifndef RECORD_CLIENT_JOB_IDENTITY_H
#define RECORD_CLIENT_JOB_IDENTITY_H

#include "record/protocol/recorder_config.h"

struct job_identity {
	/* A hash that is the same in every rank of the job. */
	char id[JOB_ID_SIZE];
	/* The launcher may give the next run the same ID. */
	bool id_is_reused;
	/* -1 if there is no launcher. */
	int rank;
	/* False only if another rank is known to be the first on this node. */
	bool is_first_on_node;
};

struct job_identity job_identify(void);

/* Sets `config->socket_name`. Wrappers get the same name exactly if they can share a recorder. */
void job_name_socket(struct recorder_config *config);

#endif /* RECORD_CLIENT_JOB_IDENTITY_H */
