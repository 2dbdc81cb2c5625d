/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The calls that the device does not offer. They must be here to fail cleanly:
 * libibverbs and libefa would take our objects for their own, and crash.
 *
 * Their arguments go unread, so this file includes no header that declares them.
 */

#include "base.h"

#define REFUSE(type, name, result)  \
	SOFT_EXPORT type name(void) \
	{                           \
		errno = EOPNOTSUPP; \
		return result;      \
	}
#define NO_OBJECT(name) REFUSE(void *, name, NULL)
#define ERROR_NUMBER(name) REFUSE(int, name, EOPNOTSUPP)
#define NEGATIVE(name, result) REFUSE(long, name, result)

/* Data path direct, and traffic that a GPU starts. */
ERROR_NUMBER(efadv_query_cq)
ERROR_NUMBER(efadv_query_qp_wqs)

/* Device memory, and other kinds of registration. */
NO_OBJECT(ibv_reg_dmabuf_mr)
NO_OBJECT(ibv_reg_mr_ex)
NO_OBJECT(ibv_alloc_dmah)
NO_OBJECT(ibv_alloc_buf)
NO_OBJECT(ibv_reg_buf_mr)
NEGATIVE(ibv_rereg_mr, -1)
ERROR_NUMBER(efadv_query_mr)

/* Hardware completion counters. */
NO_OBJECT(ibv_create_comp_cntr)
NO_OBJECT(efadv_create_comp_cntr)
ERROR_NUMBER(_ibv_query_comp_cntr_caps)

/* Objects shared with another process. */
NO_OBJECT(ibv_import_device)
NO_OBJECT(ibv_import_pd)
NO_OBJECT(ibv_import_mr)
NO_OBJECT(ibv_import_dm)

/* Queries that libfabric does without. */
ERROR_NUMBER(_ibv_query_gid_ex)
NEGATIVE(_ibv_query_gid_table, -EOPNOTSUPP)
NEGATIVE(ibv_query_gid_type, -1)
NEGATIVE(ibv_get_pkey_index, -1)
ERROR_NUMBER(ibv_query_port_speed)
NEGATIVE(efadv_get_max_sq_depth, -EOPNOTSUPP)
NEGATIVE(efadv_get_max_rq_depth, -EOPNOTSUPP)

/* What a NIC lacks too. */
NO_OBJECT(ibv_create_srq)
NO_OBJECT(ibv_create_ah_from_wc)
NEGATIVE(ibv_init_ah_from_wc, -1)
NEGATIVE(ibv_resolve_eth_l2_from_gid, -1)
ERROR_NUMBER(ibv_resize_cq)
ERROR_NUMBER(ibv_attach_mcast)
ERROR_NUMBER(ibv_detach_mcast)
ERROR_NUMBER(ibv_query_ece)
ERROR_NUMBER(ibv_set_ece)
