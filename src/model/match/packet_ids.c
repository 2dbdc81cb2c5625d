/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A packet can come before its send is seen, and after its message has been joined. So the IDs are
 * kept apart from the pending messages, in a FIFO of the receiver's latest msg_ids.
 */

#include "config.h"

#include "model/match/packet_ids.h"

#include <stdlib.h>

#include "model/match/queues.h"

/* For each receiver. */
#define ID_ENTRIES_MAX 16384

struct id_entry {
	STAILQ_ENTRY(id_entry) link;
	struct src_queue *source;
	uint32_t msg_id;
	/* The message's ID, or NO_MESSAGE until its send is seen. */
	uint64_t message;
	/* The packets that are held until then. */
	struct packet **packets;
	size_t count;
};

static void report_packet(const struct matcher *matcher, struct packet *packet, uint64_t message)
{
	packet->message = message;
	if (emitter_in_range(matcher->emitter, packet->time))
		emit_packet(matcher->emitter, packet);
	free(packet);
}

static void report_held_packets(const struct matcher *matcher, struct id_entry *entry)
{
	for (size_t i = 0; i < entry->count; i++)
		report_packet(matcher, entry->packets[i], entry->message);
	entry->count = 0;
}

static void remove_oldest(struct rx_ctx *rx)
{
	struct id_entry *entry = STAILQ_FIRST(&rx->id_entries.list);

	report_held_packets(rx->matcher, entry);
	hash_table_remove(&rx->matcher->id_entries, (uintptr_t)entry->source, entry->msg_id);
	STAILQ_REMOVE_HEAD(&rx->id_entries.list, link);
	rx->id_entries.count--;
	free(entry->packets);
	free(entry);
}

/* Creates the entry if there is none. A send whose entry was removed may still be pending. */
static struct id_entry *entry_get(struct src_queue *source, uint32_t msg_id)
{
	struct rx_ctx *rx = source->rx;
	struct id_entry *entry =
		hash_table_get(&rx->matcher->id_entries, (uintptr_t)source, msg_id);
	const struct pending_msg *msg;

	if (entry)
		return entry;
	if (rx->id_entries.count == ID_ENTRIES_MAX)
		remove_oldest(rx);
	msg = msg_find_by_id(source, msg_id);
	entry = memory_resize(NULL, 1, sizeof(*entry));
	*entry = (struct id_entry){ .source = source, .msg_id = msg_id, .message = NO_MESSAGE };
	if (msg && msg->has_send)
		entry->message = job_message_id(rx->matcher->job, source->peer, msg->send.op);
	STAILQ_INSERT_TAIL(&rx->id_entries.list, entry, link);
	rx->id_entries.count++;
	hash_table_put(&rx->matcher->id_entries, (uintptr_t)source, msg_id, entry);
	return entry;
}

void packet_ids_on_send(struct src_queue *source, const struct match_event *send)
{
	struct id_entry *entry = entry_get(source, send->msg_id);

	entry->message = job_message_id(source->rx->matcher->job, source->peer, send->op);
	report_held_packets(source->rx->matcher, entry);
}

void packet_ids_on_packet(struct src_queue *source, const struct match_event *event)
{
	struct id_entry *entry = entry_get(source, event->msg_id);

	if (entry->message != NO_MESSAGE) {
		report_packet(source->rx->matcher, event->packet, entry->message);
		return;
	}
	entry->packets = memory_resize(entry->packets, entry->count + 1, sizeof(void *));
	entry->packets[entry->count++] = event->packet;
}

void packet_ids_flush(struct rx_ctx *rx)
{
	while (rx->id_entries.count)
		remove_oldest(rx);
}
