/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The table of rules. A file defines RULE() and then includes this, so there is no include guard.
 *
 *   RULE(kind, stage, function, .needs = ..., .uses = ...)
 *
 * struct doctor_rule describes the columns. One rule's file defines each kind with FINDING_KIND(),
 * and several rules may report the same kind. The rules run from top to bottom, and each can query
 * the findings of those above it. Findings of equal severity and stage are shown in this order too.
 */

/* clang-format off */

/* Calls and operations that failed. */
RULE(setup_failed, STAGE_SETUP, find_setup_failures,
     .needs = EVIDENCE_SETUP)
RULE(not_efa, STAGE_SETUP, find_other_providers,
     .needs = EVIDENCE_SETUP)
RULE(peer_unreachable, STAGE_NETWORK, find_unreachable_peers,
     .needs = EVIDENCE_ERRORS, .uses = EVIDENCE_PACKETS)
RULE(peer_unreachable, STAGE_NETWORK, find_undelivered_first_messages,
     .needs = EVIDENCE_FINAL_STATE, .uses = EVIDENCE_POLLING | EVIDENCE_PACKETS)
RULE(peer_lost, STAGE_NETWORK, find_lost_peers,
     .needs = EVIDENCE_ERRORS, .uses = EVIDENCE_PACKETS)
RULE(peer_lost, STAGE_NETWORK, find_undelivered_later_messages,
     .needs = EVIDENCE_FINAL_STATE, .uses = EVIDENCE_POLLING | EVIDENCE_PACKETS)
RULE(peer_lost, STAGE_NETWORK, find_unanswered_rma,
     .needs = EVIDENCE_FINAL_STATE | EVIDENCE_POLLING)
RULE(completion_error, STAGE_ERROR, find_completion_errors,
     .needs = EVIDENCE_ERRORS, .uses = EVIDENCE_PACKETS)
RULE(completion_error, STAGE_ERROR, find_refused_calls,
     .needs = EVIDENCE_ERRORS)
RULE(rnr_storm, STAGE_ERROR, find_rnr_errors,
     .needs = EVIDENCE_ERRORS)

/* Queues and buffers that ran out. */
RULE(backpressure, STAGE_QUEUE, find_spins,
     .needs = EVIDENCE_ERRORS, .uses = EVIDENCE_POLLING | EVIDENCE_WHOLE_RUN)
RULE(rnr_storm, STAGE_BUFFERS, find_rnr_storms,
     .needs = EVIDENCE_ERRORS, .uses = EVIDENCE_PACKETS | EVIDENCE_WHOLE_RUN)
RULE(unexpected_flood, STAGE_BUFFERS, find_past_floods,
     .needs = EVIDENCE_MESSAGES | EVIDENCE_OPS, .uses = EVIDENCE_WHOLE_RUN)
RULE(unexpected_flood, STAGE_BUFFERS, find_unreceived_floods,
     .needs = EVIDENCE_MESSAGES | EVIDENCE_FINAL_STATE)

/* Hangs that MPI calls explain. */
RULE(collective_mismatch, STAGE_MISMATCH, find_different_collectives,
     .needs = EVIDENCE_FINAL_STATE)
RULE(collective_mismatch, STAGE_MISMATCH, find_skipped_collectives,
     .needs = EVIDENCE_FINAL_STATE)
RULE(unmatched_message, STAGE_MISMATCH, find_missed_sends,
     .needs = EVIDENCE_FINAL_STATE)
RULE(rank_exited, STAGE_MISMATCH, find_early_finalizes,
     .needs = EVIDENCE_FINAL_STATE)
RULE(no_progress, STAGE_MISMATCH, find_ranks_outside_mpi,
     .needs = EVIDENCE_FINAL_STATE)
RULE(deadlock, STAGE_MISMATCH, find_cycles_of_calls,
     .needs = EVIDENCE_FINAL_STATE)
RULE(deadlock, STAGE_MISMATCH, find_wildcards_without_sender,
     .needs = EVIDENCE_FINAL_STATE)

/* Other hangs. The rules for waits come last, since they ask whether a cause has been found. */
RULE(open_batch, STAGE_BATCH, find_open_batches,
     .needs = EVIDENCE_FINAL_STATE, .uses = EVIDENCE_OPS)
RULE(unmatched_message, STAGE_MISMATCH, find_unmatched_messages,
     .needs = EVIDENCE_MESSAGES | EVIDENCE_FINAL_STATE, .uses = EVIDENCE_OPS,
     .yields_to_calls = true)
RULE(no_progress, STAGE_NOT_POLLING_FOR_OTHERS, find_unpolled_work,
     .needs = EVIDENCE_FINAL_STATE | EVIDENCE_POLLING,
     .yields_to_calls = true)
RULE(rank_exited, STAGE_CRASH, find_exited_ranks,
     .needs = EVIDENCE_FINAL_STATE, .uses = EVIDENCE_EXITS)
RULE(deadlock, STAGE_DEADLOCK, find_deadlocks,
     .needs = EVIDENCE_FINAL_STATE, .uses = EVIDENCE_OPS | EVIDENCE_POLLING,
     .yields_to_calls = true)
RULE(no_progress, STAGE_NOT_POLLING_FOR_OTHERS, find_roots_not_polling,
     .needs = EVIDENCE_FINAL_STATE | EVIDENCE_POLLING, .uses = EVIDENCE_OPS,
     .yields_to_calls = true)
RULE(late_sender, STAGE_LATENESS, find_roots_not_sending,
     .needs = EVIDENCE_FINAL_STATE, .uses = EVIDENCE_OPS,
     .yields_to_calls = true)
RULE(unfinished_op, STAGE_WAIT, find_stuck_waits,
     .needs = EVIDENCE_FINAL_STATE, .uses = EVIDENCE_OPS | EVIDENCE_POLLING,
     .yields_to_calls = true)
RULE(unfinished_op, STAGE_WAIT, find_stuck_calls,
     .needs = EVIDENCE_FINAL_STATE)
RULE(unfinished_op, STAGE_WAIT, find_standstills,
     .needs = EVIDENCE_FINAL_STATE, .uses = EVIDENCE_OPS,
     .yields_to_calls = true)
RULE(unfinished_op, STAGE_WAIT, find_abandoned_ops,
     .needs = EVIDENCE_FINAL_STATE, .uses = EVIDENCE_OPS,
     .yields_to_calls = true)

/* Lost time. */
RULE(straggler, STAGE_STRAGGLER, find_slow_ranks_by_pauses,
     .needs = EVIDENCE_MESSAGES | EVIDENCE_OPS, .uses = EVIDENCE_WHOLE_RUN)
RULE(late_receiver, STAGE_LATENESS, find_late_receivers,
     .needs = EVIDENCE_MESSAGES | EVIDENCE_OPS, .uses = EVIDENCE_WHOLE_RUN)
RULE(late_sender, STAGE_LATENESS, find_late_senders,
     .needs = EVIDENCE_MESSAGES | EVIDENCE_OPS, .uses = EVIDENCE_WHOLE_RUN)
RULE(late_receiver, STAGE_LATENESS, find_possibly_late_receivers,
     .needs = EVIDENCE_MESSAGES | EVIDENCE_OPS, .uses = EVIDENCE_WHOLE_RUN)
RULE(late_sender, STAGE_LATENESS, find_possibly_late_senders,
     .needs = EVIDENCE_MESSAGES | EVIDENCE_OPS, .uses = EVIDENCE_WHOLE_RUN)
RULE(no_progress, STAGE_NOT_POLLING_FOR_SELF, find_late_pollers,
     .needs = EVIDENCE_MESSAGES | EVIDENCE_OPS, .uses = EVIDENCE_WHOLE_RUN)
RULE(straggler, STAGE_NETWORK, find_slow_nics,
     .needs = EVIDENCE_LATENCIES)
RULE(retransmits, STAGE_NETWORK, find_retransmits,
     .needs = EVIDENCE_HW_COUNTERS | EVIDENCE_TRAFFIC, .uses = EVIDENCE_LATENCIES)
RULE(straggler, STAGE_STRAGGLER, find_slow_ranks_by_recv_times,
     .needs = EVIDENCE_RECV_TIMES)
RULE(registration_churn, STAGE_QUEUE, find_registration_churn,
     .needs = EVIDENCE_SETUP)
RULE(nic_imbalance, STAGE_QUEUE, find_nic_imbalance,
     .needs = EVIDENCE_TRAFFIC, .uses = EVIDENCE_MESSAGES)

/* What the trace itself lacks. */
RULE(incomplete_trace, STAGE_TRACE, find_gaps_in_trace,
     .needs = EVIDENCE_SETUP)

/* clang-format on */
