/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Turns a send and the receive that took it into a struct message for the sinks. */

#ifndef MATCH_MESSAGE_H
#define MATCH_MESSAGE_H

#include "model/match/state.h"

/* `msg` must have its send, and still be pending. */
void message_report(struct pending_msg *msg, const struct match_event *receive);

#endif /* MATCH_MESSAGE_H */
