/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The integer fields of the `efa:` events and of libfabric's own `efa_rdm:` events, with the values
 * that they take. efa_tp_def.h defines ours. The sources that read these events share one list.
 */

#ifndef BIND_EFA_FIELDS_H
#define BIND_EFA_FIELDS_H

#include <sys/param.h>

#include "model/bind/event.h"

/* clang-format off */
#define EACH_EFA_FIELD(apply) \
	apply(ep) apply(seq) apply(op) apply(time32) apply(flags) apply(peer) apply(context) \
	apply(len) apply(tag) apply(data) apply(ignore) apply(vtid) apply(wr) apply(card) apply(qpn) \
	apply(ah) apply(peer_qpn) apply(type) apply(msg_id) apply(send_id) apply(recv_id) \
	apply(has_data) apply(qkey) apply(kind) apply(status) apply(vendor) apply(time) \
	apply(duration) apply(calls) apply(ongoing) apply(domain) apply(id) apply(last_op_seq) \
	apply(region) apply(site) apply(addr) apply(key) apply(access) apply(memory) \
	apply(process) apply(pid) apply(rank) apply(ranks) apply(libfabric_major) \
	apply(libfabric_minor) apply(software) apply(caps) apply(table) apply(tx_queue) \
	apply(rx_queue) apply(packets) apply(prefix) apply(delay) apply(sync_error) apply(value) \
	apply(first) apply(open) apply(vpid) apply(msg_ctx) apply(ctx) apply(wr_id) apply(length) \
	apply(total_len) apply(size) apply(pkt_type) apply(orderly) apply(code) apply(signal) \
	apply(incomplete) apply(stall) apply(cards) apply(interval) apply(count) apply(bytes) \
	apply(errors) apply(sum) apply(min) apply(max) apply(precision) apply(first_bucket) \
	apply(refused) apply(latest) apply(spins) apply(longest) apply(since) apply(state) \
	apply(any_count) apply(other_since) apply(other_op) apply(other_flags) apply(other_peer) \
	apply(other_context) apply(other_len) apply(other_tag) apply(other_ignore) \
	apply(stale) apply(posted) apply(polled) apply(events) apply(flight) apply(time_high) apply(numbering) apply(what)
/* clang-format on */

/* The index of the field `tag` is F_tag. */
#define FIELD_INDEX(name) F_##name,
enum efa_field {
	EACH_EFA_FIELD(FIELD_INDEX) EFA_FIELD_COUNT
};

extern const struct field_spec efa_field_specs[EFA_FIELD_COUNT];

/* For the `fields` of a struct event_source. */
/* clang-format off */
#define EFA_FIELDS { efa_field_specs, EFA_FIELD_COUNT }
/* clang-format on */

/* The field `kind`. */
enum op_kind {
	OP_UNKNOWN,
	OP_SEND,
	OP_RECV,
	OP_READ,
	OP_WRITE,
	OP_ATOMIC,
	OP_KINDS,
};

/* The field `flags` of an operation's start. Most stand for libfabric's flag of the same name. */
enum {
	FLAG_TAGGED = 0x1,
	/* FI_REMOTE_CQ_DATA */
	FLAG_DATA = 0x2,
	FLAG_MORE = 0x4,
	FLAG_INJECT = 0x8,
	/* No completion will follow. */
	FLAG_SILENT = 0x10,
	FLAG_MULTI_RECV = 0x20,
	FLAG_PEEK = 0x40,
	FLAG_CLAIM = 0x80,
	FLAG_DISCARD = 0x100,
	FLAG_DELIVERY_COMPLETE = 0x1000,
	/* The table of pending operations was full, so its completion will not name it. */
	FLAG_UNTRACKED = 0x8000,
};

/* The field `flags` of a completion. FLAG_TAGGED and FLAG_DATA apply too. */
enum {
	END_RECV = 0x4,
	/* The FI_MULTI_RECV buffer stays posted. */
	END_OPEN = 0x8,
	/* Several pending operations had this context, and the oldest was chosen. */
	END_GUESSED = 0x10,
	/* The CQ's format has no tag, or no remote CQ data. */
	END_NO_TAG = 0x20,
	END_NO_DATA = 0x40,
	/* A read of the CQ found nothing since the previous completion. */
	END_AFTER_IDLE = 0x80,
	/* The entry has room for remote CQ data, but lacks FI_REMOTE_CQ_DATA. */
	END_MAYBE_DATA = 0x100,
};

#define NO_ID UINT32_MAX

/* For an ID that only some of a handler's events have. */
static inline uint32_t field_or_none(const struct event *event, enum efa_field index)
{
	return has_field(event, index) ? field(event, index) : NO_ID;
}

/*
 * An event that is written after its call has the call's start in `time32` and `time_high`. This
 * joins them. Release 0.1.0 has no `time_high`: the start is then the latest time before `written`
 * that has those low bits.
 */
static inline uint64_t cycles_from_time32(uint64_t written, uint32_t time32, bool has_high,
					  uint64_t high)
{
	return has_high ? high << 32 | time32 : written - (uint32_t)(written - time32);
}

/* The field `time`, on the host's own clock. */
static inline int64_t field_host_time(const struct event *event)
{
	return cycles_to_host_time(event, field(event, F_time));
}

/* The field `duration`, cut so that what began at `time` ends no later than its event. */
static inline uint64_t field_duration(const struct event *event)
{
	uint64_t time = field(event, F_time), now = event_cycles(event);

	return time < now ? MIN(field(event, F_duration), now - time) : 0;
}

/* The field `kind`. A later release, or a damaged trace, may have a value that is unknown here. */
static inline enum op_kind field_op_kind(const struct event *event)
{
	return field(event, F_kind) < OP_KINDS ? field(event, F_kind) : OP_UNKNOWN;
}

/* Returns the context `vpid`, or else the pid of a per-process trace, or else 0. */
uint32_t event_pid(const struct event *event);

/* The model identifies a NIC by a hash of its GID. Each returns 0 if there is no valid GID. */
uint64_t gid_of_event(const struct event *event);
uint64_t gid_of_text(const char *text);

#endif /* BIND_EFA_FIELDS_H */
