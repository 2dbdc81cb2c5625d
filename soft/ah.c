/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The verbs for address handles, and the allocation of AH numbers. */

#include "ah.h"

#include <search.h>

#include "address.h"
#include "efadv.h"
#include "process.h"

/* A GID for which a NIC has address handles. It is in the NIC's `ah_tree` and `ahn_tree`. */
struct soft_ah_entry {
	/* This must come first, for soft_address_compare(). */
	struct soft_address address;
	unsigned int refcnt;
	uint16_t ahn;
};

static struct soft_ah_entry *find_entry(struct soft_nic *nic, const struct soft_address *address)
{
	struct soft_ah_entry **found = tfind(address, &nic->ah_tree, soft_address_compare);

	return found ? *found : NULL;
}

uint16_t soft_ahn_of(struct soft_nic *nic, uint64_t interface_id)
{
	struct soft_address address = soft_own_address(0, 0);
	const struct soft_ah_entry *entry;

	address.interface_id = interface_id;
	entry = find_entry(nic, &address);
	return entry ? entry->ahn : SOFT_UNKNOWN_AHN;
}

static int compare_ahn(const void *left, const void *right)
{
	const struct soft_ah_entry *a = left, *b = right;

	return a->ahn - b->ahn;
}

bool soft_address_of_ahn(struct soft_nic *nic, uint16_t ahn, struct soft_address *address)
{
	struct soft_ah_entry key = { .ahn = ahn };
	struct soft_ah_entry **found = tfind(&key, &nic->ahn_tree, compare_ahn);

	if (found)
		*address = (*found)->address;
	return found;
}

static void free_entry(struct soft_nic *nic, struct soft_ah_entry *entry)
{
	tdelete(entry, &nic->ah_tree, soft_address_compare);
	tdelete(entry, &nic->ahn_tree, compare_ahn);
	free(entry);
}

static void toggle_ahn(struct soft_nic *nic, uint16_t ahn)
{
	nic->ahn_bitmap[ahn / 64] ^= 1ULL << ahn % 64;
}

/* SOFT_UNKNOWN_AHN is never allocated, so the search of the bitmap always ends. */
static struct soft_ah_entry *add_entry(struct soft_nic *nic, const struct soft_address *address)
{
	struct soft_ah_entry *entry = calloc(1, sizeof(*entry));
	size_t word = 0;

	if (!entry)
		return NULL;
	while (!~nic->ahn_bitmap[word])
		word++;
	entry->address = *address;
	entry->ahn = word * 64 + __builtin_ctzll(~nic->ahn_bitmap[word]);
	if (entry->ahn == SOFT_UNKNOWN_AHN ||
	    !tsearch(entry, &nic->ah_tree, soft_address_compare) ||
	    !tsearch(entry, &nic->ahn_tree, compare_ahn)) {
		free_entry(nic, entry);
		return NULL;
	}
	toggle_ahn(nic, entry->ahn);
	return entry;
}

SOFT_EXPORT struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct soft_nic *nic = soft_nic(pd->context);
	struct soft_ah_entry *entry;
	struct soft_ah *ah;

	if (!attr->is_global || attr->port_num != 1)
		return soft_fail(EINVAL);
	ah = calloc(1, sizeof(*ah));
	if (!ah)
		return NULL;
	ah->ibv = (struct ibv_ah){ .context = pd->context, .pd = pd };
	ah->address = soft_address_of(&attr->grh.dgid);

	soft_lock();
	entry = find_entry(nic, &ah->address) ?: add_entry(nic, &ah->address);
	if (entry) {
		entry->refcnt++;
		ah->ahn = entry->ahn;
		soft_pd(pd)->refcnt++;
	}
	soft_unlock();
	if (entry)
		return &ah->ibv;
	free(ah);
	return soft_fail(ENOMEM);
}

SOFT_EXPORT int ibv_destroy_ah(struct ibv_ah *ibv_ah)
{
	struct soft_ah *ah = soft_container_of(ibv_ah, struct soft_ah, ibv);
	struct soft_nic *nic = soft_nic(ibv_ah->context);
	struct soft_ah_entry *entry;

	soft_lock();
	entry = find_entry(nic, &ah->address);
	if (entry && !--entry->refcnt) {
		toggle_ahn(nic, entry->ahn);
		free_entry(nic, entry);
	}
	soft_pd(ibv_ah->pd)->refcnt--;
	soft_unlock();
	free(ah);
	return 0;
}

SOFT_EXPORT int efadv_query_ah(struct ibv_ah *ah, void *attr, uint32_t size)
{
	struct soft_dv_ah_attr dv = { .ahn = soft_container_of(ah, struct soft_ah, ibv)->ahn };

	soft_copy_out(attr, size, &dv, offsetof(struct soft_dv_ah_attr, ahn) + sizeof(dv.ahn));
	return 0;
}
