/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The part of the replay's state that belongs to cq_reads.c. */

#ifndef FABRIC_CQ_READS_STATE_H
#define FABRIC_CQ_READS_STATE_H

#include "model/sink/records.h"

/* What the completions so far show about the reads of one CQ. A time that is not known is 0. */
struct cq_reads {
	/* When the latest completion was read. */
	int64_t last_completion;
	/* A read at this time or later found the CQ empty, as END_AFTER_IDLE proves. */
	int64_t empty_at;
	/* The same, but it may also follow from polls of the domain that gave no completion. */
	int64_t seemed_empty_at;
	/* Until this time, several threads may be reading, so that their events are out of order.
	 */
	int64_t shared_until;
	/* The thread that read the latest completion. */
	int32_t tid;
};

struct ep_cq_reads {
	/* Only the first endpoint on a CQ uses this, for all of them. */
	struct cq_reads rx;
	/* Only if the endpoint transmits on another CQ than it receives on. */
	struct cq_reads tx;
	/* The provider's reads of the NIC's CQ, as far as they complete the endpoint's packets. */
	struct cq_reads packets;
	/* The packet that is being timed, unless its `endpoint` is NULL, and its field `wr`. */
	struct packet_time timed;
	uint32_t timed_wr;
};

#endif /* FABRIC_CQ_READS_STATE_H */
