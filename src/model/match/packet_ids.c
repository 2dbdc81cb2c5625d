/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A packet can come before its send is known, and after its message is complete. So IDs are kept
 * for a while. */

#include "config.h"

#include "model/match/matcher.h"

/* For each receiver. */
#define LABELS_MAX 16384

struct label {
	STAILQ_ENTRY(label) link;
	struct src_queue *source;
	uint32_t msg_id;
	uint64_t message;
	/* Those that wait for it. */
	struct packet **rows;
	size_t count;
};

static void report(const struct matcher *matcher, struct packet *row, uint64_t message)
{
	row->message = message;
	if (emitter_in_range(matcher->emitter, row->time))
		emit_packet(matcher->emitter, row);
	free(row);
}

static void report_rows(const struct matcher *matcher, struct label *label)
{
	for (size_t i = 0; i < label->count; i++)
		report(matcher, label->rows[i], label->message);
	label->count = 0;
}

static void forget_oldest(struct rx_ctx *rx)
{
	struct label *label = STAILQ_FIRST(&rx->labels);

	report_rows(rx->matcher, label);
	hash_table_remove(&rx->matcher->labels, (uintptr_t)label->source, label->msg_id);
	STAILQ_REMOVE_HEAD(&rx->labels, link);
	rx->label_count--;
	free(label->rows);
	free(label);
}

static struct label *label_of(struct src_queue *source, uint32_t msg_id)
{
	struct rx_ctx *rx = source->rx;
	struct label *label = hash_table_get(&rx->matcher->labels, (uintptr_t)source, msg_id);
	const struct pending_msg *msg;

	if (label)
		return label;
	if (rx->label_count == LABELS_MAX)
		forget_oldest(rx);
	msg = msg_numbered(source, msg_id);
	label = memory_resize(NULL, 1, sizeof(*label));
	*label = (struct label){ .source = source,
				 msg_id,
				 msg && msg->sent ? job_message_id(rx->matcher->job, source->from,
								   msg->send.op) :
						    NO_MESSAGE };
	STAILQ_INSERT_TAIL(&rx->labels, label, link);
	rx->label_count++;
	hash_table_put(&rx->matcher->labels, (uintptr_t)source, msg_id, label);
	return label;
}

void labels_name(struct src_queue *source, const struct match_event *send)
{
	struct label *label = label_of(source, send->msg_id);

	label->message = job_message_id(source->rx->matcher->job, source->from, send->op);
	report_rows(source->rx->matcher, label);
}

void labels_take(struct src_queue *source, const struct match_event *packet)
{
	struct label *label = label_of(source, packet->msg_id);

	if (label->message != NO_MESSAGE) {
		report(source->rx->matcher, packet->packet, label->message);
		return;
	}
	label->rows = memory_resize(label->rows, label->count + 1, sizeof(void *));
	label->rows[label->count++] = packet->packet;
}

void labels_finish(struct rx_ctx *rx)
{
	while (rx->label_count)
		forget_oldest(rx);
}
