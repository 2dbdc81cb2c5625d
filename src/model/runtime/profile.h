/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A pass that sums up how each endpoint is used, so that runtimes can recognise their own. */

#ifndef RUNTIME_PROFILE_H
#define RUNTIME_PROFILE_H

#include "model/topology/job.h"

/* Every member is an int64_t, so that the ranks of efa-trace-mpi merge it by the maximum. */
struct ep_profile {
	/* The most untagged receives from any source that were posted in a row, and their length.
	 */
	int64_t pool_size, recv_len;
	/* The number of tagged operations that name no source, have no mask and send no data. */
	int64_t plain_tagged_ops;
	/* The number of untagged sends. Counters do not tell the two kinds apart, and count none.
	 */
	int64_t plain_sends, sends_with_data;
	/* The number of writes of any kind, and of those known to have remote CQ data. */
	int64_t writes, writes_with_data;
	/* At least the length of the longest write, and the bitwise OR of the writes' lengths. */
	int64_t write_len_max, write_len_bits;
	int64_t reads;
};

/* Every MPI library asks for one of these capabilities, and none of the profiled runtimes does. */
static inline bool endpoint_is_profiled(const struct endpoint *endpoint)
{
	return endpoint->type == ENDPOINT_RDM &&
	       !(endpoint->caps & (CAP_DIRECTED_RECV | CAP_ATOMIC));
}

/* Collective. Returns an array by endpoint number, for the caller to free. */
struct ep_profile *profiles_read(const struct job *job, unsigned int threads);

#endif /* RUNTIME_PROFILE_H */
