/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One thread posts all stripes of a transfer in a row, each on another endpoint. */

#include "config.h"

#include "model/waits/transfers.h"

#include <stdlib.h>

#include "model/runtime/runtimes.h"

struct open_transfer {
	/* Its end is NO_TIME if some stripe has failed or not completed. */
	struct transfer transfer;
	struct stripe last_stripe;
	const struct endpoint *last_endpoint;
};

static void emit_if_complete(const struct emitter *emitter, const struct transfer *transfer)
{
	if (transfer->span.end != NO_TIME && emitter_in_range(emitter, transfer->span.begin))
		emit_transfer(emitter, transfer);
}

void transfers_emit_op(const struct emitter *emitter, const struct op *op)
{
	struct transfer transfer = {
		.src = op->kind == OP_READ ? op->peer : op->endpoint,
		.dst = op->kind == OP_READ ? op->endpoint : op->peer,
		.bytes = op_data_bytes(op),
		.span = { op->begin, op->status > 0 ? NO_TIME : op->end },
		.kind = op->kind,
		.stripes = 1,
	};

	emit_if_complete(emitter, &transfer);
}

static bool continues(const struct open_transfer *open, const struct open_transfer *next)
{
	const struct transfer *a = &open->transfer, *b = &next->transfer;
	const struct runtime *runtime = endpoint_runtime(b->src);

	if (a->kind != OP_WRITE || b->kind != OP_WRITE || a->stripes == UINT8_MAX ||
	    b->src == a->src || b->src == open->last_endpoint)
		return false;
	return (!a->dst || !b->dst || process_of(a->dst) == process_of(b->dst)) &&
	       runtime->is_next_stripe(&open->last_stripe, &next->last_stripe);
}

bool stripe_merger_add(struct stripe_merger *merger, const struct wait_event *event)
{
	const struct endpoint *src = merger->job->endpoints[event->endpoint];
	struct open_transfer next = {
		.transfer = { src, job_endpoint(merger->job, event->peer), event->call.bytes,
			      .span = { event->time,
					event->has_failed ? NO_TIME : event->call.end },
			      .kind = event->op_kind, .stripes = 1 },
		.last_stripe = { event->call.address,
				 event->call.bytes,
				 event->call.context,
				 event->call.data,
				 { event->time, event->call.end },
				 event->has_data },
		.last_endpoint = src,
	};
	struct open_transfer *open =
		hash_table_get(&merger->open, process_of(src)->number, event->tid);
	struct span *span;

	if (!open) {
		hash_table_put(&merger->open, process_of(src)->number, event->tid,
			       memory_copy(&next, sizeof(next)));
		return true;
	}
	if (!continues(open, &next)) {
		emit_if_complete(merger->emitter, &open->transfer);
		*open = next;
		return true;
	}
	span = &open->transfer.span;
	span->end = span->end == NO_TIME || next.transfer.span.end == NO_TIME ?
			    NO_TIME :
			    MAX(span->end, next.transfer.span.end);
	open->transfer.bytes += next.transfer.bytes;
	open->transfer.stripes++;
	open->last_stripe = next.last_stripe;
	open->last_endpoint = src;
	return false;
}

void stripe_merger_close(struct stripe_merger *merger)
{
	const struct open_transfer *open;

	for (size_t at = 0; (open = hash_table_next(&merger->open, &at));)
		emit_if_complete(merger->emitter, &open->transfer);
	hash_table_free(&merger->open, free);
}
