/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How a wrapper finds its node's recorder, or starts it. */

#ifndef RECORD_CLIENT_CONNECTION_H
#define RECORD_CLIENT_CONNECTION_H

#include "base/text.h"
#include "ipc/message.h"
#include "record/client/job_identity.h"

struct recorder_connection {
	struct recorder_config config;
	/* The recorder records for as long as any wrapper holds one of these open. */
	int fd;
	/* Its answer to EFA_TP_HELLO. */
	struct efa_tp_message hello_reply;
};

/* The caller fills in order.settings and order.command. Once this returns, the session runs. */
bool connection_open(struct recorder_connection *connection, const char *output,
		     const struct job_identity *job, struct errmsg *errmsg);

#endif /* RECORD_CLIENT_CONNECTION_H */
