/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* All that the doctor keeps of a trace: what is still open at its end, and sums of the rest. */

#ifndef DOCTOR_EVIDENCE_H
#define DOCTOR_EVIDENCE_H

#include "analysis/doctor/accounts.h"
#include "analysis/doctor/thresholds.h"

/* A longer message needs both its ends to poll. It is libfabric's default. */
#define LONG_MESSAGE 65536

/* Of one endpoint, as its host tells. */
struct doings {
	struct op *open;
	size_t open_count;
	/* A peek that has found nothing, from the first of those in a row. */
	struct op peek;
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
};

/* Whether so many rounds, up to REPEATS, have begun since then. */
static inline bool has_rounds_since(const struct doings *doings, uint64_t rounds, int64_t time)
{
	return doings->round_count >= rounds &&
	       doings->rounds[(doings->round_count - rounds) % REPEATS] > time;
}

/* The same, as its joiner tells. */
struct mail {
	struct leftover *leftovers;
	size_t leftover_count;
	/* By account, so that no time is counted twice. */
	int64_t counted_until[ACCOUNT_KINDS];
	char apart[64];
};

/* The messages of about one size that an endpoint sent or read, whose receives were there before
 * them. */
struct speed {
	const struct endpoint *endpoint;
	/* They have up to 4 to the power of this bytes. */
	unsigned int size;
	uint64_t count;
	int64_t least, total;
};

void speed_add(struct speed *speed, const struct speed *part);
void speeds_add(struct index *speeds, const struct speed *part);

/* What a process had registered when its set-up first failed. */
struct holding {
	uint64_t regions, bytes;
};

struct evidence {
	/* By endpoint. */
	struct doings *doings;
	struct mail *mail;
	struct index accounts, speeds;
	/* By process.number: how often each buffer has been registered. */
	struct index *registered;
	struct holding *holdings;
	const struct model *model;
	/* One for each thread, which hold the arrays above. */
	struct arena *arenas;
};

/* Runs the model. */
void evidence_gather(struct evidence *evidence, struct model *model);
/* dossier.c: brings that of all members to the leader. */
void evidence_reduce(struct evidence *evidence);
void evidence_free(struct evidence *evidence);

#endif /* DOCTOR_EVIDENCE_H */
