/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Walks a CQ's ring, and is the call site of efa:packet_missed. */

#include "direct/cq.h"

#include "core/map.h"
#include "core/poll_gap.h"
#include "core/setup_lock.h"
#include "core/spinlock.h"
#include "direct/completion.h"
#include "verbs/real.h"

static struct efa_tp_pool pool_of_cqs;

/* From member_key() to a struct efa_tp_cq_member. */
static struct efa_tp_map member_map;

static uint64_t member_key(const struct efa_tp_direct_cq *cq, uint16_t qpn)
{
	return (uintptr_t)cq << 16 | qpn;
}

/* Keeps earlier loads before later ones, also where the NIC writes the memory. */
static void read_barrier(void)
{
#ifdef __aarch64__
	__asm__ volatile("dmb oshld" ::: "memory");
#else
	__asm__ volatile("" ::: "memory");
#endif
}

/* Returns the provider's consumer index, widened to 32 bits. */
static uint32_t consumed_index(const struct efa_tp_direct_cq *cq)
{
	uint32_t emitted = efa_tp_load(&cq->emitted);

	read_barrier();
	return emitted + (uint16_t)(efa_tp_load(&cq->provider->consumed) - emitted);
}

/* Returns the index of the first entry from `index` on that the NIC has not written. */
static uint32_t end_index(const struct efa_tp_direct_cq *cq, uint32_t index)
{
	uint32_t limit = index + cq->size;

	read_barrier();
	while (index != limit && efa_tp_direct_cq_has(cq, index))
		index++;
	return index;
}

/* Continues at `index`, without events for the entries before it. */
static void skip_to(struct efa_tp_direct_cq *cq, uint32_t index)
{
	for (struct efa_tp_cq_member *member = cq->members_with_mirror; member;
	     member = member->next_with_mirror)
		member->mirror->is_stale = true;
	if (!cq->provider)
		memcpy(cq->previous, efa_tp_direct_cq_entry(cq, index - 1), sizeof(cq->previous));
	efa_tp_store(&cq->decoded, index);
	efa_tp_store(&cq->emitted, index);
}

static void emit_missed(struct efa_tp_fid_state *ep_state, enum efa_tp_missed what, uint32_t count)
{
	struct efa_tp_missed_info missed = { .what = what, .count = count };

	efa_tp_emit_packet_event(packet_missed, &missed, ep_state);
}

/* The NIC has written over the entries before `index`, which may have been of any member. */
static EFA_TP_NOINLINE void report_lap(struct efa_tp_direct_cq *cq, uint32_t index)
{
	uint32_t count = index - efa_tp_load(&cq->emitted);

	for (const struct efa_tp_cq_member *member = cq->members; member; member = member->next)
		emit_missed(member->qp->ep_state, EFA_TP_MISSED_COMPLETIONS,
			    member == cq->members ? count : 0);
	skip_to(cq, index);
}

/* A mirror must wait while the provider has polled an entry that has not been decoded. */
static void update_mirrors(const struct efa_tp_direct_cq *cq)
{
	for (struct efa_tp_cq_member *member = cq->members_with_mirror; member;
	     member = member->next_with_mirror) {
		struct efa_tp_mirror *mirror = member->mirror;
		uint16_t produced = efa_tp_mirror_produced(mirror);

		if ((produced != mirror->copied || mirror->is_stale) &&
		    (int32_t)(consumed_index(cq) - efa_tp_load(&cq->decoded)) <= 0)
			efa_tp_mirror_update(mirror, produced);
	}
}

/* Returns false, and leaves `event` as it is, unless the header is certain to be this packet's. */
static bool read_header(const struct efa_tp_direct_cq *cq, struct efa_tp_mirror *mirror,
			const struct efa_tp_recv_desc *desc, struct efa_tp_pkt_event *event)
{
	const uint8_t *header = (const uint8_t *)desc->addr;
	struct efa_tp_packet pkt = event->pkt;
	bool has_source;

	if (!desc->len || pkt.len > desc->len)
		return false;
	efa_tp_rdm_header_parse(&pkt, header, pkt.len);
	has_source = efa_tp_rdm_header_source(&pkt, header, pkt.len);
	read_barrier();
	if (efa_tp_mirror_is_behind(mirror)) {
		uint32_t consumed = consumed_index(cq);

		if (!efa_tp_mirror_is_intact(mirror, desc, end_index(cq, consumed) - consumed))
			return false;
	}
	event->pkt = pkt;
	event->has_source |= has_source;
	return pkt.type;
}

/*
 * Returns whether the NIC cannot have begun to write over the entry. It writes the entry before it
 * first, and never writes over one that the provider has yet to poll.
 */
static bool is_intact(const struct efa_tp_direct_cq *cq, uint32_t index)
{
	int32_t polled = cq->provider ? consumed_index(cq) - index : 1;

	read_barrier();
	return polled <= 0 || ((uint32_t)polled < cq->size && efa_tp_direct_cq_has(cq, index - 1));
}

/* Decodes the next entry, which the NIC has written. Returns false if it has written over it. */
static bool decode_next(struct efa_tp_direct_cq *cq)
{
	uint32_t index = efa_tp_load(&cq->decoded);
	struct efa_tp_decoded_cqe *decoded = &cq->ahead[index % EFA_TP_READ_AHEAD];
	const struct efa_tp_cq_member *member;
	struct efa_tp_recv_desc desc;
	struct efa_tp_cqe cqe;

	read_barrier();
	cqe = *efa_tp_direct_cq_entry(cq, index);
	if (!is_intact(cq, index))
		return false;
	efa_tp_store(&cq->decoded, index + 1);
	if (!cq->provider)
		memcpy(cq->previous, &cqe, sizeof(cqe));
	decoded->event.ep_state = NULL;
	decoded->lacks_header = false;
	member = efa_tp_map_get(&member_map, member_key(cq, cqe.qpn));
	if (!member)
		return true;
	efa_tp_completion_describe(&decoded->event, member->qp, &cqe, cq->has_gids);
	if (!member->mirror || decoded->event.pkt.kind != EFA_TP_RECV ||
	    cqe.flags & EFA_TP_CQE_UNSOLICITED)
		return true;
	desc = efa_tp_mirror_take(member->mirror, cqe.req_id);
	if (decoded->event.opcode == IBV_WC_RECV && !cqe.status)
		decoded->lacks_header = !read_header(cq, member->mirror, &desc, &decoded->event);
	return true;
}

/* Emits the entries before `end`. */
static void emit_until(struct efa_tp_direct_cq *cq, uint32_t end)
{
	for (uint32_t index = efa_tp_load(&cq->emitted); index != end; index++) {
		struct efa_tp_decoded_cqe *decoded = &cq->ahead[index % EFA_TP_READ_AHEAD];

		if (index == efa_tp_load(&cq->decoded) && !decode_next(cq)) {
			report_lap(cq, end);
			return;
		}
		if (decoded->event.ep_state) {
			efa_tp_emit_deferred_gap();
			efa_tp_pkt_event_emit(&decoded->event);
		}
		if (decoded->event.ep_state && decoded->lacks_header)
			emit_missed(decoded->event.ep_state, EFA_TP_MISSED_HEADERS, 1);
		/* Another thread may now emit the operation that this entry completed. */
		atomic_store_explicit(&cq->emitted, index + 1, memory_order_release);
	}
}

/*
 * Without the provider's index, returns where the NIC will write next. A lap shows only as a change
 * of the entry that was emitted last, and how many laps there were is unknown.
 */
static uint32_t find_end(struct efa_tp_direct_cq *cq)
{
	uint32_t index = efa_tp_load(&cq->emitted);

	if (memcmp(cq->previous, (const void *)efa_tp_direct_cq_entry(cq, index - 1),
		   sizeof(cq->previous)) != 0) {
		index += efa_tp_direct_cq_has(cq, index - 1) ? 2 * cq->size : cq->size;
		report_lap(cq, end_index(cq, index));
	}
	return end_index(cq, efa_tp_load(&cq->emitted));
}

static void emit_locked(struct efa_tp_direct_cq *cq)
{
	uint32_t end = cq->provider ? consumed_index(cq) : find_end(cq);

	if (!efa_tp_direct_events_enabled())
		efa_tp_store(&cq->was_idle, true);
	if (efa_tp_load(&cq->was_idle)) {
		skip_to(cq, end);
		/* In the largest ring, the provider's 16 bits do not include the phase. */
		efa_tp_store(&cq->is_paused, cq->provider && cq->size <= UINT16_MAX);
		return;
	}
	emit_until(cq, end);
	update_mirrors(cq);
}

void efa_tp_direct_cq_emit(struct efa_tp_direct_cq *cq)
{
	if (efa_tp_load(&cq->is_paused))
		return;
	efa_tp_spin_lock(&cq->lock);
	if (cq->members)
		emit_locked(cq);
	efa_tp_spin_unlock(&cq->lock);
}

static void read_ahead_locked(struct efa_tp_direct_cq *cq)
{
	/* A call that is not wrapped, such as fi_trywait(), may have polled. */
	if (efa_tp_load(&cq->was_idle) || efa_tp_direct_cq_can_emit(cq))
		emit_locked(cq);
	if (!efa_tp_direct_events_enabled())
		return;
	efa_tp_store(&cq->was_idle, false);
	efa_tp_store(&cq->is_paused, false);
	update_mirrors(cq);
	while (cq->provider &&
	       efa_tp_load(&cq->decoded) - efa_tp_load(&cq->emitted) < EFA_TP_READ_AHEAD &&
	       efa_tp_direct_cq_has(cq, efa_tp_load(&cq->decoded)) && decode_next(cq))
		;
}

void efa_tp_direct_cq_read_ahead(struct efa_tp_direct_cq *cq)
{
	efa_tp_spin_lock(&cq->lock);
	if (cq->members)
		read_ahead_locked(cq);
	efa_tp_spin_unlock(&cq->lock);
}

bool efa_tp_direct_cq_add(struct efa_tp_direct_cq *cq, struct efa_tp_cq_member *member)
{
	bool added;

	/* An earlier QP may have had the same number, so its entries must go first. */
	efa_tp_spin_lock(&cq->lock);
	emit_locked(cq);
	member->next = cq->members;
	cq->members = member;
	if (member->mirror) {
		member->next_with_mirror = cq->members_with_mirror;
		cq->members_with_mirror = member;
	}
	efa_tp_spin_unlock(&cq->lock);

	efa_tp_setup_lock();
	added = efa_tp_map_put(&member_map, member_key(cq, member->qp->qpn), member);
	efa_tp_setup_unlock();
	if (!added)
		efa_tp_direct_cq_remove(cq, member);
	return added;
}

/* Removes `member` from a list that is linked by `link`, if it is there. */
#define UNLINK(head, member, link)                                                 \
	for (struct efa_tp_cq_member **at_ = &(head); *at_; at_ = &(*at_)->link) { \
		if (*at_ == (member)) {                                            \
			*at_ = (member)->link;                                     \
			break;                                                     \
		}                                                                  \
	}

void efa_tp_direct_cq_remove(struct efa_tp_direct_cq *cq, struct efa_tp_cq_member *member)
{
	efa_tp_direct_cq_emit(cq);
	efa_tp_setup_lock();
	efa_tp_map_remove(&member_map, member_key(cq, member->qp->qpn));
	efa_tp_setup_unlock();

	efa_tp_spin_lock(&cq->lock);
	UNLINK(cq->members, member, next)
	UNLINK(cq->members_with_mirror, member, next_with_mirror)
	for (size_t i = 0; i < EFA_TP_READ_AHEAD; i++)
		if (cq->ahead[i].event.pkt.qpn == member->qp->qpn)
			cq->ahead[i].event.ep_state = NULL;
	efa_tp_spin_unlock(&cq->lock);
}

static bool gives_gids(struct ibv_cq *ibv_cq)
{
	const struct efadv_cq *efa_cq =
		efa_tp_real_verb(cq_from_ibv_cq_ex) ?
			efa_tp_real_verb(cq_from_ibv_cq_ex)((struct ibv_cq_ex *)ibv_cq) :
			NULL;

	return efa_cq && efa_cq->wc_read_sgid;
}

struct efa_tp_direct_cq *efa_tp_direct_cq_open(struct ibv_cq *ibv_cq, const void *cq_fid)
{
	struct efa_tp_ring_attr ring = { 0 };
	struct efa_tp_direct_cq *cq;

	if (!efa_tp_real_verb(query_cq) ||
	    efa_tp_real_verb(query_cq)(ibv_cq, &ring,
				       offsetof(struct efa_tp_ring_attr, doorbell)) ||
	    !ring.buffer || ring.entry_size < sizeof(struct efa_tp_cqe) || ring.num_entries < 2 ||
	    !efa_tp_is_power_of_two(ring.num_entries))
		return NULL;
	efa_tp_setup_lock();
	cq = efa_tp_pool_get(&pool_of_cqs, sizeof(*cq));
	efa_tp_setup_unlock();
	if (!cq)
		return NULL;
	cq->ring = ring.buffer;
	cq->entry_size = ring.entry_size;
	cq->size = ring.num_entries;
	cq->provider = efa_tp_layout_find_cq(cq_fid, &ring);
	cq->has_gids = gives_gids(ibv_cq);
	efa_tp_store(&cq->was_idle, false);
	efa_tp_store(&cq->is_paused, false);
	skip_to(cq, cq->provider ? efa_tp_load(&cq->provider->consumed) : 0);
	return cq;
}

void efa_tp_direct_cq_close(struct efa_tp_direct_cq *cq)
{
	if (!cq)
		return;
	efa_tp_setup_lock();
	efa_tp_pool_put(&pool_of_cqs, &cq->pool);
	efa_tp_setup_unlock();
}
