/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Chooses the messages that an analysis counts. */

#ifndef ANALYSIS_SELECTION_H
#define ANALYSIS_SELECTION_H

#include "model/sink/records.h"

struct selection {
	/* NULL keeps all messages. Any thread may call it. */
	bool (*keeps)(const struct message *message, const void *arg);
	const void *arg;
};

static inline bool selection_keeps(const struct selection *selection, const struct message *message)
{
	return !selection->keeps || selection->keeps(message, selection->arg);
}

#endif /* ANALYSIS_SELECTION_H */
