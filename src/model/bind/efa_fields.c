/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* From a trace's classes to the model's kinds of event, by name. */

#include "config.h"

#include "model/bind/efa_fields.h"

#include <arpa/inet.h>

#include "base/hash_table.h"
#include "base/map.h"

#define GID_SIZE 16

#define CALLS(provider, kind)                                          \
	{ provider ":send_begin_msg_context", kind, OP_SEND },         \
		{ provider ":recv_begin_msg_context", kind, OP_RECV }, \
		{ provider ":read_begin_msg_context", kind, OP_READ }, \
	{                                                              \
		provider ":write_begin_msg_context", kind, OP_WRITE    \
	}

static const struct known {
	const char *name;
	uint8_t kind, detail;
} known[] = {
	{ "efa:setup_process", EV_PROCESS, 0 },
	{ "efa:setup_domain", EV_DOMAIN, 0 },
	{ "efa:setup_endpoint", EV_ENDPOINT, 0 },
	{ "efa:setup_address", EV_ADDRESS, 0 },
	{ "efa:setup_address_removed", EV_ADDRESS_REMOVED, 0 },
	{ "efa:setup_card", EV_CARD, 0 },
	{ "efa:setup_qp", EV_QP, 0 },
	{ "efa:setup_handle", EV_HANDLE, 0 },
	{ "efa:setup_untraced", EV_UNTRACED, 0 },
	{ "efa:setup_failed", EV_SETUP_FAILED, 0 },
	{ "efa:setup_closed", EV_CLOSED, 0 },
	{ "efa:setup_pin", EV_PIN, 0 },
	{ "efa:setup_region", EV_REGION, 0 },
	{ "efa:setup_region_closed", EV_REGION_CLOSED, 0 },
	{ "efa:record_options", EV_OPTIONS, 0 },
	{ "efa:record_clock", EV_CLOCK, 0 },
	{ "efa:record_counter", EV_COUNTER, 0 },
	{ "efa:record_window", EV_WINDOW, 0 },
	{ "efa:record_snapshot", EV_SNAPSHOT, 0 },
	{ "efa:record_exit", EV_EXIT, 0 },
	{ "efa:record_status", EV_STATUS, 0 },
	{ "efa:record_cards", EV_CARDS, 0 },
	{ "efa:record_limit", EV_LIMIT, 0 },
	{ "efa:record_untraced", EV_PROCESS_UNTRACED, 0 },
	{ "efa:record_pending", EV_PENDING, 0 },
	{ "efa:count_size", EV_COUNT, COUNT_SIZE },
	{ "efa:count_peer", EV_COUNT, COUNT_PEER },
	{ "efa:count_error", EV_COUNT, COUNT_ERROR },
	{ "efa:count_busy", EV_COUNT, COUNT_BUSY },
	{ "efa:count_pending", EV_COUNT, COUNT_PENDING },
	{ "efa:count_endpoint", EV_COUNT, COUNT_ENDPOINT },
	{ "efa:op_send", EV_BEGIN, OP_SEND },
	{ "efa:op_send_inject", EV_BEGIN, OP_SEND },
	{ "efa:op_recv", EV_BEGIN, OP_RECV },
	{ "efa:op_read", EV_BEGIN, OP_READ },
	{ "efa:op_write", EV_BEGIN, OP_WRITE },
	{ "efa:op_atomic", EV_BEGIN, OP_ATOMIC },
	{ "efa:op_refused", EV_REFUSED, 0 },
	{ "efa:op_cancel", EV_CANCEL, 0 },
	{ "efa:op_end", EV_END, 0 },
	{ "efa:op_error", EV_ERROR, 0 },
	{ "efa:op_remote_write", EV_REMOTE_WRITE, 0 },
	{ "efa:wait_busy", EV_BUSY, 0 },
	{ "efa:wait_peek", EV_PEEKS, 0 },
	{ "efa:wait_gap", EV_GAP, 0 },
	{ "efa:wait_idle", EV_IDLE, 0 },
	{ "efa:wait_block", EV_BLOCK, 0 },
	{ "efa:packet_send", EV_POST, OP_SEND },
	{ "efa:packet_send_ids", EV_POST, OP_SEND },
	{ "efa:packet_read", EV_POST, OP_READ },
	{ "efa:packet_write", EV_POST, OP_WRITE },
	{ "efa:packet_done", EV_DONE, 0 },
	{ "efa:packet_recv", EV_ARRIVAL, OP_SEND },
	{ "efa:packet_recv_ids", EV_ARRIVAL, OP_SEND },
	{ "efa:packet_remote_write", EV_ARRIVAL, OP_WRITE },
	{ "efa:packet_source", EV_SOURCE, 0 },
	{ "efa:packet_error", EV_FAILURE, 0 },

	CALLS("efa", EV_CLASSIC_CALL),
	{ "efa:post_send", EV_CLASSIC_POST, OP_SEND },
	{ "efa:post_recv", EV_CLASSIC_POST, OP_RECV },
	{ "efa:post_read", EV_CLASSIC_POST, OP_READ },
	{ "efa:post_write", EV_CLASSIC_POST, OP_WRITE },
	{ "efa:data_path_direct_post_send", EV_CLASSIC_LENGTH, 0 },
	{ "efa:data_path_direct_process_completion", EV_CLASSIC_RESULT, 0 },
	{ "efa:handle_completion", EV_CLASSIC_DONE, 0 },
	{ "efa:handle_tx_completion", EV_CLASSIC_DONE, 0 },
	{ "efa:handle_rx_completion", EV_CLASSIC_DONE, 0 },
	CALLS("efa_rdm", EV_RDM_CALL),
	{ "efa_rdm:send_begin", EV_RDM_SEND, 0 },
	{ "efa_rdm:trigger_handshake_begin", EV_RDM_HANDSHAKE, 0 },
	{ "efa_rdm:post_handshake_begin", EV_RDM_HANDSHAKE, 0 },
	{ "efa_rdm:poll_cq", EV_RDM_POLL, 0 },
	{ "efa_rdm:poll_cq_ope", EV_RDM_SENT, 0 },
	{ "efa_rdm:send_end", EV_RDM_SEND_END, 0 },
	{ "efa_rdm:msg_match_expected_tagged", EV_RDM_EXPECTED, FLAG_TAGGED },
	{ "efa_rdm:msg_match_expected_nontagged", EV_RDM_EXPECTED, 0 },
	{ "efa_rdm:msg_recv_unexpected_tagged", EV_RDM_UNEXPECTED, FLAG_TAGGED },
	{ "efa_rdm:msg_recv_unexpected_nontagged", EV_RDM_UNEXPECTED, 0 },
	{ "efa_rdm:rx_pke_proc_matched_msg_begin", EV_RDM_MATCHED, 0 },
	{ "efa_rdm:longread_read_posted", EV_RDM_READING, PROTOCOL_LONGREAD },
	{ "efa_rdm:runtread_read_posted", EV_RDM_READING, PROTOCOL_RUNTREAD },
	{ "efa_rdm:recv_end", EV_RDM_RECV_END, 0 },
};

#define FIELD_NAME(name) #name,
static const char *const field_names[FIELDS] = { EACH_FIELD(FIELD_NAME) };

static bool is_in_bytes(const struct ctf_event_class *class, const struct ctf_field *field)
{
	return field->scope != CTF_PACKET_CONTEXT &&
	       class->program.steps[field->step].align % 8 == 0 && field->offset % 8 == 0;
}

static void find_spot(struct shape *shape, const struct ctf_event_class *class, enum field which)
{
	const struct ctf_field *field = ctf_find_field(class, field_names[which], false);
	const struct ctf_type *type = field ? field->type : NULL;

	if (!type || type->kind != CTF_INTEGER)
		return;
	shape->fields[which] = field;
	shape->spots[which] =
		(struct spot){ field->step, field->offset / 8, ctf_mask(type->bits ?: 64) };
	shape->awkward |= !type->bits || type->bits_reversed || type->order == CTF_BIG ||
			  !is_in_bytes(class, field);
}

static void describe(struct shape *shape, const struct ctf_event_class *class)
{
	const struct ctf_field *gid = ctf_find_field(class, "gid", false);

	for (enum field which = 0; which < FIELDS; which++)
		find_spot(shape, class, which);
	for (enum field which = 0; shape->awkward && which < FIELDS; which++)
		shape->spots[which] =
			(struct spot){ 0, which * sizeof(uint64_t), shape->spots[which].mask };
	if (gid && gid->type->plain && gid->type->size == 8 * GID_SIZE && is_in_bytes(class, gid))
		shape->gid = gid;
}

/* A job of a thousand hosts has each class a thousand times. */
static const struct shape *share(const struct shape *shape, struct hash_table *forms,
				 struct arena *arena)
{
	uint64_t hash = hash_text(0, (const char *)shape->spots, sizeof(shape->spots));
	uint64_t kind = shape->kind << 8 | shape->detail;
	struct shape *kept;

	if (shape->gid)
		hash = hash_mix(hash_mix(hash, shape->gid->step), shape->gid->offset);
	kept = shape->awkward ? NULL : hash_table_get(forms, kind, hash);
	if (!kept) {
		kept = arena_new(arena, struct shape);
		*kept = *shape;
	}
	if (!shape->awkward)
		hash_table_put(forms, kind, hash, kept);
	return kept;
}

const struct shape **shapes_of(const struct ctf_trace *trace, struct arena *arena)
{
	const struct shape **shapes = arena_alloc(arena, trace->class_count * sizeof(void *));
	struct hash_table forms = { 0 };

	for (size_t i = 0; i < trace->class_count; i++) {
		const struct ctf_event_class *class = trace->classes[i];

		if (!class->stream->clock || !class->program.field_count ||
		    strncmp(class->name, "efa", 3) != 0)
			continue;
		for_each(entry, known, COUNT_OF(known)) {
			if (!strcmp(class->name, entry->name)) {
				struct shape shape = { .kind = entry->kind,
						       .detail = entry->detail };

				describe(&shape, class);
				shapes[i] = share(&shape, &forms, arena);
			}
		}
	}
	hash_table_free(&forms, NULL);
	return shapes;
}

void event_copy_fields(struct event *event)
{
	static const uint64_t start;

	for (enum field which = 0; which < FIELDS; which++)
		event->copies[which] = has_field(event, which) ?
					       htole64(ctf_field_integer(
						       event->raw, event->shape->fields[which])) :
					       0;
	event->data = (const uint8_t *)event->copies;
	event->starts = &start;
}

uint32_t event_pid(const struct event *event)
{
	return has_field(event, F_vpid) ? field(event, F_vpid) :
					  ctf_origin_of(event->raw->class).trace_pid.integer;
}

const char *field_text(const struct event *event, const char *name, struct buffer *out)
{
	const struct ctf_field *field = ctf_find_field(event->raw->class, name, false);
	struct buffer scratch = { 0 };

	out->len = 0;
	if (field) {
		struct ctf_bits bits = ctf_field_bits(event->raw, field);
		struct ctf_value value = ctf_read_value(&bits, field->type, &scratch);

		if (value.kind == VALUE_TEXT && value.len)
			buffer_add(out, value.text, value.len);
	}
	buffer_free(&scratch);
	return buffer_text(out);
}

uint64_t gid_of_event(const struct event *event)
{
	struct ctf_bits bits;

	if (!event->shape->gid)
		return 0;
	bits = ctf_field_bits(event->raw, event->shape->gid);
	return hash_text(0, (const char *)bits.data + bits.position / 8, GID_SIZE);
}

uint64_t gid_of_text(const char *text)
{
	char bytes[GID_SIZE];

	return inet_pton(AF_INET6, text, bytes) == 1 ? hash_text(0, bytes, sizeof(bytes)) : 0;
}
