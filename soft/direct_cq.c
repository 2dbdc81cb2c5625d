/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Implements efadv_query_cq(), writes completions in a NIC's format, and reads the doorbell. */

#include "direct_cq.h"

#include <sys/mman.h>

#include "comp_channel.h"
#include "descriptors.h"
#include "process.h"
#include "settings.h"

/* The device leaves this in a doorbell that it has read. No application sets the reserved bit. */
#define DOORBELL_IDLE 0x10000U

SOFT_EXPORT int efadv_query_cq(struct ibv_cq *ibv_cq, void *attr, uint32_t size)
{
	struct soft_direct_cq *direct = &soft_cq(ibv_cq)->direct;
	struct soft_dv_cq_attr dv;
	bool mapped;

	if (!soft_settings.direct)
		return errno = EOPNOTSUPP;
	if (size < offsetof(struct soft_dv_cq_attr, doorbell))
		return errno = EINVAL;
	soft_lock();
	if (!direct->ring.entries &&
	    soft_direct_ring_map(&direct->ring, ibv_cq->cqe, sizeof(struct soft_cq_desc),
				 PROT_READ | PROT_WRITE))
		direct->doorbell = DOORBELL_IDLE;
	mapped = direct->ring.entries;
	soft_unlock();
	if (!mapped)
		return errno = ENOMEM;
	dv = (struct soft_dv_cq_attr){ .buffer = direct->ring.entries,
				       .entry_size = direct->ring.entry_size,
				       .num_entries = direct->ring.size,
				       .doorbell = &direct->doorbell };
	soft_copy_out(attr, size, &dv, sizeof(dv));
	return 0;
}

/*
 * Raises an event if the CQ is armed and has unread entries. libfabric's consumer index leaves out
 * the completions of destroyed QPs, and then lags forever. So that a blocking read still sleeps,
 * the same pair of indices never raises a second event.
 */
static void notify_if_unread(struct soft_cq *cq)
{
	struct soft_direct_cq *direct = &cq->direct;

	if (!cq->armed || direct->consumed == (uint16_t)direct->ring.position ||
	    (direct->consumed == direct->consumed_at_event &&
	     direct->ring.position == direct->position_at_event))
		return;
	direct->consumed_at_event = direct->consumed;
	direct->position_at_event = direct->ring.position;
	soft_comp_channel_notify(cq);
}

/*
 * libfabric also writes the doorbell after some polls, without the bit that arms. Such a store may
 * have overwritten an arming before the device saw it, so every store arms the CQ.
 */
void soft_direct_cq_poll_doorbell(struct soft_cq *cq)
{
	if (!cq->ibv.channel || cq->direct.doorbell == DOORBELL_IDLE)
		return;
	cq->direct.consumed = (uint16_t)atomic_exchange(&cq->direct.doorbell, DOORBELL_IDLE);
	cq->armed = true;
	notify_if_unread(cq);
}

static uint8_t flags_of(const struct soft_cqe *cqe)
{
	return (cqe->opcode & IBV_WC_RECV ? SOFT_CQ_RECV_QUEUE : SOFT_CQ_SEND_QUEUE) |
	       cqe->wr_opcode << SOFT_CQ_OP_SHIFT |
	       (cqe->pkt_flags & SOFT_PKT_WITH_IMM ? SOFT_CQ_HAS_IMM : 0) |
	       (cqe->pkt_flags & SOFT_PKT_UNSOLICITED ? SOFT_CQ_UNSOLICITED : 0);
}

static void set_src_gid(struct soft_cq_desc *desc, uint64_t interface_id)
{
	struct soft_address source = soft_own_address(0, 0);
	union ibv_gid gid;

	source.interface_id = interface_id;
	gid = soft_gid_of(&source);
	memcpy(desc->src_gid, gid.raw, sizeof(desc->src_gid));
}

void soft_direct_cq_push(struct soft_cq *cq, const struct soft_cqe *cqe)
{
	uint8_t phase = soft_direct_ring_odd_pass(&cq->direct.ring) ? 0 : SOFT_CQ_PHASE;
	struct soft_cq_desc *desc = soft_direct_ring_next(&cq->direct.ring);

	desc->req_id = cqe->wr_id;
	desc->status = cqe->status;
	desc->qpn = cqe->qp->ibv.qp_base.qp_num;
	desc->len = cqe->len;
	desc->src_ahn = cqe->src_ahn;
	desc->src_qpn = cqe->src_qpn;
	desc->imm_data = be32toh(cqe->imm_data);
	if (cqe->wr_opcode == SOFT_WRITE)
		desc->len_high = cqe->len >> 16;
	else if (cqe->src_ahn == SOFT_UNKNOWN_AHN)
		set_src_gid(desc, cqe->src_interface_id);
	atomic_store_explicit(&desc->flags, flags_of(cqe) | phase, memory_order_release);
	notify_if_unread(cq);
}
