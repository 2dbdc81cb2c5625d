/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "config.h"

#include "model/waits/collectives.h"

#include <stdlib.h>

#include "base/compare.h"

/* How many collectives are kept that nobody waits for: so many, and more for each process. */
#define UNHELD_BASE 4096
#define UNHELD_PER_PROCESS 8

struct collectives {
	struct mpi_state *mpi;
	/* Of struct collective, by communicator and number. */
	struct hash_table each;
	/* The one that was released first is first. */
	TAILQ_HEAD(, collective) unheld;
	size_t unheld_count;
};

struct collectives *collectives_open(struct mpi_state *mpi)
{
	struct collectives *all = memory_zalloc(1, sizeof(*all));

	all->mpi = mpi;
	TAILQ_INIT(&all->unheld);
	return all;
}

static int most_frequent_first(const void *left, const void *right)
{
	const struct collective_variant *a = left, *b = right;

	return COMPARE(b->rank_count, a->rank_count) ?:
		       process_compare(a->site->process, b->site->process);
}

static void keep_mismatch(struct mpi_state *mpi, struct collective *collective)
{
	struct collective_variants *variants = &collective->variants;
	struct mpi_comm *comm = hash_table_get(&mpi->comms, collective->comm, 0);

	if (comm && variants->count == 1 && collective_is_complete(collective))
		comm->last_agreed = MAX(comm->last_agreed, variants->number);
	if (variants->count < 2 || !comm ||
	    (comm->mismatch && comm->mismatch->number <= variants->number))
		return;
	qsort(variants->each, variants->count, sizeof(*variants->each), most_frequent_first);
	if (!comm->mismatch)
		comm->mismatch = arena_new(&mpi->arena, struct collective_variants);
	*comm->mismatch = *variants;
}

struct collective *collective_find(const struct collectives *all, uint64_t comm, uint64_t number)
{
	return hash_table_get(&all->each, comm, number);
}

static void remove_from_unheld(struct collectives *all, struct collective *collective)
{
	TAILQ_REMOVE(&all->unheld, collective, unheld);
	all->unheld_count--;
}

struct collective *collective_hold(struct collectives *all, uint64_t comm, uint64_t number)
{
	struct collective *collective = collective_find(all, comm, number);

	if (!collective) {
		const struct mpi_comm *members = mpi_comm_find(all->mpi, comm);

		collective = memory_zalloc(1, sizeof(*collective));
		collective->comm = comm;
		collective->size = members ? members->size : 0;
		collective->variants.number = number;
		hash_table_put(&all->each, comm, number, collective);
	} else if (!collective->holders) {
		remove_from_unheld(all, collective);
	}
	collective->holders++;
	return collective;
}

void collective_release(struct collectives *all, struct collective *collective)
{
	struct collective *oldest;

	if (!collective->holders || --collective->holders)
		return;
	TAILQ_INSERT_TAIL(&all->unheld, collective, unheld);
	if (++all->unheld_count <= UNHELD_BASE + UNHELD_PER_PROCESS * all->mpi->job->process_count)
		return;
	oldest = TAILQ_FIRST(&all->unheld);
	remove_from_unheld(all, oldest);
	hash_table_remove(&all->each, oldest->comm, oldest->variants.number);
	keep_mismatch(all->mpi, oldest);
	free(oldest);
}

static void add_variant(struct collective_variants *variants, const struct mpi_site *site,
			int32_t root)
{
	for_each(variant, variants->each, variants->count) {
		if (variant->site->name != site->name || variant->root != root)
			continue;
		variant->rank_count++;
		if (process_compare(site->process, variant->site->process) < 0)
			variant->site = site;
		return;
	}
	if (variants->count < COLLECTIVE_VARIANTS_MAX)
		variants->each[variants->count++] = (struct collective_variant){ site, root, 1 };
}

void collective_enter(struct collective *collective, const struct call_entry *entry,
		      const struct mpi_site *site, int32_t root)
{
	if (!collective->entered++)
		collective->variants.time = entry->time;
	collective->last = *entry;
	if (root >= 0 && root == entry->process->rank)
		collective->root = *entry;
	/* A process with untraced calls may have lost count. */
	if (site && entry->process->mpi.calls != EFA_TP_MPI_FAILED)
		add_variant(&collective->variants, site, root);
}

/* The names are compared without their case, which differs in the nonblocking forms. */
enum dependence collective_dependence(const struct collective *collective,
				      const struct process *member)
{
	static const char *const partial[] = { "neighbor", "scan", "alltoallv", "alltoallw" };
	const struct collective_variant *call = collective->variants.each;

	if (collective->variants.count != 1)
		return NEEDS_SOME;
	if (call->root >= 0) {
		if (strcasestr(call->site->name, "bcast") ||
		    strcasestr(call->site->name, "scatter"))
			return call->root == member->rank ? NEEDS_SOME : NEEDS_ROOT;
		return call->root == member->rank ? NEEDS_ALL : NEEDS_SOME;
	}
	for_each(part, partial, COUNT_OF(partial))
		if (strcasestr(call->site->name, *part))
			return NEEDS_SOME;
	return NEEDS_ALL;
}

/* In a damaged trace, a mismatch that the job went on from is more likely a damaged event. */
static void drop_doubtful_mismatches(struct mpi_state *mpi)
{
	struct mpi_comm *comm;

	if (!mpi->job->is_lossy || !mpi->job->has_unplaced_losses)
		return;
	for (size_t at = 0; (comm = hash_table_next(&mpi->comms, &at));)
		if (comm->mismatch && comm->mismatch->number < comm->last_agreed)
			comm->mismatch = NULL;
}

void collectives_close(struct collectives *all)
{
	struct collective *collective;

	for (size_t at = 0; (collective = hash_table_next(&all->each, &at));)
		keep_mismatch(all->mpi, collective);
	drop_doubtful_mismatches(all->mpi);
	hash_table_free(&all->each, free);
	free(all);
}
