/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* All that the trace shows of one message, on both sides. */

#ifndef ANALYSIS_MESSAGE_DETAIL_H
#define ANALYSIS_MESSAGE_DETAIL_H

#include "model/pipeline/model.h"

struct message_step {
	int64_t time;
	/* In the order in which those with equal times are listed. */
	enum message_step_kind {
		STEP_SEND_BEGIN,
		STEP_PACKET_SEND,
		STEP_PACKET_RECV,
		STEP_RECV_BEGIN,
		STEP_RECV_END,
		STEP_SEND_END,
	} kind;
	const struct endpoint *endpoint;
	/* Of a packet. */
	const char *type;
	uint64_t bytes;
	/* Of a packet, or of the send's end. */
	int32_t status, vendor;
};

struct message_detail {
	const struct job *job;
	uint64_t id;
	/* A send may be in the trace with no receive joined to it. */
	bool is_joined;
	struct message message;
	struct op send;
	/* In order of time. */
	struct message_step *steps;
	size_t count;
	struct arena arena;
};

/* In a team, the leader gets the result. */
void message_detail_collect(struct message_detail *detail, struct model *model, uint64_t id);

#endif /* ANALYSIS_MESSAGE_DETAIL_H */
