/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each process has a short history of its waits, with their causes. */

#include "config.h"

#include "model/waits/blame.h"

#include <stdlib.h>

#include "model/sink/activity.h"

/* When a history is full, the shortest entry of its older half is dropped. */
#define HISTORY_MAX 32

struct history_entry {
	struct span span;
	/* The number of the process that caused it, or 0 if that is not known. */
	uint32_t cause;
	bool is_measured;
};

/* The entries are in order of time, and do not overlap. */
struct history {
	struct history_entry *entries;
	size_t count;
};

struct blame {
	const struct job *job;
	const struct clocks *clocks;
	const struct emitter *emitter;
	/* By process.number. */
	struct history *histories;
};

/* A wait, divided by cause. Each entry of the peer's history gives two parts at most. */
struct wait_parts {
	struct history_entry each[2 * HISTORY_MAX + 2];
	size_t count;
};

struct blame *blame_open(const struct clocks *clocks, const struct emitter *emitter)
{
	struct blame *blame = memory_zalloc(1, sizeof(*blame));

	*blame = (struct blame){ clocks->job, clocks, emitter,
				 memory_zalloc(clocks->job->process_count + 1,
					       sizeof(struct history)) };
	return blame;
}

static const struct process *waiter(const struct raw_wait *raw)
{
	return raw->process ?: process_of(raw->endpoint);
}

static int64_t length_of(struct span span)
{
	return span.end - span.begin;
}

static int64_t history_end(const struct history *history)
{
	return history->count ? history->entries[history->count - 1].span.end : 0;
}

static void drop_short_entry(struct history *history)
{
	struct history_entry *entries = history->entries;
	size_t shortest = 0;

	for (size_t i = 1; i < HISTORY_MAX / 2; i++)
		if (length_of(entries[i].span) < length_of(entries[shortest].span))
			shortest = i;
	history->count--;
	memmove(&entries[shortest], &entries[shortest + 1],
		(history->count - shortest) * sizeof(*entries));
}

static bool have_same_cause(const struct history_entry *a, const struct history_entry *b)
{
	return a->cause == b->cause && a->is_measured == b->is_measured;
}

static void history_add(struct history *history, const struct history_entry *entry)
{
	if (history->count && have_same_cause(&history->entries[history->count - 1], entry) &&
	    entry->span.begin - history_end(history) < PAUSE_NS) {
		history->entries[history->count - 1].span.end = entry->span.end;
		return;
	}
	if (history->count == HISTORY_MAX)
		drop_short_entry(history);
	else if (!(history->count & (history->count - 1)))
		history->entries =
			memory_resize(history->entries, MAX(2 * history->count, 1), sizeof(*entry));
	history->entries[history->count++] = *entry;
}

/* A part that is shorter than PAUSE_NS joins its neighbour. */
static void add_part(struct wait_parts *parts, struct history_entry part)
{
	struct history_entry *last = parts->count ? &parts->each[parts->count - 1] : NULL;

	if (length_of(part.span) <= 0)
		return;
	if (last && (have_same_cause(last, &part) || length_of(part.span) < PAUSE_NS)) {
		last->span.end = part.span.end;
	} else if (last && length_of(last->span) < PAUSE_NS) {
		part.span.begin = last->span.begin;
		*last = part;
	} else {
		parts->each[parts->count++] = part;
	}
}

/* If the cause leads back to the waiting process, its own message was in transit. */
static void divide_by_cause(const struct blame *blame, const struct raw_wait *raw, struct span span,
			    struct wait_parts *parts)
{
	uint32_t own = waiter(raw)->number;
	uint32_t peer = raw->peer && !raw->hides_cause ? raw->peer->number : 0;
	const struct history *history = &blame->histories[peer];
	int64_t at = span.begin, ready = MIN(MAX(raw->ready, span.begin), span.end);
	bool is_measured = raw->basis == BASIS_MEASURED;

	parts->count = 0;
	for_each(entry, history->entries, history->count) {
		struct span both = { MAX(entry->span.begin, at), MIN(entry->span.end, ready) };

		if (length_of(both) <= 0)
			continue;
		add_part(parts, (struct history_entry){ { at, both.begin }, peer, is_measured });
		add_part(parts,
			 (struct history_entry){ both, entry->cause == own ? 0 : entry->cause,
						 is_measured || entry->is_measured });
		at = both.end;
	}
	add_part(parts, (struct history_entry){ { at, ready }, peer, is_measured });
	add_part(parts, (struct history_entry){ { ready, span.end }, 0, is_measured });
}

static void set_pause(const struct blame *blame, const struct raw_wait *raw, struct wait *wait)
{
	const struct host *host = raw->peer->host;
	struct clock_bound bound =
		clocks_bound(blame->clocks, host->number, waiter(raw)->host->number);
	struct span pause = { MAX(raw->pause.begin, wait->span.begin),
			      MIN(raw->pause.end, wait->span.end) };

	wait->clock_error = clocks_error(blame->clocks, &bound, wait->span.end);
	if (wait->caused_by != raw->peer || pause.end <= pause.begin)
		return;
	wait->pause = pause;
	wait->is_startup = raw->is_startup;
}

static void emit_part(const struct blame *blame, const struct raw_wait *raw,
		      const struct history_entry *part)
{
	struct wait wait = {
		.process = waiter(raw),
		.endpoint = raw->endpoint,
		.waited_for = raw->peer,
		.caused_by = part->cause ? blame->job->processes[part->cause - 1] : NULL,
		.span = part->span,
		.transit_ns = MAX(part->span.end - MAX(raw->ready, part->span.begin), 0),
		.message = raw->message,
		.site = raw->site,
		.call = raw->call,
		.reason = raw->reason,
		.is_inferred = !part->is_measured,
	};

	if (!emitter_in_range(blame->emitter, part->span.begin))
		return;
	if (raw->peer)
		set_pause(blame, raw, &wait);
	emit_wait(blame->emitter, &wait);
}

int64_t blame_wait(struct blame *blame, const struct raw_wait *raw)
{
	struct history *history = &blame->histories[waiter(raw)->number];
	struct span span = { MAX(raw->span.begin, history_end(history)), raw->span.end };
	int64_t measured_ns = 0;
	struct wait_parts parts;

	if (length_of(span) < PAUSE_NS || !waiter(raw)->number)
		return 0;
	divide_by_cause(blame, raw, span, &parts);
	for_each(part, parts.each, parts.count) {
		if (raw->basis == BASIS_POSTED && !part->is_measured)
			continue;
		if (part->is_measured)
			measured_ns += length_of(part->span);
		history_add(history, part);
		emit_part(blame, raw, part);
	}
	return measured_ns;
}

void blame_exempt(struct blame *blame, const struct process *process, struct span span)
{
	struct history *history = &blame->histories[process->number];

	span.begin = MAX(span.begin, history_end(history));
	if (process->number && length_of(span) >= PAUSE_NS)
		history_add(history, &(struct history_entry){ .span = span });
}

void blame_close(struct blame *blame)
{
	for_each(history, blame->histories, blame->job->process_count + 1)
		free(history->entries);
	free(blame->histories);
	free(blame);
}
