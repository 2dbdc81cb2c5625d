/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* All that the doctor keeps of a trace: what is still open at its end, and sums of the rest. */

#ifndef DOCTOR_EVIDENCE_H
#define DOCTOR_EVIDENCE_H

#include "analysis/doctor/pair_stats.h"
#include "analysis/doctor/thresholds.h"
#include "base/parallel.h"

/* A longer message needs both its ends to poll. It is libfabric's default. */
#define LONG_MESSAGE 65536

/* What only counters tell of an endpoint. A time is 0 if there has been no such thing. */
struct ep_samples {
	/* Its last reading; first completion; latest call or completion; latest poll. */
	int64_t seen, first, active, polled;
	uint64_t calls, pending_receives;
	/* Its receives that were timed, and what they took, but for the longest few. */
	uint64_t receives;
	int64_t received_in;
	/* The number of its oldest pending send, if that is short; its peer has answered before. */
	uint64_t short_send;
	bool was_answered;
	/* Some sender keeps it waiting longer than others do; the trace lacks its last reading. */
	bool awaits_some, is_cut_short;
};

/* Patterns of an endpoint's peeks, as in efa:wait_peek. The last stands for all further ones. */
#define PEEKS_MAX 17

/* Of one endpoint, as its host tells. */
struct ep_stats {
	struct op *open;
	size_t open_count;
	/* For each pattern, the peeks that have found nothing: from the first to the latest. */
	struct op *peeks;
	size_t peek_count;
	/* The trace has an efa:wait_peek of it. */
	bool sums_peeks;
	/* The latest send and the latest receive that was posted. */
	struct post {
		uint64_t number;
		int64_t time;
		/* It had FI_MORE, and no completion. */
		bool is_open;
		struct op op;
	} latest[2];
	/*
	 * When the latest rounds began, as a ring. One begins with the end of a receive that was
	 * posted in the round before, so a batch is one round.
	 */
	int64_t rounds[REPEATS];
	uint64_t round_count;
	/* When the latest receive that has succeeded was posted. */
	int64_t served;
	/* Operations that have ended; their bytes, other than through shared memory. */
	uint64_t ended, bytes, maybe_ended;
	int64_t counted_pause;
	struct ep_samples counted;
};

/* Whether so many rounds, up to REPEATS, have begun since then. */
static inline bool has_rounds_since(const struct ep_stats *doings, uint64_t rounds, int64_t time)
{
	return doings->round_count >= rounds &&
	       doings->rounds[(doings->round_count - rounds) % REPEATS] > time;
}

/* The same, as its joiner tells. */
struct mail {
	struct unreceived_msg *unreceived;
	size_t unreceived_count;
	/* By account, so that no time is counted twice. */
	int64_t counted_until[PAIR_KINDS];
	char padding[CACHE_LINE];
};

/* The messages of about one size that an endpoint sent or read, whose receives were there before
 * them. */
struct latency_stats {
	const struct endpoint *endpoint;
	/* They have up to 4 to the power of this bytes. */
	unsigned int size;
	uint64_t count;
	int64_t least, total;
};

static inline unsigned int speed_size(uint64_t bytes)
{
	return bytes > 1 ? (65 - __builtin_clzll(bytes - 1)) / 2 : 0;
}

void speed_add(struct latency_stats *speed, const struct latency_stats *part);
void speeds_add(struct hash_table *speeds, const struct latency_stats *part);

/* What a process had registered when its setup first failed. */
struct mr_usage {
	uint64_t regions, bytes;
};

struct evidence {
	/* By endpoint. */
	struct ep_stats *doings;
	struct mail *mail;
	struct hash_table accounts, speeds;
	/* By process.number: how often each buffer has been registered. */
	struct hash_table *registered;
	struct mr_usage *holdings;
	const struct activity *activities;
	const struct model *model;
	/* One for each thread, which hold the arrays above. */
	struct arena *arenas;
};

static inline const struct process *process_if(const struct endpoint *endpoint)
{
	return endpoint ? process_of(endpoint) : NULL;
}

static inline const char *nic_if(const struct endpoint *endpoint)
{
	return endpoint ? endpoint->domain->nic : NULL;
}

void evidence_start(struct evidence *evidence, const struct model *model);
/* Takes in what one thread has gathered, and frees that. */
void evidence_merge(struct evidence *evidence, struct hash_table *accounts,
		    struct hash_table *speeds);

/* traced.c: runs the model. */
void evidence_from_events(struct evidence *evidence, struct model *model,
			  const struct sink_list *others);
/* counted.c: the same from counters. The leader completes it with what the setup events tell. */
void evidence_from_counters(struct evidence *evidence, struct model *model);
void counted_complete(struct evidence *evidence, const struct evidence *of_events);
/* dossier.c: brings that of all members to the leader. */
void evidence_reduce(struct evidence *evidence);
void evidence_free(struct evidence *evidence);

#endif /* DOCTOR_EVIDENCE_H */
