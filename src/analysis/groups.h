/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Messages in groups, each with the distribution of its latency. */

#ifndef ANALYSIS_GROUPS_H
#define ANALYSIS_GROUPS_H

#include "base/histogram.h"
#include "model/pipeline/model.h"

/* Rank, host and NIC are the sender's. A peer is a sender with a receiver. */
enum grouping {
	/* Sizes go by powers of four here, and by powers of two alone. */
	BY_SIZE_AND_PROTOCOL,
	BY_RANK,
	BY_PEER,
	BY_HOST,
	BY_NIC,
	BY_SIZE,
	BY_PROTOCOL,
	BY_TAG,
	GROUPINGS,
};

/* The lowest so many tags have a group each, and the others share one. */
#define TAG_GROUPS_MAX 4096

enum tag_group {
	TAG_NONE,
	TAG_ONE,
	TAG_OTHERS
};

struct group {
	/* By size: the largest, or NO_SIZE, and the protocol. By tag: an enum tag_group, and the
	 * tag. */
	uint64_t key[2];
	/* Of one of its messages. */
	const struct endpoint *from, *to;
	/* All of them have one. */
	struct tag_info tag_info;
	uint64_t bytes;
	struct histogram latency;
	/* Of the messages that show the phase. Only groups by size and protocol have the
	 * distributions. */
	struct phase_sum {
		uint64_t count;
		__int128 sum;
	} sums[PHASES];
	struct histogram *phases;
};

/* Starts as all zeros, but for `by`. */
struct groups {
	const struct job *job;
	enum grouping by;
	struct hash_table each;
	/* Once there have been too many tags: the lowest that has no group. */
	bool has_others;
	uint64_t others_from;
};

void groups_add(struct groups *groups, const struct message *message);
void groups_merge(struct groups *groups, const struct groups *other);

/* Merges those that are read. */
void groups_pack(struct packer *packer, struct groups *groups);

/* Returns them in the order of their keys, and then NULL, for the caller to free. */
struct group **groups_sorted(struct groups *groups);
void groups_free(struct groups *groups);

/* `sum` starts as all zeros. */
void group_merge(struct group *sum, const struct group *part);
void group_clear(struct group *group);

/* The largest size in the group that has this one, or NO_SIZE. */
uint64_t group_largest_size(enum grouping by, uint64_t bytes);

/* The least size in the group whose largest is this. */
uint64_t group_least_size(enum grouping by, uint64_t largest);

#endif /* ANALYSIS_GROUPS_H */
