/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads the header of a packet of EFA's RDM protocol, version 4. */

#ifndef EFA_TP_VERBS_RDM_HEADER_H
#define EFA_TP_VERBS_RDM_HEADER_H

#include "core/base.h"

/*
 * Returns whether a buffer is one of the provider's own packets, and therefore host memory that
 * starts with a header. libfabric uses the address of its packet entry as wr_id, with a generation
 * in the low bits, and the packet follows that entry. An application's buffer, which may be GPU
 * memory, is elsewhere.
 */
static inline bool efa_tp_is_rdm_packet(uint64_t wr_id, uint64_t buffer)
{
	return wr_id && buffer - wr_id - 1 < 256;
}

/*
 * Sets the packet's type, tag and IDs from the first `len` bytes at `header`. Changes nothing if
 * those bytes are no valid header. Never reads the payload.
 */
void efa_tp_rdm_header_parse(struct efa_tp_packet *pkt, const uint8_t *header, size_t len);

/* If the header holds its sender's raw address, sets `gid` and `qkey` and returns true. */
bool efa_tp_rdm_header_source(struct efa_tp_packet *pkt, const uint8_t *header, size_t len);

/* Returns whether packets of this type are sent by posting an operation of this kind. */
bool efa_tp_rdm_type_sent_by(uint8_t type, enum efa_tp_kind kind);

#endif /* EFA_TP_VERBS_RDM_HEADER_H */
