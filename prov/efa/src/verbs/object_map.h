/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the plug-in's struct for a verbs object. Changing either map needs the setup lock. */

#ifndef EFA_TP_VERBS_OBJECT_MAP_H
#define EFA_TP_VERBS_OBJECT_MAP_H

#include <infiniband/verbs.h>

#include "core/map.h"

/* From the address of an ibv_context, ibv_ah, ibv_cq or ibv_qp to the plug-in's struct for it. */
extern struct efa_tp_map efa_tp_object_map;

static inline void *efa_tp_object_find(const void *verbs_object)
{
	return efa_tp_map_get(&efa_tp_object_map, (uintptr_t)verbs_object);
}

/*
 * From efa_tp_qpn_key() to a struct efa_tp_qp. A completion names its QP only by number, and the
 * numbers are per NIC.
 */
extern struct efa_tp_map efa_tp_qpn_map;

static inline uint64_t efa_tp_qpn_key(const struct ibv_context *context, uint16_t qpn)
{
	return (uintptr_t)context << 16 | qpn;
}

#endif /* EFA_TP_VERBS_OBJECT_MAP_H */
