/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "config.h"

#include "analysis/call_totals.h"

#include "base/compare.h"

const struct code_location *site_location(const struct model *model, const struct mpi_site *site)
{
	static const struct code_location unknown;

	return site && site->address ? location_in_user_code(location_of(
					       model->locations, site->process, site->address)) :
				       &unknown;
}

/* A compiler may make several calls of one line, and ranks may run different programs. */
static uint64_t location_key(const struct code_location *location)
{
	const char *text = location->file ?: location->binary ?: "";

	return hash_text(location->file ? location->line : location->offset, text, strlen(text));
}

static uint64_t add_capped(uint64_t sum, uint64_t value)
{
	return sum + MIN(value, INT64_MAX - sum);
}

static void add_site(struct call_totals *totals, const struct mpi_site *site)
{
	const struct code_location *location =
		totals->by == CALLS_BY_SITE ? site_location(totals->model, site) : NULL;
	uint64_t key = location ? location_key(location) : 0;
	struct call_total *total = hash_table_get(&totals->each, (uintptr_t)site->name, key);

	if (!total) {
		bool has_waits = totals->has_waits && site->kind != EFA_TP_MPI_FINALIZE;

		total = arena_new(&totals->arena, struct call_total);
		*total = (struct call_total){ site->name, location,
					      .wait_ns = has_waits ? 0 : NO_TIME,
					      .index = totals->each.count };
		hash_table_put(&totals->each, (uintptr_t)site->name, key, total);
	}
	total->ranks += total->last_process != site->process;
	total->last_process = site->process;
	total->count = add_capped(total->count, site->count);
	total->sum_ns = add_capped(total->sum_ns, site->sum_ns);
	total->bytes = total->bytes == NO_SIZE || site->bytes == NO_SIZE ?
			       NO_SIZE :
			       add_capped(total->bytes, site->bytes);
	if (totals->has_waits)
		hash_table_put(&totals->by_site, (uintptr_t)site, 0, total);
}

static void add_cause(struct call_totals *totals, struct call_total *total,
		      const struct process *cause, int64_t length)
{
	int64_t *caused = hash_table_get(&totals->caused, (uintptr_t)total, (uintptr_t)cause);

	if (!caused) {
		caused = arena_new(&totals->arena, int64_t);
		hash_table_put(&totals->caused, (uintptr_t)total, (uintptr_t)cause, caused);
	}
	*caused = (int64_t)add_capped(*caused, length);
	if (*caused > total->caused_ns) {
		total->cause = cause;
		total->caused_ns = *caused;
	}
}

/* The time between a loop's calls is in its wait, but not in the totals. */
static void on_wait(void *part, const struct wait *wait)
{
	struct call_totals *totals = part;
	struct call_total *total = hash_table_get(&totals->by_site, (uintptr_t)wait->site, 0);
	int64_t length;

	if (!total || total->wait_ns == NO_TIME || wait->is_inferred)
		return;
	length = MIN(wait->span.end - wait->span.begin - wait->transit_ns,
		     (int64_t)total->sum_ns - total->wait_ns);
	total->wait_ns += length;
	if (wait->caused_by)
		add_cause(totals, total, wait->caused_by, length);
}

bool call_totals_open(struct call_totals *totals, const struct model *model, enum call_grouping by,
		      struct sink_list *sink)
{
	static const struct sink callbacks = { .wait = on_wait };
	const struct mpi_state *mpi = &model->mpi;

	*totals = (struct call_totals){ model, by,
					.has_waits = mpi->site_count && !mpi->has_repeated_ranks &&
						     mpi_has_all_calls(mpi) &&
						     model->reading->begin == INT64_MIN &&
						     model->reading->end == INT64_MAX };
	*sink = (struct sink_list){ &callbacks, .parts = totals };
	if (!comm_is_root(model->job.trace->comm))
		return totals->has_waits;
	for_each(process, model->job.processes, model->job.process_count) {
		const struct mpi_process *state = mpi_process_of(mpi, *process);

		if (!state)
			continue;
		totals->is_partial |= !state->has_final_totals;
		for_each(site, state->sites, state->site_count)
			if ((*site)->count)
				add_site(totals, *site);
	}
	return totals->has_waits;
}

static int most_time_first(const void *left, const void *right,
			   void *unused __attribute__((unused)))
{
	const struct call_total *a = *(struct call_total *const *)left,
				*b = *(struct call_total *const *)right;

	return COMPARE(b->sum_ns, a->sum_ns) ?: COMPARE(a->index, b->index);
}

struct call_total **call_totals_sorted(const struct call_totals *totals)
{
	return hash_table_sorted(&totals->each, most_time_first, NULL);
}

void call_totals_free(struct call_totals *totals)
{
	hash_table_free(&totals->each, NULL);
	hash_table_free(&totals->by_site, NULL);
	hash_table_free(&totals->caused, NULL);
	arena_free(&totals->arena);
}
