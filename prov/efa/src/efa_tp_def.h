/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Every efa: event. To add one, add it under "Your own events" and rebuild.
 *
 * This file can also replace its namesake in a libfabric tree, so it includes
 * nothing of efa-trace. LTTng reads it many times over, each time with other
 * meanings for its macros.
 */

/* clang-format off */

#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER efa

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "efa_tp_def.h"

#if !defined(EFA_TP_DEF_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define EFA_TP_DEF_H

#include <stddef.h>
#include <stdint.h>

#include <infiniband/verbs.h>
#include <lttng/tracepoint.h>

#define EFA_TP_PROV efa

#ifdef EFA_TP_STANDALONE
/*
 * A libfabric built with LTTng brings a second probe for events of this file.
 * LTTng would attach both to every call site and record each event twice,
 * unless the text of their arguments differs: then it attaches the first probe
 * alone, to its own call sites. The attribute is there to change that text.
 */
#undef LTTNG_UST_TP_ARGS
#define LTTNG_UST_TP_ARGS(...) __attribute__((__unused__)) __VA_ARGS__
#else
#include <rdma/fabric.h>
#endif

/* A class called `class` takes the arguments EFA_TP_ARGS_class. */
#define EFA_TP_CLASS(class, fields) \
	LTTNG_UST_TRACEPOINT_EVENT_CLASS(efa, class, \
		LTTNG_UST_TP_ARGS(EFA_TP_ARGS_##class), LTTNG_UST_TP_FIELDS(fields))

/* An event of that class, at log level INFO. */
#define EFA_TP_EVENT(class, name) \
	LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(efa, class, efa, name, \
		LTTNG_UST_TP_ARGS(EFA_TP_ARGS_##class)) \
	LTTNG_UST_TRACEPOINT_LOGLEVEL(efa, name, LTTNG_UST_TRACEPOINT_LOGLEVEL_INFO)

/*
 * Classic events: the names, arguments and fields of libfabric 2.6.
 */

#define EFA_TP_ARGS_classic_begin size_t, msg_ctx, size_t, addr
EFA_TP_CLASS(classic_begin,
	lttng_ust_field_integer_hex(size_t, msg_ctx, msg_ctx)
	lttng_ust_field_integer_hex(size_t, addr, addr))
EFA_TP_EVENT(classic_begin, send_begin_msg_context)
EFA_TP_EVENT(classic_begin, recv_begin_msg_context)
EFA_TP_EVENT(classic_begin, read_begin_msg_context)
EFA_TP_EVENT(classic_begin, write_begin_msg_context)

#if !defined(EFA_TP_STANDALONE) && FI_MAJOR_VERSION * 100 + FI_MINOR_VERSION <= 200
/* Up to 2.0, libfabric's call sites also pass a pointer that 2.6 does not record. */
#define EFA_TP_ARGS_classic_post size_t, wr_id, size_t, entry, size_t, context
#else
#define EFA_TP_ARGS_classic_post size_t, wr_id, size_t, context
#endif
EFA_TP_CLASS(classic_post,
	lttng_ust_field_integer_hex(size_t, wr_id, wr_id)
	lttng_ust_field_integer_hex(size_t, context, context))
EFA_TP_EVENT(classic_post, post_send)
EFA_TP_EVENT(classic_post, post_recv)
EFA_TP_EVENT(classic_post, post_read)
EFA_TP_EVENT(classic_post, post_write)

#define EFA_TP_ARGS_classic_done size_t, wr_id
EFA_TP_CLASS(classic_done,
	lttng_ust_field_integer_hex(size_t, wr_id, wr_id))
EFA_TP_EVENT(classic_done, handle_tx_completion)
EFA_TP_EVENT(classic_done, handle_rx_completion)

#define EFA_TP_ARGS_classic_opcode size_t, wr_id, int, opcode
EFA_TP_CLASS(classic_opcode,
	lttng_ust_field_integer_hex(size_t, wr_id, wr_id)
	lttng_ust_field_integer_hex(int, opcode, opcode))
EFA_TP_EVENT(classic_opcode, handle_completion)

/* The data_path_direct events have call sites only inside libfabric. */

#define EFA_TP_ARGS_direct_recv \
	const char *, dev_name, uint64_t, wr_id, uint32_t, qp_num, int, num_sge
EFA_TP_CLASS(direct_recv,
	lttng_ust_field_string(dev_name, dev_name)
	lttng_ust_field_integer(uint64_t, wr_id, wr_id)
	lttng_ust_field_integer(uint32_t, qp_num, qp_num)
	lttng_ust_field_integer(int, num_sge, num_sge))
EFA_TP_EVENT(direct_recv, data_path_direct_post_recv)

LTTNG_UST_TRACEPOINT_ENUM(efa, efa_io_send_op_type, LTTNG_UST_TP_ENUM_VALUES(
	lttng_ust_field_enum_value("EFA_IO_SEND", 0)
	lttng_ust_field_enum_value("EFA_IO_RDMA_READ", 1)
	lttng_ust_field_enum_value("EFA_IO_RDMA_WRITE", 2)))

#define EFA_TP_ARGS_direct_common \
	uint32_t, src_qp_num, uint32_t, dst_qp_num, uint16_t, ah_num, uint32_t, length
#define EFA_TP_FIELDS_direct_common \
	lttng_ust_field_integer(uint32_t, src_qp_num, src_qp_num) \
	lttng_ust_field_integer(uint32_t, dst_qp_num, dst_qp_num) \
	lttng_ust_field_integer(uint16_t, ah_num, ah_num) \
	lttng_ust_field_integer(uint32_t, length, length)

#define EFA_TP_ARGS_direct_send \
	const char *, dev_name, uint64_t, wr_id, uint8_t, op_type, EFA_TP_ARGS_direct_common
EFA_TP_CLASS(direct_send,
	lttng_ust_field_string(dev_name, dev_name)
	lttng_ust_field_integer(uint64_t, wr_id, wr_id)
	lttng_ust_field_enum(efa, efa_io_send_op_type, uint8_t, op_type, op_type)
	EFA_TP_FIELDS_direct_common)
EFA_TP_EVENT(direct_send, data_path_direct_post_send)

#define EFA_TP_ARGS_direct_done \
	const char *, dev_name, const struct ibv_cq_ex *, ibvcqx, int, opcode, EFA_TP_ARGS_direct_common
EFA_TP_CLASS(direct_done,
	lttng_ust_field_string(dev_name, dev_name)
	lttng_ust_field_integer(uint64_t, wr_id, ibvcqx->wr_id)
	lttng_ust_field_integer(int, status, ibvcqx->status)
	lttng_ust_field_integer(int, opcode, opcode)
	EFA_TP_FIELDS_direct_common)
EFA_TP_EVENT(direct_done, data_path_direct_process_completion)

#ifdef EFA_TP_STANDALONE

/*
 * Message events. docs/events.md says what each field means.
 *
 * A tracepoint takes at most ten arguments, so these take one structure, `e`,
 * and each field is the member of the same name.
 */

#ifndef EFA_TP_DEF_TYPES
#define EFA_TP_DEF_TYPES

/* Rises when the meaning of a field changes. */
#define EFA_TP_SCHEMA 1

/* All bits set stands for a number that is absent or unknown. */
#define EFA_TP_NONE16 UINT16_MAX
#define EFA_TP_NONE32 UINT32_MAX
#define EFA_TP_NONE64 UINT64_MAX

enum efa_tp_kind {
	EFA_TP_SEND = 1,
	EFA_TP_RECV,
	EFA_TP_READ,
	EFA_TP_WRITE,
	EFA_TP_ATOMIC,
};

/* `flags` of the events that begin an operation. */
enum {
	EFA_TP_TAGGED = 0x1,
	EFA_TP_DATA = 0x2,
	EFA_TP_MORE = 0x4,
	EFA_TP_INJECT = 0x8,
	EFA_TP_SILENT = 0x10,
	EFA_TP_MULTI_RECV = 0x20,
	EFA_TP_PEEK = 0x40,
	EFA_TP_CLAIM = 0x80,
	EFA_TP_DISCARD = 0x100,
	EFA_TP_FENCE = 0x200,
	EFA_TP_INJECT_COMPLETE = 0x400,
	EFA_TP_TRANSMIT_COMPLETE = 0x800,
	EFA_TP_DELIVERY_COMPLETE = 0x1000,
	EFA_TP_TRIGGER = 0x2000,
	EFA_TP_COUNTED = 0x4000,
	EFA_TP_UNTRACKED = 0x8000,
};

/* `flags` of the events that end one, beside EFA_TP_TAGGED and EFA_TP_DATA. */
enum {
	EFA_TP_END_RECV = 0x4,
	EFA_TP_END_OPEN = 0x8,
	EFA_TP_END_GUESSED = 0x10,
	EFA_TP_END_NO_TAG = 0x20,
	EFA_TP_END_NO_DATA = 0x40,
	EFA_TP_END_AFTER_IDLE = 0x80,
	EFA_TP_END_MAYBE_DATA = 0x100,
};

enum efa_tp_cntr_action {
	EFA_TP_CNTR_READ,
	EFA_TP_CNTR_ERRORS,
	EFA_TP_CNTR_REACHED,
	EFA_TP_CNTR_SET,
	EFA_TP_CNTR_ADDED,
};

enum efa_tp_packets {
	EFA_TP_PACKETS_NO_CARD,
	EFA_TP_PACKETS_HEADERS,
	EFA_TP_PACKETS_NO_HEADERS,
	EFA_TP_PACKETS_DATA_PATH_DIRECT,
	EFA_TP_PACKETS_UNTAPPED,
};

struct efa_tp_op {
	uint64_t time, context, tag, ignore, len, data, addr, key, overflow;
	uint32_t ep, seq, op, peer;
	int32_t status, vendor;
	uint16_t flags;
	uint8_t kind, datatype, atomic_op, fetch;
	/* No field: an enum efa_tp_entry_type of the plug-in. */
	uint8_t entry_type;
};

struct efa_tp_wait {
	uint64_t time, duration, calls;
	uint32_t ep, seq, op, peer;
	uint8_t kind, ongoing;
};

struct efa_tp_peek {
	uint64_t time, duration, calls, tag, ignore;
	uint32_t ep, seq, op, peer;
	uint16_t flags;
	uint8_t ongoing;
};

struct efa_tp_packet {
	uint64_t time, tag, addr;
	uint32_t ep, seq, op, wr, len, msg_id, send_id, recv_id, key, data, qkey;
	uint16_t qpn, ah, peer_qpn;
	uint8_t card, type, has_data, kind, status, vendor;
	uint8_t gid[16];
};

struct efa_tp_process_info {
	const char *host, *command, *rank_source, *library;
	uint64_t time;
	uint32_t process;
	int32_t pid, rank, ranks;
	uint16_t schema, libfabric_major, libfabric_minor;
};

struct efa_tp_domain_info {
	const char *provider, *fabric, *name, *nic;
	uint64_t time;
	uint32_t process, domain;
	uint8_t software;
};

struct efa_tp_cq_info {
	uint64_t time, size;
	uint32_t domain, queue;
	uint8_t format;
};

struct efa_tp_ep_info {
	const char *address;
	uint64_t time, caps;
	uint32_t domain, ep, table, tx_queue, rx_queue, counters[6], prefix;
	uint8_t type, packets;
};

struct efa_tp_mr_info {
	uint64_t time, duration, region, addr, len, access, key;
	uint32_t domain;
	uint8_t memory;
};

struct efa_tp_nic_info {
	const char *name, *gid, *sysfs;
	uint64_t time;
	uint32_t process;
	uint8_t card, software;
};

struct efa_tp_options_info {
	const char *version, *host, *job, *command, *level, *events, *filter, *ranks;
	uint64_t delay, duration, max_size, stall, buffer, interval;
	uint32_t cpus;
	uint8_t flight, force_verbs, software;
};

struct efa_tp_clock_info {
	const char *moment;
	uint64_t time, realtime, error;
	int64_t sync_error;
};

struct efa_tp_counter_info {
	const char *nic, *gid, *sysfs, *name;
	uint64_t value, first;
};

struct efa_tp_limit_info {
	const char *reason, *without;
	uint64_t time, size, interval;
	uint8_t flight;
};

struct efa_tp_exit_info {
	int32_t pid, rank, code, signal;
	uint8_t orderly;
};

struct efa_tp_snapshot_info {
	const char *reason, *asked_by;
	uint64_t time, pending;
	uint32_t number, incomplete;
};

struct efa_tp_pending_info {
	uint64_t time, context, len, tag, ignore;
	uint32_t ep, op, peer;
	int32_t pid;
	uint16_t flags;
	uint8_t kind;
};

/* What each event of one reading of an endpoint's counters starts with. */
struct efa_tp_reading {
	uint64_t time;
	uint32_t ep;
	int32_t pid;
};

struct efa_tp_count_endpoint {
	uint64_t posted, pending, first, latest, polled;
	uint32_t events, stale;
	uint8_t state;
};

struct efa_tp_count_traffic {
	const uint64_t *buckets;
	uint64_t size, count, bytes, errors, timed, sum, min, max;
	uint32_t peer;
	uint16_t first_bucket, bucket_count;
	uint8_t kind, precision;
};

struct efa_tp_count_error {
	uint64_t count, first, latest;
	uint32_t peer;
	int32_t status, vendor;
	uint8_t kind, refused;
};

struct efa_tp_count_busy {
	uint64_t spins, calls, duration, longest, since, latest;
	uint32_t peer;
	uint8_t kind;
};

struct efa_tp_count_pending {
	uint64_t count, since, context, len, tag, ignore;
	uint32_t op, peer;
	uint16_t flags;
	uint8_t kind;
};

#endif /* EFA_TP_DEF_TYPES */

#define EFA_TP_DEC(type, name) lttng_ust_field_integer(type, name, e->name)
#define EFA_TP_HEX(type, name) lttng_ust_field_integer_hex(type, name, e->name)
#define EFA_TP_TEXT(name) lttng_ust_field_string(name, e->name)
#define EFA_TP_ENUM(labels, name) lttng_ust_field_enum(efa, labels, uint8_t, name, e->name)
#define EFA_TP_LABEL(label, value) lttng_ust_field_enum_value(#label, value)
#define EFA_TP_LABELS(name, labels) \
	LTTNG_UST_TRACEPOINT_ENUM(efa, name, LTTNG_UST_TP_ENUM_VALUES(labels))

/* An event at log level INFO whose fields are its own, with the arguments EFA_TP_ARGS_args. */
#define EFA_TP_SINGLE(name, args, fields) \
	LTTNG_UST_TRACEPOINT_EVENT(efa, name, \
		LTTNG_UST_TP_ARGS(EFA_TP_ARGS_##args), LTTNG_UST_TP_FIELDS(fields)) \
	LTTNG_UST_TRACEPOINT_LOGLEVEL(efa, name, LTTNG_UST_TRACEPOINT_LOGLEVEL_INFO)

#define EFA_TP_FIELDS_ep_seq EFA_TP_DEC(uint32_t, ep) EFA_TP_DEC(uint32_t, seq)
#define EFA_TP_FIELDS_backdated \
	EFA_TP_FIELDS_ep_seq EFA_TP_DEC(uint32_t, op) \
	lttng_ust_field_integer(uint32_t, time32, (uint32_t)e->time)

/* An event with EFA_TP_FIELDS_backdated. The upper half of its moment is its last field. */
#define EFA_TP_BACKDATED(name, args, fields) \
	EFA_TP_SINGLE(name, args, LTTNG_UST_TP_FIELDS( \
		fields lttng_ust_field_integer(uint32_t, time_high, (uint32_t)(e->time >> 32))))

/* Operations */

EFA_TP_LABELS(kind,
	EFA_TP_LABEL(unknown, 0)
	EFA_TP_LABEL(send, EFA_TP_SEND)
	EFA_TP_LABEL(recv, EFA_TP_RECV)
	EFA_TP_LABEL(read, EFA_TP_READ)
	EFA_TP_LABEL(write, EFA_TP_WRITE)
	EFA_TP_LABEL(atomic, EFA_TP_ATOMIC))

#define EFA_TP_ARGS_op const struct efa_tp_op *, e
#define EFA_TP_FIELDS_begin \
	EFA_TP_FIELDS_backdated EFA_TP_HEX(uint16_t, flags) EFA_TP_DEC(int32_t, peer)
#define EFA_TP_FIELDS_buffer EFA_TP_HEX(uint64_t, context) EFA_TP_DEC(uint64_t, len)
#define EFA_TP_FIELDS_message EFA_TP_HEX(uint64_t, tag) EFA_TP_HEX(uint64_t, data)
#define EFA_TP_FIELDS_remote EFA_TP_HEX(uint64_t, addr) EFA_TP_HEX(uint64_t, key)
#define EFA_TP_FIELDS_end \
	EFA_TP_FIELDS_ep_seq EFA_TP_DEC(uint32_t, op) EFA_TP_HEX(uint16_t, flags) \
	EFA_TP_DEC(int32_t, peer) EFA_TP_DEC(int64_t, len)

EFA_TP_BACKDATED(op_send, op, EFA_TP_FIELDS_begin EFA_TP_FIELDS_buffer EFA_TP_FIELDS_message)
EFA_TP_BACKDATED(op_send_inject, op,
	EFA_TP_FIELDS_begin EFA_TP_DEC(uint32_t, len) EFA_TP_FIELDS_message)
EFA_TP_BACKDATED(op_recv, op,
	EFA_TP_FIELDS_begin EFA_TP_FIELDS_buffer
	EFA_TP_HEX(uint64_t, tag) EFA_TP_HEX(uint64_t, ignore))
EFA_TP_BACKDATED(op_read, op, EFA_TP_FIELDS_begin EFA_TP_FIELDS_buffer EFA_TP_FIELDS_remote)
EFA_TP_BACKDATED(op_write, op,
	EFA_TP_FIELDS_begin EFA_TP_FIELDS_buffer EFA_TP_FIELDS_remote EFA_TP_HEX(uint64_t, data))
EFA_TP_BACKDATED(op_atomic, op,
	EFA_TP_FIELDS_begin EFA_TP_FIELDS_buffer EFA_TP_FIELDS_remote EFA_TP_HEX(uint64_t, data)
	EFA_TP_DEC(uint8_t, datatype) EFA_TP_DEC(uint8_t, atomic_op) EFA_TP_DEC(uint8_t, fetch))
EFA_TP_BACKDATED(op_refused, op,
	EFA_TP_FIELDS_begin EFA_TP_FIELDS_buffer EFA_TP_HEX(uint64_t, tag)
	EFA_TP_ENUM(kind, kind) EFA_TP_DEC(int32_t, status))
EFA_TP_BACKDATED(op_cancel, op,
	EFA_TP_FIELDS_backdated EFA_TP_HEX(uint64_t, context) EFA_TP_DEC(int32_t, status))
EFA_TP_SINGLE(op_end, op, EFA_TP_FIELDS_end EFA_TP_FIELDS_message)
EFA_TP_SINGLE(op_error, op,
	EFA_TP_FIELDS_end EFA_TP_FIELDS_message EFA_TP_HEX(uint64_t, context)
	EFA_TP_ENUM(kind, kind) EFA_TP_DEC(int32_t, status) EFA_TP_DEC(int32_t, vendor)
	EFA_TP_DEC(uint64_t, overflow))
EFA_TP_SINGLE(op_remote_write, op, EFA_TP_FIELDS_end EFA_TP_HEX(uint64_t, data))

EFA_TP_LABELS(count,
	EFA_TP_LABEL(read, EFA_TP_CNTR_READ)
	EFA_TP_LABEL(errors, EFA_TP_CNTR_ERRORS)
	EFA_TP_LABEL(reached, EFA_TP_CNTR_REACHED)
	EFA_TP_LABEL(set, EFA_TP_CNTR_SET)
	EFA_TP_LABEL(added, EFA_TP_CNTR_ADDED))

#define EFA_TP_ARGS_cntr uint32_t, counter, uint32_t, seq, uint8_t, what, uint64_t, value
EFA_TP_SINGLE(op_counter, cntr,
	lttng_ust_field_integer(uint32_t, counter, counter)
	lttng_ust_field_integer(uint32_t, seq, seq)
	lttng_ust_field_enum(efa, count, uint8_t, what, what)
	lttng_ust_field_integer(uint64_t, value, value))

/* Waiting */

#define EFA_TP_ARGS_wait const struct efa_tp_wait *, e
#define EFA_TP_FIELDS_span EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint64_t, duration)

EFA_TP_SINGLE(wait_busy, wait,
	EFA_TP_FIELDS_ep_seq EFA_TP_DEC(uint32_t, op) EFA_TP_FIELDS_span EFA_TP_DEC(uint64_t, calls)
	EFA_TP_ENUM(kind, kind) EFA_TP_DEC(int32_t, peer) EFA_TP_DEC(uint8_t, ongoing))

#define EFA_TP_ARGS_peek const struct efa_tp_peek *, e
EFA_TP_SINGLE(wait_peek, peek,
	EFA_TP_FIELDS_ep_seq EFA_TP_DEC(uint32_t, op) EFA_TP_FIELDS_span EFA_TP_DEC(uint64_t, calls)
	EFA_TP_HEX(uint16_t, flags) EFA_TP_DEC(int32_t, peer) EFA_TP_HEX(uint64_t, tag)
	EFA_TP_HEX(uint64_t, ignore) EFA_TP_DEC(uint8_t, ongoing))

#define EFA_TP_ARGS_polling EFA_TP_ARGS_wait
#define EFA_TP_FIELDS_polling \
	lttng_ust_field_integer(uint32_t, domain, e->ep) EFA_TP_DEC(uint32_t, seq)
EFA_TP_CLASS(polling, EFA_TP_FIELDS_polling EFA_TP_FIELDS_span)
EFA_TP_EVENT(polling, wait_gap)
EFA_TP_EVENT(polling, wait_idle)
EFA_TP_SINGLE(wait_block, wait, EFA_TP_FIELDS_polling)

/* Packets. The types are those of EFA's RDM protocol, version 4. */

EFA_TP_LABELS(packet_type,
	EFA_TP_LABEL(none, 0)
	EFA_TP_LABEL(CTS, 3) EFA_TP_LABEL(CTSDATA, 4) EFA_TP_LABEL(READRSP, 5)
	EFA_TP_LABEL(EOR, 7) EFA_TP_LABEL(ATOMRSP, 8) EFA_TP_LABEL(HANDSHAKE, 9)
	EFA_TP_LABEL(RECEIPT, 10) EFA_TP_LABEL(READ_NACK, 11)
	EFA_TP_LABEL(EAGER_MSGRTM, 64) EFA_TP_LABEL(EAGER_TAGRTM, 65)
	EFA_TP_LABEL(MEDIUM_MSGRTM, 66) EFA_TP_LABEL(MEDIUM_TAGRTM, 67)
	EFA_TP_LABEL(LONGCTS_MSGRTM, 68) EFA_TP_LABEL(LONGCTS_TAGRTM, 69)
	EFA_TP_LABEL(EAGER_RTW, 70) EFA_TP_LABEL(LONGCTS_RTW, 71)
	EFA_TP_LABEL(SHORT_RTR, 72) EFA_TP_LABEL(LONGCTS_RTR, 73)
	EFA_TP_LABEL(WRITE_RTA, 74) EFA_TP_LABEL(FETCH_RTA, 75) EFA_TP_LABEL(COMPARE_RTA, 76)
	EFA_TP_LABEL(LONGREAD_MSGRTM, 128) EFA_TP_LABEL(LONGREAD_TAGRTM, 129)
	EFA_TP_LABEL(LONGREAD_RTW, 130)
	EFA_TP_LABEL(DC_EAGER_MSGRTM, 133) EFA_TP_LABEL(DC_EAGER_TAGRTM, 134)
	EFA_TP_LABEL(DC_MEDIUM_MSGRTM, 135) EFA_TP_LABEL(DC_MEDIUM_TAGRTM, 136)
	EFA_TP_LABEL(DC_LONGCTS_MSGRTM, 137) EFA_TP_LABEL(DC_LONGCTS_TAGRTM, 138)
	EFA_TP_LABEL(DC_EAGER_RTW, 139) EFA_TP_LABEL(DC_LONGCTS_RTW, 140)
	EFA_TP_LABEL(DC_WRITE_RTA, 141)
	EFA_TP_LABEL(RUNTREAD_MSGRTM, 145) EFA_TP_LABEL(RUNTREAD_TAGRTM, 146))

#define EFA_TP_ARGS_packet const struct efa_tp_packet *, e
#define EFA_TP_FIELDS_path \
	EFA_TP_DEC(uint8_t, card) EFA_TP_DEC(uint16_t, qpn) \
	EFA_TP_DEC(uint16_t, ah) EFA_TP_DEC(uint16_t, peer_qpn)
#define EFA_TP_FIELDS_post \
	EFA_TP_FIELDS_backdated EFA_TP_DEC(uint32_t, wr) EFA_TP_FIELDS_path
#define EFA_TP_FIELDS_header \
	EFA_TP_DEC(uint16_t, len) EFA_TP_ENUM(packet_type, type) EFA_TP_DEC(int32_t, msg_id)
#define EFA_TP_FIELDS_ids EFA_TP_DEC(int32_t, send_id) EFA_TP_DEC(int32_t, recv_id)
#define EFA_TP_FIELDS_rdma \
	EFA_TP_FIELDS_post EFA_TP_DEC(uint32_t, len) \
	EFA_TP_HEX(uint64_t, addr) EFA_TP_HEX(uint32_t, key)
#define EFA_TP_FIELDS_arrival \
	EFA_TP_FIELDS_ep_seq EFA_TP_FIELDS_path EFA_TP_FIELDS_header EFA_TP_HEX(uint64_t, tag)

EFA_TP_BACKDATED(packet_send, packet, EFA_TP_FIELDS_post EFA_TP_FIELDS_header)
EFA_TP_BACKDATED(packet_send_ids, packet, EFA_TP_FIELDS_post EFA_TP_FIELDS_header EFA_TP_FIELDS_ids)
EFA_TP_BACKDATED(packet_read, packet, EFA_TP_FIELDS_rdma)
EFA_TP_BACKDATED(packet_write, packet,
	EFA_TP_FIELDS_rdma EFA_TP_DEC(uint8_t, has_data) EFA_TP_HEX(uint32_t, data))
EFA_TP_SINGLE(packet_done, packet, EFA_TP_FIELDS_ep_seq EFA_TP_DEC(uint32_t, wr))
EFA_TP_SINGLE(packet_recv, packet, EFA_TP_FIELDS_arrival)
EFA_TP_SINGLE(packet_recv_ids, packet, EFA_TP_FIELDS_arrival EFA_TP_FIELDS_ids)
EFA_TP_SINGLE(packet_remote_write, packet,
	EFA_TP_FIELDS_ep_seq EFA_TP_FIELDS_path EFA_TP_DEC(uint32_t, len) EFA_TP_HEX(uint32_t, data))
EFA_TP_SINGLE(packet_source, packet,
	EFA_TP_FIELDS_ep_seq EFA_TP_FIELDS_path
	lttng_ust_field_array_hex(uint8_t, gid, e->gid, 16) EFA_TP_HEX(uint32_t, qkey))
EFA_TP_SINGLE(packet_error, packet,
	EFA_TP_FIELDS_ep_seq EFA_TP_DEC(uint32_t, wr) EFA_TP_FIELDS_path EFA_TP_ENUM(kind, kind)
	EFA_TP_ENUM(packet_type, type) EFA_TP_DEC(int32_t, msg_id) EFA_TP_FIELDS_ids
	EFA_TP_DEC(uint8_t, status) EFA_TP_DEC(uint8_t, vendor))

/* Setup. The labels follow libfabric's enumerations. */

#define EFA_TP_ARGS_process const struct efa_tp_process_info *, e
EFA_TP_SINGLE(setup_process, process,
	EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint32_t, process) EFA_TP_DEC(uint16_t, schema)
	EFA_TP_TEXT(host) EFA_TP_DEC(int32_t, pid) EFA_TP_TEXT(command)
	EFA_TP_DEC(int32_t, rank) EFA_TP_DEC(int32_t, ranks) EFA_TP_TEXT(rank_source)
	EFA_TP_DEC(uint16_t, libfabric_major) EFA_TP_DEC(uint16_t, libfabric_minor)
	EFA_TP_TEXT(library))

#define EFA_TP_ARGS_domain const struct efa_tp_domain_info *, e
EFA_TP_SINGLE(setup_domain, domain,
	EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint32_t, process) EFA_TP_DEC(uint32_t, domain)
	EFA_TP_TEXT(provider) EFA_TP_TEXT(fabric) EFA_TP_TEXT(name) EFA_TP_TEXT(nic)
	EFA_TP_DEC(uint8_t, software))

EFA_TP_LABELS(queue_format,
	EFA_TP_LABEL(context, 1) EFA_TP_LABEL(msg, 2) EFA_TP_LABEL(data, 3) EFA_TP_LABEL(tagged, 4))

#define EFA_TP_ARGS_cq const struct efa_tp_cq_info *, e
EFA_TP_SINGLE(setup_queue, cq,
	EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint32_t, domain) EFA_TP_DEC(uint32_t, queue)
	EFA_TP_ENUM(queue_format, format) EFA_TP_DEC(uint64_t, size))

EFA_TP_LABELS(endpoint_type,
	EFA_TP_LABEL(unknown, 0) EFA_TP_LABEL(msg, 1) EFA_TP_LABEL(dgram, 2) EFA_TP_LABEL(rdm, 3))
EFA_TP_LABELS(packets,
	EFA_TP_LABEL(no_card, EFA_TP_PACKETS_NO_CARD)
	EFA_TP_LABEL(headers, EFA_TP_PACKETS_HEADERS)
	EFA_TP_LABEL(no_headers, EFA_TP_PACKETS_NO_HEADERS)
	EFA_TP_LABEL(hidden_by_data_path_direct, EFA_TP_PACKETS_DATA_PATH_DIRECT)
	EFA_TP_LABEL(untapped, EFA_TP_PACKETS_UNTAPPED))

#define EFA_TP_ARGS_ep const struct efa_tp_ep_info *, e
EFA_TP_SINGLE(setup_endpoint, ep,
	EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint32_t, domain) EFA_TP_DEC(uint32_t, ep)
	EFA_TP_ENUM(endpoint_type, type) EFA_TP_HEX(uint64_t, caps) EFA_TP_TEXT(address)
	EFA_TP_DEC(uint32_t, table) EFA_TP_DEC(uint32_t, tx_queue) EFA_TP_DEC(uint32_t, rx_queue)
	lttng_ust_field_array(uint32_t, counters, e->counters, 6) EFA_TP_ENUM(packets, packets)
	EFA_TP_DEC(uint32_t, prefix))

#define EFA_TP_ARGS_address uint64_t, time, uint32_t, table, uint32_t, peer, const char *, address
EFA_TP_CLASS(address,
	lttng_ust_field_integer(uint64_t, time, time)
	lttng_ust_field_integer(uint32_t, table, table)
	lttng_ust_field_integer(int32_t, peer, peer)
	lttng_ust_field_string(address, address))
EFA_TP_EVENT(address, setup_address)
EFA_TP_EVENT(address, setup_address_removed)

EFA_TP_LABELS(memory,
	EFA_TP_LABEL(system, 0) EFA_TP_LABEL(cuda, 1) EFA_TP_LABEL(rocr, 2) EFA_TP_LABEL(ze, 3)
	EFA_TP_LABEL(neuron, 4) EFA_TP_LABEL(synapseai, 5))

#define EFA_TP_ARGS_mr const struct efa_tp_mr_info *, e
EFA_TP_CLASS(mr,
	EFA_TP_FIELDS_span EFA_TP_DEC(uint32_t, domain) EFA_TP_DEC(uint64_t, region)
	EFA_TP_HEX(uint64_t, addr) EFA_TP_DEC(uint64_t, len) EFA_TP_HEX(uint64_t, access)
	EFA_TP_HEX(uint64_t, key) EFA_TP_ENUM(memory, memory))
EFA_TP_EVENT(mr, setup_region)
EFA_TP_EVENT(mr, setup_region_closed)

#define EFA_TP_ARGS_verbs_mr \
	uint64_t, time, uint64_t, duration, uint32_t, process, uint64_t, addr, uint64_t, len
EFA_TP_SINGLE(setup_pin, verbs_mr,
	lttng_ust_field_integer(uint64_t, time, time)
	lttng_ust_field_integer(uint64_t, duration, duration)
	lttng_ust_field_integer(uint32_t, process, process)
	lttng_ust_field_integer_hex(uint64_t, addr, addr)
	lttng_ust_field_integer(uint64_t, len, len))

#define EFA_TP_ARGS_nic const struct efa_tp_nic_info *, e
EFA_TP_SINGLE(setup_card, nic,
	EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint32_t, process) EFA_TP_DEC(uint8_t, card)
	EFA_TP_TEXT(name) EFA_TP_TEXT(gid) EFA_TP_TEXT(sysfs) EFA_TP_DEC(uint8_t, software))

#define EFA_TP_ARGS_qp uint64_t, time, uint32_t, ep, uint8_t, card, uint16_t, qpn, uint32_t, qkey
EFA_TP_SINGLE(setup_qp, qp,
	lttng_ust_field_integer(uint64_t, time, time)
	lttng_ust_field_integer(uint32_t, ep, ep)
	lttng_ust_field_integer(uint8_t, card, card)
	lttng_ust_field_integer(uint16_t, qpn, qpn)
	lttng_ust_field_integer_hex(uint32_t, qkey, qkey))

#define EFA_TP_ARGS_ah \
	uint64_t, time, uint32_t, process, uint8_t, card, uint16_t, ah, const char *, gid
EFA_TP_SINGLE(setup_handle, ah,
	lttng_ust_field_integer(uint64_t, time, time)
	lttng_ust_field_integer(uint32_t, process, process)
	lttng_ust_field_integer(uint8_t, card, card)
	lttng_ust_field_integer(uint16_t, ah, ah)
	lttng_ust_field_string(gid, gid))

#define EFA_TP_ARGS_closed uint32_t, id, uint32_t, ops, uint32_t, packets
EFA_TP_SINGLE(setup_closed, closed,
	lttng_ust_field_integer(uint32_t, id, id)
	lttng_ust_field_integer(uint32_t, last_op_seq, ops)
	lttng_ust_field_integer(uint32_t, last_packet_seq, packets))

#define EFA_TP_ARGS_setup_error \
	uint64_t, time, uint32_t, process, const char *, what, int32_t, status, uint64_t, size
EFA_TP_CLASS(setup_error,
	lttng_ust_field_integer(uint64_t, time, time)
	lttng_ust_field_integer(uint32_t, process, process)
	lttng_ust_field_string(what, what)
	lttng_ust_field_integer(int32_t, status, status)
	lttng_ust_field_integer(int64_t, size, size))
EFA_TP_EVENT(setup_error, setup_failed)
EFA_TP_EVENT(setup_error, setup_untraced)

/* What `efa-trace record` adds, from a process of its own on each node. */

#define EFA_TP_ARGS_options const struct efa_tp_options_info *, e
EFA_TP_SINGLE(record_options, options,
	EFA_TP_TEXT(version) EFA_TP_TEXT(host) EFA_TP_TEXT(job) EFA_TP_TEXT(command)
	EFA_TP_TEXT(level) EFA_TP_TEXT(events) EFA_TP_TEXT(filter) EFA_TP_TEXT(ranks)
	EFA_TP_DEC(uint64_t, delay) EFA_TP_DEC(uint64_t, duration) EFA_TP_DEC(uint64_t, max_size)
	EFA_TP_DEC(uint8_t, flight) EFA_TP_DEC(uint64_t, stall) EFA_TP_DEC(uint8_t, force_verbs)
	EFA_TP_DEC(uint8_t, software) EFA_TP_DEC(uint64_t, buffer) EFA_TP_DEC(uint32_t, cpus)
	EFA_TP_DEC(uint64_t, interval))

#define EFA_TP_ARGS_clock const struct efa_tp_clock_info *, e
EFA_TP_SINGLE(record_clock, clock,
	EFA_TP_TEXT(moment) EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint64_t, realtime)
	EFA_TP_DEC(uint64_t, error) EFA_TP_DEC(int64_t, sync_error))

#define EFA_TP_ARGS_counter const struct efa_tp_counter_info *, e
EFA_TP_SINGLE(record_counter, counter,
	EFA_TP_TEXT(nic) EFA_TP_TEXT(gid) EFA_TP_TEXT(sysfs) EFA_TP_TEXT(name)
	EFA_TP_DEC(uint64_t, value) EFA_TP_DEC(uint64_t, first))

#define EFA_TP_ARGS_nics uint32_t, cards
EFA_TP_SINGLE(record_cards, nics,
	lttng_ust_field_integer(uint32_t, cards, cards))

#define EFA_TP_ARGS_window uint8_t, open, const char *, reason
EFA_TP_SINGLE(record_window, window,
	lttng_ust_field_integer(uint8_t, open, open)
	lttng_ust_field_string(reason, reason))

#define EFA_TP_ARGS_limit const struct efa_tp_limit_info *, e
EFA_TP_SINGLE(record_limit, limit,
	EFA_TP_DEC(uint64_t, time) EFA_TP_TEXT(reason) EFA_TP_DEC(uint64_t, size)
	EFA_TP_DEC(uint64_t, interval) EFA_TP_DEC(uint8_t, flight) EFA_TP_TEXT(without))

#define EFA_TP_ARGS_untraced int32_t, pid, int32_t, rank, const char *, reason
EFA_TP_SINGLE(record_untraced, untraced,
	lttng_ust_field_integer(int32_t, pid, pid)
	lttng_ust_field_integer(int32_t, rank, rank)
	lttng_ust_field_string(reason, reason))

#define EFA_TP_ARGS_exit const struct efa_tp_exit_info *, e
EFA_TP_SINGLE(record_exit, exit,
	EFA_TP_DEC(int32_t, pid) EFA_TP_DEC(int32_t, rank) EFA_TP_DEC(uint8_t, orderly))
EFA_TP_SINGLE(record_status, exit,
	EFA_TP_DEC(int32_t, pid) EFA_TP_DEC(int32_t, rank)
	EFA_TP_DEC(int32_t, code) EFA_TP_DEC(int32_t, signal))

#define EFA_TP_ARGS_snapshot const struct efa_tp_snapshot_info *, e
EFA_TP_SINGLE(record_snapshot, snapshot,
	EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint32_t, number) EFA_TP_TEXT(reason)
	EFA_TP_TEXT(asked_by) EFA_TP_DEC(uint64_t, pending) EFA_TP_DEC(uint32_t, incomplete))

#define EFA_TP_ARGS_pending const struct efa_tp_pending_info *, e
EFA_TP_SINGLE(record_pending, pending,
	EFA_TP_DEC(int32_t, pid) EFA_TP_DEC(uint32_t, ep) EFA_TP_DEC(uint32_t, op)
	EFA_TP_DEC(uint64_t, time) EFA_TP_ENUM(kind, kind) EFA_TP_HEX(uint16_t, flags)
	EFA_TP_DEC(int32_t, peer) EFA_TP_FIELDS_buffer
	EFA_TP_HEX(uint64_t, tag) EFA_TP_HEX(uint64_t, ignore))

/* Counters, which the recorder reads from each process's memory. */

EFA_TP_LABELS(counted_kind,
	EFA_TP_LABEL(unknown, 0)
	EFA_TP_LABEL(send, EFA_TP_SEND)
	EFA_TP_LABEL(recv, EFA_TP_RECV)
	EFA_TP_LABEL(read, EFA_TP_READ)
	EFA_TP_LABEL(write, EFA_TP_WRITE)
	EFA_TP_LABEL(atomic, EFA_TP_ATOMIC)
	EFA_TP_LABEL(remote_write, 6))
EFA_TP_LABELS(counted_state,
	EFA_TP_LABEL(open, 0) EFA_TP_LABEL(closed, 1) EFA_TP_LABEL(ended, 2) EFA_TP_LABEL(outlived, 3))

#define EFA_TP_ARGS_reading const struct efa_tp_reading *, r
#define EFA_TP_FIELDS_reading \
	lttng_ust_field_integer(int32_t, pid, r->pid) \
	lttng_ust_field_integer(uint32_t, ep, r->ep) \
	lttng_ust_field_integer(uint64_t, time, r->time)
#define EFA_TP_FIELDS_row EFA_TP_FIELDS_reading EFA_TP_ENUM(counted_kind, kind)
#define EFA_TP_FIELDS_amount EFA_TP_DEC(uint64_t, count) EFA_TP_DEC(uint64_t, bytes)
#define EFA_TP_FIELDS_latency \
	EFA_TP_DEC(uint64_t, timed) EFA_TP_DEC(uint64_t, sum) \
	EFA_TP_DEC(uint64_t, min) EFA_TP_DEC(uint64_t, max) \
	EFA_TP_DEC(uint8_t, precision) EFA_TP_DEC(uint16_t, first_bucket) \
	lttng_ust_field_sequence(uint64_t, buckets, e->buckets, uint16_t, e->bucket_count)

#define EFA_TP_ARGS_count_endpoint EFA_TP_ARGS_reading, const struct efa_tp_count_endpoint *, e
EFA_TP_SINGLE(count_endpoint, count_endpoint,
	EFA_TP_FIELDS_reading EFA_TP_ENUM(counted_state, state)
	EFA_TP_DEC(uint32_t, events) EFA_TP_DEC(uint32_t, stale)
	EFA_TP_DEC(uint64_t, posted) EFA_TP_DEC(uint64_t, pending)
	EFA_TP_DEC(int64_t, first) EFA_TP_DEC(int64_t, latest) EFA_TP_DEC(int64_t, polled))

#define EFA_TP_ARGS_count_traffic EFA_TP_ARGS_reading, const struct efa_tp_count_traffic *, e
EFA_TP_SINGLE(count_size, count_traffic,
	EFA_TP_FIELDS_row EFA_TP_DEC(int64_t, size) EFA_TP_FIELDS_amount EFA_TP_FIELDS_latency)
EFA_TP_SINGLE(count_peer, count_traffic,
	EFA_TP_FIELDS_row EFA_TP_DEC(int32_t, peer) EFA_TP_FIELDS_amount
	EFA_TP_DEC(uint64_t, errors) EFA_TP_FIELDS_latency)

#define EFA_TP_ARGS_count_error EFA_TP_ARGS_reading, const struct efa_tp_count_error *, e
EFA_TP_SINGLE(count_error, count_error,
	EFA_TP_FIELDS_row EFA_TP_DEC(int32_t, status) EFA_TP_DEC(int32_t, vendor)
	EFA_TP_DEC(uint8_t, refused) EFA_TP_DEC(uint64_t, count) EFA_TP_DEC(int32_t, peer)
	EFA_TP_DEC(uint64_t, first) EFA_TP_DEC(uint64_t, latest))

#define EFA_TP_ARGS_count_busy EFA_TP_ARGS_reading, const struct efa_tp_count_busy *, e
EFA_TP_SINGLE(count_busy, count_busy,
	EFA_TP_FIELDS_row EFA_TP_DEC(uint64_t, spins) EFA_TP_DEC(uint64_t, calls)
	EFA_TP_DEC(uint64_t, duration) EFA_TP_DEC(uint64_t, longest)
	EFA_TP_DEC(int32_t, peer) EFA_TP_DEC(uint64_t, since) EFA_TP_DEC(uint64_t, latest))

#define EFA_TP_ARGS_count_pending EFA_TP_ARGS_reading, const struct efa_tp_count_pending *, e
EFA_TP_SINGLE(count_pending, count_pending,
	EFA_TP_FIELDS_row EFA_TP_DEC(uint64_t, count) EFA_TP_DEC(uint64_t, since)
	EFA_TP_DEC(uint32_t, op) EFA_TP_HEX(uint16_t, flags) EFA_TP_DEC(int32_t, peer)
	EFA_TP_FIELDS_buffer EFA_TP_HEX(uint64_t, tag) EFA_TP_HEX(uint64_t, ignore))

#endif /* EFA_TP_STANDALONE */

/*
 * Your own events go here. docs/lttng.md has examples.
 */

#endif /* EFA_TP_DEF_H */

#include <lttng/tracepoint-event.h>
