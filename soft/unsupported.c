/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The verbs that the device does not support. They must be defined here to fail cleanly: otherwise
 * libibverbs and libefa would treat this library's objects as their own, and crash.
 *
 * The arguments are never read, so this file includes no header that declares the functions.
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

/* Queries that libfabric can do without. */
ERROR_NUMBER(_ibv_query_gid_ex)
NEGATIVE(_ibv_query_gid_table, -EOPNOTSUPP)
NEGATIVE(ibv_query_gid_type, -1)
NEGATIVE(ibv_get_pkey_index, -1)
ERROR_NUMBER(ibv_query_port_speed)
NEGATIVE(efadv_get_max_sq_depth, -EOPNOTSUPP)
NEGATIVE(efadv_get_max_rq_depth, -EOPNOTSUPP)

/* Verbs that an EFA NIC does not support either. */
NO_OBJECT(ibv_create_srq)
NO_OBJECT(ibv_create_ah_from_wc)
NEGATIVE(ibv_init_ah_from_wc, -1)
NEGATIVE(ibv_resolve_eth_l2_from_gid, -1)
ERROR_NUMBER(ibv_resize_cq)
ERROR_NUMBER(ibv_attach_mcast)
ERROR_NUMBER(ibv_detach_mcast)
ERROR_NUMBER(ibv_query_ece)
ERROR_NUMBER(ibv_set_ece)
