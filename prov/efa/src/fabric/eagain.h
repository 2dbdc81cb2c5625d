/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Summarizes a spin on -FI_EAGAIN as one efa:wait_busy event. A spin is a series of calls, in one
 * direction of an endpoint, that all returned -FI_EAGAIN.
 */

#ifndef EFA_TP_FABRIC_EAGAIN_H
#define EFA_TP_FABRIC_EAGAIN_H

#include "core/fid_state.h"

struct efa_tp_eagain_spin {
	/* The number of refused calls, or 0 if there is no spin now. */
	_Atomic uint64_t calls;
	/* When the first refused call began. */
	_Atomic uint64_t since;
	/* When the latest refused call returned. */
	_Atomic uint64_t last;
	/* The ns after `since` at which to report next that the spin goes on. */
	_Atomic uint64_t report_after;
	/* The peer of the first refused call. */
	_Atomic uint32_t peer;
	/* The enum efa_tp_kind of the first refused call. */
	_Atomic uint8_t kind;
};

/* Counts a call that began at `start` and returned -FI_EAGAIN. */
void efa_tp_eagain_add(struct efa_tp_eagain_spin *spin, struct efa_tp_fid_state *ep_state,
		       const struct efa_tp_op *op, uint64_t start);

/* Ends the spin, if any. `op` is the operation that was accepted, or 0 if the endpoint closes. */
void efa_tp_eagain_end(struct efa_tp_eagain_spin *spin, struct efa_tp_fid_state *ep_state,
		       uint32_t op);

#endif /* EFA_TP_FABRIC_EAGAIN_H */
