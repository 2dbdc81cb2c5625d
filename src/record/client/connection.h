/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How a wrapper finds its node's recorder, or starts it. */

#ifndef RECORD_CLIENT_CONNECTION_H
#define RECORD_CLIENT_CONNECTION_H

#include "base/text.h"
#include "ipc/message.h"
#include "record/client/job_identity.h"

struct meeting {
	struct order order;
	/* The recorder records for as long as any wrapper holds one of these open. */
	int link;
	/* Its answer to EFA_TP_HELLO. */
	struct efa_tp_message welcome;
};

/* The caller fills in order.settings and order.command. Once this returns, the session runs. */
bool meeting_join(struct meeting *meeting, const char *output, const struct job *job,
		  struct errmsg *errmsg);

#endif /* RECORD_CLIENT_CONNECTION_H */
