/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The readings of `record --level counters`, as what each added to the one before. So a copy adds
 * nothing, and a range of time has what the readings within it added.
 */

#ifndef COUNTERS_SAMPLES_H
#define COUNTERS_SAMPLES_H

#include "model/sink/records.h"
#include "model/counters/timings.h"

/* Counters have one kind more than enum op_kind: a peer's write with immediate data. */
#define COUNTED_REMOTE_WRITE OP_KINDS
#define COUNTED_KINDS (OP_KINDS + 1)

/* "unknown" for OP_UNKNOWN. */
const char *counted_kind_name(unsigned int kind);

/* Whether it is the arrival of a message, and not something that the endpoint began. */
static inline bool counted_is_arrival(unsigned int kind)
{
	return kind == OP_RECV || kind == COUNTED_REMOTE_WRITE;
}

/*
 * In each of these, what a queue has counted goes to one of its process's endpoints. Where the
 * setup lacks that, it is one that has the number PEER_UNSPEC, and no host.
 */

/* What a reading added to one row, by size or else by peer. */
struct traffic_delta {
	/* `peer` is NULL if it is not known, and for all that share a row. */
	const struct endpoint *endpoint, *peer;
	/* They were counted within this time. */
	struct span span;
	/* The largest, or NO_SIZE. */
	uint64_t size;
	uint64_t count, bytes, errors;
	struct timings timings;
	uint8_t kind;
	/* Their queue's format has none, so `bytes` says nothing. */
	bool lacks_lengths;
};

/* Those with one code. Unless they are known to be of one peer, `peer` is that of the first. */
struct error_delta {
	const struct endpoint *endpoint, *peer;
	/* From the first of the whole run to the latest. */
	struct span span;
	uint64_t count;
	/* `status` is NO_STATUS for those that share a row. */
	int32_t status, vendor;
	uint8_t kind;
	bool is_refusal;
};

struct eagain_delta {
	uint64_t count, calls;
	int64_t duration, longest;
	/* The latest. Unless `peer_has_answered`, no operation for its peer has ever completed. */
	struct span span;
	const struct endpoint *peer;
	bool peer_has_answered;
};

struct pending_summary {
	uint64_t count;
	struct op oldest;
	bool peer_has_answered;
};

/* How an endpoint stood at its last reading, whatever the range. Times may be NO_TIME. */
struct final_sample {
	const struct endpoint *endpoint;
	/*
	 * Without `is_last`, the trace lacks what came after; with `is_torn`, a part of this one.
	 */
	bool is_last, is_torn;
	/* It is not that endpoint's own, but a queue's of its process. */
	bool is_of_cq;
	/* The reading; the first and the latest completion; the process's latest poll. */
	int64_t time, first, latest, polled;
	/* A reading that showed operations which bring no completion, and nothing else. */
	int64_t injected;
	/* All that have taken a number. */
	uint64_t calls;
	struct pending_summary pending[OP_KINDS];

	/* These, and the sums of `spins`, are of the range. `covered` is set if it has readings. */
	uint64_t samples, posted;
	struct span covered;
	struct eagain_delta spins[OP_KINDS];
	/* At either end of it, some rows by peer were waiting for their turn. */
	bool has_stale_peers;
};

/*
 * Each may be NULL. All of one host go to one part, in the same order in every run. An endpoint's
 * outcome comes after all else of it, and `host` after all of a host.
 */
struct counter_sink {
	void (*by_size)(void *part, const struct traffic_delta *transfers);
	void (*by_peer)(void *part, const struct traffic_delta *transfers);
	void (*errors)(void *part, const struct error_delta *failures);
	void (*final_sample)(void *part, const struct final_sample *final);
	void (*host)(void *part);
};

#endif /* COUNTERS_SAMPLES_H */
