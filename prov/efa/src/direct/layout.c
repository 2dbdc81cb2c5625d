/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Searches the provider's structs. Their sizes are unknown, so the kernel does all the reading. */

#include "direct/layout.h"

#include <sys/uio.h>
#include <unistd.h>

/* How far into a struct a member is looked for, in bytes. */
#define SEARCH_MAX 4096

/* The provider's indices have 16 bits. A receive queue must also tell full from empty. */
#define CQ_ENTRIES_MAX 65536
#define RQ_ENTRIES_MAX 32768

/* Returns false, and causes no fault, if `from` is unmapped or is a device's memory. */
static bool copy_if_readable(void *to, const void *from, size_t size)
{
	struct iovec local = { to, size }, remote = { (void *)from, size };

	return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)size;
}

const struct efa_tp_provider_cq *efa_tp_layout_find_cq(const void *cq_fid,
						       const struct efa_tp_ring_attr *ring)
{
	struct efa_tp_provider_cq cq;

	if (ring->num_entries > CQ_ENTRIES_MAX)
		return NULL;
	for (size_t at = 0; at < SEARCH_MAX; at += sizeof(void *)) {
		const void *candidate = (const char *)cq_fid + at;

		if (!copy_if_readable(&cq, candidate, sizeof(cq)))
			break;
		if (cq.buffer == ring->buffer && cq.entry_size == ring->entry_size &&
		    cq.num_entries == ring->num_entries && cq.mask == ring->num_entries - 1 &&
		    cq.phase == !(cq.consumed & ring->num_entries))
			return candidate;
	}
	return NULL;
}

/* The QP's context is the provider's endpoint. That points to a struct that starts with the QP. */
static const char *find_provider_qp(const struct ibv_qp *ibv_qp)
{
	const void *member, *first;

	for (size_t at = 0; at < SEARCH_MAX; at += sizeof(void *)) {
		if (!copy_if_readable(&member, (const char *)ibv_qp->qp_context + at,
				      sizeof(member)))
			break;
		if (member && copy_if_readable(&first, member, sizeof(first)) && first == ibv_qp)
			return member;
	}
	return NULL;
}

static bool describes_rq(const struct efa_tp_provider_wq *wq, const struct efa_tp_ring_attr *ring)
{
	uint64_t wr_id;

	return wq->doorbell == ring->doorbell && wq->num_entries == ring->num_entries &&
	       wq->entry_size == ring->entry_size && wq->mask == ring->num_entries - 1 &&
	       copy_if_readable(&wr_id, wq->wr_ids, sizeof(wr_id)) &&
	       copy_if_readable(&wr_id, wq->wr_ids + wq->mask, sizeof(wr_id));
}

const struct efa_tp_provider_wq *efa_tp_layout_find_rq(const struct ibv_qp *ibv_qp,
						       const struct efa_tp_ring_attr *ring)
{
	const char *qp = ibv_qp->qp_context ? find_provider_qp(ibv_qp) : NULL;
	struct efa_tp_provider_wq wq;

	if (!qp || !ring->buffer || ring->entry_size != sizeof(struct efa_tp_recv_desc) ||
	    !efa_tp_is_power_of_two(ring->num_entries) || ring->num_entries > RQ_ENTRIES_MAX)
		return NULL;
	for (size_t at = 0; at < SEARCH_MAX && copy_if_readable(&wq, qp + at, sizeof(wq));
	     at += sizeof(void *))
		if (describes_rq(&wq, ring))
			return (const void *)(qp + at);
	return NULL;
}
