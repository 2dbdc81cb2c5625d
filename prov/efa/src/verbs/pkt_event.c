/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The call sites of efa:packet_*, and of libfabric's tracepoints efa:post_* and efa:handle_*. */

#include "verbs/pkt_event.h"

#include <pthread.h>

#include <infiniband/verbs.h>

#include "core/fid_state.h"

/* Enough for the packets of a medium message, or of the runt part of a runting read. */
#define MAX_DEFERRED 64

/* The key's destructor frees a thread's `deferred_pkts` when the thread exits. */
static pthread_key_t buffer_key;
static bool has_buffer_key;

static bool has_ids(const struct efa_tp_packet *pkt)
{
	return pkt->send_id != EFA_TP_NONE32 || pkt->recv_id != EFA_TP_NONE32;
}

static void emit_post(struct efa_tp_pkt_event *event)
{
	struct efa_tp_packet *pkt = &event->pkt;

	switch (pkt->kind) {
	case EFA_TP_SEND:
		efa_tracepoint(post_send, event->wr_id, event->context);
		if (has_ids(pkt))
			efa_tp_emit_packet_event(packet_send_ids, pkt, event->ep_state);
		else
			efa_tp_emit_packet_event(packet_send, pkt, event->ep_state);
		break;
	case EFA_TP_RECV:
		efa_tracepoint(post_recv, event->wr_id, event->context);
		break;
	case EFA_TP_READ:
		efa_tracepoint(post_read, event->wr_id, event->context);
		efa_tp_emit_packet_event(packet_read, pkt, event->ep_state);
		break;
	default:
		efa_tracepoint(post_write, event->wr_id, event->context);
		efa_tp_emit_packet_event(packet_write, pkt, event->ep_state);
	}
}

static void emit_upstream_completion(const struct efa_tp_pkt_event *event)
{
	efa_tracepoint(handle_completion, event->wr_id, event->opcode);
	if (event->opcode & IBV_WC_RECV)
		efa_tracepoint(handle_rx_completion, event->wr_id);
	else
		efa_tracepoint(handle_tx_completion, event->wr_id);
}

static void emit_completion(struct efa_tp_pkt_event *event)
{
	struct efa_tp_packet *pkt = &event->pkt;
	bool received = event->opcode & IBV_WC_RECV;

	if (event->type == EFA_TP_PKT_COMPLETED)
		emit_upstream_completion(event);
	if (event->has_source)
		efa_tp_emit_packet_event(packet_source, pkt, event->ep_state);
	if (pkt->status)
		efa_tp_emit_packet_event(packet_error, pkt, event->ep_state);
	else if (!received)
		efa_tp_emit_packet_event(packet_done, pkt, event->ep_state);
	else if (event->opcode == IBV_WC_RECV_RDMA_WITH_IMM)
		efa_tp_emit_packet_event(packet_remote_write, pkt, event->ep_state);
	else if (has_ids(pkt))
		efa_tp_emit_packet_event(packet_recv_ids, pkt, event->ep_state);
	else
		efa_tp_emit_packet_event(packet_recv, pkt, event->ep_state);
}

static void emit_now(struct efa_tp_pkt_event *event)
{
	if (event->type == EFA_TP_PKT_POSTED)
		emit_post(event);
	else
		emit_completion(event);
}

void efa_tp_pkt_event_flush(struct efa_tp_call *call, bool accepted)
{
	for (struct efa_tp_pkt_event *event = call->deferred_pkts; call->deferred_count;
	     event++, call->deferred_count--) {
		if (!accepted && event->pkt.op == call->op)
			efa_tp_pkt_event_detach_op(event);
		emit_now(event);
	}
}

static void free_buffer(void *buffer)
{
	efa_tp_call.deferred_pkts = NULL;
	free(buffer);
}

static void create_buffer_key(void)
{
	has_buffer_key = !pthread_key_create(&buffer_key, free_buffer);
}

/* Runs once for each thread. If it fails, packet events precede their operation's event. */
static EFA_TP_NOINLINE bool alloc_buffer(struct efa_tp_call *call)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, create_buffer_key);
	if (has_buffer_key)
		call->deferred_pkts = malloc(MAX_DEFERRED * sizeof(*call->deferred_pkts));
	if (call->deferred_pkts && pthread_setspecific(buffer_key, call->deferred_pkts))
		free_buffer(call->deferred_pkts);
	return call->deferred_pkts;
}

void efa_tp_pkt_event_emit(struct efa_tp_pkt_event *event)
{
	struct efa_tp_call *call = &efa_tp_call;

	if (call->deferred_count == MAX_DEFERRED)
		efa_tp_pkt_event_flush(call, true);
	/* Once one event is deferred, all later ones are too, to keep their order. */
	if ((call->deferred_count || (call->op && event->pkt.op == call->op)) &&
	    (call->deferred_pkts || alloc_buffer(call)))
		call->deferred_pkts[call->deferred_count++] = *event;
	else
		emit_now(event);
}
