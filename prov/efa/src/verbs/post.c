/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Posts to a send queue, through ibv_post_send() and the ibv_wr_*() calls.
 *
 * Requests are gathered in the queue pair's batch, and become events only once
 * the NIC has taken them. With FI_MORE a batch spans several libfabric calls.
 */

#include "core/tracer.h"
#include "verbs/header.h"
#include "verbs/objects.h"

/* Returns NULL if the request is not being recorded. */
static struct efa_tp_work *newest(struct efa_tp_qp *qp)
{
	if (!qp->recording || qp->batch_size - 1 >= EFA_TP_BATCH)
		return NULL;
	return &qp->batch[qp->batch_size - 1];
}

static void start_batch(struct efa_tp_qp *qp, bool recording)
{
	qp->recording = recording;
	qp->batch_size = 0;
}

static struct efa_tp_work *add_request(struct efa_tp_qp *qp, enum efa_tp_kind kind, uint64_t wr_id)
{
	struct efa_tp_work *work;

	qp->batch_size++;
	work = newest(qp);
	if (work) {
		efa_tp_work_init(work, qp, EFA_TP_POSTED, wr_id);
		work->packet.kind = kind;
	}
	return work;
}

/* Only the first segment can hold a header. Without one, that segment is empty. */
static void set_data(const struct efa_tp_qp *qp, struct efa_tp_work *work, uint64_t first,
		     size_t first_len, size_t len)
{
	work->packet.len = len;
	if (qp->rdm_protocol && work->packet.kind == EFA_TP_SEND &&
	    efa_tp_is_packet(work->wr_id, first))
		efa_tp_header_parse(&work->packet, (const uint8_t *)first, first_len);
	efa_tp_work_claim(work);
}

static void set_segments(const struct efa_tp_qp *qp, struct efa_tp_work *work,
			 const struct ibv_sge *list, size_t count)
{
	size_t len = 0;

	for (size_t i = 0; i < count; i++)
		len += list[i].length;
	set_data(qp, work, count ? list->addr : 0, count ? list->length : 0, len);
}

static void set_peer(struct efa_tp_work *work, const struct ibv_ah *ah, uint32_t qpn)
{
	work->packet.ah = efa_tp_ah_number(ah);
	work->packet.peer_qpn = qpn;
}

static uint32_t recorded(const struct efa_tp_qp *qp)
{
	return qp->batch_size < EFA_TP_BATCH ? qp->batch_size : EFA_TP_BATCH;
}

/* Just before the NIC gets the batch. Returns how many requests went into the ring. */
static uint32_t submit(struct efa_tp_qp *qp)
{
	uint64_t now = efa_tp_now();
	uint32_t pushed = 0;

	for (uint32_t i = 0; i < recorded(qp); i++) {
		struct efa_tp_packet *packet = &qp->batch[i].packet;
		struct efa_tp_sent sent = {
			.wr = efa_tp_next(&qp->ledger->posts),
			.msg_id = packet->msg_id,
			.send_id = packet->send_id,
			.recv_id = packet->recv_id,
			.ah = packet->ah,
			.peer_qpn = packet->peer_qpn,
			.kind = packet->kind,
			.type = packet->type,
		};

		packet->wr = sent.wr;
		packet->time = now;
		if (pushed == i)
			pushed +=
				efa_tp_ring_push(qp->sent, qp->batch[i].wr_id, &sent, sizeof(sent));
	}
	return pushed;
}

/* The NIC took the first `taken` requests of the batch. */
static void submitted(struct efa_tp_qp *qp, uint32_t pushed, uint32_t taken)
{
	if (pushed > taken)
		efa_tp_ring_withdraw(qp->sent, pushed - taken);
	for (uint32_t i = 0; i < taken && i < EFA_TP_BATCH; i++)
		efa_tp_work_emit(&qp->batch[i]);
	/* What did not fit shows as a gap in the sequence. */
	if (taken > EFA_TP_BATCH) {
		efa_tp_work_flush(&efa_tp_call, true);
		qp->ledger->packet_seq += taken - EFA_TP_BATCH;
	}
	qp->recording = false;
}

static void wr_start(struct ibv_qp_ex *qpx)
{
	struct efa_tp_qp *qp = efa_tp_object(qpx);

	qp->real.wr_start(qpx);
	start_batch(qp, efa_tp_posts_wanted());
}

static int wr_complete(struct ibv_qp_ex *qpx)
{
	struct efa_tp_qp *qp = efa_tp_object(qpx);
	uint32_t pushed;
	int err;

	if (!qp->recording)
		return qp->real.wr_complete(qpx);
	pushed = submit(qp);
	err = qp->real.wr_complete(qpx);
	/* An error rolls the whole batch back. */
	submitted(qp, pushed, err ? 0 : qp->batch_size);
	return err;
}

static void wr_send(struct ibv_qp_ex *qpx)
{
	struct efa_tp_qp *qp = efa_tp_object(qpx);

	add_request(qp, EFA_TP_SEND, qpx->wr_id);
	qp->real.wr_send(qpx);
}

static void wr_send_imm(struct ibv_qp_ex *qpx, __be32 data)
{
	struct efa_tp_qp *qp = efa_tp_object(qpx);

	add_request(qp, EFA_TP_SEND, qpx->wr_id);
	qp->real.wr_send_imm(qpx, data);
}

static struct efa_tp_qp *add_rdma(struct ibv_qp_ex *qpx, enum efa_tp_kind kind, uint32_t key,
				  uint64_t addr, const __be32 *data)
{
	struct efa_tp_qp *qp = efa_tp_object(qpx);
	struct efa_tp_work *work = add_request(qp, kind, qpx->wr_id);

	if (work) {
		work->packet.key = key;
		work->packet.addr = addr;
		work->packet.has_data = data != NULL;
		/* libfabric passes the application's value unswapped, so we do too. */
		work->packet.data = data ? *data : 0;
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
	struct efa_tp_qp *qp = efa_tp_object(qpx);
	struct efa_tp_work *work = newest(qp);

	if (work)
		set_peer(work, ah, qpn);
	qp->real.wr_set_ud_addr(qpx, ah, qpn, qkey);
}

static struct efa_tp_qp *set_buffer(struct ibv_qp_ex *qpx, uint64_t addr, size_t len)
{
	struct efa_tp_qp *qp = efa_tp_object(qpx);
	struct efa_tp_work *work = newest(qp);

	if (work)
		set_data(qp, work, addr, len, len);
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
	struct efa_tp_qp *qp = efa_tp_object(qpx);
	struct efa_tp_work *work = newest(qp);

	if (work)
		set_segments(qp, work, list, count);
	qp->real.wr_set_sge_list(qpx, count, list);
}

static void wr_set_inline_data_list(struct ibv_qp_ex *qpx, size_t count,
				    const struct ibv_data_buf *list)
{
	struct efa_tp_qp *qp = efa_tp_object(qpx);
	struct efa_tp_work *work = newest(qp);
	size_t len = 0;

	if (work) {
		for (size_t i = 0; i < count; i++)
			len += list[i].length;
		set_data(qp, work, count ? (uintptr_t)list->addr : 0, count ? list->length : 0,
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

void efa_tp_post_wrap(struct efa_tp_qp *qp)
{
	struct ibv_qp_ex *qpx = qp->extended;

	if (qpx) {
		EACH_WRAPPER(WRAP);
	}
}

void efa_tp_post_unwrap(const struct efa_tp_qp *qp)
{
	struct ibv_qp_ex *qpx = qp->extended;

	if (qpx) {
		EACH_WRAPPER(UNWRAP);
	}
}

/* A list may start with requests that FI_MORE held back from earlier operations. */
static void disown_earlier_messages(struct efa_tp_qp *qp)
{
	const struct efa_tp_packet *last = &qp->batch[recorded(qp) - 1].packet;

	for (struct efa_tp_work *work = qp->batch; &work->packet != last; work++)
		if (last->msg_id == EFA_TP_NONE32 || work->packet.msg_id != last->msg_id ||
		    work->packet.ah != last->ah || work->packet.peer_qpn != last->peer_qpn)
			efa_tp_work_disown(work);
}

static EFA_TP_OUTLINE int record_sends(const struct efa_tp_card *card, struct ibv_qp *ibv_qp,
				       struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	struct efa_tp_qp *qp = efa_tp_object(ibv_qp);
	uint32_t pushed, taken = 0;
	int err;

	if (!qp || !wr)
		return card->post_send(ibv_qp, wr, bad);
	start_batch(qp, true);

	/* EFA takes nothing but sends this way. */
	for (const struct ibv_send_wr *next = wr; next; next = next->next) {
		struct efa_tp_work *work = add_request(qp, EFA_TP_SEND, next->wr_id);

		if (work) {
			set_segments(qp, work, next->sg_list, next->num_sge);
			set_peer(work, next->wr.ud.ah, next->wr.ud.remote_qpn);
		}
	}
	disown_earlier_messages(qp);

	pushed = submit(qp);
	err = card->post_send(ibv_qp, wr, bad);
	for (; wr && !(err && wr == *bad); wr = wr->next)
		taken++;
	submitted(qp, pushed, taken);
	return err;
}

int efa_tp_post_send(struct ibv_qp *ibv_qp, struct ibv_send_wr *wr, struct ibv_send_wr **bad)
{
	const struct efa_tp_card *card = efa_tp_object(ibv_qp->context);

	if (efa_tp_posts_wanted())
		return record_sends(card, ibv_qp, wr, bad);
	return card->post_send(ibv_qp, wr, bad);
}
