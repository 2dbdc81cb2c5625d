/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The processes that answer one question together. Every member makes the same calls here, in the
 * same order, from its first thread. A team of one does nothing.
 */

#ifndef BASE_TEAM_H
#define BASE_TEAM_H

#include "base/wire.h"

/* The operations are NULL in a team of one. */
struct team {
	unsigned int size, self;
	/* Each leaves its result with every member. */
	void (*sum)(uint64_t *values, size_t count);
	void (*most)(int64_t *values, size_t count);
	/* Sets `all` to each member's bytes in turn, and `sizes` to their lengths. */
	void (*pool)(const struct buffer *own, struct buffer *all, size_t *sizes);
	/* `out` has one for each member. Sets `in` to what each had for this one, in turn. */
	void (*trade)(const struct buffer *out, struct buffer *in);
	/* Between two. */
	void (*send)(unsigned int to, const struct buffer *bytes);
	void (*receive)(unsigned int from, struct buffer *bytes);
};

extern const struct team team_of_one;

/* The leader is left with the results, and speaks for all. */
static inline bool team_leads(const struct team *team)
{
	return !team->self;
}

void team_sum(const struct team *team, uint64_t *values, size_t count);
void team_most(const struct team *team, int64_t *values, size_t count);

uint64_t team_total(const struct team *team, uint64_t value);
int64_t team_least(const struct team *team, int64_t value);
bool team_any(const struct team *team, bool value);

/* Writes a member's part, or else reads another's and merges that into its own. */
typedef void team_carrier(struct wire *wire, void *arg);

/* Each member writes its part, and then reads that of every other, in turn. */
void team_pool(const struct team *team, struct arena *arena, team_carrier *carry, void *arg);

/*
 * Merges all parts into the leader's, along a tree. With no `arena`, the texts and arrays that are
 * read last for one call of `carry`.
 */
void team_reduce(const struct team *team, struct arena *arena, team_carrier *carry, void *arg);

/* The members whose parts a wire of team_reduce() has, for what belongs to one member each. */
struct team_branch {
	unsigned int first, count;
};

struct team_branch team_carry_branch(struct wire *wire, const struct team *team);

static inline bool team_branch_has(struct team_branch branch, unsigned int member)
{
	return member - branch.first < branch.count;
}

#endif /* BASE_TEAM_H */
