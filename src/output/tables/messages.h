/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The tables of messages, and of the steps of one message. */

#ifndef TABLES_MESSAGES_H
#define TABLES_MESSAGES_H

#include "analysis/message_detail.h"
#include "analysis/selection.h"
#include "filter/filter.h"
#include "output/format/table.h"

struct message_row {
	const struct message *message;
	/* Only the text columns that name a process need it. */
	const struct job *job;
};

struct message_step_row {
	const struct message_detail *detail;
	const struct message_step *step;
	/* The step in the row before, or NULL. */
	const struct message_step *previous;
	/* Only for text: what happened, in words. */
	const char *what;
};

extern const struct table messages_table, message_steps_table;

/*
 * Selects the messages that pass `filter`, which may be NULL. Fails if it names an unknown column.
 */
bool selection_from_filter(struct selection *selection, struct filter *filter,
			   struct errmsg *errmsg);

#endif /* TABLES_MESSAGES_H */
