/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Wraps an address vector (AV), to trace which address each fi_addr_t stands for. */

#ifndef EFA_TP_FABRIC_AV_H
#define EFA_TP_FABRIC_AV_H

#include "fabric/types.h"

void efa_tp_av_wrap(struct efa_tp_domain *domain, struct fid_av *fid,
		    const struct fi_av_attr *attr);

/* Returns the AV's ID in the trace, or 0 if the AV is not wrapped. */
uint32_t efa_tp_av_id(const struct fid *fid);

/*
 * Formats an address as fi_av_straddr() does, or as "" if that fails. A peer's address and an
 * endpoint's own both go through here, so that a reader of the trace can compare them as text.
 */
void efa_tp_av_straddr(struct fid_av *av, const void *address, char text[EFA_TP_NAME_SIZE]);

/* Converts an fi_addr_t to the field `peer`. FI_ADDR_UNSPEC becomes EFA_TP_NONE32. */
static inline uint32_t efa_tp_av_index(fi_addr_t addr)
{
	return addr <= INT32_MAX ? addr : EFA_TP_NONE32;
}

#endif /* EFA_TP_FABRIC_AV_H */
