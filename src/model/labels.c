/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A packet can come before its send is known, and after its message is complete. So IDs are kept
 * for a while. */

#include "config.h"

#include "model/join.h"

/* For each receiver. */
#define LABELS_MAX 16384

struct label {
	STAILQ_ENTRY(label) link;
	struct route *route;
	uint32_t msg_id;
	uint64_t message;
	/* Those that wait for it. */
	struct packet **rows;
	size_t count;
};

static void report(const struct joiner *joiner, struct packet *row, uint64_t message)
{
	row->message = message;
	if (outlet_wants(joiner->outlet, row->time))
		joiner->outlet->sink->packet(joiner->outlet->part, row);
	free(row);
}

static void report_rows(const struct joiner *joiner, struct label *label)
{
	for (size_t i = 0; i < label->count; i++)
		report(joiner, label->rows[i], label->message);
	label->count = 0;
}

static void forget_oldest(struct inbox *inbox)
{
	struct label *label = STAILQ_FIRST(&inbox->labels);

	report_rows(inbox->joiner, label);
	hash_table_remove(&inbox->joiner->labels, (uintptr_t)label->route, label->msg_id);
	STAILQ_REMOVE_HEAD(&inbox->labels, link);
	inbox->label_count--;
	free(label->rows);
	free(label);
}

static struct label *label_of(struct route *route, uint32_t msg_id)
{
	struct inbox *inbox = route->inbox;
	struct label *label = hash_table_get(&inbox->joiner->labels, (uintptr_t)route, msg_id);
	const struct parcel *parcel;

	if (label)
		return label;
	if (inbox->label_count == LABELS_MAX)
		forget_oldest(inbox);
	parcel = parcel_numbered(route, msg_id);
	label = memory_resize(NULL, 1, sizeof(*label));
	*label = (struct label){ .route = route,
				 msg_id,
				 parcel && parcel->sent ?
					 job_message_id(inbox->joiner->job, route->from,
							parcel->send.op) :
					 NO_MESSAGE };
	STAILQ_INSERT_TAIL(&inbox->labels, label, link);
	inbox->label_count++;
	hash_table_put(&inbox->joiner->labels, (uintptr_t)route, msg_id, label);
	return label;
}

void labels_name(struct route *route, const struct half *send)
{
	struct label *label = label_of(route, send->msg_id);

	label->message = job_message_id(route->inbox->joiner->job, route->from, send->op);
	report_rows(route->inbox->joiner, label);
}

void labels_take(struct route *route, const struct half *packet)
{
	struct label *label = label_of(route, packet->msg_id);

	if (label->message != NO_MESSAGE) {
		report(route->inbox->joiner, packet->row, label->message);
		return;
	}
	label->rows = memory_resize(label->rows, label->count + 1, sizeof(void *));
	label->rows[label->count++] = packet->row;
}

void labels_finish(struct inbox *inbox)
{
	while (inbox->label_count)
		forget_oldest(inbox);
}
