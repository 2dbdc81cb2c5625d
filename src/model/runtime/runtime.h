/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What the model knows of the software above libfabric, such as an MPI library. Each runtime has
 * one file here, which fills in a struct runtime, and a row in the list in runtimes.c. No other
 * code knows how a runtime uses tags or remote CQ data, or what its calls are named.
 */

#ifndef RUNTIME_RUNTIME_H
#define RUNTIME_RUNTIME_H

#include "model/topology/job.h"

/* What a tag means to a runtime. All zeros if that is not known. */
struct tag_info {
	/* The tag has an MPI tag in it, which is `mpi_tag`. */
	bool is_mpi;
	int32_t mpi_tag;
	/* The message is part of a collective. `collective` is its name, or NULL if not known. */
	bool is_collective;
	const char *collective;
	/* The message acknowledges that the receiver has matched an MPI_Ssend(). */
	bool is_ssend_ack;
};

/* The situations for which the remedy depends on the runtime. */
enum advice_topic {
	/* A process does not poll while it computes. */
	ADVICE_POLL,
	/* Processes wait for each other in a cycle. */
	ADVICE_DEADLOCK,
	/* A message almost matches a posted receive. */
	ADVICE_NEAR_MISS,
	/* A collective's message matches no receive. */
	ADVICE_COLLECTIVE_MISMATCH,
	/* Others wait for a process that polls, but has no operation pending. */
	ADVICE_IDLE_PEER,
	ADVICE_TOPICS,
};

/* A few words for use inside a sentence. */
struct runtime_text {
	char text[64];
};

struct runtime {
	/* Whether the process uses this runtime. NULL for the generic one. */
	bool (*is_used_by)(const struct process *process);
	/* NULL if the runtime's tags have no known structure. */
	struct tag_info (*decode_tag)(uint64_t tag);
	/* Names the message with this tag, such as "MPI tag 42". */
	struct runtime_text (*name_message)(uint64_t tag);
	/* Names the call that an acknowledgement is for. NULL if the runtime has none. */
	struct runtime_text (*name_acked_send)(uint64_t tag);
	/* Names what these bits of a tag stand for, such as "the communicator". */
	struct runtime_text (*name_tag_bits)(uint64_t bits);
	/* What to try, in lower case and without a full stop. NULL takes the generic runtime's. */
	const char *advice[ADVICE_TOPICS];
	/*
	 * The runtime decides whether a message is tagged and whether it is a collective's. So a
	 * message and a receive that differ in either way were not meant for each other.
	 */
	bool separates_traffic;
	/* Its tagged sends have the sender's rank as remote CQ data. */
	bool sends_rank_as_data;
	/* Bits that all its receives ignore, so that ignoring them does not make a wildcard. */
	uint64_t protocol_tag_bits;
	/* A receive that ignores all of these bits accepts any of the application's tags. */
	uint64_t user_tag_bits;
};

#endif /* RUNTIME_RUNTIME_H */
