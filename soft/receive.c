/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The receive queue: takes buffers, and fills them from the mailbox. */

#include "objects.h"

static uint32_t offset_of_data(const struct soft_qp *qp)
{
	return qp->datagram ? SOFT_DATAGRAM_OFFSET : 0;
}

static int add_buffer(struct soft_qp *qp, const struct ibv_recv_wr *wr)
{
	enum ibv_qp_state state = qp->ibv.qp_base.state;
	struct soft_buffer *buffer;
	uint64_t size = 0;

	if (soft_qp_inherited(qp))
		return EIO;
	if (state == IBV_QPS_RESET || (uint32_t)wr->num_sge > qp->cap.max_recv_sge)
		return EINVAL;
	if (qp->receives == qp->cap.max_recv_wr)
		return ENOMEM;

	buffer = &qp->buffers[(qp->first_buffer + qp->buffer_count++) % qp->cap.max_recv_wr];
	buffer->wr_id = wr->wr_id;
	buffer->sge_count = wr->num_sge;
	for (int i = 0; i < wr->num_sge; i++) {
		buffer->sges[i] = wr->sg_list[i];
		size += wr->sg_list[i].length;
	}
	qp->receives++;
	soft_mailbox_add_buffer(qp->mailbox,
				size > offset_of_data(qp) ? size - offset_of_data(qp) : 0);
	return 0;
}

int soft_post_recv(struct ibv_qp *ibv_qp, struct ibv_recv_wr *wr, struct ibv_recv_wr **bad)
{
	int error = 0;

	soft_lock();
	while (wr && !(error = add_buffer(soft_qp(ibv_qp), wr)))
		wr = wr->next;
	soft_unlock();
	if (error)
		*bad = wr;
	return error;
}

static enum soft_status fill(const struct soft_qp *qp, const struct soft_buffer *buffer,
			     const char *payload, size_t len)
{
	struct iovec iov[SOFT_RECV_SGES];
	int count = soft_segments(qp, buffer->sges, buffer->sge_count, IBV_ACCESS_LOCAL_WRITE, iov);
	size_t skip = offset_of_data(qp);

	if (count < 0)
		return SOFT_BAD_LKEY;
	for (int i = 0; i < count && len; i++) {
		size_t skipped = skip < iov[i].iov_len ? skip : iov[i].iov_len;
		size_t part = iov[i].iov_len - skipped < len ? iov[i].iov_len - skipped : len;

		memcpy((char *)iov[i].iov_base + skipped, payload, part);
		skip -= skipped;
		payload += part;
		len -= part;
	}
	return len ? SOFT_BAD_LENGTH : SOFT_OK;
}

static void take_in(struct soft_qp *qp, struct soft_cq *cq, const struct soft_packet *packet)
{
	struct soft_completion completion = {
		.qp = qp,
		.opcode = IBV_WC_RECV_RDMA_WITH_IMM,
		.len = packet->len,
		.immediate = packet->immediate,
		.packet_flags = packet->flags,
		.source_port = packet->source_port,
		.source_qpn = packet->source_qpn,
		.source_ah = soft_handle_number(qp->card, packet->source_port),
	};

	if (!(packet->flags & SOFT_PACKET_UNSOLICITED)) {
		const struct soft_buffer *buffer = &qp->buffers[qp->first_buffer];

		qp->first_buffer = (qp->first_buffer + 1) % qp->cap.max_recv_wr;
		qp->buffer_count--;
		completion.wr_id = buffer->wr_id;
		if (!(packet->flags & SOFT_PACKET_WRITE)) {
			completion.opcode = IBV_WC_RECV;
			completion.len += offset_of_data(qp);
			completion.status =
				fill(qp, buffer, (const char *)(packet + 1), packet->len);
		}
	}
	soft_cq_add(cq, &completion);
}

void soft_receive(struct soft_qp *qp)
{
	struct soft_cq *cq = soft_cq(qp->ibv.qp_base.recv_cq);
	const struct soft_packet *packet;

	if (soft_qp_inherited(qp))
		return;
	while ((packet = soft_mailbox_peek(qp->mailbox))) {
		/*
		 * No buffer limits these. Where a NIC's queue would overrun,
		 * ours holds them back.
		 */
		if (packet->flags & SOFT_PACKET_UNSOLICITED &&
		    cq->unsolicited == (uint32_t)cq->ibv.cqe)
			break;
		take_in(qp, cq, packet);
		soft_mailbox_pop(qp->mailbox, packet);
	}
}
