/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Connects a wrapper to its node's recorder, and starts the recorder if none is running. */

#ifndef RECORD_CLIENT_CONNECTION_H
#define RECORD_CLIENT_CONNECTION_H

#include "base/text.h"
#include "ipc/message.h"
#include "record/client/job_identity.h"

struct recorder_connection {
	struct recorder_config config;
	/* The socket. The recorder keeps recording for as long as any wrapper is connected. */
	int fd;
	/* The recorder's reply to EFA_TP_HELLO. */
	struct efa_tp_message hello_reply;
};

/*
 * Claims a directory for `output`, and connects. The caller fills in `config.settings` and
 * `config.command`. Once this returns true, the LTTng session is running.
 */
bool connection_open(struct recorder_connection *connection, const char *output,
		     const struct job_identity *job, struct errmsg *errmsg);

#endif /* RECORD_CLIENT_CONNECTION_H */
