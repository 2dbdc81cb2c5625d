/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sorts messages into groups, and keeps a histogram of the latency of each group. */

#ifndef ANALYSIS_GROUPS_H
#define ANALYSIS_GROUPS_H

#include "base/histogram.h"
#include "model/pipeline/model.h"

/* The values of --by. Rank, host and NIC are the sender's. A peer is a sender with its receiver. */
enum grouping {
	/* The default. Its sizes are powers of four, where those of BY_SIZE are powers of two. */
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

/* This many of the lowest tags have a group each. All other tags share one group. */
#define TAG_GROUPS_MAX 4096

enum tag_group {
	/* Untagged messages. */
	TAG_NONE,
	TAG_ONE,
	/* All tags beyond the lowest TAG_GROUPS_MAX. */
	TAG_OTHERS
};

struct group {
	/*
	 * By size or protocol: the largest length or NO_SIZE, and an enum protocol. By tag: an enum
	 * tag_group, and the tag. key_of() in groups.c has the other groupings.
	 */
	uint64_t key[2];
	/* The sender and the receiver of one of its messages. */
	const struct endpoint *from, *to;
	/* By tag: what the tag means, if that is known for every message. */
	struct tag_info tag_info;
	/* The sum of the known lengths. */
	uint64_t bytes;
	struct histogram latency;
	/* For each phase: how many messages show it, and their time in it. */
	struct phase_sum {
		uint64_t count;
		__int128 sum;
	} sums[PHASES];
	/* A histogram for each phase, only with BY_SIZE_AND_PROTOCOL. Otherwise NULL. */
	struct histogram *phases;
};

/* Set `job` and `by`, and leave the rest as zeros. */
struct groups {
	const struct job *job;
	enum grouping by;
	/* Of struct group, by its key. */
	struct hash_table each;
	/* There have been too many tags, so those from `others_from` on share one group. */
	bool has_others;
	uint64_t others_from;
};

void groups_add(struct groups *groups, const struct message *message);
void groups_merge(struct groups *groups, const struct groups *other);

/* Unpacking merges the other rank's groups into these. */
void groups_pack(struct packer *packer, struct groups *groups);

/* Returns the groups in the order of their keys, and then NULL. The caller frees the array. */
struct group **groups_sorted(struct groups *groups);
void groups_free(struct groups *groups);

/* Zero-initialise `sum` before the first call. group_clear() frees what it then points to. */
void group_merge(struct group *sum, const struct group *part);
void group_clear(struct group *group);

/* Returns the largest length in the group that `bytes` belongs in, or NO_SIZE. */
uint64_t group_largest_size(enum grouping by, uint64_t bytes);

/* Returns the least length in the group with this largest length. */
uint64_t group_least_size(enum grouping by, uint64_t largest);

#endif /* ANALYSIS_GROUPS_H */
