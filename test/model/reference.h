/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A reference for libfabric's rules of matching, which shares no code with the matcher. It runs a
 * random workload forwards, as the provider would, and so knows which message each receive took.
 */

#ifndef TEST_REFERENCE_H
#define TEST_REFERENCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A run has so many sends, and so many receives. */
#define MESSAGES 96
/* The senders are numbered from 1. */
#define SENDERS_MAX 3
#define ANY_SENDER 0
/* Tags are below this. */
#define TAGS 4

/* Every time in a history is a multiple of this many ns. */
#define TICK_NS 8

enum ref_protocol {
	/* One packet. */
	REF_EAGER,
	/* Two packets. */
	REF_MEDIUM,
	/* One packet, and then the rest of the data once a receive has matched. */
	REF_LONG,
};

struct ref_send {
	unsigned int sender;
	bool is_tagged, has_data;
	/* It is an fi_inject(), which has no completion. */
	bool is_injected;
	enum ref_protocol protocol;
	uint64_t tag, len, data;
	uint32_t msg_id;
	/* The call's start and return. */
	int64_t begin, returned;
	/* When its first packet reaches the receiver's NIC, and when its last one does. */
	int64_t first_at, last_at;
	/* When the send's completion is ready, or 0 while that is not known. */
	int64_t done_at;
	/* When a long message's data has all arrived, or 0 until a receive has matched. */
	int64_t fetched_at;
	bool has_arrived, is_whole, has_completed;
	/* The receive that took it, or NULL. */
	const struct ref_recv *recv;
};

struct ref_recv {
	/* A sender's number, or ANY_SENDER for FI_ADDR_UNSPEC. */
	unsigned int source;
	bool is_tagged;
	uint64_t tag, ignore;
	int64_t begin, returned;
	/* The message that it took, or NULL. */
	struct ref_send *send;
	/* It searched by peer, while another sender's message of the same tag and length waited. */
	bool had_choice;
	/* The CQ was found empty after the post, and this is the first completion since. */
	bool is_after_idle;
};

enum step_kind {
	/* At a sender. */
	STEP_SEND,
	STEP_SEND_COMPLETION,
	/* At the receiver. */
	STEP_POST,
	STEP_FIRST_PACKET,
	STEP_SECOND_PACKET,
	/* A packet that carries or requests a long message's data. */
	STEP_OTHER_PACKET,
	STEP_RECV_COMPLETION,
	STEP_CANCEL,
};

/* Something that a trace would have an event for. A call's step has the time of its return. */
struct step {
	int64_t time;
	enum step_kind kind;
	/* Each is NULL if the step concerns none. */
	const struct ref_send *send;
	const struct ref_recv *recv;
};

struct workload {
	unsigned int senders;
	/* The receiver has FI_DIRECTED_RECV. Otherwise all receives are from FI_ADDR_UNSPEC. */
	bool has_directed_recv;
	/* Unexpected messages are searched peer by peer, as libfabric then does from 1.19 on. */
	bool searches_by_peer;
	/* Each tagged send has its sender's number as immediate data, as in Open MPI. */
	bool sends_rank;
	/* At the end, the receiver cancels the receives that are still posted. */
	bool cancels;
};

struct history {
	struct workload workload;
	/* Each is in the order of the calls. */
	struct ref_send sends[MESSAGES];
	struct ref_recv recvs[MESSAGES];
	/* The steps of one endpoint are in order of time. */
	struct step steps[8 * MESSAGES];
	size_t step_count;
	/* Later than all steps. */
	int64_t end;
};

/* Returns a number below `limit`, and advances `*seed`. The same on every platform. */
uint32_t random_below(uint64_t *seed, uint32_t limit);

/* Runs until every message has arrived, and every receive that took one has completed. */
void reference_run(struct history *history, struct workload workload, uint64_t *seed);

#endif /* TEST_REFERENCE_H */
