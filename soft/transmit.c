/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Queues the send WRs that cannot be executed at once, and retries them until they complete or
 * fail.
 */

#include "transmit.h"

#include "address.h"
#include "cq_ring.h"
#include "faults.h"
#include "peer.h"
#include "process.h"
#include "wakeup.h"

#define RETRY_EVERY (10 * SOFT_US)

/*
 * A peer that polls has drained its RX ring after this time. Otherwise, wake its progress thread.
 */
#define WAKE_PEER_AFTER (100 * SOFT_US)

/* The time that each of a QP's RNR retries takes. */
#define RNR_TRY_TIME SOFT_MS

/*
 * A silent peer is retried only this often, since all that can change is that its QP is destroyed.
 */
#define NO_ANSWER_RETRY_EVERY (10 * SOFT_MS)

/* The peers that have queued WRs. */
static struct {
	uint64_t process_id;
	LIST_HEAD(, soft_peer) peers;
} waiting;

/* In a forked child, first empties the list, since the queued WRs are the parent's. */
static struct soft_peer *first_waiting_peer(void)
{
	if (waiting.process_id != soft.id) {
		waiting.process_id = soft.id;
		LIST_INIT(&waiting.peers);
	}
	return LIST_FIRST(&waiting.peers);
}

static void complete(struct soft_qp *qp, const struct soft_send_wr *wr, enum soft_status status)
{
	/* libefa reports a read as a send, and libfabric 1.17 relies on that. */
	struct soft_cqe cqe = {
		.qp = qp,
		.wr_id = wr->wr_id,
		.opcode = wr->opcode == SOFT_WRITE ? IBV_WC_RDMA_WRITE : IBV_WC_SEND,
		.wr_opcode = wr->opcode,
		.status = status,
	};

	if (!status)
		soft_faults_count_sent(qp->nic);
	soft_cq_ring_push(soft_cq(qp->ibv.qp_base.send_cq), &cqe);
}

/* A datagram is not acknowledged, so any failure at the destination counts as a success. */
static enum soft_status try_wr(struct soft_peer *peer, struct soft_send_wr *wr)
{
	enum soft_status status = soft_peer_try_wr(peer, wr);

	if (!peer->qp->datagram || status < SOFT_REMOTE_BAD_ADDRESS || status == SOFT_BUSY)
		return status;
	if (status == SOFT_REMOTE_RNR)
		soft_process_count(peer->shm, soft_nic_index_of(&peer->address), SOFT_RX_DROPS);
	return SOFT_OK;
}

static bool is_final(enum soft_status status)
{
	return status != SOFT_BUSY && status != SOFT_NO_ANSWER && status != SOFT_REMOTE_RNR;
}

static enum soft_status time_out(const struct soft_peer *peer)
{
	unsigned int nic = peer->qp->nic->index;

	soft_process_count(soft.shm, nic, SOFT_RETRANS_PKTS);
	soft_process_count(soft.shm, nic, SOFT_RETRANS_TIMEOUT_EVENTS);
	soft_process_count(soft.shm, nic, SOFT_UNRESPONSIVE_REMOTE_EVENTS);
	return peer->answered ? SOFT_REMOTE_UNRESPONSIVE : SOFT_REMOTE_UNREACHABLE;
}

/* Returns the WR's final status, or SOFT_BUSY after setting peer->retry_at. */
static enum soft_status retry(struct soft_peer *peer, struct soft_send_wr *wr, uint64_t now)
{
	const struct soft_qp *qp = peer->qp;
	enum soft_status status = try_wr(peer, wr);
	uint64_t waited = now - wr->due;

	peer->retry_at = now + RETRY_EVERY;
	if (status == SOFT_NO_ANSWER) {
		if (waited >= qp->nic->faults->timeout)
			return time_out(peer);
		peer->retry_at = now + NO_ANSWER_RETRY_EVERY;
		return SOFT_BUSY;
	}
	if (status == SOFT_REMOTE_RNR &&
	    (qp->rnr_retry == SOFT_RNR_INFINITE || waited < (qp->rnr_retry + 1) * RNR_TRY_TIME))
		return SOFT_BUSY;
	if (status == SOFT_BUSY && now - peer->busy_since > WAKE_PEER_AFTER) {
		soft_process_wake(peer->shm);
		peer->busy_since = now;
	}
	return status;
}

static void progress_peer(struct soft_peer *peer, uint64_t now)
{
	struct soft_send_wr *wr = TAILQ_FIRST(&peer->waiting), *next;

	for (; wr; wr = next) {
		enum soft_status status;

		if (wr->due > now) {
			peer->retry_at = wr->due;
			return;
		}
		status = retry(peer, wr, now);
		if (status == SOFT_BUSY)
			return;
		peer->busy_since = now;
		next = TAILQ_NEXT(wr, in_peer);
		TAILQ_REMOVE(&peer->waiting, wr, in_peer);
		complete(peer->qp, wr, status);
		free(wr);
	}
	peer->retry_at = SOFT_NEVER;
	LIST_REMOVE(peer, in_process);
}

uint64_t soft_transmit_progress(void)
{
	struct soft_peer *peer = first_waiting_peer(), *next;
	uint64_t now = peer ? soft_now() : 0, soonest = SOFT_NEVER;

	for (; peer; peer = next) {
		next = LIST_NEXT(peer, in_process);
		if (peer->retry_at <= now)
			progress_peer(peer, now);
		if (peer->retry_at < soonest)
			soonest = peer->retry_at;
	}
	if (soonest != SOFT_NEVER)
		soft_wakeup_by(soonest);
	return soonest;
}

static void enqueue(struct soft_peer *peer, struct soft_send_wr *wr)
{
	struct soft_send_wr *before = TAILQ_LAST(&peer->waiting, soft_send_wr_list);

	if (!before) {
		first_waiting_peer();
		LIST_INSERT_HEAD(&waiting.peers, peer, in_process);
		peer->busy_since = wr->due;
	}
	while (before && before->due > wr->due)
		before = TAILQ_PREV(before, soft_send_wr_list, in_peer);
	if (before) {
		TAILQ_INSERT_AFTER(&peer->waiting, before, wr, in_peer);
		return;
	}
	TAILQ_INSERT_HEAD(&peer->waiting, wr, in_peer);
	peer->retry_at = wr->due;
	soft_wakeup_by(wr->due);
}

void soft_transmit(struct soft_qp *qp, struct soft_send_wr *wr)
{
	struct soft_peer *peer = soft_peer_get(qp, &wr->dest);
	uint64_t due = soft_faults_send_time(qp->nic, wr->len);
	struct soft_send_wr *copy;

	qp->sq_used++;
	/* The data of a read is sent by the peer's NIC. */
	soft_process_count_tx(soft.shm, qp->nic->index, wr->opcode == SOFT_READ ? 0 : wr->len);
	if (peer && !due && TAILQ_EMPTY(&peer->waiting)) {
		enum soft_status status = try_wr(peer, wr);

		if (is_final(status)) {
			complete(qp, wr, status);
			return;
		}
	}
	copy = peer ? malloc(sizeof(*copy)) : NULL;
	if (!copy) {
		complete(qp, wr, SOFT_INTERNAL_ERROR);
		return;
	}
	*copy = *wr;
	copy->due = due ?: soft_now();
	enqueue(peer, copy);
}

void soft_transmit_reject(struct soft_qp *qp, const struct soft_send_wr *wr,
			  enum soft_status status)
{
	qp->sq_used++;
	complete(qp, wr, status);
}

static void drop_waiting_wrs(struct soft_peer *peer)
{
	struct soft_send_wr *wr = TAILQ_FIRST(&peer->waiting), *next;

	if (wr && !soft_qp_inherited(peer->qp))
		LIST_REMOVE(peer, in_process);
	for (; wr; wr = next) {
		next = TAILQ_NEXT(wr, in_peer);
		free(wr);
	}
}

void soft_transmit_drop_qp(struct soft_qp *qp)
{
	soft_peers_free(qp, drop_waiting_wrs);
}
