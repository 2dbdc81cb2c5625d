/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What this process tells `efa-trace record`. Without a recorder, nothing here does anything. */

#ifndef EFA_TP_CORE_RECORDER_H
#define EFA_TP_CORE_RECORDER_H

#include "core/base.h"
#include "ipc/message.h"

/*
 * Has the recorder add this process to its session, unless it has done so. LTTng
 * calls back meanwhile, so the setup lock must not be held, here or below.
 */
void efa_tp_recorder_join(void);

void efa_tp_recorder_report_domain(const struct efa_tp_domain_info *domain);
void efa_tp_recorder_report_nic(const struct efa_tp_nic_info *nic);
void efa_tp_recorder_report_data_path_direct(void);
void efa_tp_recorder_report_error(void);

/* Whether this process has joined with any of these EFA_TP_JOINED_* bits. */
bool efa_tp_recorder_joined_with(int flags);

/* Each returns the descriptor of new memory that the recorder reads, or -1. */
int efa_tp_recorder_request_pending(void);
int efa_tp_recorder_request_counters(uint32_t id, const struct efa_tp_domain_info *domain);

#endif /* EFA_TP_CORE_RECORDER_H */
