/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Two ranks are in one group if their places read the same. */

#include "config.h"

#include "analysis/doctor/rank_groups.h"

#include <stdlib.h>

#include "analysis/doctor/rules/places.h"
#include "analysis/doctor/state/call_messages.h"
#include "analysis/doctor/state/positions.h"
#include "base/compare.h"

struct placed_rank {
	const struct rank_state *rank;
	struct place place;
	char *text;
};

struct grouper {
	const struct job_state *state;
	struct arena *arena;
	struct rank_group *group;
	/* For the current group: the processes that it awaits, and the communicators looked at. */
	struct hash_table seen;
};

enum {
	SEEN_PROCESS,
	SEEN_COMM
};

static void add_awaited(struct grouper *grouper, const struct rank_state *peer)
{
	struct process_list *awaited = &grouper->group->awaited;

	if (peer && !hash_table_put(&grouper->seen, SEEN_PROCESS, peer->process->number, grouper))
		*arena_push(grouper->arena, awaited->each, awaited->count) = peer->process;
}

static bool has_joined(const struct rank_state *member, const struct mpi_call *call)
{
	const struct mpi_args *latest = latest_collective(member, call->args.comm);
	const struct mpi_call *own = member->position.parts;

	if (own && own->args.comm == call->args.comm && own->args.number == call->args.number)
		return own->site->name == call->site->name && own->args.peer == call->args.peer;
	return latest && latest->number >= call->args.number;
}

static void add_absent_members(struct grouper *grouper, const struct mpi_call *call)
{
	const struct rank_state **members;
	size_t count;

	if (hash_table_put(&grouper->seen, SEEN_COMM, call->args.comm, grouper))
		return;
	members = comm_members(grouper->state, call->args.comm, &count);
	for_each(member, members, count)
		if ((*member)->position.mpi && !has_joined(*member, call))
			add_awaited(grouper, *member);
	free(members);
}

static void add_member(struct grouper *grouper, const struct rank_state *rank)
{
	struct process_list *members = &grouper->group->members;
	const struct position *position = &rank->position;

	*arena_push(grouper->arena, members->each, members->count) = rank->process;
	for_each(part, position->parts, position->part_count)
		if (is_collective_call(part))
			add_absent_members(grouper, part);
	for_each(edge, rank->calls.edges, rank->calls.edge_count)
		add_awaited(grouper, edge->peer);
	if (!rank->calls.edge_count && rank->is_waiting && !rank->chain.edge->is_peer_guessed &&
	    !(position->call && is_collective_call(position->parts)))
		add_awaited(grouper, rank->chain.edge->peer);
}

static const char *copy_or_null(struct arena *arena, const char *text)
{
	return text && *text ? arena_strdup(arena, text) : NULL;
}

static struct rank_group new_group(struct place place, struct arena *arena)
{
	struct rank_group group = {
		.call = copy_or_null(arena, place.call),
		.function = copy_or_null(arena, place.frames->function),
		.site = place_site_text(&place, arena),
	};
	struct buffer frames = { 0 };

	place.call = NULL;
	put_place(&place, &frames);
	group.frames = copy_or_null(arena, buffer_text(&frames));
	buffer_free(&frames);
	return group;
}

static int by_text(const void *left, const void *right)
{
	const struct placed_rank *a = left, *b = right;

	return strcmp(a->text, b->text) ?: COMPARE(a->rank, b->rank);
}

static int largest_first(const void *left, const void *right)
{
	const struct rank_group *a = left, *b = right;

	return COMPARE(b->members.count, a->members.count) ?:
		       process_compare(*a->members.each, *b->members.each);
}

/* Returns the ranks in the order of their places, or NULL if no rank has one. */
static struct placed_rank *place_ranks(const struct job_state *state, struct arena *arena)
{
	struct placed_rank *ranks = arena_alloc(arena, (state->rank_count + 1) * sizeof(*ranks));
	struct buffer text = { 0 };
	bool has_place = false;

	for (size_t i = 0; i < state->rank_count; i++) {
		ranks[i].rank = &state->ranks[i];
		ranks[i].place = place_of_rank(state, &state->ranks[i]);
		text.len = 0;
		put_place(&ranks[i].place, &text);
		ranks[i].text = arena_strdup(arena, buffer_text(&text));
		has_place |= text.len > 0;
	}
	buffer_free(&text);
	qsort(ranks, state->rank_count, sizeof(*ranks), by_text);
	return has_place ? ranks : NULL;
}

struct rank_group *rank_groups_list(const struct job_state *state, struct arena *arena,
				    size_t *count)
{
	struct grouper grouper = { state, .arena = arena };
	struct arena scratch = { 0 };
	struct placed_rank *ranks = place_ranks(state, &scratch);
	struct rank_group *groups = NULL;

	*count = 0;
	for_each(rank, ranks, ranks ? state->rank_count : 0) {
		if (rank == ranks || strcmp(rank->text, rank[-1].text) != 0) {
			grouper.group = arena_push(arena, groups, *count);
			*grouper.group = new_group(rank->place, arena);
			hash_table_free(&grouper.seen, NULL);
		}
		add_member(&grouper, rank->rank);
	}
	hash_table_free(&grouper.seen, NULL);
	arena_free(&scratch);
	for_each(group, groups, *count)
		processes_sort(group->awaited.each, group->awaited.count);
	if (groups)
		qsort(groups, *count, sizeof(*groups), largest_first);
	return groups;
}
