/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The events that the model reads, and quick access to their fields. docs/events.md defines them.
 */

#ifndef BIND_EFA_FIELDS_H
#define BIND_EFA_FIELDS_H

#include <sys/param.h>

#include "ctf/value.h"
#include "model/sink/protocol.h"

enum event_kind {
	EV_NONE,

	/* Read first, for the job's directory. */
	EV_PROCESS,
	EV_DOMAIN,
	EV_ENDPOINT,
	EV_ADDRESS,
	EV_CARD,
	EV_QP,
	EV_HANDLE,
	EV_UNTRACED,
	EV_OPTIONS,
	EV_CLOCK,
	EV_COUNTER,
	EV_WINDOW,
	EV_SNAPSHOT,
	EV_SETUP_FAILED,
	EV_EXIT,
	EV_STATUS,
	EV_CARDS,
	EV_LIMIT,
	EV_PROCESS_UNTRACED,

	/* Numbered in an endpoint's series of operations. */
	EV_BEGIN,
	EV_REFUSED,
	EV_CANCEL,
	EV_END,
	EV_ERROR,
	EV_REMOTE_WRITE,
	EV_PEEKS,
	EV_BUSY,

	/* In its series of packets. */
	EV_POST,
	EV_DONE,
	EV_ARRIVAL,
	EV_SOURCE,
	EV_FAILURE,

	EV_GAP,
	EV_IDLE,
	EV_BLOCK,
	EV_CLOSED,
	EV_PENDING,
	EV_PIN,
	EV_ADDRESS_REMOVED,
	EV_REGION,
	EV_REGION_CLOSED,

	/* Those of a libfabric that was built with LTTng. */
	EV_CLASSIC_CALL,
	EV_CLASSIC_POST,
	EV_CLASSIC_LENGTH,
	EV_CLASSIC_RESULT,
	EV_CLASSIC_DONE,
	EV_RDM_CALL,
	EV_RDM_SEND,
	EV_RDM_HANDSHAKE,
	EV_RDM_POLL,
	EV_RDM_SENT,
	EV_RDM_SEND_END,
	EV_RDM_EXPECTED,
	EV_RDM_UNEXPECTED,
	EV_RDM_MATCHED,
	EV_RDM_READING,
	EV_RDM_RECV_END,

	/* A part of a reading of counters. */
	EV_COUNT,
	EVENT_KINDS,
};

_Static_assert(EVENT_KINDS <= 64, "job.kinds has a bit for each");

/* The `detail` of an EV_COUNT. */
enum {
	COUNT_SIZE,
	COUNT_PEER,
	COUNT_ERROR,
	COUNT_BUSY,
	COUNT_PENDING,
	COUNT_ENDPOINT,
};

enum {
	FLAG_TAGGED = 0x1,
	FLAG_DATA = 0x2,
	FLAG_MORE = 0x4,
	FLAG_INJECT = 0x8,
	FLAG_SILENT = 0x10,
	FLAG_MULTI_RECV = 0x20,
	FLAG_PEEK = 0x40,
	FLAG_CLAIM = 0x80,
	FLAG_DISCARD = 0x100,
	FLAG_DELIVERY_COMPLETE = 0x1000,
	FLAG_UNTRACKED = 0x8000,

	END_RECV = 0x4,
	END_OPEN = 0x8,
	END_GUESSED = 0x10,
	END_NO_TAG = 0x20,
	END_NO_DATA = 0x40,
	END_AFTER_IDLE = 0x80,
	END_MAYBE_DATA = 0x100,
};

/* clang-format off */
#define EACH_FIELD(apply) \
	apply(ep) apply(seq) apply(op) apply(time32) apply(flags) apply(peer) apply(context) \
	apply(len) apply(tag) apply(data) apply(ignore) apply(vtid) apply(wr) apply(card) apply(qpn) \
	apply(ah) apply(peer_qpn) apply(type) apply(msg_id) apply(send_id) apply(recv_id) \
	apply(has_data) apply(qkey) apply(kind) apply(status) apply(vendor) apply(time) \
	apply(duration) apply(calls) apply(ongoing) apply(domain) apply(id) apply(last_op_seq) \
	apply(region) apply(addr) apply(key) apply(access) apply(memory) \
	apply(process) apply(pid) apply(rank) apply(ranks) apply(libfabric_major) \
	apply(libfabric_minor) apply(software) apply(caps) apply(table) apply(tx_queue) \
	apply(rx_queue) apply(packets) apply(prefix) apply(delay) apply(sync_error) apply(value) \
	apply(first) apply(open) apply(vpid) apply(msg_ctx) apply(ctx) apply(wr_id) apply(length) \
	apply(total_len) apply(size) apply(pkt_type) apply(orderly) apply(code) apply(signal) \
	apply(incomplete) apply(stall) apply(cards) apply(interval) apply(count) apply(bytes) \
	apply(errors) apply(sum) apply(min) apply(max) apply(precision) apply(first_bucket) \
	apply(refused) apply(latest) apply(spins) apply(longest) apply(since) apply(state) \
	apply(stale) apply(posted) apply(polled) apply(events) apply(flight) apply(time_high)
/* clang-format on */

#define FIELD_CONSTANT(name) F_##name,
enum field {
	EACH_FIELD(FIELD_CONSTANT) FIELDS
};

/* Where an integer lies in the events of one class. With a mask of 0, they lack it. */
struct spot {
	uint32_t step, byte;
	uint64_t mask;
};

struct shape {
	uint8_t kind;
	/* What else its name says: an op_kind, a protocol, or FLAG_TAGGED. */
	uint8_t detail;
	/*
	 * Some field is not in whole little-endian bytes, so all are decoded into `copies` first.
	 */
	bool awkward;
	struct spot spots[FIELDS];
	const struct ctf_field *fields[FIELDS], *gid;
};

/* By class index, with NULL for a class that the model does not read. Classes of one form share
 * one. */
const struct shape **shapes_of(const struct ctf_trace *trace, struct arena *arena);

struct event {
	const struct ctf_event *raw;
	const struct shape *shape;
	const uint8_t *data;
	const uint64_t *starts;
	/* The fields of an awkward one. */
	uint64_t copies[FIELDS];
};

void event_copy_fields(struct event *event);

static inline void event_set(struct event *event, const struct shape **shapes,
			     const struct ctf_event *raw)
{
	event->raw = raw;
	event->shape = shapes[raw->class->index];
	event->data = raw->window.bits.data;
	event->starts = raw->window.starts;
	if (event->shape->awkward)
		event_copy_fields(event);
}

static inline bool has_field(const struct event *event, enum field field)
{
	return event->shape->spots[field].mask;
}

/* The field's bits with no sign extended, or 0 if the event lacks it. */
static inline __attribute__((always_inline)) uint64_t field(const struct event *event,
							    enum field field)
{
	const struct spot *spot = &event->shape->spots[field];
	uint64_t word;

	memcpy(&word, event->data + event->starts[spot->step] / 8 + spot->byte, sizeof(word));
	return le64toh(word) & spot->mask;
}

/* When it was written, in the unit of the fields `time` and `duration`. */
static inline uint64_t event_cycles(const struct event *event)
{
	return event->raw->window.roles.values[CTF_CLOCK];
}

/*
 * The moment that an event with `time32` describes, given when it was written. Release 0.1.0 has no
 * `time_high`, so there it is the latest moment that has those low bits.
 */
static inline uint64_t late_cycles(uint64_t written, uint32_t time32, bool has_high, uint64_t high)
{
	return has_high ? high << 32 | time32 : written - (uint32_t)(written - time32);
}

/* The field `time`, on the host's own clock. */
static inline int64_t event_time(const struct event *event)
{
	return ctf_clock_ns(event->raw->class->stream->clock, field(event, F_time));
}

/* The field `duration`, of something that began at `time` and cannot have outlasted its event. */
static inline uint64_t event_duration(const struct event *event)
{
	uint64_t time = field(event, F_time), now = event_cycles(event);

	return time < now ? MIN(field(event, F_duration), now - time) : 0;
}

/* The field `kind`. A later release, or damage, may bring one that is not known here. */
static inline enum op_kind event_op_kind(const struct event *event)
{
	return field(event, F_kind) < OP_KINDS ? field(event, F_kind) : OP_UNKNOWN;
}

#define NO_ID UINT32_MAX

/* For an ID that not every event of a kind has. */
static inline uint32_t field_or_none(const struct event *event, enum field which)
{
	return has_field(event, which) ? field(event, which) : NO_ID;
}

/* Returns 0 if neither the event nor its trace says. */
uint32_t event_pid(const struct event *event);

/* Returns a copy, which is empty if the event lacks such a field. */
const char *field_text(const struct event *event, const char *name, struct buffer *out);

/* Stands for a NIC's address, from its bytes or from its text. 0 is none. */
uint64_t gid_of_event(const struct event *event);
uint64_t gid_of_text(const char *text);

#endif /* BIND_EFA_FIELDS_H */
