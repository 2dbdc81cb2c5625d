/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Converts a CQ entry to the same event that the verbs wrappers make of a work completion. */

#ifndef EFA_TP_DIRECT_COMPLETION_H
#define EFA_TP_DIRECT_COMPLETION_H

#include "direct/rings.h"
#include "verbs/pkt_event.h"

/* Leaves out the packet's header. `has_gids`: the CQ's entries have the GID of an unknown sender.
 */
void efa_tp_completion_describe(struct efa_tp_pkt_event *event, const struct efa_tp_qp *qp,
				const struct efa_tp_cqe *cqe, bool has_gids);

#endif /* EFA_TP_DIRECT_COMPLETION_H */
