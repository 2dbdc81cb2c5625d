/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Address handles: the number by which a NIC knows a peer's GID. */

#include <arpa/inet.h>
#include <errno.h>

#include "core/process.h"
#include "core/tracer.h"
#include "verbs/objects.h"

struct handle {
	struct efa_tp_record record;
	const struct efa_tp_card *card;
	uint64_t time;
	uint16_t number;
	char gid[INET6_ADDRSTRLEN];
};

static void announce(struct efa_tp_record *record)
{
	const struct handle *handle = efa_tp_container(record, struct handle, record);
	const struct efa_tp_card_info *card = &handle->card->info;

	efa_tracepoint(setup_handle, handle->time, card->process, card->card, handle->number,
		       handle->gid);
}

static bool remember(struct ibv_ah *ah, uint16_t number, const union ibv_gid *gid)
{
	struct handle *handle = calloc(1, sizeof(*handle));
	bool kept;

	if (!handle)
		return false;
	handle->card = efa_tp_card(ah->context);
	handle->time = efa_tp_now();
	handle->number = number;
	inet_ntop(AF_INET6, gid, handle->gid, sizeof(handle->gid));

	efa_tp_lock();
	kept = handle->card && efa_tp_map_put(&efa_tp_objects, (uintptr_t)ah, handle);
	if (kept)
		efa_tp_record_add(&handle->record, announce);
	efa_tp_unlock();
	if (!kept)
		free(handle);
	return kept;
}

struct ibv_ah *efa_tp_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct ibv_ah *ah = efa_tp_verb(create_ah)(pd, attr);
	struct efadv_ah_attr efa_attr = { 0 };

	if (!ah) {
		efa_tp_failed("ibv_create_ah", errno, EFA_TP_NONE64);
		return NULL;
	}
	/* The query fails on the NICs of other providers in the same library. */
	if (efa_tp_verb(query_ah) && !efa_tp_verb(query_ah)(ah, &efa_attr, sizeof(efa_attr)) &&
	    !remember(ah, efa_attr.ahn, &attr->grh.dgid))
		efa_tp_untraced("an address handle", ENOMEM);
	return ah;
}

int efa_tp_destroy_ah(struct ibv_ah *ah)
{
	struct handle *handle;

	/* First: once the handle is freed, another thread may get its address. */
	efa_tp_lock();
	handle = efa_tp_map_take(&efa_tp_objects, (uintptr_t)ah);
	if (handle)
		efa_tp_record_remove(&handle->record);
	efa_tp_unlock();
	free(handle);
	return efa_tp_verb(destroy_ah)(ah);
}

uint16_t efa_tp_ah_number(const struct ibv_ah *ah)
{
	const struct handle *handle = ah ? efa_tp_object(ah) : NULL;

	return handle ? handle->number : EFA_TP_NONE16;
}
