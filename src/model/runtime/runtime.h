/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What the model knows of the software above libfabric, such as an MPI library. Each runtime has
 * one file here, which fills in a struct runtime, and a row in the list in runtimes.c. No other
 * code knows how a runtime uses tags or immediate data.
 */

#ifndef RUNTIME_RUNTIME_H
#define RUNTIME_RUNTIME_H

#include "model/topology/job.h"

/* What a tag means to a runtime. All zeros if that is not known. */
struct tag_info {
	/* The tag has an MPI tag in it, which is `mpi_tag`. */
	bool is_mpi;
	int32_t mpi_tag;
	/* The message is part of a collective. `collective` is its name, or NULL if that is
	 * unknown. */
	bool is_collective;
	const char *collective;
	/* The message acknowledges that the receiver has matched an MPI_Ssend(). */
	bool is_ssend_ack;
};

struct runtime {
	/* Whether the process uses this runtime. NULL for the generic one. */
	bool (*is_used_by)(const struct process *process);
	/* NULL if the runtime's tags have no known structure. */
	struct tag_info (*decode_tag)(uint64_t tag);
	bool is_mpi;
	/* Its tagged sends have the sender's rank as immediate data. */
	bool sends_rank_as_data;
	/* Bits that all its receives ignore, so that ignoring them does not make a wildcard. */
	uint64_t protocol_tag_bits;
	/* A receive that ignores all of these bits accepts any of the application's tags. */
	uint64_t user_tag_bits;
};

#endif /* RUNTIME_RUNTIME_H */
