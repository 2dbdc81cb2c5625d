/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A sink of the model that keeps the records with one message's ID. */

#include "config.h"

#include "analysis/message_detail.h"

#include <stdlib.h>

#include "base/compare.h"
#include "model/sink/pack.h"

static void add_step(struct message_detail *detail, struct message_step step)
{
	if (step.time != NO_TIME)
		*arena_push(&detail->arena, detail->steps, detail->count) = step;
}

static void on_op(void *part, const struct op *op)
{
	struct message_detail *detail = part;

	if (op_message_id(detail->job, op) != detail->id)
		return;
	detail->send = *op;
	add_step(detail, (struct message_step){ op->begin, STEP_SEND_BEGIN, op->endpoint,
						.bytes = op->bytes });
	if (!(op->flags & FLAG_SILENT))
		add_step(detail, (struct message_step){ op->end, STEP_SEND_END, op->endpoint, NULL,
							NO_SIZE, op->status, op->vendor });
}

static void on_packet(void *part, const struct packet *packet)
{
	struct message_detail *detail = part;

	if (packet->message == detail->id)
		add_step(detail,
			 (struct message_step){ packet->time,
						packet->sent ? STEP_PACKET_SEND : STEP_PACKET_RECV,
						packet->endpoint, packet->type, packet->bytes,
						packet->status, packet->vendor });
}

static void on_message(void *part, const struct message *message)
{
	struct message_detail *detail = part;

	if (message->id == detail->id) {
		detail->message = *message;
		detail->is_joined = true;
	}
}

/*
 * A message has the times of its first packet even if that packet's record lacks the message's ID.
 */
static void add_first_packet(struct message_detail *detail, enum message_step_kind kind,
			     const struct endpoint *endpoint, int64_t time)
{
	for (size_t i = 0; i < detail->count; i++)
		if (detail->steps[i].kind == kind && detail->steps[i].endpoint == endpoint)
			return;
	add_step(detail, (struct message_step){ time, kind, endpoint, .bytes = NO_SIZE });
}

static int by_time(const void *left, const void *right)
{
	const struct message_step *a = left, *b = right;

	return COMPARE(a->time, b->time)	   ?:
		       (int)a->kind - (int)b->kind ?:
						     COMPARE(b->bytes, a->bytes);
}

static void pack_detail(struct packer *packer, void *arg)
{
	struct message_detail *detail = arg;
	const struct job *job = detail->job;

	if (pack_number(packer, detail->is_joined)) {
		detail->is_joined = true;
		pack_value(packer, detail->message);
		pack_message_pointers(packer, job, &detail->message);
	}
	if (pack_number(packer, detail->send.number)) {
		pack_value(packer, detail->send);
		pack_op_pointers(packer, job, &detail->send);
	}
	for (size_t i = 0, count = pack_number(packer, detail->count); i < count; i++) {
		struct message_step *step =
			is_unpacking(packer) ?
				arena_push(&detail->arena, detail->steps, detail->count) :
				&detail->steps[i];

		pack_value(packer, *step);
		pack_endpoint(packer, job, &step->endpoint);
		pack_packet_name(packer, &step->type);
	}
}

void message_detail_collect(struct message_detail *detail, struct model *model, uint64_t id)
{
	const struct message *message = &detail->message;

	*detail = (struct message_detail){ .job = &model->job, .id = id };
	model_run(model,
		  &(struct sink_list){
			  &(struct sink){ .op = on_op, .packet = on_packet, .message = on_message },
			  .parts = detail },
		  1);
	comm_reduce(model->job.trace->comm, NULL, pack_detail, detail);
	if (detail->is_joined) {
		add_first_packet(detail, STEP_PACKET_SEND, message->src, message->packet_posted);
		add_first_packet(detail, STEP_PACKET_RECV, message->dst, message->packet_arrived);
		add_step(detail, (struct message_step){ message->recv_begin, STEP_RECV_BEGIN,
							message->dst, .bytes = NO_SIZE });
		add_step(detail, (struct message_step){ message->recv_end, STEP_RECV_END,
							message->dst, .bytes = message->bytes });
	}
	if (detail->count)
		qsort(detail->steps, detail->count, sizeof(*detail->steps), by_time);
}
