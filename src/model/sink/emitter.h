/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The model's side of the sinks: passes each record to all sinks of a pass. */

#ifndef SINK_EMITTER_H
#define SINK_EMITTER_H

#include "model/sink/sink.h"

/* The replay of each host has one, and so has each matcher. */
struct emitter {
	const struct sink_list *sinks;
	/* The thread that runs its owner in this round, which selects each sink's part. */
	unsigned int worker;
	/* Whether any sink has the callback of that name. */
	struct {
		bool packet_time;
		bool op, packet, message, unjoined, region, unreceived, incident;
		bool transfer, wait, flow, any_op, completion_wait, mpi_call;
	} wants;
	/* The range of time that the user asked for. */
	struct span range;
};

/* `sinks` may be NULL. */
struct emitter emitter_for(const struct sink_list *sinks, struct span range);

/* NO_TIME is in range only if the user gave no start. */
static inline bool emitter_in_range(const struct emitter *emitter, int64_t time)
{
	return time >= emitter->range.begin && time <= emitter->range.end;
}

/* Defines emit_NAME(), which calls the callback NAME of each sink. The caller checks the range. */
#define DEFINE_EMIT(name, type)                                                                  \
	static inline void emit_##name(const struct emitter *emitter, const struct type *record) \
	{                                                                                        \
		for (const struct sink_list *each = emitter->sinks; each; each = each->next)     \
			if (each->sink->name)                                                    \
				each->sink->name((char *)each->parts +                           \
							 emitter->worker * each->part_size,      \
						 record);                                        \
	}

DEFINE_EMIT(op, op)
DEFINE_EMIT(packet, packet)
DEFINE_EMIT(packet_time, packet_time)
DEFINE_EMIT(message, message)
DEFINE_EMIT(unjoined, unjoined_op)
DEFINE_EMIT(region, region)
DEFINE_EMIT(unreceived, unreceived_msg)
DEFINE_EMIT(incident, incident)
DEFINE_EMIT(transfer, transfer)
DEFINE_EMIT(wait, wait)
DEFINE_EMIT(flow, flow)
DEFINE_EMIT(any_op, op)
DEFINE_EMIT(completion_wait, completion_wait)
DEFINE_EMIT(mpi_call, mpi_call)

/* An operation is in range if it began there, or ended there where its start is not known. */
static inline void emit_op_in_range(const struct emitter *emitter, const struct op *op)
{
	if (emitter_in_range(emitter, op->begin == NO_TIME ? op->end : op->begin))
		emit_op(emitter, op);
	if (emitter->wants.any_op)
		emit_any_op(emitter, op);
}

#endif /* SINK_EMITTER_H */
