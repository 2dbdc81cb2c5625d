/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Pairs each operation's start with its completion, and emits a struct op to the sinks. Passes both
 * on to sends.c or recvs.c.
 */

#ifndef FABRIC_OPS_H
#define FABRIC_OPS_H

#include "model/fabric/state.h"

/* For efa:op_send, efa:op_recv and the other events of a call that libfabric accepted. */
void ops_start(struct ep_state *ep, const struct event *event, enum op_kind kind);

/* For efa:op_end and efa:op_error, or with `is_remote_write` for efa:op_remote_write. */
void ops_complete(struct ep_state *ep, const struct event *event, bool is_remote_write);

/* For efa:record_pending, by which the recorder lists an operation that was pending. */
void ops_confirm_pending(struct ep_state *ep, const struct event *event);

/* Emits the operations that never completed, and frees all. The endpoints must be closed. */
void ops_finish(struct host_replay *replay);

/* Reports that the process waited for `op`, which may be NULL, if that took PAUSE_NS or more. */
void ops_report_wait(const struct ep_state *ep, const struct op *op, struct span span);

#endif /* FABRIC_OPS_H */
