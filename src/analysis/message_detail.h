/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* For `messages --id`: collects all that the trace shows of one message, on both sides. */

#ifndef ANALYSIS_MESSAGE_DETAIL_H
#define ANALYSIS_MESSAGE_DETAIL_H

#include "model/pipeline/model.h"

struct message_step {
	int64_t time;
	/* Steps with equal times are listed in this order. */
	enum message_step_kind {
		STEP_SEND_BEGIN,
		STEP_PACKET_SEND,
		STEP_PACKET_RECV,
		STEP_RECV_BEGIN,
		STEP_RECV_END,
		STEP_SEND_END,
	} kind;
	const struct endpoint *endpoint;
	/* For a packet: its type, or NULL. */
	const char *type;
	/* The length of the packet or the message, or NO_SIZE. */
	uint64_t bytes;
	/* For a packet and for the send's end: as in struct packet and struct op. */
	int32_t status, vendor;
};

struct message_detail {
	const struct job *job;
	uint64_t id;
	/* A receive was joined to the send. Otherwise `message` is not set. */
	bool is_joined;
	struct message message;
	struct op send;
	/* In order of time. There are none if the trace lacks the message. */
	struct message_step *steps;
	size_t count;
	/* Owns `steps`. The caller frees it. */
	struct arena arena;
};

/* It is collective, and the root gets the result. */
void message_detail_collect(struct message_detail *detail, struct model *model, uint64_t id);

#endif /* ANALYSIS_MESSAGE_DETAIL_H */
