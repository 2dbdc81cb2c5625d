/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where a job's processes and NICs are on the page. Each process has a lane of the timeline. */

#ifndef VIEW_JOB_LAYOUT_H
#define VIEW_JOB_LAYOUT_H

#include "model/topology/job.h"

/* With more processes than this, a row or a column of a matrix stands for several. */
#define MATRIX_SIDE 128
/* The rows to allocate, which include one for unknown processes. */
#define MATRIX_ROOM ((size_t)MATRIX_SIDE + 2)

/* Returns how many lanes share a row of a matrix. */
static inline size_t matrix_block(const struct job *job)
{
	return job->process_count / (MATRIX_SIDE + 1) + 1;
}

struct job_layout {
	/*
	 * By process.number: its lane. Unknown processes, which have the number 0, share the last.
	 */
	uint32_t *lanes;
	/* By endpoint.number: the row of its NIC in the page's table of NICs, or -1. */
	int32_t *nics;
};

/* `endpoint` may be NULL. */
static inline int32_t nic_of(const struct job_layout *layout, const struct endpoint *endpoint)
{
	return endpoint && endpoint->number != PEER_UNSPEC ? layout->nics[endpoint->number] : -1;
}

#endif /* VIEW_JOB_LAYOUT_H */
