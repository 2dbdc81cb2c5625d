/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The latencies of each endpoint's messages, by size. They show a slow NIC. */

#ifndef DOCTOR_EVIDENCE_LATENCY_STATS_H
#define DOCTOR_EVIDENCE_LATENCY_STATS_H

#include "base/pack.h"
#include "model/topology/job.h"

/* Class N has the sizes of up to 4^N bytes. */
#define LATENCY_SIZE_CLASSES 33

static inline unsigned int latency_size_class(uint64_t bytes)
{
	return bytes > 1 ? (65 - __builtin_clzll(bytes - 1)) / 2 : 0;
}

struct latency_stats {
	/* The endpoint whose NIC moved the data, by sending or by reading it. */
	const struct endpoint *endpoint;
	unsigned int size_class;
	uint64_t count;
	int64_t min_ns, total_ns;
	/*
	 * Each time ends when the sender read its completion. Otherwise it ends when the receiver
	 * did, and only messages whose receive was already posted count.
	 */
	bool ends_at_sender;
};

/* `sum` takes the endpoint and the size class of `part`. */
void latency_stats_sum(struct latency_stats *sum, const struct latency_stats *part);

/* Here and below, `table` holds struct latency_stats by endpoint and size class, and owns them. */
void latency_stats_add(struct hash_table *table, const struct latency_stats *part);

/* Adds all of `part` to `table`, and frees `part`. */
void latency_stats_merge(struct hash_table *table, struct hash_table *part);

/* Unpacking adds to `table`. */
void latency_stats_pack(struct packer *packer, const struct job *job, struct hash_table *table);

#endif /* DOCTOR_EVIDENCE_LATENCY_STATS_H */
