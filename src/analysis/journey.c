/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A sink of the model that keeps what has one ID. */

#include "config.h"

#include "analysis/journey.h"

#include <stdlib.h>

#include "base/compare.h"
#include "model/sink/pack.h"

static void add(struct journey *journey, struct stage stage)
{
	if (stage.time != NO_TIME)
		*arena_push(&journey->arena, journey->stages, journey->count) = stage;
}

static void take_op(void *part, const struct op *op)
{
	struct journey *journey = part;

	if (op_message_id(journey->job, op) != journey->id)
		return;
	journey->send = *op;
	add(journey, (struct stage){ op->begin, STAGE_SEND, op->endpoint, .bytes = op->bytes });
	if (!(op->flags & FLAG_SILENT))
		add(journey, (struct stage){ op->end, STAGE_SENT, op->endpoint, NULL, NO_SIZE,
					     op->status, op->vendor });
}

static void take_packet(void *part, const struct packet *packet)
{
	struct journey *journey = part;

	if (packet->message == journey->id)
		add(journey, (struct stage){ packet->time, packet->sent ? STAGE_POST : STAGE_POLL,
					     packet->endpoint, packet->type, packet->bytes,
					     packet->status, packet->vendor });
}

static void take_message(void *part, const struct message *message)
{
	struct journey *journey = part;

	if (message->id == journey->id) {
		journey->message = *message;
		journey->is_joined = true;
	}
}

/* A message knows its first packet's times even where the packets do not know their message. */
static void add_first_packet(struct journey *journey, enum stage_kind kind,
			     const struct endpoint *endpoint, int64_t time)
{
	for (size_t i = 0; i < journey->count; i++)
		if (journey->stages[i].kind == kind && journey->stages[i].endpoint == endpoint)
			return;
	add(journey, (struct stage){ time, kind, endpoint, .bytes = NO_SIZE });
}

static int by_time(const void *left, const void *right)
{
	const struct stage *a = left, *b = right;

	return COMPARE(a->time, b->time)	   ?:
		       (int)a->kind - (int)b->kind ?:
						     COMPARE(b->bytes, a->bytes);
}

static void pack_journey(struct packer *packer, void *arg)
{
	struct journey *journey = arg;
	const struct job *job = journey->job;

	if (pack_number(packer, journey->is_joined)) {
		journey->is_joined = true;
		pack_value(packer, journey->message);
		pack_message_pointers(packer, job, &journey->message);
	}
	if (pack_number(packer, journey->send.number)) {
		pack_value(packer, journey->send);
		pack_op_pointers(packer, job, &journey->send);
	}
	for (size_t i = 0, count = pack_number(packer, journey->count); i < count; i++) {
		struct stage *stage =
			is_unpacking(packer) ?
				arena_push(&journey->arena, journey->stages, journey->count) :
				&journey->stages[i];

		pack_value(packer, *stage);
		pack_endpoint(packer, job, &stage->endpoint);
		pack_packet_name(packer, &stage->type);
	}
}

void journey_follow(struct journey *journey, struct model *model, uint64_t id)
{
	const struct message *message = &journey->message;

	*journey = (struct journey){ .job = &model->job, .id = id };
	model_run(model,
		  &(struct sink_list){ &(struct sink){ .op = take_op,
						       .packet = take_packet,
						       .message = take_message },
				       .parts = journey },
		  1);
	comm_reduce(model->job.trace->comm, NULL, pack_journey, journey);
	if (journey->is_joined) {
		add_first_packet(journey, STAGE_POST, message->src, message->packet_posted);
		add_first_packet(journey, STAGE_POLL, message->dst, message->packet_arrived);
		add(journey, (struct stage){ message->recv_begin, STAGE_RECEIVE, message->dst,
					     .bytes = NO_SIZE });
		add(journey, (struct stage){ message->recv_end, STAGE_RECEIVED, message->dst,
					     .bytes = message->bytes });
	}
	if (journey->count)
		qsort(journey->stages, journey->count, sizeof(*journey->stages), by_time);
}
