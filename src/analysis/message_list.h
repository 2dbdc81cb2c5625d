/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps a job's slowest, largest or earliest messages, up to a limit. */

#ifndef ANALYSIS_MESSAGE_LIST_H
#define ANALYSIS_MESSAGE_LIST_H

#include "analysis/selection.h"
#include "model/pipeline/model.h"

/* The phases come first. The last two rise, and the others fall. */
enum message_order {
	ORDER_LATENCY = PHASES,
	ORDER_BYTES,
	ORDER_SEND,
	ORDER_ID,
	ORDERS,
};

/* Set the first four. */
struct message_list {
	const struct selection *selection;
	enum message_order order;
	bool reversed;
	size_t limit;

	/* For packing. message_list_collect() sets it. */
	const struct job *job;
	/* The result, in order. The caller frees it. */
	struct message *each;
	size_t count, room;
	/* All that were selected. */
	uint64_t total;
	/* Once some have been left out: what is not before this is not among the first. */
	struct message last;
	bool has_last;
};

/* In a team, the leader gets the result. */
void message_list_collect(struct message_list *list, struct model *model);

/* Its two steps, for another's run: a sink whose parts are rankings, and their merging. */
void message_list_add(void *part, const struct message *message);
void message_list_merge(struct message_list *list, struct message_list *parts, size_t count);

#endif /* ANALYSIS_MESSAGE_LIST_H */
