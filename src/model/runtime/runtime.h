/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What the model knows of the software above libfabric, such as an MPI library. Each runtime has
 * one file here, which fills in a struct runtime, and a row in the list in runtimes.c. No other
 * code knows how a runtime uses tags, remote CQ data or endpoints, or what its calls are named.
 */

#ifndef RUNTIME_RUNTIME_H
#define RUNTIME_RUNTIME_H

#include "model/runtime/profile.h"
#include "model/sink/records.h"

/* What a tag means to a runtime. All zeros if that is not known. */
struct tag_info {
	/* The tag has an MPI tag in it, which is `mpi_tag`. */
	bool is_mpi;
	int32_t mpi_tag;
	/* The message is part of a collective. `collective` is its name, or NULL if not known. */
	bool is_collective;
	const char *collective;
	/* The message is that of an MPI_Ssend(). */
	bool is_ssend;
	/* The message acknowledges that the receiver has matched a send, such as an MPI_Ssend(). */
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
	/* Others wait for a process that has not made the matching call. */
	ADVICE_ABSENT_PEER,
	/* A process is consistently slower than the others. */
	ADVICE_SLOW_RANK,
	/* A process sends late, or posts its receives late. */
	ADVICE_LATE_SEND,
	ADVICE_LATE_RECV,
	/* All processes have posted receives, and none sends. */
	ADVICE_STANDSTILL,
	ADVICE_TOPICS,
};

/* What an operation is for. */
enum op_role {
	/* It moves the application's data, or receives it. */
	ROLE_DATA,
	/* It lets a peer send one or more transfers: it stands for a receive of the application. */
	ROLE_CREDIT,
	/* The runtime's own traffic, such as a connection's setup or a read from itself. */
	ROLE_CONTROL,
	/* A receive that stays posted for whatever may come. Nobody waits for it. */
	ROLE_STANDING,
};

/* One of the writes that a transfer may be divided into. */
struct stripe {
	uint64_t address, bytes, context, data;
	/* From the call to the completion, whose time may be NO_TIME. */
	struct span span;
	bool has_data;
};

/* How a runtime's receiver lets its sender go ahead. */
enum credit_scheme {
	/* It has no credits. A process waits when it polls for a completion. */
	CREDITS_NONE,
	/* A credit is an operation to the sender, which cannot write without one. */
	CREDITS_SENT,
	/* A credit is a tagged receive from any source. Only one sender uses its tag. */
	CREDITS_TAGGED,
};

/* A few words for use inside a sentence. */
struct runtime_text {
	char text[64];
};

struct runtime {
	/* For people. NULL for the generic one, and for the one that may be any MPI. */
	const char *name;
	/* Whether the process uses this runtime, by its setup. NULL if that does not tell. */
	bool (*is_used_by)(const struct process *process);
	/*
	 * Sets `runtime` to `number` in the endpoints whose traffic shows this runtime, and their
	 * `use` and `header_size`. `profiles` is by endpoint number. It may be NULL.
	 */
	void (*recognise)(struct job *job, const struct ep_profile *profiles, uint8_t number);
	/* NULL if every operation has ROLE_DATA. `op` may have only its endpoint, peer and kind. */
	enum op_role (*role_of)(const struct op *op);
	/* For CREDITS_SENT: how many transfers `count` credits of `bytes` in all allow. */
	uint64_t (*count_credits)(enum op_kind kind, uint64_t count, uint64_t bytes);
	/* Whether a thread's next write continues a transfer. NULL if the runtime has no stripes.
	 */
	bool (*is_next_stripe)(const struct stripe *last, const struct stripe *next);
	/* A transfer is never divided into stripes of this length or less. */
	uint64_t stripe_floor;
	enum credit_scheme credits;
	/* NULL if the runtime's tags have no known structure. */
	struct tag_info (*decode_tag)(uint64_t tag);
	/* Names the message with this tag, such as "MPI tag 42". NULL takes the generic one's. */
	struct runtime_text (*name_message)(uint64_t tag);
	/* Names the call of an operation that op_awaits_match(). NULL if the runtime has none. */
	struct runtime_text (*name_acked_send)(const struct op *op);
	/* Names what these bits of a tag stand for, such as "the communicator". Or NULL. */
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
