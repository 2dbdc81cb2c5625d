/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps a job's slowest, largest or earliest messages, up to a limit. */

#ifndef ANALYSIS_MESSAGE_LIST_H
#define ANALYSIS_MESSAGE_LIST_H

#include "analysis/selection.h"
#include "model/pipeline/model.h"

/*
 * The values below PHASES sort by that phase. ORDER_SEND and ORDER_ID ascend, and the rest descend.
 */
enum message_order {
	ORDER_LATENCY = PHASES,
	ORDER_BYTES,
	ORDER_SEND,
	ORDER_ID,
	ORDERS,
};

/* Set the first four members, and leave the rest as zeros. */
struct message_list {
	const struct selection *selection;
	enum message_order order;
	bool reversed;
	size_t limit;

	/* For packing. message_list_collect() sets it. */
	const struct job *job;
	/* The result, in order. The caller frees it. */
	struct message *each;
	size_t count, capacity;
	/* How many messages were selected, including those that are not kept. */
	uint64_t total;
	/*
	 * The first message that has been dropped, if `has_last`. Only those before it can be kept.
	 */
	struct message last;
	bool has_last;
};

/* It is collective, and the root gets the result. */
void message_list_collect(struct message_list *list, struct model *model);

/*
 * The two steps of that, for sharing another analysis's pass. The first is a sink's callback, whose
 * parts are lists. The second merges those parts, and frees what they hold.
 */
void message_list_add(void *part, const struct message *message);
void message_list_merge(struct message_list *list, struct message_list *parts, size_t count);

#endif /* ANALYSIS_MESSAGE_LIST_H */
