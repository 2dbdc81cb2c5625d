/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sums over sizes and endpoints, straight from the processes' memory. */

#include "config.h"

#include "recorder/gauges.h"

#include <errno.h>
#include <sys/mman.h>

static void add_sizes(struct kind_figures *sum, const struct efa_tp_size_row *rows, uint64_t used)
{
	for (unsigned int i = 0; i < EFA_TP_SIZES; i++) {
		if (!(used >> i & 1))
			continue;
		sum->count += rows[i].sums.count;
		sum->bytes += rows[i].sums.bytes;
		if (__builtin_add_overflow(sum->sum, (uint64_t)rows[i].sums.sum, &sum->sum))
			sum->sum = UINT64_MAX;
		for (unsigned int bucket = 0; bucket < FIGURES_BUCKETS; bucket++)
			sum->buckets[bucket] += rows[i].buckets[bucket];
	}
}

static void add_errors(struct figures *figures, const struct tally *tally)
{
	uint32_t rows = tally_error_rows(tally);

	for (uint32_t at = 0; at < rows; at++) {
		const struct efa_tp_error_row *row = &tally->shared->errors[at];
		bool others = at < EFA_TP_TALLY_KINDS;
		struct kind_figures *sum =
			&figures->kinds[others ? at : row->kind % EFA_TP_TALLY_KINDS];

		/* A cancelled receive and a peek that found nothing are everyday answers. */
		if (row->status == ECANCELED || row->status == ENOMSG)
			continue;
		sum->errors += row->count;
		if (!others && row->latest > sum->failed_at) {
			sum->failed_at = row->latest;
			sum->status = row->status;
			sum->vendor = row->vendor;
		}
	}
}

void gauges_add(struct figures *figures, const struct tally *tally)
{
	const struct efa_tp_tally *shared = tally->shared;

	for (unsigned int kind = 0; kind < EFA_TP_TALLY_KINDS; kind++) {
		struct kind_figures *sum = &figures->kinds[kind];

		add_sizes(sum, shared->sizes[kind], shared->sizes_used[kind]);
		sum->busy_calls += shared->busy[kind].calls;
		sum->busy_duration += shared->busy[kind].duration;
	}
	add_errors(figures, tally);
}

static void add_pending(struct figures *figures, const struct tally *tally)
{
	for (unsigned int kind = 0; kind < EFA_TP_TALLY_KINDS; kind++) {
		const struct efa_tp_backlog *backlog = &tally->pending[kind];
		struct kind_figures *sum = &figures->kinds[kind];

		if (backlog->count && (!sum->pending || backlog->oldest.time < sum->since))
			sum->since = backlog->oldest.time;
		sum->pending += backlog->count;
	}
}

static void fill(struct figures *cards, struct process *process)
{
	struct tallies *tallies = &process->tallies;

	tallies_look(tallies, &process->tables);
	for (size_t i = 0; i < tallies->card_count; i++) {
		cards[i] = tallies->cards[i];
		cards[i].polled = tallies->polled;
	}
	for (const struct tally *tally = tallies->first; tally; tally = tally->next) {
		gauges_add(&cards[tally->card], tally);
		if (tally->state == TALLY_OPEN)
			add_pending(&cards[tally->card], tally);
	}
}

int gauges_read(struct processes *processes)
{
	struct figures_header *header;
	size_t count = 0, size;
	int fd;

	for (const struct process *process = processes->first; process; process = process->next)
		count += process->tallies.card_count;
	size = sizeof(*header) + count * sizeof(struct figures);
	fd = tables_share(size, (void **)&header);
	if (fd < 0)
		return -1;
	for (struct process *process = processes->first; process; process = process->next) {
		fill((struct figures *)(header + 1) + header->count, process);
		header->count += process->tallies.card_count;
	}
	header->time = processes->recording->notes->now();
	munmap(header, size);
	return fd;
}
