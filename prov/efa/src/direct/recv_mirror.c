/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Indices of the ring have 16 bits and wrap around, like the provider's. */

#include "direct/recv_mirror.h"

#include <stdlib.h>
#include <string.h>

#include "verbs/rdm_header.h"

/* The most descriptors that one completion searches, which bounds its cost. */
#define SEARCH_MAX 256

struct efa_tp_mirror *efa_tp_mirror_open(const struct efa_tp_provider_wq *wq,
					 const struct efa_tp_ring_attr *ring)
{
	struct efa_tp_mirror *mirror =
		calloc(1, sizeof(*mirror) + ring->num_entries * sizeof(*mirror->by_id));

	if (mirror) {
		mirror->wq = wq;
		mirror->ring = ring->buffer;
		mirror->mask = ring->num_entries - 1;
	}
	return mirror;
}

/* As under verbs, the wr_id shows that a buffer is the provider's, and so is not GPU memory. */
static void copy_next(struct efa_tp_mirror *mirror)
{
	struct efa_tp_recv_desc desc = mirror->ring[mirror->copied++ & mirror->mask];
	uint16_t id = desc.req_id & mirror->mask;

	if (!desc.addr)
		return;
	if (!(desc.lkey_ctrl & EFA_TP_RECV_DESC_LAST) ||
	    !efa_tp_is_rdm_packet(efa_tp_load(&mirror->wq->wr_ids[id]), desc.addr))
		desc.len = 0;
	mirror->by_id[id] = desc;
}

/* Returns whether the provider has written over descriptors that were not copied. */
static bool is_lapped(const struct efa_tp_mirror *mirror, uint16_t produced)
{
	return (uint16_t)(produced - mirror->copied) > mirror->mask + 1;
}

/* The whole ring serves to start again, since the latest descriptor of each req_id is the valid
 * one. */
void efa_tp_mirror_update(struct efa_tp_mirror *mirror, uint16_t produced)
{
	if (mirror->is_stale || is_lapped(mirror, produced)) {
		memset(mirror->by_id, 0, (mirror->mask + 1) * sizeof(*mirror->by_id));
		mirror->copied = produced - mirror->mask - 1;
		mirror->is_stale = false;
	}
	while (mirror->copied != produced)
		copy_next(mirror);
}

struct efa_tp_recv_desc efa_tp_mirror_take(struct efa_tp_mirror *mirror, uint16_t req_id)
{
	struct efa_tp_recv_desc *slot = &mirror->by_id[req_id & mirror->mask], desc;

	/* The descriptor was posted since the latest update, in the same call as its completion. */
	if (efa_tp_unlikely(!slot->addr)) {
		uint16_t produced = efa_tp_mirror_produced(mirror);

		mirror->is_stale |= is_lapped(mirror, produced);
		while (!slot->addr && mirror->copied != produced && !mirror->is_stale)
			copy_next(mirror);
	}
	desc = *slot;
	slot->addr = 0;
	/* From libfabric 2.5, the high bits of a req_id tell QPs with the same number apart. */
	if (!desc.addr || desc.req_id != req_id || mirror->is_stale)
		desc.len = 0;
	return desc;
}

/*
 * The NIC takes descriptors in the order of the ring. So only the descriptors that it may have
 * reached are compared, and usually it has not reached any that were posted after the poll.
 */
bool efa_tp_mirror_is_intact(const struct efa_tp_mirror *mirror,
			     const struct efa_tp_recv_desc *taken, uint32_t unpolled)
{
	uint16_t completed = efa_tp_load(&mirror->wq->wrs_completed);
	uint16_t produced = efa_tp_mirror_produced(mirror);
	int32_t unreached = (uint16_t)(produced - completed) - unpolled - EFA_TP_RECVS_IN_PROGRESS;
	int32_t reached = (uint16_t)(produced - mirror->copied) - (unreached > 0 ? unreached : 0);

	if (reached > SEARCH_MAX || is_lapped(mirror, produced))
		return false;
	for (int32_t i = 0; i < reached; i++) {
		const struct efa_tp_recv_desc *desc =
			&mirror->ring[(mirror->copied + i) & mirror->mask];

		if (desc->req_id == taken->req_id || desc->addr == taken->addr)
			return false;
	}
	return true;
}
