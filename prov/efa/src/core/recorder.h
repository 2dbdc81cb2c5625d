/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What this process tells `efa-trace record`. Without a recorder, nothing here does anything. */

#ifndef EFA_TP_RECORDER_H
#define EFA_TP_RECORDER_H

#include "core/base.h"

/*
 * Has the recorder add this process to its session, unless it has done so. LTTng
 * calls back meanwhile, so the set-up lock must not be held, here or below.
 */
void efa_tp_recorder_join(void);

void efa_tp_recorder_domain(const struct efa_tp_domain_info *domain);
void efa_tp_recorder_card(const struct efa_tp_card_info *card);
void efa_tp_recorder_packets_hidden(void);
void efa_tp_recorder_error(void);

/* Returns zeros, which the recorder can read if it needs to, or NULL for lack of memory. */
struct efa_tp_pending *efa_tp_recorder_table(void);
void efa_tp_recorder_table_free(struct efa_tp_pending *table);

/* Returns zeros for the counts of the object `id`, or NULL if they are not to be kept. */
struct efa_tp_tally *efa_tp_recorder_tally(uint32_t id, const struct efa_tp_domain_info *domain);

/* Its memory stays, for a thread that is still counting. */
void efa_tp_recorder_tally_close(struct efa_tp_tally *tally);

/* Under the set-up lock, in a forked child: its tables and tallies become its own, and empty. */
void efa_tp_recorder_forget(void);

#endif /* EFA_TP_RECORDER_H */
