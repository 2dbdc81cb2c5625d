/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The records that analyses get from a trace's counters, as `record --level counters` writes them.
 *
 * A "sample" is the value of all of one endpoint's counters at one time. It is written as several
 * efa:count_* events, of which efa:count_endpoint is the last. Each of the others has one "row" of
 * counters, such as that of the sends to one peer. Counters are totals since the endpoint opened.
 *
 * reader.c sorts the events by endpoint, and delta.c works out what each sample adds to the one
 * before. So a repeated sample adds nothing, and a range of time has what its samples added.
 * Times are on the aligned clock.
 */

#ifndef COUNTERS_SAMPLES_H
#define COUNTERS_SAMPLES_H

#include "base/histogram.h"
#include "model/sink/records.h"

/* Counters have one kind beyond enum op_kind: a peer's write with immediate data. */
#define COUNTED_REMOTE_WRITE OP_KINDS
#define COUNTED_KINDS (OP_KINDS + 1)

/* Returns "unknown" for OP_UNKNOWN. */
const char *counted_kind_name(unsigned int kind);

/* Whether the kind counts messages that arrived, and not operations that the endpoint began. */
static inline bool counted_is_arrival(unsigned int kind)
{
	return kind == OP_RECV || kind == COUNTED_REMOTE_WRITE;
}

/*
 * A CQ has counters of its own, for completions that cannot be traced to an endpoint. In the
 * records below, those are attributed to one of its process's endpoints. If the setup events lack
 * the endpoint, `endpoint` is a placeholder with the number PEER_UNSPEC and no host.
 */

/* What one sample added to a row by size or a row by peer. */
struct traffic_delta {
	const struct endpoint *endpoint;
	/* NULL in a row by size, for an unknown peer, and in the row that further peers share. */
	const struct endpoint *peer;
	/* The operations were counted within this time. */
	struct span span;
	/* In a row by size: the largest length that belongs in it. Otherwise NO_SIZE. */
	uint64_t size;
	/* The number of operations. */
	uint64_t count;
	/* The sum of their lengths. */
	uint64_t bytes;
	/* The number that failed. Only rows by peer count these. */
	uint64_t errors;
	/* The times from call to completion. The buckets are valid only during the callback. */
	struct histogram times;
	/* An enum op_kind, or COUNTED_REMOTE_WRITE. */
	uint8_t kind;
	/* The CQ's format has no length, so `bytes` is incomplete. */
	bool lacks_lengths;
};

/* The operations of one kind that failed with one error code within the range of time. */
struct error_delta {
	const struct endpoint *endpoint;
	/* Their peer, if the rows by peer show it. Otherwise the first failure's peer, or NULL. */
	const struct endpoint *peer;
	/* From the first such failure of the whole run to the latest in the range. */
	struct span span;
	uint64_t count;
	/* The error number, or NO_STATUS in the row that further codes share. */
	int32_t status;
	/* The completion's `prov_errno`. */
	int32_t vendor;
	/* An enum op_kind. */
	uint8_t kind;
	/* The call itself returned the error. Otherwise a completion had it. */
	bool is_refusal;
};

/* The calls of one kind that returned -FI_EAGAIN. A "spin" is a run of such calls in a row. */
struct eagain_delta {
	/* The number of spins. */
	uint64_t count;
	/* The number of calls in all spins. */
	uint64_t calls;
	/* The time in all spins, in ns. */
	int64_t duration;
	/* The longest spin, in ns. */
	int64_t longest;
	/* The latest spin, even if it is outside the range of time. */
	struct span span;
	/* The peer of the latest spin, or NULL. */
	const struct endpoint *peer;
	/* Some operation to or from that peer has completed. */
	bool peer_has_answered;
};

/* The operations of one kind that were pending at a sample. */
struct pending_summary {
	uint64_t count;
	/* The one that began first, if `count` is not 0. */
	struct op oldest;
	/* Some operation to or from the oldest's peer has completed. */
	bool peer_has_answered;
};

/* The pending receives, with those apart that may be a runtime's standing buffers. */
struct pending_recvs {
	/* How many accept any message: they have no tag and no source. */
	uint64_t any_count;
	/* The other receives. */
	struct pending_summary others;
	/* An older trace does not tell them apart: `any_count` is 0, and `others` has them all. */
	bool is_unsplit;
};

/* An endpoint's state at the latest sample in the trace, and its totals. Times may be NO_TIME. */
struct final_sample {
	const struct endpoint *endpoint;
	/* The counters are not the endpoint's own, but those of a CQ of its process. */
	bool is_of_cq;

	/* At the latest sample, whatever the range of time. */

	/* When the sample was taken. */
	int64_t time;
	/* The recorder marked it as the last. Otherwise the trace lacks what came after it. */
	bool is_last;
	/* Some of its events are missing. */
	bool is_partial;
	/* When the endpoint's first successful completion was read. */
	int64_t first_completion;
	/* When its latest successful completion was read. */
	int64_t last_completion;
	/* When its process last polled. */
	int64_t last_poll;
	/* The latest sample that added only operations without a completion, as by fi_inject(). */
	int64_t last_inject;
	/* All calls that start an operation, including those that failed or returned -FI_EAGAIN. */
	uint64_t calls;
	/* By enum op_kind. */
	struct pending_summary pending[OP_KINDS];
	/* The receives of `pending[OP_RECV]`. */
	struct pending_recvs recvs;

	/* Within the range of time. */

	/* The number of samples. */
	uint64_t sample_count;
	/* The time that those samples account for, if there are any. */
	struct span covered;
	/* The number of receives that were posted. */
	uint64_t posted_recvs;
	/* By enum op_kind. */
	struct eagain_delta eagain[OP_KINDS];
	/* At either end of `covered`, the recorder had put off writing some rows by peer. */
	bool has_stale_peers;
};

/*
 * Any callback may be NULL. All records of one host go to one `part`, in the same order in every
 * run.
 */
struct counter_sink {
	/* These two get the same operations, grouped in two ways. */
	void (*by_size)(void *part, const struct traffic_delta *transfers);
	void (*by_peer)(void *part, const struct traffic_delta *transfers);
	void (*errors)(void *part, const struct error_delta *failures);
	/* Comes after all other records of the endpoint. */
	void (*final_sample)(void *part, const struct final_sample *final);
	/* Comes after all records of a host. */
	void (*host)(void *part);
};

#endif /* COUNTERS_SAMPLES_H */
