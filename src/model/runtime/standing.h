/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tells a sample's standing buffers from the operations that somebody waits for. */

#ifndef RUNTIME_STANDING_H
#define RUNTIME_STANDING_H

#include "model/counters/samples.h"
#include "model/runtime/runtimes.h"

/* An older trace has only the oldest receive, and the others are taken to be like it. */
static inline struct pending_summary awaited_ops(const struct final_sample *sample,
						 enum op_kind kind)
{
	const struct pending_summary *others = &sample->recvs.others;
	struct op buffer = { sample->endpoint, .flags = FLAG_MULTI_RECV, .kind = OP_RECV };

	if (kind != OP_RECV || op_role(&buffer) != ROLE_STANDING)
		return sample->pending[kind];
	return others->count && op_role(&others->oldest) != ROLE_STANDING ?
		       *others :
		       (struct pending_summary){ 0 };
}

#endif /* RUNTIME_STANDING_H */
