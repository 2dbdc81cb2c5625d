/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Maps a peer's files, notices when the peer has gone, and executes WRs against it. */

#include "peer.h"

#include <search.h>
#include <sys/mman.h>
#include <unistd.h>

#include "address.h"
#include "files.h"
#include "mr.h"
#include "process.h"
#include "rdma.h"
#include "rx_ring.h"

struct soft_peer *soft_peer_get(struct soft_qp *qp, const struct soft_address *address)
{
	struct soft_peer **found = tfind(address, &qp->peers, soft_address_compare);
	struct soft_peer *peer;

	if (found)
		return *found;
	peer = calloc(1, sizeof(*peer));
	if (!peer)
		return NULL;
	peer->address = *address;
	peer->qp = qp;
	TAILQ_INIT(&peer->waiting);
	if (tsearch(peer, &qp->peers, soft_address_compare))
		return peer;
	free(peer);
	return NULL;
}

static void unmap_peer(struct soft_peer *peer)
{
	if (peer->shm && peer->rx_ring->process_id != peer->qp->process_id)
		munmap(peer->shm, sizeof(*peer->shm));
	if (peer->rx_ring)
		soft_rx_ring_unmap(peer->rx_ring);
	peer->rx_ring = NULL;
	peer->shm = NULL;
}

void soft_peers_free(struct soft_qp *qp, void (*visit)(struct soft_peer *peer))
{
	while (qp->peers) {
		struct soft_peer *peer = *(struct soft_peer **)qp->peers;

		visit(peer);
		unmap_peer(peer);
		tdelete(peer, &qp->peers, soft_address_compare);
		free(peer);
	}
}

static void map_peer(struct soft_peer *peer)
{
	peer->rx_ring =
		soft_file_map(soft_qp_file_path(&peer->address).text, sizeof(*peer->rx_ring), NULL);
	if (!peer->rx_ring)
		return;
	/* Opening and closing this process's own file would release its fcntl() lock. */
	if (peer->rx_ring->process_id == soft.id) {
		peer->shm = soft.shm;
		peer->pid = getpid();
		return;
	}
	peer->shm = soft_file_map(soft_path_in(peer->rx_ring->process_id, SOFT_PROCESS_FILE).text,
				  sizeof(*peer->shm), &peer->pid);
	if (!peer->shm)
		unmap_peer(peer);
}

/* Unmaps a peer that has gone, since its number may be given to another QP. */
static bool check_alive(struct soft_peer *peer)
{
	if (!peer->rx_ring)
		return false;
	if (!peer->rx_ring->closed) {
		if (soft_process_is_alive(peer->shm))
			return true;
		soft_directories_reclaim(soft.id);
	}
	unmap_peer(peer);
	return false;
}

static enum soft_status check_reachable(struct soft_peer *peer, const struct soft_send_wr *wr)
{
	if (!soft_on_our_fabric(&peer->address) || soft.shm->silent[peer->qp->nic->index])
		return SOFT_NO_ANSWER;
	if (!check_alive(peer)) {
		map_peer(peer);
		/* As on EFA: the NIC of a dead process still answers, with a bad QP number. */
		if (!check_alive(peer))
			return SOFT_REMOTE_BAD_QPN;
	}
	if (peer->shm->silent[soft_nic_index_of(&peer->address)])
		return SOFT_NO_ANSWER;
	peer->answered = true;
	if (!peer->rx_ring->ready || peer->rx_ring->qkey != wr->qkey ||
	    peer->rx_ring->datagram != peer->qp->datagram)
		return SOFT_REMOTE_BAD_QPN;
	return SOFT_OK;
}

static enum soft_status send_pkt(const struct soft_peer *peer, const struct soft_send_wr *wr,
				 uint16_t flags, const struct iovec *payload, int count)
{
	const struct soft_qp *qp = peer->qp;
	struct soft_pkt pkt = {
		.src_interface_id = soft_own_address(qp->nic->index, 0).interface_id,
		.src_qpn = qp->ibv.qp_base.qp_num,
		.len = wr->len,
		.imm_data = wr->imm_data,
		.flags = flags | (wr->has_imm ? SOFT_PKT_WITH_IMM : 0),
	};
	enum soft_status status = soft_rx_ring_put(peer->rx_ring, &pkt, payload, count);

	if (status != SOFT_REMOTE_RNR && (peer->rx_ring->armed || peer->rx_ring->direct))
		soft_process_wake(peer->shm);
	return status;
}

static enum soft_status write_with_imm(const struct soft_peer *peer, struct soft_send_wr *wr,
				       const struct iovec *local, int count)
{
	bool unsolicited = peer->rx_ring->unsolicited;
	enum soft_status status;

	if (unsolicited != peer->qp->rx_ring->unsolicited)
		return SOFT_REMOTE_FEATURE_MISMATCH;
	status = unsolicited ? SOFT_OK : soft_rx_ring_check_buffer(peer->rx_ring);
	if (status)
		return status;
	if (!wr->data_written) {
		status = soft_rdma(peer, wr, local, count);
		if (status)
			return status;
		wr->data_written = true;
	}
	return send_pkt(peer, wr, SOFT_PKT_WRITE | (unsolicited ? SOFT_PKT_UNSOLICITED : 0), NULL,
			0);
}

enum soft_status soft_peer_try_wr(struct soft_peer *peer, struct soft_send_wr *wr)
{
	struct iovec local[SOFT_MAX_SQ_SGE] = { { wr->inline_data, wr->len } };
	enum soft_status status;
	int count = 1;

	if (wr->len > (wr->opcode == SOFT_SEND ? SOFT_MAX_MESSAGE : SOFT_MAX_RDMA))
		return SOFT_BAD_LENGTH;
	if (!wr->is_inline)
		count = soft_sges_to_iov(peer->qp, wr->sges, wr->num_sge,
					 wr->opcode == SOFT_READ ? IBV_ACCESS_LOCAL_WRITE : 0,
					 local);
	if (count < 0)
		return SOFT_INVALID_LKEY;
	status = check_reachable(peer, wr);
	if (status)
		return status;
	if (wr->opcode == SOFT_SEND)
		return send_pkt(peer, wr, 0, local, count);
	if (wr->has_imm)
		return write_with_imm(peer, wr, local, count);
	return soft_rdma(peer, wr, local, count);
}
