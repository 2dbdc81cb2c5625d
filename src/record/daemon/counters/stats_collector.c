/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sums over sizes and endpoints, straight from the processes' memory. */

#include "config.h"

#include "record/daemon/counters/stats_collector.h"

#include <stdlib.h>
#include <sys/mman.h>

static void add_time(uint64_t *sum, uint64_t ns)
{
	if (__builtin_add_overflow(*sum, ns, sum))
		*sum = UINT64_MAX;
}

static void add_backlog(struct kind_figures *sum, uint64_t count, uint64_t since)
{
	if (count && (!sum->pending || since < sum->since))
		sum->since = since;
	sum->pending += count;
}

static void note_error(struct kind_figures *sum, uint64_t time, int32_t status, int32_t vendor)
{
	if (time <= sum->failed_at)
		return;
	sum->failed_at = time;
	sum->status = status;
	sum->vendor = vendor;
}

static void add_sizes(struct kind_figures *sum, const struct efa_tp_size_row *rows, uint64_t used)
{
	for (unsigned int i = 0; i < EFA_TP_SIZES; i++) {
		if (!(used >> i & 1))
			continue;
		sum->count += rows[i].sums.count;
		sum->bytes += rows[i].sums.bytes;
		add_time(&sum->sum, rows[i].sums.sum);
		for (unsigned int bucket = 0; bucket < FIGURES_BUCKETS; bucket++)
			sum->buckets[bucket] += rows[i].buckets[bucket];
	}
}

static void add_errors(struct figures *figures, const struct tally *tally)
{
	uint32_t rows = tally_error_rows(tally);

	for (uint32_t at = 0; at < rows; at++) {
		const struct efa_tp_error_row *row = &tally->shared->errors[at];
		bool others = at < EFA_TP_COUNTERS_KINDS;
		struct kind_figures *sum =
			&figures->kinds[others ? at : row->kind % EFA_TP_COUNTERS_KINDS];

		if (efa_tp_is_benign_status(row->status))
			continue;
		sum->errors += row->count;
		if (!others)
			note_error(sum, row->latest, row->status, row->vendor);
	}
}

void gauges_add(struct figures *figures, const struct tally *tally)
{
	const struct efa_tp_counters *shared = tally->shared;

	for (unsigned int kind = 0; kind < EFA_TP_COUNTERS_KINDS; kind++) {
		struct kind_figures *sum = &figures->kinds[kind];

		add_sizes(sum, shared->sizes[kind], shared->sizes_used[kind]);
		sum->busy_calls += shared->eagain[kind].calls;
		sum->busy_duration += shared->eagain[kind].duration;
	}
	add_errors(figures, tally);
}

static void add_pending(struct figures *figures, const struct tally *tally)
{
	for (unsigned int kind = 0; kind < EFA_TP_COUNTERS_KINDS; kind++)
		add_backlog(&figures->kinds[kind], tally->pending[kind].count,
			    tally->pending[kind].oldest.time);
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

static void merge_kind(struct kind_figures *sum, const struct kind_figures *part)
{
	sum->count += part->count;
	sum->bytes += part->bytes;
	sum->errors += part->errors;
	sum->busy_calls += part->busy_calls;
	sum->busy_duration += part->busy_duration;
	add_time(&sum->sum, part->sum);
	for (unsigned int bucket = 0; bucket < FIGURES_BUCKETS; bucket++)
		sum->buckets[bucket] += part->buckets[bucket];
	add_backlog(sum, part->pending, part->since);
	note_error(sum, part->failed_at, part->status, part->vendor);
}

void gauges_merge(struct figures *sum, const struct figures *part)
{
	text_copy(sum->command, part->command);
	text_copy(sum->nic, part->nic);
	if (part->polled && (!sum->polled || part->polled < sum->polled))
		sum->polled = part->polled;
	for (unsigned int kind = 0; kind < EFA_TP_COUNTERS_KINDS; kind++)
		merge_kind(&sum->kinds[kind], &part->kinds[kind]);
}

unsigned int gauges_sum(struct processes *processes, struct figures *sum)
{
	unsigned int count = 0;

	for (struct process *process = processes->first; process; process = process->next) {
		size_t card_count = process->tallies.card_count;
		struct figures *cards;

		if (!card_count)
			continue;
		cards = memory_resize(NULL, card_count, sizeof(*cards));
		fill(cards, process);
		for_each(card, cards, card_count)
			gauges_merge(sum, card);
		free(cards);
		count++;
	}
	return count;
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
