/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reports a send or a receive that is part of no message. */

#ifndef MATCH_UNJOINED_H
#define MATCH_UNJOINED_H

#include "model/match/state.h"

/* `event` is a MATCH_SEND or a MATCH_RECV. */
static inline void unjoined_report(const struct matcher *matcher, const struct match_event *event,
				   enum unjoined_cause cause)
{
	const struct emitter *emitter = matcher->emitter;
	bool is_send = event->kind == MATCH_SEND;
	struct unjoined_op op = { is_send ? OP_SEND : OP_RECV, cause,
				  is_send ? event->send.begin : event->receive.end };

	if (emitter->wants.unjoined && emitter_in_range(emitter, op.time))
		emit_unjoined(emitter, &op);
}

#endif /* MATCH_UNJOINED_H */
