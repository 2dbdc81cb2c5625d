/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps a struct efa_tp_ah for each address handle, and emits efa:setup_handle. */

#include "verbs/ah.h"

#include <arpa/inet.h>
#include <errno.h>

#include "core/map.h"
#include "core/setup_error.h"
#include "core/setup_lock.h"
#include "core/statedump.h"
#include "core/tracer.h"
#include "verbs/nic.h"
#include "verbs/object_map.h"
#include "verbs/real.h"
#include "verbs/types.h"

static void emit_setup(struct efa_tp_statedump_entry *entry)
{
	const struct efa_tp_ah *ah = efa_tp_container_of(entry, struct efa_tp_ah, statedump);
	const struct efa_tp_nic_info *nic = &ah->nic->info;

	efa_tracepoint(setup_handle, ah->time, nic->process, nic->card, ah->ahn, ah->gid);
}

static bool add_ah(struct ibv_ah *ibv_ah, uint16_t ahn, const union ibv_gid *gid)
{
	struct efa_tp_ah *ah = calloc(1, sizeof(*ah));
	bool added;

	if (!ah)
		return false;
	ah->nic = efa_tp_nic_get(ibv_ah->context);
	ah->time = efa_tp_now();
	ah->ahn = ahn;
	inet_ntop(AF_INET6, gid, ah->gid, sizeof(ah->gid));

	efa_tp_setup_lock();
	added = ah->nic && efa_tp_map_put(&efa_tp_object_map, (uintptr_t)ibv_ah, ah);
	if (added)
		efa_tp_statedump_add_locked(&ah->statedump, emit_setup);
	efa_tp_setup_unlock();
	if (!added)
		free(ah);
	return added;
}

struct ibv_ah *efa_tp_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct ibv_ah *ibv_ah = efa_tp_real_verb(create_ah)(pd, attr);
	struct efadv_ah_attr efa_attr = { 0 };

	if (!ibv_ah) {
		efa_tp_setup_failed("ibv_create_ah", errno, EFA_TP_NONE64);
		return NULL;
	}
	/* The query fails for a NIC that is not EFA, which libfabric's verbs provider may use. */
	if (efa_tp_real_verb(query_ah) &&
	    !efa_tp_real_verb(query_ah)(ibv_ah, &efa_attr, sizeof(efa_attr)) &&
	    !add_ah(ibv_ah, efa_attr.ahn, &attr->grh.dgid))
		efa_tp_setup_untraced("an address handle", ENOMEM);
	return ibv_ah;
}

int efa_tp_destroy_ah(struct ibv_ah *ibv_ah)
{
	struct efa_tp_ah *ah;

	/*
	 * Remove it before destroying: once the AH is freed, another thread may reuse its address.
	 */
	efa_tp_setup_lock();
	ah = efa_tp_map_remove(&efa_tp_object_map, (uintptr_t)ibv_ah);
	if (ah)
		efa_tp_statedump_remove_locked(&ah->statedump);
	efa_tp_setup_unlock();
	free(ah);
	return efa_tp_real_verb(destroy_ah)(ibv_ah);
}
