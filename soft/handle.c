/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Address handles. All handles of one NIC for one GID share a number. */

#include "objects.h"

#include <search.h>

struct handle {
	/* First, for soft_address_compare(). */
	struct soft_address address;
	unsigned int users;
	uint16_t number;
};

static struct handle *find(struct soft_card *card, const struct soft_address *address)
{
	struct handle **found = tfind(address, &card->handles, soft_address_compare);

	return found ? *found : NULL;
}

uint16_t soft_handle_number(struct soft_card *card, uint64_t port)
{
	struct soft_address address = soft_own_address(0, 0);
	const struct handle *handle;

	address.port = port;
	handle = find(card, &address);
	return handle ? handle->number : SOFT_UNKNOWN_SENDER;
}

static void flip_number(struct soft_card *card, uint16_t number)
{
	card->handle_numbers[number / 64] ^= 1ULL << number % 64;
}

/* The last number is never given out, so the search ends. */
static struct handle *add(struct soft_card *card, const struct soft_address *address)
{
	struct handle *handle = calloc(1, sizeof(*handle));
	size_t word = 0;

	if (!handle)
		return NULL;
	while (!~card->handle_numbers[word])
		word++;
	handle->address = *address;
	handle->number = word * 64 + __builtin_ctzll(~card->handle_numbers[word]);
	if (handle->number == SOFT_UNKNOWN_SENDER ||
	    !tsearch(handle, &card->handles, soft_address_compare)) {
		free(handle);
		return NULL;
	}
	flip_number(card, handle->number);
	return handle;
}

SOFT_EXPORT struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct soft_card *card = soft_card(pd->context);
	struct handle *handle;
	struct soft_ah *ah;

	if (!attr->is_global || attr->port_num != 1)
		return soft_fail(EINVAL);
	ah = calloc(1, sizeof(*ah));
	if (!ah)
		return NULL;
	ah->ibv = (struct ibv_ah){ .context = pd->context, .pd = pd };
	ah->address = soft_address_of(&attr->grh.dgid);

	soft_lock();
	handle = find(card, &ah->address) ?: add(card, &ah->address);
	if (handle) {
		handle->users++;
		ah->number = handle->number;
		soft_pd(pd)->users++;
	}
	soft_unlock();
	if (handle)
		return &ah->ibv;
	free(ah);
	return soft_fail(ENOMEM);
}

SOFT_EXPORT int ibv_destroy_ah(struct ibv_ah *ibv_ah)
{
	struct soft_ah *ah = soft_container(ibv_ah, struct soft_ah, ibv);
	struct soft_card *card = soft_card(ibv_ah->context);
	struct handle *handle;

	soft_lock();
	handle = find(card, &ah->address);
	if (handle && !--handle->users) {
		flip_number(card, handle->number);
		tdelete(handle, &card->handles, soft_address_compare);
		free(handle);
	}
	soft_pd(ibv_ah->pd)->users--;
	soft_unlock();
	free(ah);
	return 0;
}

SOFT_EXPORT int efadv_query_ah(struct ibv_ah *ah, void *attr, uint32_t size)
{
	struct soft_dv_ah dv = { .number = soft_container(ah, struct soft_ah, ibv)->number };

	soft_copy_out(attr, size, &dv, offsetof(struct soft_dv_ah, number) + sizeof(dv.number));
	return 0;
}
