/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Defines every efa: event. To add one, put it in the last section of this file, and rebuild.
 *
 * This file can also replace the file of the same name in a libfabric tree, so it includes no
 * header of efa-trace. LTTng includes it many times, each time with other meanings for its macros.
 *
 * The comments that open with two asterisks are the reference of the events, for the manual. Each
 * holds one or more items. An item starts a line with "@KIND NAME: ", and its text runs to the next
 * item or the end of the comment. An empty line starts a new paragraph. The kinds are:
 *
 * section	A family of events, which runs to the next section. NAME is its title.
 * event	When the event NAME fires. The comment stands directly above its definition.
 * field	The meaning of a field of the event in the same comment.
 * shared	The meaning of a field in all events below that have no field item for it. A later
 *		shared item with the same NAME replaces it from there on.
 * flags	A set of flag bits, to which the flag items after it belong.
 * flag		One bit. The next line is "EFA_TP_NAME = VALUE,".
 * enum		An enumeration, to which the label items after it belong.
 * label	One label. The next line defines it, and ends with its value: a number, or a
 *		constant that this file defines in a line "CONSTANT = NUMBER,".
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
 * A libfabric that was built with LTTng has its own probes for its tracepoints. LTTng would
 * attach both probes to every call site, and record each event twice. If the text of their
 * arguments differs, it attaches only the first probe, to that probe's own call sites. The
 * attribute is here only to change that text.
 */
#undef LTTNG_UST_TP_ARGS
#define LTTNG_UST_TP_ARGS(...) __attribute__((__unused__)) __VA_ARGS__
#else
#include <rdma/fabric.h>
#endif

/* Defines the event class `class`, whose arguments are the macro EFA_TP_ARGS_`class`. */
#define EFA_TP_CLASS(class, fields) \
	LTTNG_UST_TRACEPOINT_EVENT_CLASS(efa, class, \
		LTTNG_UST_TP_ARGS(EFA_TP_ARGS_##class), LTTNG_UST_TP_FIELDS(fields))

/* Defines the event `name` of a class, at log level INFO. */
#define EFA_TP_EVENT(class, name) \
	LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(efa, class, efa, name, \
		LTTNG_UST_TP_ARGS(EFA_TP_ARGS_##class)) \
	LTTNG_UST_TRACEPOINT_LOGLEVEL(efa, name, LTTNG_UST_TRACEPOINT_LOGLEVEL_INFO)

/**
 * @section libfabric's tracepoints: These events have the names, arguments and fields that
 *   libfabric 2.6 gives them. With efa-trace they fire on RDM endpoints too. They have no `time`
 *   field, and an event about the start of an operation is timestamped when the call returns.
 * @shared msg_ctx: The application's context pointer.
 * @shared addr: The peer's `fi_addr_t`.
 * @shared wr_id: The provider's ID for the work request.
 * @shared context: The application's context pointer, or 0 if it cannot be known.
 * @shared opcode: An `enum ibv_wc_opcode`.
 */

#define EFA_TP_ARGS_upstream_begin size_t, msg_ctx, size_t, addr
EFA_TP_CLASS(upstream_begin,
	lttng_ust_field_integer_hex(size_t, msg_ctx, msg_ctx)
	lttng_ust_field_integer_hex(size_t, addr, addr))

/** @event send_begin_msg_context: libfabric accepted a send. */
EFA_TP_EVENT(upstream_begin, send_begin_msg_context)

/** @event recv_begin_msg_context: libfabric accepted a receive. */
EFA_TP_EVENT(upstream_begin, recv_begin_msg_context)

/** @event read_begin_msg_context: libfabric accepted a read. */
EFA_TP_EVENT(upstream_begin, read_begin_msg_context)

/** @event write_begin_msg_context: libfabric accepted a write. */
EFA_TP_EVENT(upstream_begin, write_begin_msg_context)

#if !defined(EFA_TP_STANDALONE) && FI_MAJOR_VERSION * 100 + FI_MINOR_VERSION <= 200
/* Up to libfabric 2.0, the call sites also pass a pointer that 2.6 does not record. */
#define EFA_TP_ARGS_upstream_post size_t, wr_id, size_t, entry, size_t, context
#else
#define EFA_TP_ARGS_upstream_post size_t, wr_id, size_t, context
#endif
EFA_TP_CLASS(upstream_post,
	lttng_ust_field_integer_hex(size_t, wr_id, wr_id)
	lttng_ust_field_integer_hex(size_t, context, context))

/** @event post_send: The NIC accepted a send. */
EFA_TP_EVENT(upstream_post, post_send)

/**
 * @event post_recv: The NIC accepted a receive buffer. Each RDM endpoint posts thousands when it
 *   starts.
 */
EFA_TP_EVENT(upstream_post, post_recv)

/** @event post_read: The NIC accepted an RDMA read. */
EFA_TP_EVENT(upstream_post, post_read)

/** @event post_write: The NIC accepted an RDMA write. */
EFA_TP_EVENT(upstream_post, post_write)

#define EFA_TP_ARGS_upstream_done size_t, wr_id
EFA_TP_CLASS(upstream_done,
	lttng_ust_field_integer_hex(size_t, wr_id, wr_id))

/** @event handle_tx_completion: The provider polled the completion of a send, a read or a write. */
EFA_TP_EVENT(upstream_done, handle_tx_completion)

/** @event handle_rx_completion: The provider polled the completion of a receive. */
EFA_TP_EVENT(upstream_done, handle_rx_completion)

#define EFA_TP_ARGS_upstream_opcode size_t, wr_id, int, opcode
EFA_TP_CLASS(upstream_opcode,
	lttng_ust_field_integer_hex(size_t, wr_id, wr_id)
	lttng_ust_field_integer_hex(int, opcode, opcode))

/** @event handle_completion: The provider polled any completion. */
EFA_TP_EVENT(upstream_opcode, handle_completion)

/**
 * @section Data path direct events: These tracepoints of libfabric have no call site in efa-trace.
 *   They fire only in a libfabric that was built with efa-trace's `efa_tp_def.h`.
 * @shared dev_name: The NIC's name.
 * @shared src_qp_num: The sender's QP number.
 * @shared dst_qp_num: The receiver's QP number.
 * @shared ah_num: The number of the peer's address handle.
 * @shared length: The length in bytes.
 */

#define EFA_TP_ARGS_direct_recv \
	const char *, dev_name, uint64_t, wr_id, uint32_t, qp_num, int, num_sge
EFA_TP_CLASS(direct_recv,
	lttng_ust_field_string(dev_name, dev_name)
	lttng_ust_field_integer(uint64_t, wr_id, wr_id)
	lttng_ust_field_integer(uint32_t, qp_num, qp_num)
	lttng_ust_field_integer(int, num_sge, num_sge))

/**
 * @event data_path_direct_post_recv: The provider posted a receive buffer.
 * @field qp_num: The QP's number.
 * @field num_sge: The number of the buffer's segments.
 */
EFA_TP_EVENT(direct_recv, data_path_direct_post_recv)

/** @enum efa_io_send_op_type: The field `op_type` of `data_path_direct_post_send`. */
LTTNG_UST_TRACEPOINT_ENUM(efa, efa_io_send_op_type, LTTNG_UST_TP_ENUM_VALUES(
	/** @label EFA_IO_SEND: A send. */
	lttng_ust_field_enum_value("EFA_IO_SEND", 0)
	/** @label EFA_IO_RDMA_READ: An RDMA read. */
	lttng_ust_field_enum_value("EFA_IO_RDMA_READ", 1)
	/** @label EFA_IO_RDMA_WRITE: An RDMA write. */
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

/**
 * @event data_path_direct_post_send: The provider posted a work request to a send queue.
 * @field op_type: The kind of work request.
 */
EFA_TP_EVENT(direct_send, data_path_direct_post_send)

#define EFA_TP_ARGS_direct_done \
	const char *, dev_name, const struct ibv_cq_ex *, ibvcqx, int, opcode, \
	EFA_TP_ARGS_direct_common
EFA_TP_CLASS(direct_done,
	lttng_ust_field_string(dev_name, dev_name)
	lttng_ust_field_integer(uint64_t, wr_id, ibvcqx->wr_id)
	lttng_ust_field_integer(int, status, ibvcqx->status)
	lttng_ust_field_integer(int, opcode, opcode)
	EFA_TP_FIELDS_direct_common)

/**
 * @event data_path_direct_process_completion: The provider read a completion.
 * @field status: An `enum ibv_wc_status`.
 */
EFA_TP_EVENT(direct_done, data_path_direct_process_completion)

#ifdef EFA_TP_STANDALONE

/**
 * @section Common fields: The fields below mean the same in every event that has them, unless the
 *   event says otherwise. -1, or all bits set in an unsigned field, stands for a number that is
 *   absent or unknown. For `op`, `wr` and the IDs of objects, that value is 0.
 *
 *   Each process, domain, address vector, CQ, counter and endpoint has a 32-bit ID that is unique
 *   on its host, even across containers. So a session needs no `vpid` context.
 *
 *   An event's own timestamp is when it was written. An event about the start of something is
 *   written only after its packet has been posted, so that tracing does not delay the packet. Such
 *   an event carries the earlier time in a field. With several threads, an operation's end can be
 *   written before its start.
 * @shared ep: The endpoint's ID. A completion that cannot be attributed to an endpoint has its CQ's
 *   ID instead.
 * @shared seq: The event's sequence number. It counts the events of one endpoint, domain or counter
 *   from 1. Packet events have one sequence, and operation and wait events have another. A gap
 *   shows where events were lost or filtered out, and `setup_closed` shows a loss at the end. An
 *   event that no session has enabled uses no number.
 * @shared op: The operation's number, which counts the calls on the endpoint. Refused calls use up
 *   numbers too.
 * @shared time: When the call began, the packet was posted or the object was created. It counts in
 *   the trace's clock, as `babeltrace2 --clock-cycles` prints it: by default, nanoseconds of
 *   `CLOCK_MONOTONIC`.
 * @shared time32: The low 32 bits of the time, which is `time_high * 2^32 + time32`.
 * @shared time_high: The high 32 bits of the time. A trace of release 0.1.0 lacks this field. There
 *   the time is `timestamp - ((timestamp - time32) mod 2^32)`, which is right for a call of up to
 *   4.29 s.
 * @shared duration: A length of time, in the unit of `time`.
 * @shared process: The process's ID, which is not its pid.
 * @shared domain: The domain's ID.
 * @shared table: The ID of the address vector.
 * @shared peer: The peer's `fi_addr_t`, which is an index into the endpoint's address vector. It is
 *   -1 in a receive from any source. In a domain that uses `FI_AV_USER_ID`, the end of an operation
 *   has only the peer that its start named.
 * @shared context: The application's context pointer.
 * @shared len: The length in bytes. For an I/O vector, it is the total. For a send or a receive, it
 *   includes the endpoint's `prefix`.
 * @shared tag: libfabric's 64-bit tag.
 * @shared ignore: The bits of the tag that a receive ignores.
 * @shared data: The immediate data, which libfabric calls remote CQ data.
 * @shared addr: An address in registered memory. If an operation has several remote buffers, this
 *   is the first.
 * @shared key: The key of the memory at `addr`.
 * @shared flags: The start flags in an event about the start of an operation, and the end flags in
 *   an event about its completion.
 * @shared kind: The kind of operation.
 * @shared status: A positive `FI_E*` error number, or 0.
 * @shared vendor: EFA's own error code. 10 means that the receiver was not ready, 13 that the peer
 *   stopped answering, and 15 that it never answered.
 * @shared card: The process's number for a NIC, from `setup_card`.
 * @shared qpn: The local QP's number. QP numbers are per NIC, and are reused.
 * @shared peer_qpn: The peer's QP number.
 * @shared qkey: The QP's qkey, which tells apart the QPs that have had the same number.
 * @shared ah: The NIC's address handle number for the peer's GID, from `setup_handle`. It is 65535
 *   for a sender that has no address handle.
 * @shared gid: A NIC's GID, which is its address.
 * @shared software: 1 on the software device, and otherwise 0.
 * @shared pid: The process's pid.
 * @shared rank: The process's rank.
 * @shared site: The process's number for the site of an MPI call, from `setup_site`, or 0. An
 *   operation has the site of the call that its thread was in.
 */

/*
 * A tracepoint takes at most ten arguments. So most of the events below take a pointer `e` to one
 * of these structs, and each field is the member of the same name.
 */

#ifndef EFA_TP_DEF_TYPES
#define EFA_TP_DEF_TYPES

/* The version of the events. Increase it when the meaning of a field changes. */
#define EFA_TP_SCHEMA 1

/* All bits set stands for a number that is absent or unknown. */
#define EFA_TP_NONE16 UINT16_MAX
#define EFA_TP_NONE32 UINT32_MAX
#define EFA_TP_NONE64 UINT64_MAX

enum efa_tp_kind {
	EFA_TP_SEND = 1,
	EFA_TP_RECV = 2,
	EFA_TP_READ = 3,
	EFA_TP_WRITE = 4,
	EFA_TP_ATOMIC = 5,
};

/** @flags Start flags: The bits of `flags` in the events about the start of an operation. */
enum {
	/** @flag TAGGED: `tag` is valid. */
	EFA_TP_TAGGED = 0x1,
	/** @flag DATA: The operation has immediate data. */
	EFA_TP_DATA = 0x2,
	/** @flag MORE: `FI_MORE` was set. */
	EFA_TP_MORE = 0x4,
	/** @flag INJECT: `FI_INJECT` was set, or the call is of the `fi_inject()` family. */
	EFA_TP_INJECT = 0x8,
	/**
	 * @flag SILENT: Success generates no completion, so a missing end means nothing. An error
	 *   may still generate one, whose `op` is 0.
	 */
	EFA_TP_SILENT = 0x10,
	/** @flag MULTI_RECV: `FI_MULTI_RECV` was set on an untagged receive. */
	EFA_TP_MULTI_RECV = 0x20,
	/** @flag PEEK: `FI_PEEK` was set. */
	EFA_TP_PEEK = 0x40,
	/** @flag CLAIM: `FI_CLAIM` was set. */
	EFA_TP_CLAIM = 0x80,
	/** @flag DISCARD: `FI_DISCARD` was set. */
	EFA_TP_DISCARD = 0x100,
	/** @flag FENCE: `FI_FENCE` was set. */
	EFA_TP_FENCE = 0x200,
	/** @flag INJECT_COMPLETE: `FI_INJECT_COMPLETE` was set. */
	EFA_TP_INJECT_COMPLETE = 0x400,
	/** @flag TRANSMIT_COMPLETE: `FI_TRANSMIT_COMPLETE` was set. */
	EFA_TP_TRANSMIT_COMPLETE = 0x800,
	/** @flag DELIVERY_COMPLETE: `FI_DELIVERY_COMPLETE` was set. */
	EFA_TP_DELIVERY_COMPLETE = 0x1000,
	/** @flag TRIGGER: `FI_TRIGGER` was set. */
	EFA_TP_TRIGGER = 0x2000,
	/** @flag COUNTED: A counter that is bound to the endpoint counts the operation. */
	EFA_TP_COUNTED = 0x4000,
	/**
	 * @flag UNTRACKED: The operation's end will have `op` 0. That happens if its CQ already has
	 *   131,072 pending operations, or is not traced.
	 */
	EFA_TP_UNTRACKED = 0x8000,
};

/**
 * @flags End flags: The bits of `flags` in `op_end`, `op_error` and `op_remote_write`. These events
 *   also use `TAGGED` and `DATA`.
 */
enum {
	/** @flag END_RECV: A receive completed, or a peer's write arrived. */
	EFA_TP_END_RECV = 0x4,
	/** @flag END_OPEN: The multi-receive remains posted. */
	EFA_TP_END_OPEN = 0x8,
	/**
	 * @flag END_GUESSED: Several pending operations had this context, and `op` is the oldest
	 *   that matches. With over 64 of them, the flag is set even if only one matches.
	 */
	EFA_TP_END_GUESSED = 0x10,
	/** @flag END_NO_TAG: `tag` is unknown. */
	EFA_TP_END_NO_TAG = 0x20,
	/**
	 * @flag END_NO_DATA: `data` is unknown. The completion of a transmit always has this flag.
	 */
	EFA_TP_END_NO_DATA = 0x40,
	/**
	 * @flag END_AFTER_IDLE: A read found the CQ empty after this receive was posted, and this
	 *   is the first completion since. If several endpoints receive on the CQ, only a
	 *   completion with `op` 0, such as a peer's write, has this flag.
	 */
	EFA_TP_END_AFTER_IDLE = 0x80,
	/**
	 * @flag END_MAYBE_DATA: `data` is what a tagged completion held although it lacked
	 *   `FI_REMOTE_CQ_DATA`. In libfabric 1.17, that value is right for an unexpected message
	 *   that had data.
	 */
	EFA_TP_END_MAYBE_DATA = 0x100,
};

enum efa_tp_cntr_action {
	EFA_TP_CNTR_READ = 0,
	EFA_TP_CNTR_ERRORS = 1,
	EFA_TP_CNTR_REACHED = 2,
	EFA_TP_CNTR_SET = 3,
	EFA_TP_CNTR_ADDED = 4,
};

enum efa_tp_packets {
	EFA_TP_PACKETS_NO_CARD = 0,
	EFA_TP_PACKETS_HEADERS = 1,
	EFA_TP_PACKETS_NO_HEADERS = 2,
	EFA_TP_PACKETS_DIRECT_HIDDEN = 3,
	EFA_TP_PACKETS_UNTAPPED = 4,
	EFA_TP_PACKETS_DIRECT = 5,
	EFA_TP_PACKETS_DIRECT_NO_HEADERS = 6,
};

enum efa_tp_numbering {
	EFA_TP_UNNUMBERED = 0,
	EFA_TP_NUMBERED_EXACTLY = 1,
	EFA_TP_NUMBERED_AT_LEAST = 2,
};

enum efa_tp_missed {
	EFA_TP_MISSED_COMPLETIONS = 0,
	EFA_TP_MISSED_HEADERS = 1,
};

struct efa_tp_op {
	uint64_t time, context, tag, ignore, len, data, addr, key, overflow;
	uint32_t ep, seq, op, peer, msg_id;
	int32_t status, vendor;
	uint16_t flags, site;
	uint8_t kind, datatype, atomic_op, fetch, numbering;
	/* Not a field: the plug-in's enum efa_tp_entry_type. */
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

struct efa_tp_missed_info {
	uint32_t ep, seq, count;
	uint8_t what;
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

struct efa_tp_stack_info {
	const char *reason, *name, *state, *wchan, *missing;
	uint64_t time, since;
	int32_t pid, tid;
	uint32_t frames;
};

struct efa_tp_frame_info {
	const char *function, *file;
	uint64_t time, address;
	int32_t pid, tid;
	uint32_t depth, line;
};

struct efa_tp_symbol_info {
	const char *binary, *build_id, *function;
	uint64_t address, offset, size;
	int32_t pid;
};

struct efa_tp_pending_info {
	uint64_t time, context, len, tag, ignore;
	uint32_t ep, op, peer;
	int32_t pid;
	uint16_t flags;
	uint8_t kind;
};

struct efa_tp_mpi_info {
	const char *version, *file;
	uint64_t time;
	uint32_t process;
	int32_t rank, ranks;
	uint8_t library, calls;
};

struct efa_tp_comm_info {
	const int32_t *runs;
	uint64_t time, comm, parent;
	uint32_t process, size, offset;
	int32_t comm_rank;
	uint16_t site, run_values;
	uint8_t window;
};

struct efa_tp_call_info {
	const char *call;
	uint64_t time, address, begin, end, comm, number, bytes, polls, busy, count, sum;
	uint32_t process, requests;
	int32_t pid, tid, peer, tag, dest, send_tag;
	uint16_t site;
	uint8_t kind, blocking, awaits, role, last;
};

/* The first fields of every count_* event. */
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
	uint64_t any_count, other_since, other_context, other_len, other_tag, other_ignore;
	uint32_t op, peer, other_op, other_peer;
	uint16_t flags, other_flags;
	uint8_t kind;
};

#endif /* EFA_TP_DEF_TYPES */

/* Fields that come from the member `name` of the argument `e`. */
#define EFA_TP_DEC(type, name) lttng_ust_field_integer(type, name, e->name)
#define EFA_TP_HEX(type, name) lttng_ust_field_integer_hex(type, name, e->name)
#define EFA_TP_TEXT(name) lttng_ust_field_string(name, e->name)
#define EFA_TP_ENUM(labels, name) lttng_ust_field_enum(efa, labels, uint8_t, name, e->name)

/* An enumeration, and one of its labels. */
#define EFA_TP_LABEL(label, value) lttng_ust_field_enum_value(#label, value)
#define EFA_TP_LABELS(name, labels) \
	LTTNG_UST_TRACEPOINT_ENUM(efa, name, LTTNG_UST_TP_ENUM_VALUES(labels))

/* Defines an event without a class, at log level INFO. Its arguments are EFA_TP_ARGS_`args`. */
#define EFA_TP_SINGLE(name, args, fields) \
	LTTNG_UST_TRACEPOINT_EVENT(efa, name, \
		LTTNG_UST_TP_ARGS(EFA_TP_ARGS_##args), LTTNG_UST_TP_FIELDS(fields)) \
	LTTNG_UST_TRACEPOINT_LOGLEVEL(efa, name, LTTNG_UST_TRACEPOINT_LOGLEVEL_INFO)

#define EFA_TP_FIELDS_ep_seq EFA_TP_DEC(uint32_t, ep) EFA_TP_DEC(uint32_t, seq)
#define EFA_TP_FIELDS_backdated \
	EFA_TP_FIELDS_ep_seq EFA_TP_DEC(uint32_t, op) \
	lttng_ust_field_integer(uint32_t, time32, (uint32_t)e->time)

/*
 * Defines an event that is written after the time that it describes. `fields` must start with
 * EFA_TP_FIELDS_backdated, which has the low half of that time. This appends the high half.
 */
#define EFA_TP_BACKDATED(name, args, fields) \
	EFA_TP_SINGLE(name, args, LTTNG_UST_TP_FIELDS( \
		fields lttng_ust_field_integer(uint32_t, time_high, (uint32_t)(e->time >> 32))))

/**
 * @section Operations: An operation has one event when libfabric accepts it, whichever variant of
 *   the call was used. Unless it has the flag `SILENT`, it has a second event, with the same `ep`
 *   and `op`, when the application reads its completion. The exception is a repeated peek that
 *   finds nothing, which `wait_peek` counts.
 *
 *   A multi-receive ends once for each message. libfabric 2 may add a last completion that only
 *   releases the buffer.
 */

/** @enum kind: The field `kind` of operations, waits and packets. */
EFA_TP_LABELS(kind,
	/** @label unknown: The kind is not known. */
	EFA_TP_LABEL(unknown, 0)
	/** @label send: A send, tagged or not. */
	EFA_TP_LABEL(send, EFA_TP_SEND)
	/** @label recv: A receive, tagged or not. */
	EFA_TP_LABEL(recv, EFA_TP_RECV)
	/** @label read: An RMA read. */
	EFA_TP_LABEL(read, EFA_TP_READ)
	/** @label write: An RMA write. */
	EFA_TP_LABEL(write, EFA_TP_WRITE)
	/** @label atomic: An atomic operation. */
	EFA_TP_LABEL(atomic, EFA_TP_ATOMIC))

/** @enum numbering: The field `numbering` of a send: how far its `msg_id` is known. */
EFA_TP_LABELS(numbering,
	/** @label none: It is not. Only RDM endpoints under data path direct number their sends. */
	EFA_TP_LABEL(none, EFA_TP_UNNUMBERED)
	/** @label exact: The message's packets have this `msg_id`, if it goes through the NIC. */
	EFA_TP_LABEL(exact, EFA_TP_NUMBERED_EXACTLY)
	/**
	 * @label at_least: They have this one or a later one, because another thread sent to the
	 *   same peer during the call.
	 */
	EFA_TP_LABEL(at_least, EFA_TP_NUMBERED_AT_LEAST))

#define EFA_TP_ARGS_op const struct efa_tp_op *, e
#define EFA_TP_FIELDS_begin \
	EFA_TP_FIELDS_backdated EFA_TP_HEX(uint16_t, flags) EFA_TP_DEC(int32_t, peer)
#define EFA_TP_FIELDS_buffer EFA_TP_HEX(uint64_t, context) EFA_TP_DEC(uint64_t, len)
#define EFA_TP_FIELDS_message EFA_TP_HEX(uint64_t, tag) EFA_TP_HEX(uint64_t, data)
#define EFA_TP_FIELDS_send \
	EFA_TP_FIELDS_message EFA_TP_DEC(int32_t, msg_id) EFA_TP_ENUM(numbering, numbering)
#define EFA_TP_FIELDS_remote EFA_TP_HEX(uint64_t, addr) EFA_TP_HEX(uint64_t, key)
#define EFA_TP_FIELDS_site EFA_TP_DEC(uint16_t, site)
#define EFA_TP_FIELDS_end \
	EFA_TP_FIELDS_ep_seq EFA_TP_DEC(uint32_t, op) EFA_TP_HEX(uint16_t, flags) \
	EFA_TP_DEC(int32_t, peer) EFA_TP_DEC(int64_t, len)

/**
 * @event op_send: libfabric accepted a send.
 * @field msg_id: The number of earlier sends and atomics to the peer, or -1.
 * @field numbering: Whether that is the `msg_id` in the headers of the message's packets.
 */
EFA_TP_BACKDATED(op_send, op,
	EFA_TP_FIELDS_begin EFA_TP_FIELDS_buffer EFA_TP_FIELDS_send EFA_TP_FIELDS_site)

/**
 * @event op_send_inject: libfabric accepted a send of the `fi_inject()` family. It has no
 *   completion.
 * @field msg_id: As in `op_send`.
 * @field numbering: As in `op_send`.
 */
EFA_TP_BACKDATED(op_send_inject, op,
	EFA_TP_FIELDS_begin EFA_TP_DEC(uint32_t, len) EFA_TP_FIELDS_send EFA_TP_FIELDS_site)

/**
 * @event op_recv: libfabric accepted a receive, a peek or a claim.
 * @field len: The size of the buffer, in bytes. It includes the endpoint's `prefix`.
 */
EFA_TP_BACKDATED(op_recv, op,
	EFA_TP_FIELDS_begin EFA_TP_FIELDS_buffer
	EFA_TP_HEX(uint64_t, tag) EFA_TP_HEX(uint64_t, ignore) EFA_TP_FIELDS_site)

/** @event op_read: libfabric accepted an RMA read. */
EFA_TP_BACKDATED(op_read, op,
	EFA_TP_FIELDS_begin EFA_TP_FIELDS_buffer EFA_TP_FIELDS_remote EFA_TP_FIELDS_site)

/** @event op_write: libfabric accepted an RMA write. */
EFA_TP_BACKDATED(op_write, op,
	EFA_TP_FIELDS_begin EFA_TP_FIELDS_buffer EFA_TP_FIELDS_remote EFA_TP_HEX(uint64_t, data)
	EFA_TP_FIELDS_site)

/**
 * @event op_atomic: libfabric accepted an atomic operation.
 * @field len: The size of the operands in bytes, or of the result if the operation fetches.
 * @field datatype: An `enum fi_datatype`.
 * @field atomic_op: An `enum fi_op`.
 * @field fetch: 0 for a plain atomic, 1 if it fetches, and 2 if it compares.
 */
EFA_TP_BACKDATED(op_atomic, op,
	EFA_TP_FIELDS_begin EFA_TP_FIELDS_buffer EFA_TP_FIELDS_remote EFA_TP_HEX(uint64_t, data)
	EFA_TP_DEC(uint8_t, datatype) EFA_TP_DEC(uint8_t, atomic_op) EFA_TP_DEC(uint8_t, fetch)
	EFA_TP_FIELDS_site)

/** @event op_refused: A call that posts an operation failed, other than with `-FI_EAGAIN`. */
EFA_TP_BACKDATED(op_refused, op,
	EFA_TP_FIELDS_begin EFA_TP_FIELDS_buffer EFA_TP_HEX(uint64_t, tag)
	EFA_TP_ENUM(kind, kind) EFA_TP_DEC(int32_t, status))

/**
 * @event op_cancel: `fi_cancel()` returned. If it took effect, an `op_error` follows.
 * @field op: The oldest pending receive with this `context`, or 0.
 */
EFA_TP_BACKDATED(op_cancel, op,
	EFA_TP_FIELDS_backdated EFA_TP_HEX(uint64_t, context) EFA_TP_DEC(int32_t, status))

/**
 * @event op_end: The application read a successful completion. For a receive, the fields describe
 *   the message that arrived.
 * @field len: The length in bytes, with the endpoint's `prefix`. For a receive, it is -1 if the
 *   CQ's format has no length.
 */
EFA_TP_SINGLE(op_end, op, EFA_TP_FIELDS_end EFA_TP_FIELDS_message)

/**
 * @event op_error: The application read an error completion with `fi_cq_readerr()`.
 * @field vendor: The entry's `prov_errno`. libfabric 2 replaces some of EFA's error codes with its
 *   own, from 4096 up. `packet_error` has the NIC's code.
 * @field overflow: The number of bytes that did not fit into the buffer.
 */
EFA_TP_SINGLE(op_error, op,
	EFA_TP_FIELDS_end EFA_TP_FIELDS_message EFA_TP_HEX(uint64_t, context)
	EFA_TP_ENUM(kind, kind) EFA_TP_DEC(int32_t, status) EFA_TP_DEC(int32_t, vendor)
	EFA_TP_DEC(uint64_t, overflow))

/**
 * @event op_remote_write: The application read the completion of a peer's write with immediate
 *   data.
 * @field op: The receive that the write consumed, or 0.
 */
EFA_TP_SINGLE(op_remote_write, op, EFA_TP_FIELDS_end EFA_TP_HEX(uint64_t, data))

/** @enum count: The field `what` of `op_counter`. */
EFA_TP_LABELS(count,
	/** @label read: `fi_cntr_read()` returned a new `value`. */
	EFA_TP_LABEL(read, EFA_TP_CNTR_READ)
	/** @label errors: `fi_cntr_readerr()` returned a new `value`. */
	EFA_TP_LABEL(errors, EFA_TP_CNTR_ERRORS)
	/** @label reached: `fi_cntr_wait()` for the threshold `value` succeeded. */
	EFA_TP_LABEL(reached, EFA_TP_CNTR_REACHED)
	/** @label set: The application set the counter to `value`. */
	EFA_TP_LABEL(set, EFA_TP_CNTR_SET)
	/** @label added: The application added `value` to the counter. */
	EFA_TP_LABEL(added, EFA_TP_CNTR_ADDED))

#define EFA_TP_ARGS_cntr uint32_t, counter, uint32_t, seq, uint8_t, what, uint64_t, value
/**
 * @event op_counter: The application saw a new value of a libfabric counter, or changed the
 *   counter.
 * @field counter: The counter's ID.
 * @field what: What the application did.
 * @field value: The value that was read, waited for, set or added.
 */
EFA_TP_SINGLE(op_counter, cntr,
	lttng_ust_field_integer(uint32_t, counter, counter)
	lttng_ust_field_integer(uint32_t, seq, seq)
	lttng_ust_field_enum(efa, count, uint8_t, what, what)
	lttng_ust_field_integer(uint64_t, value, value))

/**
 * @section Waiting: These events summarize calls that would be too many to record one by one. A
 *   poll is a read of any CQ or counter of a domain.
 * @shared ongoing: 1 if the wait goes on, in which case the event has its totals so far. 0 in the
 *   final event.
 */

#define EFA_TP_ARGS_wait const struct efa_tp_wait *, e
#define EFA_TP_FIELDS_span EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint64_t, duration)

/**
 * @event wait_busy: One direction of an endpoint refused a series of calls with `-FI_EAGAIN`, and
 *   then accepted an operation or was closed. A spin that lasts is also reported after 125 ms, 250
 *   ms and so on.
 * @field op: The operation that was accepted, or 0.
 * @field time: When the first refused call began.
 * @field duration: The time until the latest refused call returned.
 * @field calls: The number of refused calls.
 * @field kind: The kind of the first refused call.
 * @field peer: The peer of the first refused call.
 */
EFA_TP_SINGLE(wait_busy, wait,
	EFA_TP_FIELDS_ep_seq EFA_TP_DEC(uint32_t, op) EFA_TP_FIELDS_span EFA_TP_DEC(uint64_t, calls)
	EFA_TP_ENUM(kind, kind) EFA_TP_DEC(int32_t, peer) EFA_TP_DEC(uint8_t, ongoing))

#define EFA_TP_ARGS_peek const struct efa_tp_peek *, e
/**
 * @event wait_peek: A peek was repeated with the same pattern, which is its `flags`, `peer`, `tag`
 *   and `ignore`, and found nothing. `MPI_Probe()` makes millions of such calls a second. The event
 *   fires when the loop ends: the endpoint accepts another operation, a peek finds a message, or
 *   the endpoint is closed. A loop that lasts is also reported after 50 ms, and again whenever
 *   `duration` has grown by a quarter, or by 50 ms if that is more.
 *
 *   The first peek of each pattern has its own `op_recv` and `op_error`. Repeats that find nothing
 *   have no events, but use up numbers in `op`. A repeat that finds a message has both of its
 *   events, which are written when the application reads the completion. If no session enables
 *   `wait_peek`, every peek has its events.
 *
 *   Threads share their endpoint's loop. A loop tells 16 patterns apart. All further patterns share
 *   one event, with all bits of `ignore` set, and with `peer` -1 unless they have the same peer.
 *   From its third repeat, a loop counts as one pending receive for `--stall`, `record_pending` and
 *   `count_pending`. That receive has the first peek's tag, and `peer` -1 if the loop asks several
 *   peers. Counters count every peek.
 * @field op: The first peek with this pattern.
 * @field time: When that peek began.
 * @field duration: The time until the latest repeat ended.
 * @field calls: The number of repeats.
 */
EFA_TP_SINGLE(wait_peek, peek,
	EFA_TP_FIELDS_ep_seq EFA_TP_DEC(uint32_t, op) EFA_TP_FIELDS_span EFA_TP_DEC(uint64_t, calls)
	EFA_TP_HEX(uint16_t, flags) EFA_TP_DEC(int32_t, peer) EFA_TP_HEX(uint64_t, tag)
	EFA_TP_HEX(uint64_t, ignore) EFA_TP_DEC(uint8_t, ongoing))

#define EFA_TP_ARGS_polling EFA_TP_ARGS_wait
#define EFA_TP_FIELDS_polling \
	lttng_ust_field_integer(uint32_t, domain, e->ep) EFA_TP_DEC(uint32_t, seq)
EFA_TP_CLASS(polling, EFA_TP_FIELDS_polling EFA_TP_FIELDS_span)

/**
 * @event wait_gap: The domain was not polled for over 100 µs. The next poll writes the event. A
 *   blocking read counts as polling. After 100 gaps without a completion, a gap under 50 ms is
 *   written only if the next poll finds a packet or a completion.
 * @field time: When the last poll before the gap returned.
 */
EFA_TP_EVENT(polling, wait_gap)

/**
 * @event wait_idle: The domain is being polled, but no poll has given a completion or a new count.
 *   The event fires 50 to 100 ms after the last poll that did, and again whenever `duration` has
 *   grown by a quarter, or by 50 ms if that is more. So it shows whether a process that was killed
 *   had been waiting.
 * @field time: No poll has found anything since this time.
 */
EFA_TP_EVENT(polling, wait_idle)

/**
 * @event wait_block: A blocking read began, during which no `wait_idle` can fire. Only the first
 *   such read is written in each interval of `wait_idle`.
 */
EFA_TP_SINGLE(wait_block, wait, EFA_TP_FIELDS_polling)

/**
 * @section Packets: These events show what the provider posts to the NIC and polls from it. The
 *   events of the packets that an operation's own call posts follow the operation's event. If the
 *   call posts over 64 packets, only the last ones do.
 *
 *   The two GIDs, the two QP numbers and `msg_id` identify a message. Later packets of a long
 *   message refer to it by `send_id` and `recv_id`, which are reused. libfabric specifies the types
 *   and IDs in `prov/efa/docs/efa_rdm_protocol_v4.md`.
 *
 *   A receiver that was not ready shows as a `packet_error` with `vendor` 10, and then as a new
 *   `packet_send` with the same IDs. Retries inside the NIC show only in its hardware counters.
 *
 *   Under data path direct, only completions are seen. There is no `packet_send`, `packet_read` or
 *   `packet_write`, and the completion of a send queue has no `wr`, peer or header. An event is
 *   written when the call that polled the completion returns, or sleeps.
 * @shared wr: The work request's number, which counts the posts to the endpoint's send queues and
 *   joins each to its completion. Posts that share a `wr_id`, as efa-direct's injects do, are
 *   assumed to complete in order.
 * @shared type: The packet's type in EFA's RDM protocol, or `none` if it has no header.
 * @shared msg_id: The header's `msg_id`.
 * @shared send_id: The header's `send_id`.
 * @shared recv_id: The header's `recv_id`.
 */

/** @enum packet_type: The field `type` of packets, from version 4 of EFA's RDM protocol. */
EFA_TP_LABELS(packet_type,
	/** @label none: The packet has no header, or its header could not be read. */
	EFA_TP_LABEL(none, 0)
	/** @label CTS: Clear to send: the receiver grants a window of a long-CTS transfer. */
	EFA_TP_LABEL(CTS, 3)
	/** @label CTSDATA: Data of a long-CTS transfer. */
	EFA_TP_LABEL(CTSDATA, 4)
	/** @label READRSP: The response to an emulated read, with its first data. */
	EFA_TP_LABEL(READRSP, 5)
	/** @label EOR: End of read: the receiver has finished reading the sender's buffer. */
	EFA_TP_LABEL(EOR, 7)
	/** @label ATOMRSP: The response to a fetching or comparing atomic. */
	EFA_TP_LABEL(ATOMRSP, 8)
	/** @label HANDSHAKE: An endpoint's capabilities, sent once to each peer. */
	EFA_TP_LABEL(HANDSHAKE, 9)
	/** @label RECEIPT: The acknowledgement of a delivery-complete operation. */
	EFA_TP_LABEL(RECEIPT, 10)
	/**
	 * @label READ_NACK: The receiver cannot read the sender's buffer, and asks for long-CTS.
	 */
	EFA_TP_LABEL(READ_NACK, 11)
	/**
	 * @label PEER_ERROR: One side aborts a transfer. If the packet has a `msg_id`, the sender
	 *   withdraws that message, which may never have arrived.
	 */
	EFA_TP_LABEL(PEER_ERROR, 12)
	/** @label EAGER_MSGRTM: A message that fits into one packet. */
	EFA_TP_LABEL(EAGER_MSGRTM, 64)
	/** @label EAGER_TAGRTM: The tagged form of `EAGER_MSGRTM`. */
	EFA_TP_LABEL(EAGER_TAGRTM, 65)
	/** @label MEDIUM_MSGRTM: A segment of a message that is sent at once in several packets. */
	EFA_TP_LABEL(MEDIUM_MSGRTM, 66)
	/** @label MEDIUM_TAGRTM: The tagged form of `MEDIUM_MSGRTM`. */
	EFA_TP_LABEL(MEDIUM_TAGRTM, 67)
	/** @label LONGCTS_MSGRTM: The first packet of a message that waits for `CTS`. */
	EFA_TP_LABEL(LONGCTS_MSGRTM, 68)
	/** @label LONGCTS_TAGRTM: The tagged form of `LONGCTS_MSGRTM`. */
	EFA_TP_LABEL(LONGCTS_TAGRTM, 69)
	/** @label EAGER_RTW: An emulated write that fits into one packet. */
	EFA_TP_LABEL(EAGER_RTW, 70)
	/** @label LONGCTS_RTW: The first packet of an emulated write that waits for `CTS`. */
	EFA_TP_LABEL(LONGCTS_RTW, 71)
	/** @label SHORT_RTR: A request for an emulated read that fits into one packet. */
	EFA_TP_LABEL(SHORT_RTR, 72)
	/** @label LONGCTS_RTR: A request for a longer emulated read. */
	EFA_TP_LABEL(LONGCTS_RTR, 73)
	/** @label WRITE_RTA: An atomic that fetches nothing. */
	EFA_TP_LABEL(WRITE_RTA, 74)
	/** @label FETCH_RTA: A fetching atomic. */
	EFA_TP_LABEL(FETCH_RTA, 75)
	/** @label COMPARE_RTA: A comparing atomic. */
	EFA_TP_LABEL(COMPARE_RTA, 76)
	/** @label LONGREAD_MSGRTM: A message that the receiver fetches with RDMA reads. */
	EFA_TP_LABEL(LONGREAD_MSGRTM, 128)
	/** @label LONGREAD_TAGRTM: The tagged form of `LONGREAD_MSGRTM`. */
	EFA_TP_LABEL(LONGREAD_TAGRTM, 129)
	/** @label LONGREAD_RTW: An emulated write that the target fetches with RDMA reads. */
	EFA_TP_LABEL(LONGREAD_RTW, 130)
	/** @label DC_EAGER_MSGRTM: `EAGER_MSGRTM` with delivery complete. */
	EFA_TP_LABEL(DC_EAGER_MSGRTM, 133)
	/** @label DC_EAGER_TAGRTM: `EAGER_TAGRTM` with delivery complete. */
	EFA_TP_LABEL(DC_EAGER_TAGRTM, 134)
	/** @label DC_MEDIUM_MSGRTM: `MEDIUM_MSGRTM` with delivery complete. */
	EFA_TP_LABEL(DC_MEDIUM_MSGRTM, 135)
	/** @label DC_MEDIUM_TAGRTM: `MEDIUM_TAGRTM` with delivery complete. */
	EFA_TP_LABEL(DC_MEDIUM_TAGRTM, 136)
	/** @label DC_LONGCTS_MSGRTM: `LONGCTS_MSGRTM` with delivery complete. */
	EFA_TP_LABEL(DC_LONGCTS_MSGRTM, 137)
	/** @label DC_LONGCTS_TAGRTM: `LONGCTS_TAGRTM` with delivery complete. */
	EFA_TP_LABEL(DC_LONGCTS_TAGRTM, 138)
	/** @label DC_EAGER_RTW: `EAGER_RTW` with delivery complete. */
	EFA_TP_LABEL(DC_EAGER_RTW, 139)
	/** @label DC_LONGCTS_RTW: `LONGCTS_RTW` with delivery complete. */
	EFA_TP_LABEL(DC_LONGCTS_RTW, 140)
	/** @label DC_WRITE_RTA: `WRITE_RTA` with delivery complete. */
	EFA_TP_LABEL(DC_WRITE_RTA, 141)
	/** @label RUNTREAD_MSGRTM: A segment of a message whose rest the receiver reads. */
	EFA_TP_LABEL(RUNTREAD_MSGRTM, 145)
	/** @label RUNTREAD_TAGRTM: The tagged form of `RUNTREAD_MSGRTM`. */
	EFA_TP_LABEL(RUNTREAD_TAGRTM, 146))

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

/**
 * @event packet_send: The NIC accepted a send.
 * @field op: The operation, if its own call posted the packet, and otherwise 0.
 * @field len: The packet's length, with its header.
 */
EFA_TP_BACKDATED(packet_send, packet, EFA_TP_FIELDS_post EFA_TP_FIELDS_header)

/**
 * @event packet_send_ids: The NIC accepted a send whose header has a `send_id` or a `recv_id`. This
 *   event replaces `packet_send`.
 * @field op: The operation, if its own call posted the packet, and otherwise 0.
 * @field len: The packet's length, with its header.
 */
EFA_TP_BACKDATED(packet_send_ids, packet, EFA_TP_FIELDS_post EFA_TP_FIELDS_header EFA_TP_FIELDS_ids)

/** @event packet_read: The NIC accepted an RDMA read. */
EFA_TP_BACKDATED(packet_read, packet, EFA_TP_FIELDS_rdma)

/**
 * @event packet_write: The NIC accepted an RDMA write.
 * @field has_data: 1 if the write has immediate data.
 */
EFA_TP_BACKDATED(packet_write, packet,
	EFA_TP_FIELDS_rdma EFA_TP_DEC(uint8_t, has_data) EFA_TP_HEX(uint32_t, data))

/**
 * @event packet_done: The provider polled the successful completion of a send, a read or a write.
 * @field kind: The kind of work request.
 */
EFA_TP_SINGLE(packet_done, packet,
	EFA_TP_FIELDS_ep_seq EFA_TP_DEC(uint32_t, wr) EFA_TP_ENUM(kind, kind))

/**
 * @event packet_recv: The provider polled a packet that arrived.
 * @field len: The packet's length, with its header. For a datagram, it excludes the 40 bytes that
 *   the NIC puts in front.
 * @field tag: The header's tag, or 0 if it has none.
 */
EFA_TP_SINGLE(packet_recv, packet, EFA_TP_FIELDS_arrival)

/**
 * @event packet_recv_ids: The provider polled a packet whose header has a `send_id` or a `recv_id`.
 *   This event replaces `packet_recv`.
 * @field len: The packet's length, with its header.
 * @field tag: The header's tag, or 0 if it has none.
 */
EFA_TP_SINGLE(packet_recv_ids, packet, EFA_TP_FIELDS_arrival EFA_TP_FIELDS_ids)

/** @event packet_remote_write: The provider polled a peer's RDMA write with immediate data. */
EFA_TP_SINGLE(packet_remote_write, packet,
	EFA_TP_FIELDS_ep_seq EFA_TP_FIELDS_path EFA_TP_DEC(uint32_t, len)
	EFA_TP_HEX(uint32_t, data))

/**
 * @event packet_source: The header or the NIC gave the full address of a packet's sender. The
 *   packet is the endpoint's next packet event.
 * @field gid: The sender's GID.
 * @field qkey: The sender's qkey. It is unknown if the address came from the NIC.
 */
EFA_TP_SINGLE(packet_source, packet,
	EFA_TP_FIELDS_ep_seq EFA_TP_FIELDS_path
	lttng_ust_field_array_hex(uint8_t, gid, e->gid, 16) EFA_TP_HEX(uint32_t, qkey))

/**
 * @event packet_error: The provider polled a completion with an error.
 * @field kind: The kind of work request.
 * @field status: An `enum ibv_wc_status`.
 */
EFA_TP_SINGLE(packet_error, packet,
	EFA_TP_FIELDS_ep_seq EFA_TP_DEC(uint32_t, wr) EFA_TP_FIELDS_path EFA_TP_ENUM(kind, kind)
	EFA_TP_ENUM(packet_type, type) EFA_TP_DEC(int32_t, msg_id) EFA_TP_FIELDS_ids
	EFA_TP_DEC(uint8_t, status) EFA_TP_DEC(uint8_t, vendor))

/** @enum missed: The field `what` of `packet_missed`. */
EFA_TP_LABELS(missed,
	/**
	 * @label completions: Entries of a CQ, which may have been for any of its endpoints. Each
	 *   of those gets this event, and `count` is 0 in all but one.
	 */
	EFA_TP_LABEL(completions, EFA_TP_MISSED_COMPLETIONS)
	/** @label headers: The header of the endpoint's previous packet, whose `type` is `none`. */
	EFA_TP_LABEL(headers, EFA_TP_MISSED_HEADERS))

#define EFA_TP_ARGS_missed const struct efa_tp_missed_info *, e
/**
 * @event packet_missed: Under data path direct, the NIC may have reused memory before the plug-in
 *   had read it. The job itself has lost nothing.
 * @field what: What the trace lacks.
 * @field count: How many it lacks, at least.
 */
EFA_TP_SINGLE(packet_missed, missed,
	EFA_TP_FIELDS_ep_seq EFA_TP_ENUM(missed, what) EFA_TP_DEC(uint32_t, count))

/**
 * @section Setup: These events describe the objects that the other events refer to. A process
 *   repeats the events of everything that is still open whenever a session starts, on `lttng
 *   regenerate statedump`, and at its next libfabric call after `setup_process` is enabled in a
 *   running session. So expect copies, with the same `time`. Of `setup_failed` and `setup_untraced`
 *   together, the latest 32 are repeated.
 */

#define EFA_TP_ARGS_process const struct efa_tp_process_info *, e
/**
 * @event setup_process: The process opened its first fabric.
 * @field schema: The version of these events, which is 1.
 * @field host: The host's name.
 * @field command: The program's name.
 * @field ranks: The number of ranks in the job.
 * @field rank_source: The environment variable that gave `rank`: one of torchrun, Open MPI, MPICH,
 *   Slurm or PMIx.
 * @field libfabric_major: The major version of libfabric.
 * @field libfabric_minor: The minor version of libfabric.
 * @field library: The file that holds the provider.
 */
EFA_TP_SINGLE(setup_process, process,
	EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint32_t, process) EFA_TP_DEC(uint16_t, schema)
	EFA_TP_TEXT(host) EFA_TP_DEC(int32_t, pid) EFA_TP_TEXT(command)
	EFA_TP_DEC(int32_t, rank) EFA_TP_DEC(int32_t, ranks) EFA_TP_TEXT(rank_source)
	EFA_TP_DEC(uint16_t, libfabric_major) EFA_TP_DEC(uint16_t, libfabric_minor)
	EFA_TP_TEXT(library))

#define EFA_TP_ARGS_domain const struct efa_tp_domain_info *, e
/**
 * @event setup_domain: The application opened a domain.
 * @field provider: The provider that libfabric chose.
 * @field fabric: The fabric's name, such as `efa-direct`.
 * @field name: The domain's name.
 * @field nic: The NIC's name, or an empty string if the provider gives none.
 */
EFA_TP_SINGLE(setup_domain, domain,
	EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint32_t, process) EFA_TP_DEC(uint32_t, domain)
	EFA_TP_TEXT(provider) EFA_TP_TEXT(fabric) EFA_TP_TEXT(name) EFA_TP_TEXT(nic)
	EFA_TP_DEC(uint8_t, software))

/** @enum queue_format: The field `format` of `setup_queue`, an `enum fi_cq_format`. */
EFA_TP_LABELS(queue_format,
	/** @label context: `FI_CQ_FORMAT_CONTEXT`. */
	EFA_TP_LABEL(context, 1)
	/** @label msg: `FI_CQ_FORMAT_MSG`. */
	EFA_TP_LABEL(msg, 2)
	/** @label data: `FI_CQ_FORMAT_DATA`. */
	EFA_TP_LABEL(data, 3)
	/** @label tagged: `FI_CQ_FORMAT_TAGGED`. */
	EFA_TP_LABEL(tagged, 4))

#define EFA_TP_ARGS_cq const struct efa_tp_cq_info *, e
/**
 * @event setup_queue: The application opened a CQ.
 * @field queue: The CQ's ID.
 * @field format: The format of its entries.
 * @field size: The `size` of its `fi_cq_attr`.
 */
EFA_TP_SINGLE(setup_queue, cq,
	EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint32_t, domain) EFA_TP_DEC(uint32_t, queue)
	EFA_TP_ENUM(queue_format, format) EFA_TP_DEC(uint64_t, size))

/** @enum endpoint_type: The field `type` of `setup_endpoint`, an `enum fi_ep_type`. */
EFA_TP_LABELS(endpoint_type,
	/** @label unknown: `FI_EP_UNSPEC`. */
	EFA_TP_LABEL(unknown, 0)
	/** @label msg: `FI_EP_MSG`. */
	EFA_TP_LABEL(msg, 1)
	/** @label dgram: `FI_EP_DGRAM`. */
	EFA_TP_LABEL(dgram, 2)
	/** @label rdm: `FI_EP_RDM`. */
	EFA_TP_LABEL(rdm, 3))

/** @enum packets: The field `packets` of `setup_endpoint`: what the trace shows of its packets. */
EFA_TP_LABELS(packets,
	/** @label no_card: No packets, because the provider is not EFA. */
	EFA_TP_LABEL(no_card, EFA_TP_PACKETS_NO_CARD)
	/**
	 * @label headers: Every packet, with its header. A message for zero-copy receive, in
	 *   libfabric 1.22 to 2.5, has no header.
	 */
	EFA_TP_LABEL(headers, EFA_TP_PACKETS_HEADERS)
	/** @label no_headers: Every packet, but efa-direct and dgram endpoints use no headers. */
	EFA_TP_LABEL(no_headers, EFA_TP_PACKETS_NO_HEADERS)
	/**
	 * @label hidden_by_data_path_direct: No packets, because libfabric bypasses libibverbs, and
	 *   the endpoint's CQs could not be followed. Every operation still shows. `efa-trace run
	 *   --force-verbs` turns that path off, which changes the job's timing.
	 */
	EFA_TP_LABEL(hidden_by_data_path_direct, EFA_TP_PACKETS_DIRECT_HIDDEN)
	/**
	 * @label untapped: No packets, because the provider's verbs calls could not be intercepted.
	 */
	EFA_TP_LABEL(untapped, EFA_TP_PACKETS_UNTAPPED)
	/**
	 * @label data_path_direct: Every completion but no post, because libfabric bypasses
	 *   libibverbs, as it does on most NICs from 2.3. Received RDM packets have their headers.
	 */
	EFA_TP_LABEL(data_path_direct, EFA_TP_PACKETS_DIRECT)
	/**
	 * @label data_path_direct_no_headers: The same without the headers, because the plug-in did
	 *   not recognize the provider's private structs.
	 */
	EFA_TP_LABEL(data_path_direct_no_headers, EFA_TP_PACKETS_DIRECT_NO_HEADERS))

#define EFA_TP_ARGS_ep const struct efa_tp_ep_info *, e
/**
 * @event setup_endpoint: The application enabled an endpoint.
 * @field type: The endpoint's type.
 * @field caps: Its `FI_*` capabilities.
 * @field address: Its own address, as `fi_av_straddr()` formats it.
 * @field tx_queue: The ID of its transmit CQ.
 * @field rx_queue: The ID of its receive CQ.
 * @field counters: The IDs of its counters for sends, receives, reads, writes, remote reads and
 *   remote writes.
 * @field packets: What the trace shows of its packets.
 * @field prefix: The number of bytes that `FI_MSG_PREFIX` makes the application leave before each
 *   message.
 */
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

/**
 * @event setup_address: The application inserted an address into an address vector.
 * @field address: The peer's address. The text is the same as in the peer's own `setup_endpoint`.
 */
EFA_TP_EVENT(address, setup_address)

/**
 * @event setup_address_removed: The application removed an address from an address vector.
 * @field time: When the address was removed.
 * @field address: The address that was removed.
 */
EFA_TP_EVENT(address, setup_address_removed)

/** @enum memory: The field `memory` of a registration, an `enum fi_hmem_iface`. */
EFA_TP_LABELS(memory,
	/** @label system: Host memory. */
	EFA_TP_LABEL(system, 0)
	/** @label cuda: NVIDIA GPU memory. */
	EFA_TP_LABEL(cuda, 1)
	/** @label rocr: AMD GPU memory. */
	EFA_TP_LABEL(rocr, 2)
	/** @label ze: Intel Level Zero device memory. */
	EFA_TP_LABEL(ze, 3)
	/** @label neuron: AWS Neuron device memory. */
	EFA_TP_LABEL(neuron, 4)
	/** @label synapseai: Habana SynapseAI device memory. */
	EFA_TP_LABEL(synapseai, 5))

#define EFA_TP_ARGS_mr const struct efa_tp_mr_info *, e
EFA_TP_CLASS(mr,
	EFA_TP_FIELDS_span EFA_TP_DEC(uint32_t, domain) EFA_TP_DEC(uint64_t, region)
	EFA_TP_HEX(uint64_t, addr) EFA_TP_DEC(uint64_t, len) EFA_TP_HEX(uint64_t, access)
	EFA_TP_HEX(uint64_t, key) EFA_TP_ENUM(memory, memory))

/**
 * @event setup_region: The application registered memory.
 * @field duration: How long the call took.
 * @field region: The registration's number, which counts the process's registrations.
 * @field len: The length in bytes.
 * @field access: The `FI_*` access bits.
 * @field memory: The type of memory.
 */
EFA_TP_EVENT(mr, setup_region)

/**
 * @event setup_region_closed: The application closed a registration.
 * @field duration: How long `fi_close()` took.
 * @field region: The registration's number, which counts the process's registrations.
 * @field len: The length in bytes.
 * @field access: The `FI_*` access bits.
 * @field memory: The type of memory.
 */
EFA_TP_EVENT(mr, setup_region_closed)

#define EFA_TP_ARGS_verbs_mr \
	uint64_t, time, uint64_t, duration, uint32_t, process, uint64_t, addr, uint64_t, len

/**
 * @event setup_pin: The provider registered memory with the NIC, for the application or for itself.
 *   This event is not repeated.
 * @field duration: How long the registration took.
 */
EFA_TP_SINGLE(setup_pin, verbs_mr,
	lttng_ust_field_integer(uint64_t, time, time)
	lttng_ust_field_integer(uint64_t, duration, duration)
	lttng_ust_field_integer(uint32_t, process, process)
	lttng_ust_field_integer_hex(uint64_t, addr, addr)
	lttng_ust_field_integer(uint64_t, len, len))

#define EFA_TP_ARGS_nic const struct efa_tp_nic_info *, e
/**
 * @event setup_card: The provider first used a NIC.
 * @field name: The NIC's name.
 * @field sysfs: The NIC's directory in sysfs.
 */
EFA_TP_SINGLE(setup_card, nic,
	EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint32_t, process) EFA_TP_DEC(uint8_t, card)
	EFA_TP_TEXT(name) EFA_TP_TEXT(gid) EFA_TP_TEXT(sysfs) EFA_TP_DEC(uint8_t, software))

#define EFA_TP_ARGS_qp uint64_t, time, uint32_t, ep, uint8_t, card, uint16_t, qpn, uint32_t, qkey
/** @event setup_qp: An endpoint got a QP. */
EFA_TP_SINGLE(setup_qp, qp,
	lttng_ust_field_integer(uint64_t, time, time)
	lttng_ust_field_integer(uint32_t, ep, ep)
	lttng_ust_field_integer(uint8_t, card, card)
	lttng_ust_field_integer(uint16_t, qpn, qpn)
	lttng_ust_field_integer_hex(uint32_t, qkey, qkey))

#define EFA_TP_ARGS_ah \
	uint64_t, time, uint32_t, process, uint8_t, card, uint16_t, ah, const char *, gid

/**
 * @event setup_handle: The provider created an address handle.
 * @field gid: The peer's GID.
 */
EFA_TP_SINGLE(setup_handle, ah,
	lttng_ust_field_integer(uint64_t, time, time)
	lttng_ust_field_integer(uint32_t, process, process)
	lttng_ust_field_integer(uint8_t, card, card)
	lttng_ust_field_integer(uint16_t, ah, ah)
	lttng_ust_field_string(gid, gid))

#define EFA_TP_ARGS_closed uint32_t, id, uint32_t, ops, uint32_t, packets
/**
 * @event setup_closed: The application closed an endpoint, a CQ, a counter, an address vector or a
 *   domain.
 * @field id: The object's ID.
 * @field last_op_seq: The last `seq` of its operation and wait events.
 * @field last_packet_seq: The last `seq` of its packet events.
 */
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

/**
 * @event setup_failed: A setup call of libfabric or libibverbs failed.
 * @field time: When the call failed.
 * @field what: The name of the call.
 * @field size: The size or count that the call asked for, or -1.
 */
EFA_TP_EVENT(setup_error, setup_failed)

/**
 * @event setup_untraced: The application continues with something that the trace will lack.
 * @field time: When that was noticed.
 * @field what: What the trace will lack.
 * @field size: Always -1.
 */
EFA_TP_EVENT(setup_error, setup_untraced)

/**
 * @section The recorder's events: `efa-trace record` writes these events from its own process on
 *   each node, so their `vpid` is the recorder's. A snapshot may hold copies of them.
 */

#define EFA_TP_ARGS_options const struct efa_tp_options_info *, e
/**
 * @event record_options: A session started. The fields are the options of `efa-trace record`, with
 *   times in ns and sizes in bytes. An option that was not given is 0 or an empty string.
 * @field version: The version of efa-trace.
 * @field host: The node's name.
 * @field job: A hash of the launcher's name for the job.
 * @field command: The command, without its arguments, which may hold secrets.
 * @field level: The value of `--level`.
 * @field events: The patterns of `--event`.
 * @field filter: The value of `--filter`.
 * @field ranks: The value of `--ranks`.
 * @field delay: The value of `--delay`.
 * @field duration: The value of `--duration`.
 * @field max_size: The value of `--max-size`, with all bits set for `none`.
 * @field flight: 1 for a flight recorder, also if a size limit has started it.
 * @field stall: The value of `--stall`.
 * @field force_verbs: 1 with `--force-verbs`.
 * @field buffer: The buffer size that is in effect for each CPU.
 * @field cpus: The number of CPUs that have buffers.
 * @field interval: The value of `--interval`.
 */
EFA_TP_SINGLE(record_options, options,
	EFA_TP_TEXT(version) EFA_TP_TEXT(host) EFA_TP_TEXT(job) EFA_TP_TEXT(command)
	EFA_TP_TEXT(level) EFA_TP_TEXT(events) EFA_TP_TEXT(filter) EFA_TP_TEXT(ranks)
	EFA_TP_DEC(uint64_t, delay) EFA_TP_DEC(uint64_t, duration) EFA_TP_DEC(uint64_t, max_size)
	EFA_TP_DEC(uint8_t, flight) EFA_TP_DEC(uint64_t, stall) EFA_TP_DEC(uint8_t, force_verbs)
	EFA_TP_DEC(uint8_t, software) EFA_TP_DEC(uint64_t, buffer) EFA_TP_DEC(uint32_t, cpus)
	EFA_TP_DEC(uint64_t, interval))

#define EFA_TP_ARGS_clock const struct efa_tp_clock_info *, e
/**
 * @event record_clock: The recorder compared the trace's clock with the wall clock.
 * @field moment: Why it did: `start`, `end` or `snapshot`.
 * @field time: The trace's clock.
 * @field realtime: The wall clock at `time`, in ns since 1970.
 * @field error: The uncertainty of `time`.
 * @field sync_error: The kernel's bound on the wall clock's error, or -1 if nothing synchronizes
 *   that clock.
 */
EFA_TP_SINGLE(record_clock, clock,
	EFA_TP_TEXT(moment) EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint64_t, realtime)
	EFA_TP_DEC(uint64_t, error) EFA_TP_DEC(int64_t, sync_error))

#define EFA_TP_ARGS_counter const struct efa_tp_counter_info *, e
/**
 * @event record_counter: The recorder sampled a hardware counter of a NIC. It does so when the job
 *   first uses the NIC, when a process that used the NIC ends, and at the end or a snapshot.
 *   `tx_pkts` and the counters of faults also have an event each second, if they have changed. A
 *   NIC counts for all its users, including other jobs. A counter that the driver lacks has no
 *   event.
 * @field nic: The NIC's name.
 * @field sysfs: The NIC's directory in sysfs, as in `setup_card`.
 * @field name: The counter's file in `ports/1/hw_counters`, such as `tx_pkts`, `retrans_pkts` or
 *   `rdma_write_bytes`. Every file there is sampled, except `lifespan`, which is a setting.
 * @field value: The counter's value.
 * @field first: The counter's first sample, so that `value - first` is its increase.
 */
EFA_TP_SINGLE(record_counter, counter,
	EFA_TP_TEXT(nic) EFA_TP_TEXT(gid) EFA_TP_TEXT(sysfs) EFA_TP_TEXT(name)
	EFA_TP_DEC(uint64_t, value) EFA_TP_DEC(uint64_t, first))

#define EFA_TP_ARGS_nics uint32_t, cards
/**
 * @event record_cards: The recorder counted the node's EFA NICs. It does so when the job first uses
 *   one, and at the end or a snapshot.
 * @field cards: The number of NICs, used or not.
 */
EFA_TP_SINGLE(record_cards, nics,
	lttng_ust_field_integer(uint32_t, cards, cards))

#define EFA_TP_ARGS_window uint8_t, open, const char *, reason
/**
 * @event record_window: The recording of traffic began after `--delay`, or ended early.
 * @field open: 1 if it began, and 0 if it ended.
 * @field reason: `delay` if it began. Otherwise `duration`, `max_size` or `disk`.
 */
EFA_TP_SINGLE(record_window, window,
	lttng_ust_field_integer(uint8_t, open, open)
	lttng_ust_field_string(reason, reason))

#define EFA_TP_ARGS_limit const struct efa_tp_limit_info *, e
/**
 * @event record_limit: The node's trace reached its size limit, or its disk was nearly full. The
 *   event fires again whenever the recorder changes what it still writes.
 * @field time: The trace has all traffic before this time.
 * @field reason: `max_size` or `disk`.
 * @field size: The size limit, in bytes.
 * @field interval: From now on, counters are written at least this often, unless it is 0.
 * @field flight: 1 if a flight recorder now keeps the latest events.
 * @field without: What is no longer written: the events of `registrations`, those of `addresses`
 *   too, or `all` setup events and counters.
 */
EFA_TP_SINGLE(record_limit, limit,
	EFA_TP_DEC(uint64_t, time) EFA_TP_TEXT(reason) EFA_TP_DEC(uint64_t, size)
	EFA_TP_DEC(uint64_t, interval) EFA_TP_DEC(uint8_t, flight) EFA_TP_TEXT(without))

#define EFA_TP_ARGS_untraced int32_t, pid, int32_t, rank, const char *, reason
/**
 * @event record_untraced: A process of the job could not be recorded.
 * @field reason: Why it could not.
 */
EFA_TP_SINGLE(record_untraced, untraced,
	lttng_ust_field_integer(int32_t, pid, pid)
	lttng_ust_field_integer(int32_t, rank, rank)
	lttng_ust_field_string(reason, reason))

#define EFA_TP_ARGS_exit const struct efa_tp_exit_info *, e
/**
 * @event record_exit: A process that had opened a domain ended.
 * @field orderly: 1 if it called `exit()`, and 0 if it was killed, crashed or called `_exit()`.
 */
EFA_TP_SINGLE(record_exit, exit,
	EFA_TP_DEC(int32_t, pid) EFA_TP_DEC(int32_t, rank) EFA_TP_DEC(uint8_t, orderly))

/**
 * @event record_status: The command of an `efa-trace record` ended.
 * @field code: Its exit status, or -1 if a signal ended it.
 * @field signal: The signal that ended it, or 0.
 */
EFA_TP_SINGLE(record_status, exit,
	EFA_TP_DEC(int32_t, pid) EFA_TP_DEC(int32_t, rank)
	EFA_TP_DEC(int32_t, code) EFA_TP_DEC(int32_t, signal))

#define EFA_TP_ARGS_snapshot const struct efa_tp_snapshot_info *, e
/**
 * @event record_snapshot: The node saved a snapshot.
 * @field time: When the snapshot was taken.
 * @field number: The N of its directory `snapshot-N`.
 * @field reason: `request`, `error`, `stall`, `signal`, `crash`, `failure` or `end`.
 * @field asked_by: The node on which that reason arose.
 * @field pending: The number of the snapshot's `record_pending` events.
 * @field incomplete: The number of processes whose setup events may be incomplete.
 */
EFA_TP_SINGLE(record_snapshot, snapshot,
	EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint32_t, number) EFA_TP_TEXT(reason)
	EFA_TP_TEXT(asked_by) EFA_TP_DEC(uint64_t, pending) EFA_TP_DEC(uint32_t, incomplete))

#define EFA_TP_ARGS_stack const struct efa_tp_stack_info *, e
/**
 * @event record_stack: The recorder took the stack of a thread. The stack's `record_frame` events
 *   follow. The threads of a process are taken together, and have the same `time`. Each snapshot
 *   has the latest stacks of every process, so a stack may be in a trace more than once.
 * @field tid: The thread's ID.
 * @field time: When the process's stacks were taken.
 * @field since: When the process was last seen to make progress, as in `record_resumed`.
 * @field reason: `stall` or `snapshot`.
 * @field name: The thread's name.
 * @field state: `running`, `sleeping`, `uninterruptible` or `stopped`.
 * @field wchan: The kernel's function in which the thread waits, if the kernel says.
 * @field frames: The number of its `record_frame` events.
 * @field missing: Why the stack lacks some or all of its frames. It is empty for a whole stack.
 */
EFA_TP_SINGLE(record_stack, stack,
	EFA_TP_DEC(int32_t, pid) EFA_TP_DEC(int32_t, tid) EFA_TP_DEC(uint64_t, time)
	EFA_TP_DEC(uint64_t, since) EFA_TP_TEXT(reason) EFA_TP_TEXT(name) EFA_TP_TEXT(state)
	EFA_TP_TEXT(wchan) EFA_TP_DEC(uint32_t, frames) EFA_TP_TEXT(missing))

#define EFA_TP_ARGS_frame const struct efa_tp_frame_info *, e
/**
 * @event record_frame: One frame of a `record_stack`. It holds no argument or variable.
 * @field tid: The thread's ID.
 * @field time: The `time` of the stack.
 * @field depth: The frame's place in the stack, where 0 is the innermost.
 * @field address: The return address, which `record_symbol` describes. For a frame that was
 *   interrupted, it is the program counter plus 1. It is 0 for a frame of Python.
 * @field function: The function of a frame of Python, and otherwise empty.
 * @field file: Its source file.
 * @field line: Its line, or 0.
 */
EFA_TP_SINGLE(record_frame, frame,
	EFA_TP_DEC(int32_t, pid) EFA_TP_DEC(int32_t, tid) EFA_TP_DEC(uint64_t, time)
	EFA_TP_DEC(uint32_t, depth) EFA_TP_HEX(uint64_t, address) EFA_TP_TEXT(function)
	EFA_TP_TEXT(file) EFA_TP_DEC(uint32_t, line))

#define EFA_TP_ARGS_resumed int32_t, pid, uint64_t, time
/**
 * @event record_resumed: A process has made progress since its latest stacks were taken, so they
 *   no longer hold. Progress is the end of a libfabric operation or of an MPI call.
 * @field time: The `time` of those stacks.
 */
EFA_TP_SINGLE(record_resumed, resumed,
	lttng_ust_field_integer(int32_t, pid, pid)
	lttng_ust_field_integer(uint64_t, time, time))

#define EFA_TP_ARGS_symbol const struct efa_tp_symbol_info *, e
/**
 * @event record_symbol: Describes a return address of a frame or of an MPI call, once for each
 *   process. Each snapshot repeats these events. An address outside every binary has none.
 * @field address: The address in the process.
 * @field binary: The path of the program or library that holds it.
 * @field build_id: The binary's GNU build ID in hex, or empty if it has none.
 * @field size: The binary's size in bytes, or 0 if the recorder could not read it.
 * @field offset: The address as the binary's own tables have it, or 0 if `size` is 0. `addr2line`
 *   gives the line of the call for `offset` - 1.
 * @field function: The symbol that holds the call, not demangled, or empty if there is none.
 */
EFA_TP_SINGLE(record_symbol, symbol,
	EFA_TP_DEC(int32_t, pid) EFA_TP_HEX(uint64_t, address) EFA_TP_TEXT(binary)
	EFA_TP_TEXT(build_id) EFA_TP_DEC(uint64_t, size) EFA_TP_HEX(uint64_t, offset)
	EFA_TP_TEXT(function))

#define EFA_TP_ARGS_pending const struct efa_tp_pending_info *, e
/**
 * @event record_pending: An operation was pending at a snapshot, or when its process died. With
 *   counters and no flight recorder, the 256 oldest operations of a process follow its last
 *   reading; untagged receives from any source count apart, and have 256 of their own. The fields
 *   are those of the operation's start. A `SILENT` operation is never pending, but a call in
 *   progress is.
 * @field time: When the operation began. It is unknown if its start was not being recorded.
 */
EFA_TP_SINGLE(record_pending, pending,
	EFA_TP_DEC(int32_t, pid) EFA_TP_DEC(uint32_t, ep) EFA_TP_DEC(uint32_t, op)
	EFA_TP_DEC(uint64_t, time) EFA_TP_ENUM(kind, kind) EFA_TP_HEX(uint16_t, flags)
	EFA_TP_DEC(int32_t, peer) EFA_TP_FIELDS_buffer
	EFA_TP_HEX(uint64_t, tag) EFA_TP_HEX(uint64_t, ignore))

/**
 * @section Counters: The recorder reads each process's counters from shared memory, and writes
 *   these events from its own process. A reading of an endpoint is a group of events with the same
 *   `pid`, `ep` and `time`, of which `count_endpoint` is the last. A CQ has readings only if it had
 *   completions that cannot be attributed to an endpoint.
 *
 *   Except in `count_pending`, every count is a total since the endpoint was opened. So the latest
 *   event with a given key replaces all earlier ones, a rate is the difference of two, and a lost
 *   event or a copy changes no total. A row that has not changed is left out, except from an
 *   endpoint's last reading and from a snapshot. While the process runs, an operation may be in one
 *   count and not yet in another.
 * @shared time: When the reading was taken.
 * @shared kind: The kind of operation, or `remote_write`.
 * @shared count: The number of transfers. A send, read, write or atomic counts when libfabric
 *   accepts it, even if it then fails. A receive counts when the application reads its completion,
 *   with the length that it got. So a truncated receive counts both here and as an error. A
 *   `SILENT` receive, and a peek that leaves its message, do not count.
 * @shared bytes: The total length of those transfers, without the endpoint's `prefix`.
 * @shared timed: The number of those transfers that have a time, which runs from the start of
 *   the call until the application read the completion. A `SILENT` or `UNTRACKED` operation, a
 *   multi-receive, a peer's write and a failure other than truncation have none.
 * @shared sum: The exact sum of those times, in ns.
 * @shared min: The shortest of those times, or 0 if there is none.
 * @shared max: The longest of those times, or 0 if there is none.
 * @shared precision: The histogram of times has 2^`precision` buckets for each power of two. It
 *   is 3 in `count_size`, and 0 in `count_peer`.
 * @shared first_bucket: The number of the bucket that `buckets[0]` counts.
 * @shared _buckets_length: The number of elements of `buckets`. LTTng adds this field.
 * @shared buckets: The histogram. `buckets[i]` counts the bucket `b = first_bucket + i`. With `s =
 *   max(0, (b >> precision) - 1)`, that bucket starts at `(b - (s << precision)) << s` ns, and is
 *   `2^s` ns wide. The last bucket also holds all times from 2^40 ns on.
 */

/** @enum counted_kind: The field `kind` of the `count_*` events. */
EFA_TP_LABELS(counted_kind,
	/** @label unknown: The kind is not known. */
	EFA_TP_LABEL(unknown, 0)
	/** @label send: A send, tagged or not. */
	EFA_TP_LABEL(send, EFA_TP_SEND)
	/** @label recv: A receive, tagged or not. */
	EFA_TP_LABEL(recv, EFA_TP_RECV)
	/** @label read: An RMA read. */
	EFA_TP_LABEL(read, EFA_TP_READ)
	/** @label write: An RMA write. */
	EFA_TP_LABEL(write, EFA_TP_WRITE)
	/** @label atomic: An atomic operation. */
	EFA_TP_LABEL(atomic, EFA_TP_ATOMIC)
	/** @label remote_write: A peer's write with immediate data. */
	EFA_TP_LABEL(remote_write, 6))

/**
 * @enum counted_state: The field `state` of `count_endpoint`. All but `open` mark a last reading.
 */
EFA_TP_LABELS(counted_state,
	/** @label open: The endpoint is open. */
	EFA_TP_LABEL(open, 0)
	/** @label closed: The application closed the endpoint. */
	EFA_TP_LABEL(closed, 1)
	/** @label ended: The process ended with the endpoint open. */
	EFA_TP_LABEL(ended, 2)
	/** @label outlived: The recording ended first. */
	EFA_TP_LABEL(outlived, 3))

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
/**
 * @event count_endpoint: Ends a reading, even if nothing has changed.
 * @field state: The endpoint's state.
 * @field events: The number of other events in this reading.
 * @field stale: The number of `count_peer` rows that have changed, but are left for a later
 *   reading.
 * @field posted: The number of receives that libfabric accepted, including peeks.
 * @field pending: The sum of the `count` of this reading's `count_pending` events.
 * @field first: When the first successful completion was read, or -1.
 * @field latest: When the latest successful completion was read, or -1.
 * @field polled: When the process last read any CQ or counter, up to 0.1 s late, or -1.
 */
EFA_TP_SINGLE(count_endpoint, count_endpoint,
	EFA_TP_FIELDS_reading EFA_TP_ENUM(counted_state, state)
	EFA_TP_DEC(uint32_t, events) EFA_TP_DEC(uint32_t, stale)
	EFA_TP_DEC(uint64_t, posted) EFA_TP_DEC(uint64_t, pending)
	EFA_TP_DEC(int64_t, first) EFA_TP_DEC(int64_t, latest) EFA_TP_DEC(int64_t, polled))

#define EFA_TP_ARGS_count_traffic EFA_TP_ARGS_reading, const struct efa_tp_count_traffic *, e
/**
 * @event count_size: The transfers of one kind and size class. The key is `ep`, `kind` and `size`.
 * @field size: The transfers have over `size` / 2 and up to `size` bytes. It is 0, a power of two,
 *   or -1 if the CQ's format has no length.
 */
EFA_TP_SINGLE(count_size, count_traffic,
	EFA_TP_FIELDS_row EFA_TP_DEC(int64_t, size) EFA_TP_FIELDS_amount EFA_TP_FIELDS_latency)

/**
 * @event count_peer: The same transfers as in `count_size`, by peer. The key is `ep`, `kind` and
 *   `peer`.
 * @field peer: The peer's `fi_addr_t`. -1 is an unknown sender, and -2 stands for all further peers
 *   once the endpoint has 4,096 rows.
 * @field errors: The number of errors, without cancelled receives and peeks that found nothing.
 */
EFA_TP_SINGLE(count_peer, count_traffic,
	EFA_TP_FIELDS_row EFA_TP_DEC(int32_t, peer) EFA_TP_FIELDS_amount
	EFA_TP_DEC(uint64_t, errors) EFA_TP_FIELDS_latency)

#define EFA_TP_ARGS_count_error EFA_TP_ARGS_reading, const struct efa_tp_count_error *, e
/**
 * @event count_error: The errors that `op_error` and `op_refused` would report. The key is `ep`,
 *   `kind`, `status`, `vendor` and `refused`.
 * @field status: A positive `FI_E*` error number. -1 stands for all further errors once the
 *   endpoint has 64 rows.
 * @field refused: 1 for failed calls, and 0 for error completions.
 * @field count: The number of errors.
 * @field peer: The peer of the first error.
 * @field first: The time of the first error.
 * @field latest: The time of the latest error.
 */
EFA_TP_SINGLE(count_error, count_error,
	EFA_TP_FIELDS_row EFA_TP_DEC(int32_t, status) EFA_TP_DEC(int32_t, vendor)
	EFA_TP_DEC(uint8_t, refused) EFA_TP_DEC(uint64_t, count) EFA_TP_DEC(int32_t, peer)
	EFA_TP_DEC(uint64_t, first) EFA_TP_DEC(uint64_t, latest))

#define EFA_TP_ARGS_count_busy EFA_TP_ARGS_reading, const struct efa_tp_count_busy *, e
/**
 * @event count_busy: The spins on `-FI_EAGAIN` that `wait_busy` would report. The key is `ep` and
 *   `kind`.
 * @field spins: The number of spins.
 * @field calls: The total number of refused calls.
 * @field duration: The total duration of the spins.
 * @field longest: The duration of the longest spin.
 * @field peer: The peer of the latest spin.
 * @field since: When the latest spin began.
 * @field latest: When the latest refused call returned. If that is close to `time`, the spin goes
 *   on.
 */
EFA_TP_SINGLE(count_busy, count_busy,
	EFA_TP_FIELDS_row EFA_TP_DEC(uint64_t, spins) EFA_TP_DEC(uint64_t, calls)
	EFA_TP_DEC(uint64_t, duration) EFA_TP_DEC(uint64_t, longest)
	EFA_TP_DEC(int32_t, peer) EFA_TP_DEC(uint64_t, since) EFA_TP_DEC(uint64_t, latest))

#define EFA_TP_ARGS_count_pending EFA_TP_ARGS_reading, const struct efa_tp_count_pending *, e
/**
 * @event count_pending: The operations of one kind that were pending at this reading, or when the
 *   endpoint was closed. The fields from `op` to `ignore` are those of the oldest one's start. A
 *   kind with no pending operation has no event.
 *
 *   The oldest receive is often a buffer that a runtime keeps posted, and that waits for nothing.
 *   So the fields `other_*` describe the oldest operation that `any_count` leaves out. They are 0 if
 *   `any_count` equals `count`. Traces of release 0.1.0 lack them, and `any_count`.
 * @field count: The number of pending operations. It is not a total.
 * @field since: When the oldest began.
 * @field any_count: How many of them accept any message: untagged receives whose `peer` is -1.
 * @field other_since: When the oldest of the other operations began.
 * @field other_op: Its `op`.
 * @field other_flags: Its `flags`.
 * @field other_peer: Its `peer`.
 * @field other_context: Its `context`.
 * @field other_len: Its `len`.
 * @field other_tag: Its `tag`.
 * @field other_ignore: Its `ignore`.
 */
EFA_TP_SINGLE(count_pending, count_pending,
	EFA_TP_FIELDS_row EFA_TP_DEC(uint64_t, count) EFA_TP_DEC(uint64_t, since)
	EFA_TP_DEC(uint32_t, op) EFA_TP_HEX(uint16_t, flags) EFA_TP_DEC(int32_t, peer)
	EFA_TP_FIELDS_buffer EFA_TP_HEX(uint64_t, tag) EFA_TP_HEX(uint64_t, ignore)
	EFA_TP_DEC(uint64_t, any_count) EFA_TP_DEC(uint64_t, other_since)
	EFA_TP_DEC(uint32_t, other_op) EFA_TP_HEX(uint16_t, other_flags)
	EFA_TP_DEC(int32_t, other_peer) EFA_TP_HEX(uint64_t, other_context)
	EFA_TP_DEC(uint64_t, other_len) EFA_TP_HEX(uint64_t, other_tag)
	EFA_TP_HEX(uint64_t, other_ignore))

/**
 * @section MPI calls: The plug-in sees the calls that a program makes to Open MPI or MPICH after
 *   `MPI_Init()`. Only the outermost call of a thread counts. Every rank in these events is a rank
 *   in `MPI_COMM_WORLD`. The recorder writes `count_site` and `record_call` from shared memory.
 * @shared call: The function's name in C, such as `MPI_Allreduce`, also for a call from Fortran and
 *   for a large-count variant.
 * @shared kind: The kind of call.
 * @shared blocking: 0 for a call that only starts or tests something, such as `MPI_Isend`,
 *   `MPI_Ibarrier`, `MPI_Test`, `MPI_Iprobe` or `MPI_Put`, and otherwise 1.
 * @shared address: The call's return address. It is 0 for the site that stands for all further
 *   sites of a function, once the process has 4,096.
 * @shared tid: The thread's ID.
 * @shared begin: When the call began.
 * @shared end: When the call returned, or -1 if it has not.
 * @shared comm: The identity of the communicator or window, from `setup_comm`. It is 1 for
 *   `MPI_COMM_WORLD`, and 0 for none, for an intercommunicator, and for one whose creation was not
 *   seen.
 * @shared number: Which collective on `comm` this is, from 1, or 0 for any other call. The calls
 *   that belong together have the same `comm` and `number` on all ranks.
 * @shared peer: The destination, source, root or target. -1 is none or unknown, -2 is
 *   `MPI_ANY_SOURCE` or all ranks of a window, and -3 is `MPI_PROC_NULL`. For a call that both
 *   sends and receives, it is the source.
 * @shared tag: MPI's tag. -1 is none or unknown, and -2 is `MPI_ANY_TAG`. For a lock, it is 1 if
 *   the lock is exclusive, and 0 if it is shared.
 * @shared dest: The destination of a call that both sends and receives, and otherwise -1.
 * @shared send_tag: The tag that goes to `dest`, or -1.
 * @shared bytes: The count times the size of the datatype, or -1 if that is unknown. For a receive,
 *   it is the size of the buffer, and for a call that also sends, the sum of both. For a
 *   collective, it is what this rank contributes, or what it gets from a broadcast or a scatter.
 * @shared requests: The number of requests that a wait or a test was given, without those that were
 *   null or known to be complete. If it concerns one request, then `comm`, `number`, `peer` and
 *   `tag` are that request's. Of several requests, they are what all have in common, and `number`
 *   is 0.
 * @shared awaits: The kind of the call that made those requests, or `other` if they differ.
 * @shared polls: The number of calls in a loop of tests or probes, or 0 for a single call. The loop
 *   is a thread's series of nonblocking calls that found nothing, and the one that then did.
 *   `begin` is that of the first, and the other fields are those of the latest. While the loop
 *   lasts, `peer` or `tag` is -2 if its calls have differed in that.
 * @shared busy: The time that such a loop spent inside its calls. The thread may have computed
 *   between them. It is 0 if `polls` is.
 */

/** @enum mpi_library: The field `library` of `setup_mpi`. */
EFA_TP_LABELS(mpi_library,
	/** @label none: The process has loaded no MPI library. */
	EFA_TP_LABEL(none, 0)
	/** @label unknown: It has loaded one that efa-trace does not know. */
	EFA_TP_LABEL(unknown, 1)
	/** @label open_mpi: Open MPI. */
	EFA_TP_LABEL(open_mpi, 2)
	/** @label mpich: MPICH, or a library with its ABI. */
	EFA_TP_LABEL(mpich, 3))

/** @enum mpi_tracing: The field `calls` of `setup_mpi`. */
EFA_TP_LABELS(mpi_tracing,
	/** @label unsupported: There is no library, or efa-trace does not know its ABI. */
	EFA_TP_LABEL(unsupported, 0)
	/** @label off: The user has turned the tracing of calls off. */
	EFA_TP_LABEL(off, 1)
	/** @label traced: Calls are traced. */
	EFA_TP_LABEL(traced, 2)
	/** @label failed: Calls could not be traced, or some are missing. */
	EFA_TP_LABEL(failed, 3))

/** @enum mpi_kind: The fields `kind` and `awaits` of MPI calls. */
EFA_TP_LABELS(mpi_kind,
	/** @label other: None of the below, such as `MPI_Start` or `MPI_Comm_create_group`. */
	EFA_TP_LABEL(other, 0)
	/** @label send: A send that is not synchronous. */
	EFA_TP_LABEL(send, 1)
	/** @label ssend: A synchronous send. */
	EFA_TP_LABEL(ssend, 2)
	/** @label recv: A receive. */
	EFA_TP_LABEL(recv, 3)
	/** @label sendrecv: A send and a receive in one call. */
	EFA_TP_LABEL(sendrecv, 4)
	/** @label probe: A probe. */
	EFA_TP_LABEL(probe, 5)
	/** @label wait: A wait for requests, or a test of them. */
	EFA_TP_LABEL(wait, 6)
	/**
	 * @label collective: A collective, with its root as `peer`. That includes `MPI_Win_fence`,
	 *   `MPI_Win_free`, and the creation of a communicator or a window.
	 */
	EFA_TP_LABEL(collective, 7)
	/** @label rma: A put, a get or an atomic operation on a window. */
	EFA_TP_LABEL(rma, 8)
	/** @label lock: `MPI_Win_lock` or `MPI_Win_lock_all`. */
	EFA_TP_LABEL(lock, 9)
	/** @label sync: An unlock, a flush, or a window's post, start, complete or wait. */
	EFA_TP_LABEL(sync, 10)
	/** @label finalize: `MPI_Finalize`, which is numbered as a collective on `MPI_COMM_WORLD`. */
	EFA_TP_LABEL(finalize, 11))

/** @enum mpi_role: The field `role` of `record_call`. */
EFA_TP_LABELS(mpi_role,
	/** @label end: Ends the reading, and describes no call. */
	EFA_TP_LABEL(end, 0)
	/** @label inside: The thread is inside this call. */
	EFA_TP_LABEL(inside, 1)
	/**
	 * @label polling: The thread's latest calls are a loop that has found nothing. `end` is when
	 *   the latest returned: if that is long before `time`, the thread has left the loop.
	 */
	EFA_TP_LABEL(polling, 2)
	/** @label returned: The thread is outside MPI, and this was its latest call. */
	EFA_TP_LABEL(returned, 3)
	/**
	 * @label request: This call made one of the first 32 requests of the thread's wait or test,
	 *   whose event precedes it. One of several requests may be complete already.
	 */
	EFA_TP_LABEL(request, 4)
	/** @label lock: The process holds the lock that this call took. */
	EFA_TP_LABEL(lock, 5)
	/** @label collective: One of the latest 4 collectives that the process began on `comm`. */
	EFA_TP_LABEL(collective, 6))

#define EFA_TP_ARGS_mpi const struct efa_tp_mpi_info *, e
/**
 * @event setup_mpi: The process opened its first fabric, with or without MPI. The event fires again
 *   when `rank` becomes known, at the first traced call or `MPI_Comm_rank()`, and if `calls`
 *   changes. A library that is loaded may be unused: then `rank` stays -1.
 * @field time: When the fabric was opened.
 * @field library: Which MPI library is loaded.
 * @field version: The first line of `MPI_Get_library_version()` up to a comma, or an empty string.
 * @field file: The library's file, or an empty string.
 * @field calls: Whether MPI calls are traced.
 * @field rank: The rank in `MPI_COMM_WORLD`, or -1.
 * @field ranks: The size of `MPI_COMM_WORLD`, or -1.
 */
EFA_TP_SINGLE(setup_mpi, mpi,
	EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint32_t, process) EFA_TP_ENUM(mpi_library, library)
	EFA_TP_TEXT(version) EFA_TP_TEXT(file) EFA_TP_ENUM(mpi_tracing, calls)
	EFA_TP_DEC(int32_t, rank) EFA_TP_DEC(int32_t, ranks))

#define EFA_TP_ARGS_comm const struct efa_tp_comm_info *, e
/**
 * @event setup_comm: The process got a communicator or a window. Each member emits the event, and
 *   finds the identity with no traffic, as a hash of how it was created. Members of over 128 runs
 *   take several events.
 * @field time: When it was created.
 * @field parent: The communicator from which it was created, or 0.
 * @field site: The site of the call that created it, or 0.
 * @field window: 1 for a window, and 0 for a communicator.
 * @field size: The number of its members.
 * @field comm_rank: The process's own rank in it.
 * @field offset: The number of members that earlier events have listed.
 * @field _runs_length: The number of elements of `runs`. LTTng adds this field.
 * @field runs: The members in their order, as triples of a first rank, a stride and a count.
 */
EFA_TP_SINGLE(setup_comm, comm,
	EFA_TP_DEC(uint64_t, time) EFA_TP_DEC(uint32_t, process) EFA_TP_HEX(uint64_t, comm)
	EFA_TP_HEX(uint64_t, parent) EFA_TP_FIELDS_site EFA_TP_DEC(uint8_t, window)
	EFA_TP_DEC(uint32_t, size) EFA_TP_DEC(int32_t, comm_rank) EFA_TP_DEC(uint32_t, offset)
	lttng_ust_field_sequence(int32_t, runs, e->runs, uint16_t, e->run_values))

#define EFA_TP_ARGS_call const struct efa_tp_call_info *, e
#define EFA_TP_FIELDS_caller \
	EFA_TP_FIELDS_site EFA_TP_TEXT(call) EFA_TP_ENUM(mpi_kind, kind) \
	EFA_TP_DEC(uint8_t, blocking) EFA_TP_HEX(uint64_t, address)
#define EFA_TP_FIELDS_arguments \
	EFA_TP_DEC(uint64_t, begin) EFA_TP_DEC(int64_t, end) \
	EFA_TP_HEX(uint64_t, comm) EFA_TP_DEC(uint64_t, number) \
	EFA_TP_DEC(int32_t, peer) EFA_TP_DEC(int32_t, tag) \
	EFA_TP_DEC(int32_t, dest) EFA_TP_DEC(int32_t, send_tag)
#define EFA_TP_FIELDS_call \
	EFA_TP_DEC(int32_t, tid) EFA_TP_FIELDS_caller EFA_TP_FIELDS_arguments \
	EFA_TP_DEC(int64_t, bytes) EFA_TP_DEC(uint32_t, requests) EFA_TP_ENUM(mpi_kind, awaits) \
	EFA_TP_DEC(uint64_t, polls) EFA_TP_DEC(uint64_t, busy)

/** @event setup_site: The process made its first call of a function from a return address. */
EFA_TP_SINGLE(setup_site, call, EFA_TP_DEC(uint32_t, process) EFA_TP_FIELDS_caller)

/**
 * @event mpi_call: A collective returned, or a call that took at least 10 us. A loop of tests or
 *   probes has one event if it ends by finding something, and lasted that long. Where the
 *   message that ended a call is known, `peer` and `tag` are the message's, and not wildcards.
 */
EFA_TP_SINGLE(mpi_call, call, EFA_TP_DEC(uint32_t, process) EFA_TP_FIELDS_call)

/**
 * @event count_site: The totals of the calls that have returned to one site. The key is `pid` and
 *   `site`, and the latest event replaces all earlier ones. It is written at every level: when the
 *   process or the recording ends, at a snapshot, and with each reading of the endpoints' counters
 *   if it has changed. The fields from `begin` on are those of the latest of these calls.
 * @field last: 1 if the process has ended, so that the totals are final.
 * @field count: The number of calls.
 * @field bytes: The sum of their `bytes` as in `mpi_call`, or -1 if any is unknown.
 * @field sum: The sum of their durations, in ns.
 */
EFA_TP_SINGLE(count_site, call,
	EFA_TP_DEC(int32_t, pid) EFA_TP_DEC(uint32_t, process) EFA_TP_DEC(uint64_t, time)
	EFA_TP_DEC(uint8_t, last) EFA_TP_FIELDS_caller EFA_TP_DEC(uint64_t, count)
	EFA_TP_DEC(int64_t, bytes) EFA_TP_DEC(uint64_t, sum) EFA_TP_FIELDS_arguments)

/**
 * @event record_call: Where a process is in MPI, at a snapshot, at a stall, and when the process or
 *   the recording ends. A reading is a group of events with the same `pid` and `time`, and replaces
 *   all earlier ones.
 * @field last: 1 if the process has ended. A thread that is `inside` a call died there.
 * @field role: What the event says about the call.
 * @field tid: The thread's ID, or 0 for a lock, a collective and the end.
 */
EFA_TP_SINGLE(record_call, call,
	EFA_TP_DEC(int32_t, pid) EFA_TP_DEC(uint32_t, process) EFA_TP_DEC(uint64_t, time)
	EFA_TP_DEC(uint8_t, last) EFA_TP_ENUM(mpi_role, role) EFA_TP_FIELDS_call)

#endif /* EFA_TP_STANDALONE */

/*
 * Your own events go here. docs/lttng.md has examples.
 */

#endif /* EFA_TP_DEF_H */

#include <lttng/tracepoint-event.h>
