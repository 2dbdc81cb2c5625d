/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Makes transfers of the operations that move data, and merges their stripes. */

#ifndef WAITS_TRANSFERS_H
#define WAITS_TRANSFERS_H

#include "model/sink/emitter.h"
#include "model/waits/event.h"

/* For a runtime without stripes. It emits nothing unless the operation has succeeded. */
void transfers_emit_op(const struct emitter *emitter, const struct op *op);

/* Set `job` and `emitter`, and zero the rest. */
struct stripe_merger {
	const struct job *job;
	const struct emitter *emitter;
	/* By process number and thread ID: the thread's latest struct open_transfer. */
	struct hash_table open;
};

/* Takes an EVENT_DATA. Returns false if it is a further stripe of a transfer. */
bool stripe_merger_add(struct stripe_merger *merger, const struct wait_event *event);

/* Emits the last transfer of each thread. */
void stripe_merger_close(struct stripe_merger *merger);

#endif /* WAITS_TRANSFERS_H */
