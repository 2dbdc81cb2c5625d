/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The messages from this process to the recorder of `efa-trace record`. Without a recorder, these
 * functions do nothing.
 *
 * Never call them with the setup lock held: before the recorder replies, it may make LTTng call
 * back into this process for a state dump.
 */

#ifndef EFA_TP_CORE_RECORDER_H
#define EFA_TP_CORE_RECORDER_H

#include "core/base.h"
#include "ipc/message.h"

/* Asks the recorder to add this process to its session, unless that has been done. */
void efa_tp_recorder_join(void);

void efa_tp_recorder_report_domain(const struct efa_tp_domain_info *domain);

/* Waits until the recorder has sampled the NIC's hardware counters. */
void efa_tp_recorder_report_nic(const struct efa_tp_nic_info *nic);

/* Reports that data path direct hides the packets of an endpoint whose CQs cannot be followed. */
void efa_tp_recorder_report_data_path_direct(void);

/* Waits until the recorder has seen the libraries that are loaded. */
void efa_tp_recorder_report_mpi_callers(void);

/* Reports the process's first error completion to a flight recorder. Later calls do nothing. */
void efa_tp_recorder_report_error(void);

/* Returns whether the recorder's reply to this process had any of these EFA_TP_JOINED_* bits. */
bool efa_tp_recorder_joined_with(int flags);

/* Each returns the descriptor of new shared memory that the recorder reads, or -1. */
int efa_tp_recorder_request_pending(void);
int efa_tp_recorder_request_mpi(void);
int efa_tp_recorder_request_counters(uint32_t id, const struct efa_tp_domain_info *domain);

#endif /* EFA_TP_CORE_RECORDER_H */
