/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Wrappers of post_send and of the ibv_wr_*() calls.
 *
 * The WRs are collected in the QP's batch, and their events are emitted only after the NIC has
 * accepted them. With FI_MORE, one batch spans several libfabric calls.
 */

#include "verbs/post_send.h"

#include "core/call.h"
#include "core/fid_state.h"
#include "core/tracer.h"
#include "verbs/object_map.h"
#include "verbs/pkt_event.h"
#include "verbs/rdm_header.h"
#include "verbs/wr_ring.h"

/* Returns the event of the batch's newest WR, or NULL if that WR is not being recorded. */
static struct efa_tp_pkt_event *current_wr(struct efa_tp_qp *qp)
{
	if (!qp->recording || qp->batch_size - 1 >= EFA_TP_MAX_BATCH)
		return NULL;
	return &qp->batch[qp->batch_size - 1];
}

static void start_batch(struct efa_tp_qp *qp, bool recording)
{
	qp->recording = recording;
	qp->batch_size = 0;
}

static struct efa_tp_pkt_event *add_wr(struct efa_tp_qp *qp, enum efa_tp_kind kind, uint64_t wr_id)
{
	struct efa_tp_pkt_event *event;

	qp->batch_size++;
	event = current_wr(qp);
	if (event) {
		efa_tp_pkt_event_init(event, qp, EFA_TP_PKT_POSTED, wr_id);
		event->pkt.kind = kind;
	}
	return event;
}

/*
 * `first` and `first_len` describe the first SGE, the only one that can hold a header. In a packet
 * without a header, that SGE is empty. `len` is the total length.
 */
static void set_data(const struct efa_tp_qp *qp, struct efa_tp_pkt_event *event, uint64_t first,
		     size_t first_len, size_t len)
{
	event->pkt.len = len;
	if (qp->rdm_protocol && event->pkt.kind == EFA_TP_SEND &&
	    efa_tp_is_rdm_packet(event->wr_id, first))
		efa_tp_rdm_header_parse(&event->pkt, (const uint8_t *)first, first_len);
	efa_tp_pkt_event_attach_op(event);
}

static void set_sges(const struct efa_tp_qp *qp, struct efa_tp_pkt_event *event,
		     const struct ibv_sge *list, size_t count)
{
	size_t len = 0;

	for (size_t i = 0; i < count; i++)
		len += list[i].length;
	set_data(qp, event, count ? list->addr : 0, count ? list->length : 0, len);
}

static uint16_t ahn_of(const struct ibv_ah *ibv_ah)
{
	const struct efa_tp_ah *ah = ibv_ah ? efa_tp_object_find(ibv_ah) : NULL;

	return ah ? ah->ahn : EFA_TP_NONE16;
}

static void set_peer(struct efa_tp_pkt_event *event, const struct ibv_ah *ah, uint32_t qpn)
{
	event->pkt.ah = ahn_of(ah);
	event->pkt.peer_qpn = qpn;
}

static uint32_t recorded_count(const struct efa_tp_qp *qp)
{
	return qp->batch_size < EFA_TP_MAX_BATCH ? qp->batch_size : EFA_TP_MAX_BATCH;
}

/*
 * Numbers and timestamps the batch's WRs, just before the NIC gets them. Returns how many of them
 * were added to the QP's `send_ring`.
 */
static uint32_t before_post(struct efa_tp_qp *qp)
{
	uint64_t now = efa_tp_now();
	uint32_t pushed = 0;

	for (uint32_t i = 0; i < recorded_count(qp); i++) {
		struct efa_tp_packet *pkt = &qp->batch[i].pkt;
		struct efa_tp_send_info send_info = {
			.wr = efa_tp_next_nonzero(&qp->ep_state->posts),
			.msg_id = pkt->msg_id,
			.send_id = pkt->send_id,
			.recv_id = pkt->recv_id,
			.ah = pkt->ah,
			.peer_qpn = pkt->peer_qpn,
			.kind = pkt->kind,
			.type = pkt->type,
		};

		pkt->wr = send_info.wr;
		pkt->time = now;
		if (pushed == i)
			pushed += efa_tp_ring_push(qp->send_ring, qp->batch[i].wr_id, &send_info,
						   sizeof(send_info));
	}
	return pushed;
}

/* Emits the events of the batch's first `accepted` WRs, and forgets the others. */
static void after_post(struct efa_tp_qp *qp, uint32_t pushed, uint32_t accepted)
{
	if (pushed > accepted)
		efa_tp_ring_undo_push(qp->send_ring, pushed - accepted);
	for (uint32_t i = 0; i < accepted && i < EFA_TP_MAX_BATCH; i++)
		efa_tp_pkt_event_emit(&qp->batch[i]);
	/* The WRs that did not fit into the batch appear as a gap in `seq`. */
	if (accepted > EFA_TP_MAX_BATCH) {
		efa_tp_pkt_event_flush(&efa_tp_call, true);
		qp->ep_state->packet_seq += accepted - EFA_TP_MAX_BATCH;
	}
	qp->recording = false;
}

static void wr_start(struct ibv_qp_ex *qpx)
{
	struct efa_tp_qp *qp = efa_tp_object_find(qpx);

	qp->real.wr_start(qpx);
	start_batch(qp, efa_tp_post_events_enabled());
}

static int wr_complete(struct ibv_qp_ex *qpx)
{
	struct efa_tp_qp *qp = efa_tp_object_find(qpx);
	uint32_t pushed;
	int err;

	if (!qp->recording)
		return qp->real.wr_complete(qpx);
	pushed = before_post(qp);
	err = qp->real.wr_complete(qpx);
	/* An error rolls the whole batch back. */
	after_post(qp, pushed, err ? 0 : qp->batch_size);
	return err;
}

static void wr_send(struct ibv_qp_ex *qpx)
{
	struct efa_tp_qp *qp = efa_tp_object_find(qpx);

	add_wr(qp, EFA_TP_SEND, qpx->wr_id);
	qp->real.wr_send(qpx);
}

static void wr_send_imm(struct ibv_qp_ex *qpx, __be32 data)
{
	struct efa_tp_qp *qp = efa_tp_object_find(qpx);

	add_wr(qp, EFA_TP_SEND, qpx->wr_id);
	qp->real.wr_send_imm(qpx, data);
}

static struct efa_tp_qp *add_rdma(struct ibv_qp_ex *qpx, enum efa_tp_kind kind, uint32_t key,
				  uint64_t addr, const __be32 *data)
{
	struct efa_tp_qp *qp = efa_tp_object_find(qpx);
	struct efa_tp_pkt_event *event = add_wr(qp, kind, qpx->wr_id);

	if (event) {
		event->pkt.key = key;
		event->pkt.addr = addr;
		event->pkt.has_data = data != NULL;
		/*
		 * libfabric passes the application's value without a byte swap, so none is undone
		 * here.
		 */
		event->pkt.data = data ? *data : 0;
	}
	return qp;
}

static void wr_rdma_read(struct ibv_qp_ex *qpx, uint32_t key, uint64_t addr)
{
	add_rdma(qpx, EFA_TP_READ, key, addr, NULL)->real.wr_rdma_read(qpx, key, addr);
}

static void wr_rdma_write(struct ibv_qp_ex *qpx, uint32_t key, uint64_t addr)
{
	add_rdma(qpx, EFA_TP_WRITE, key, addr, NULL)->real.wr_rdma_write(qpx, key, addr);
}

static void wr_rdma_write_imm(struct ibv_qp_ex *qpx, uint32_t key, uint64_t addr, __be32 data)
{
	add_rdma(qpx, EFA_TP_WRITE, key, addr, &data)->real.wr_rdma_write_imm(qpx, key, addr, data);
}

static void wr_set_ud_addr(struct ibv_qp_ex *qpx, struct ibv_ah *ah, uint32_t qpn, uint32_t qkey)
{
	struct efa_tp_qp *qp = efa_tp_object_find(qpx);
	struct efa_tp_pkt_event *event = current_wr(qp);

	if (event)
		set_peer(event, ah, qpn);
	qp->real.wr_set_ud_addr(qpx, ah, qpn, qkey);
}

static struct efa_tp_qp *set_buffer(struct ibv_qp_ex *qpx, uint64_t addr, size_t len)
{
	struct efa_tp_qp *qp = efa_tp_object_find(qpx);
	struct efa_tp_pkt_event *event = current_wr(qp);

	if (event)
		set_data(qp, event, addr, len, len);
	return qp;
}

static void wr_set_sge(struct ibv_qp_ex *qpx, uint32_t key, uint64_t addr, uint32_t len)
{
	set_buffer(qpx, addr, len)->real.wr_set_sge(qpx, key, addr, len);
}

static void wr_set_inline_data(struct ibv_qp_ex *qpx, void *addr, size_t len)
{
	set_buffer(qpx, (uintptr_t)addr, len)->real.wr_set_inline_data(qpx, addr, len);
}

static void wr_set_sge_list(struct ibv_qp_ex *qpx, size_t count, const struct ibv_sge *list)
{
	struct efa_tp_qp *qp = efa_tp_object_find(qpx);
	struct efa_tp_pkt_event *event = current_wr(qp);

	if (event)
		set_sges(qp, event, list, count);
	qp->real.wr_set_sge_list(qpx, count, list);
}

static void wr_set_inline_data_list(struct ibv_qp_ex *qpx, size_t count,
				    const struct ibv_data_buf *list)
{
	struct efa_tp_qp *qp = efa_tp_object_find(qpx);
	struct efa_tp_pkt_event *event = current_wr(qp);
	size_t len = 0;

	if (event) {
		for (size_t i = 0; i < count; i++)
			len += list[i].length;
		set_data(qp, event, count ? (uintptr_t)list->addr : 0, count ? list->length : 0,
			 len);
	}
	qp->real.wr_set_inline_data_list(qpx, count, list);
}

/* wr_abort() needs no wrapper: the next wr_start() drops the batch. */
#define EACH_WRAPPER(apply)        \
	apply(wr_start);           \
	apply(wr_complete);        \
	apply(wr_send);            \
	apply(wr_send_imm);        \
	apply(wr_rdma_read);       \
	apply(wr_rdma_write);      \
	apply(wr_rdma_write_imm);  \
	apply(wr_set_ud_addr);     \
	apply(wr_set_sge);         \
	apply(wr_set_sge_list);    \
	apply(wr_set_inline_data); \
	apply(wr_set_inline_data_list)
#define WRAP(call) (qp->real.call = qpx->call, qpx->call = qpx->call ? call : NULL)
#define UNWRAP(call) (qpx->call = qp->real.call)

void efa_tp_wr_ops_wrap(struct efa_tp_qp *qp)
{
	struct ibv_qp_ex *qpx = qp->qpx;

	if (qpx) {
		EACH_WRAPPER(WRAP);
	}
}

void efa_tp_wr_ops_unwrap(const struct efa_tp_qp *qp)
{
	struct ibv_qp_ex *qpx = qp->qpx;

	if (qpx) {
		EACH_WRAPPER(UNWRAP);
	}
}

/*
 * A list of WRs may start with those that FI_MORE held back from earlier operations. Only the WRs
 * of the last message in the list can belong to the current operation.
 */
static void detach_earlier_messages(struct efa_tp_qp *qp)
{
	const struct efa_tp_packet *last = &qp->batch[recorded_count(qp) - 1].pkt;

	for (struct efa_tp_pkt_event *event = qp->batch; &event->pkt != last; event++)
		if (last->msg_id == EFA_TP_NONE32 || event->pkt.msg_id != last->msg_id ||
		    event->pkt.ah != last->ah || event->pkt.peer_qpn != last->peer_qpn)
			efa_tp_pkt_event_detach_op(event);
}

static EFA_TP_NOINLINE int record_sends(const struct efa_tp_nic *nic, struct ibv_qp *ibv_qp,
					struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	struct efa_tp_qp *qp = efa_tp_object_find(ibv_qp);
	uint32_t pushed, accepted = 0;
	int err;

	if (!qp || !wr)
		return nic->post_send(ibv_qp, wr, bad);
	start_batch(qp, true);

	/* EFA accepts only sends through ibv_post_send(). */
	for (const struct ibv_send_wr *next = wr; next; next = next->next) {
		struct efa_tp_pkt_event *event = add_wr(qp, EFA_TP_SEND, next->wr_id);

		if (event) {
			set_sges(qp, event, next->sg_list, next->num_sge);
			set_peer(event, next->wr.ud.ah, next->wr.ud.remote_qpn);
		}
	}
	detach_earlier_messages(qp);

	pushed = before_post(qp);
	err = nic->post_send(ibv_qp, wr, bad);
	for (; wr && !(err && wr == *bad); wr = wr->next)
		accepted++;
	after_post(qp, pushed, accepted);
	return err;
}

int efa_tp_post_send(struct ibv_qp *ibv_qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	const struct efa_tp_nic *nic = efa_tp_object_find(ibv_qp->context);

	if (efa_tp_post_events_enabled())
		return record_sends(nic, ibv_qp, wr, bad);
	return nic->post_send(ibv_qp, wr, bad);
}
