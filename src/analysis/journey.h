/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* All that the trace shows of one message, on both sides. */

#ifndef ANALYSIS_JOURNEY_H
#define ANALYSIS_JOURNEY_H

#include "model/pipeline/model.h"

struct stage {
	int64_t time;
	/* In the order in which those with equal times are listed. */
	enum stage_kind {
		STAGE_SEND,
		STAGE_POST,
		STAGE_POLL,
		STAGE_RECEIVE,
		STAGE_RECEIVED,
		STAGE_SENT,
	} kind;
	const struct endpoint *endpoint;
	/* Of a packet. */
	const char *type;
	uint64_t bytes;
	/* Of a packet, or of the send's end. */
	int32_t status, vendor;
};

struct journey {
	const struct job *job;
	uint64_t id;
	/* A send may be in the trace with no receive joined to it. */
	bool is_joined;
	struct message message;
	struct op send;
	/* In order of time. */
	struct stage *stages;
	size_t count;
	struct arena arena;
};

/* In a team, the leader gets the result. */
void journey_follow(struct journey *journey, struct model *model, uint64_t id);

#endif /* ANALYSIS_JOURNEY_H */
