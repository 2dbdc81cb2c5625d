/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Implements RDMA with process_vm_readv() and process_vm_writev(). */

#include "rdma.h"

#include "address.h"
#include "process.h"
#include "warn.h"

static enum soft_status warn_forbidden(const struct soft_peer *peer)
{
	static bool warned;

	if (!warned)
		soft_warn("RDMA failed, because this process may not %s: set EFA_SOFT_RDMA=none",
			  peer->pid ? "access its peer's memory" : "see its peer's pid");
	warned = true;
	return SOFT_UNSUPPORTED_OP;
}

enum soft_status soft_rdma(const struct soft_peer *peer, const struct soft_send_wr *wr,
			   const struct iovec *local, int count)
{
	bool read = wr->opcode == SOFT_READ;
	struct iovec remote = { .iov_len = wr->len };
	ssize_t copied;

	if (!wr->len)
		return SOFT_OK;
	remote.iov_base = (void *)soft_process_translate(
		peer->shm, wr->rkey, peer->rx_ring->pd,
		read ? IBV_ACCESS_REMOTE_READ : IBV_ACCESS_REMOTE_WRITE, wr->remote_addr, wr->len);
	if (!remote.iov_base)
		return SOFT_REMOTE_BAD_ADDRESS;
	if (peer->pid <= 0)
		return warn_forbidden(peer);

	if (read)
		soft_process_count_tx(peer->shm, soft_nic_index_of(&peer->address), wr->len);
	copied = read ? process_vm_readv(peer->pid, local, count, &remote, 1, 0) :
			process_vm_writev(peer->pid, local, count, &remote, 1, 0);
	if (copied == (ssize_t)wr->len)
		return SOFT_OK;
	if (copied >= 0 || errno == EFAULT)
		return SOFT_REMOTE_BAD_ADDRESS;
	return errno == ESRCH ? SOFT_REMOTE_BAD_QPN : warn_forbidden(peer);
}
