/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The process takes no part in a reading, so one that is hung, stopped or dead has them too. */

#include "config.h"

#include "record/daemon/counters/ep_sampler.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "record/daemon/counters/stats_collector.h"

/* Readings start this far apart, and spread out with the job's age, so a short job has several. */
#define FIRST_INTERVAL SECOND
#define AGE_IN_INTERVALS 4

/* The job's setup calls wait for us, so a channel that takes no events is left alone this long. */
#define AFTER_JAM (60 * SECOND)

/* Each takes a mapping, of which a process can have some 65,000. */
#define PAST_MAX 8192

/* So many of a process's pending operations are written one by one when it ends. */
#define PENDING_MAX 256

static const struct settings *settings_of(const struct counting *counting)
{
	return &counting->processes->recording->order.settings;
}

uint64_t counting_interval(const struct counting *counting)
{
	return settings_of(counting)->interval ?: INTERVAL_DEFAULT;
}

static void plan_reading(struct counting *counting, uint64_t now)
{
	counting->next_reading =
		now + MIN(counting_interval(counting),
			  MAX(FIRST_INTERVAL, (now - counting->start) / AGE_IN_INTERVALS));
}

void counting_start(struct counting *counting, struct processes *processes, uint64_t now)
{
	*counting = (struct counting){ .processes = processes, .start = now };
	counting->bulletin.latest.time = processes->recording->notes->now();
	plan_reading(counting, now);
	counting->is_periodic = settings_of(counting)->level == LEVEL_COUNTERS;
	if (!settings_have_counters(settings_of(counting)))
		counting->next_reading = UINT64_MAX;
}

static bool is_jammed(const struct counting *counting)
{
	return clock_now() < counting->jammed_until;
}

static bool has_counted(const struct efa_tp_counters *shared)
{
	return shared->posted || shared->peers_used || shared->errors_used;
}

/* Whether the trace on disk has no events of operations by now. */
static bool has_only_counters(const struct counting *counting)
{
	return settings_of(counting)->level == LEVEL_COUNTERS ||
	       counting->processes->recording->is_past_limit;
}

static void write_reading(struct counting *counting, struct tally *tally, bool whole)
{
	struct recording *recording = counting->processes->recording;

	if (has_counted(tally->shared) && has_only_counters(counting))
		recording->node.outcome.saw |= SAW_EVENTS;
	if (!is_jammed(counting) && !recording->notes->tally(tally, whole))
		counting->jammed_until = clock_now() + AFTER_JAM;
}

static void keep_for_snapshots(struct counting *counting, struct tally *tally)
{
	struct tally *oldest = counting->past;

	tally->next = NULL;
	*(oldest ? &counting->newest_past->next : &counting->past) = tally;
	counting->newest_past = tally;
	if (!oldest || counting->past_count < PAST_MAX) {
		counting->past_count++;
		return;
	}
	counting->past = oldest->next;
	counting->forgetful = true;
	tally_free(oldest);
}

/* Writes the last reading of each that is no longer open, and takes it off the list. */
static void retire(struct counting *counting, struct tallies *tallies)
{
	for (struct tally **link = &tallies->first, *tally; (tally = *link);) {
		if (tally->state == TALLY_OPEN) {
			link = &tally->next;
			continue;
		}
		*link = tally->next;
		tally->retired_at = counting->processes->recording->notes->now();
		write_reading(counting, tally, true);
		gauges_add(&tallies->cards[tally->card], tally);
		if (settings_of(counting)->flight && has_counted(tally->shared))
			keep_for_snapshots(counting, tally);
		else
			tally_free(tally);
	}
}

static bool any_closed(const struct tallies *tallies)
{
	for (const struct tally *tally = tallies->first; tally; tally = tally->next)
		if (tally->shared->closed)
			return true;
	return false;
}

static void note_polling(const struct counting *counting, struct process *process)
{
	if (tables_polled(&process->tables))
		process->tallies.polled = counting->processes->recording->notes->now();
}

static void read_process(struct counting *counting, struct process *process, bool whole)
{
	tallies_look(&process->tallies, &process->tables);
	retire(counting, &process->tallies);
	for (struct tally *tally = process->tallies.first; tally; tally = tally->next)
		write_reading(counting, tally, whole);
}

static void post_bulletin(struct counting *counting)
{
	const struct recording *recording = counting->processes->recording;
	struct bulletin *bulletin = &counting->bulletin;

	bulletin->before = bulletin->latest;
	bulletin->latest.sums = counting->departed;
	bulletin->processes = gauges_sum(counting->processes, &bulletin->latest.sums);
	bulletin->latest.time = recording->notes->now();
	bulletin->realtime = clock_read(CLOCK_REALTIME);
	bulletin_post(&recording->order.directory, recording->node.name, bulletin);
}

void counting_tick(struct counting *counting, uint64_t now)
{
	bool due = now >= counting->next_reading;

	if (due)
		plan_reading(counting, now);
	for (struct process *process = counting->processes->first; process;
	     process = process->next) {
		if (!process->tallies.first)
			continue;
		note_polling(counting, process);
		if (due && counting->is_periodic) {
			read_process(counting, process, false);
		} else if (any_closed(&process->tallies)) {
			tallies_look(&process->tallies, &process->tables);
			retire(counting, &process->tallies);
		}
	}
	if (due)
		post_bulletin(counting);
}

static int oldest_first(const void *left, const void *right)
{
	const struct pending_copy *a = left, *b = right;

	return COMPARE(a->op.time, b->op.time);
}

static void write_pending(struct counting *counting, const struct process *process)
{
	struct pending_list list = { 0 };

	tables_copy_pending(&process->tables, process->pid, &list);
	if (list.count)
		qsort(list.each, list.count, sizeof(*list.each), oldest_first);
	for (size_t i = 0; i < MIN(list.count, PENDING_MAX) && !is_jammed(counting); i++) {
		uint64_t start = clock_now();

		counting->processes->recording->notes->pending(process->pid, &list.each[i].op);
		if (clock_now() > start + NOTES_JAM)
			counting->jammed_until = clock_now() + AFTER_JAM;
	}
	free(list.each);
}

void counting_see_out(struct counting *counting, bool all)
{
	for (struct process *process = counting->processes->first; process;
	     process = process->next) {
		bool ending = process->state == PROCESS_ENDING;

		if (!process->tallies.card_count || !(ending || all))
			continue;
		note_polling(counting, process);
		tallies_look(&process->tallies, &process->tables);
		for (struct tally *tally = process->tallies.first; tally; tally = tally->next)
			if (tally->state == TALLY_OPEN)
				tally->state = ending ? TALLY_ENDED : TALLY_OUTLIVED;
		retire(counting, &process->tallies);
		for_each(card, process->tallies.cards, process->tallies.card_count)
			gauges_merge(&counting->departed, card);
		tallies_free(&process->tallies);
		/* In flight, a snapshot has them all. */
		if (has_only_counters(counting) && !counting->processes->recording->node.flight)
			write_pending(counting, process);
	}
}

void counting_read_all(struct counting *counting)
{
	for (struct process *process = counting->processes->first; process; process = process->next)
		if (process->tallies.first)
			read_process(counting, process, true);
}

void counting_repeat(struct counting *counting)
{
	for (struct tally *tally = counting->past; tally; tally = tally->next)
		write_reading(counting, tally, true);
	counting_read_all(counting);
}
