/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* In libefa_notes.so: the call sites of the efa:count_* events. */

#include "config.h"

#include "efa_tp.h"
#include "record/daemon/events/emitter.h"

/* So many peers' rows go into a reading that is not whole. An all-to-all changes every one. */
#define PEERS_A_READING 128

struct reading {
	struct efa_tp_reading common;
	struct tally *tally;
	bool whole, jammed;
	uint32_t events;
	/* By clock_now(). */
	uint64_t written_at;
};

#define WRITE(reading, name, info)                                                   \
	do {                                                                         \
		efa_tracepoint(name, &(reading)->common, info);                      \
		(reading)->events++;                                                 \
		(reading)->jammed = clock_now() > (reading)->written_at + NOTES_JAM; \
		(reading)->written_at = clock_now();                                 \
	} while (0)

/* `version` is 0 for a row that has nothing. */
static bool has_changed(uint32_t mark, uint64_t version)
{
	return mark != (uint32_t)version;
}

static bool is_due(const struct reading *reading, uint32_t *mark, uint64_t version)
{
	if (reading->jammed || !(reading->whole ? version : has_changed(*mark, version)))
		return false;
	*mark = version;
	return true;
}

/* The process goes on counting meanwhile, so `timed` is taken from the copy. */
static void copy_traffic(struct efa_tp_count_traffic *info, const struct efa_tp_sums *sums,
			 const _Atomic uint64_t *buckets, uint64_t *copy)
{
	unsigned int end = 0;

	for (unsigned int i = 0; i < (unsigned int)EFA_TP_BUCKETS(info->precision); i++) {
		copy[i] = buckets[i];
		if (!copy[i])
			continue;
		if (!end)
			info->first_bucket = i;
		end = i + 1;
		info->timed += copy[i];
	}
	info->buckets = copy + info->first_bucket;
	info->bucket_count = end - info->first_bucket;
	info->count = sums->count;
	info->bytes = sums->bytes;
	if (!info->timed)
		return;
	info->sum = sums->sum;
	info->max = sums->max;
	info->min = ~sums->inverse_min < info->max ? ~sums->inverse_min : info->max;
}

/* Of the whole row, since a copy made in mid-count must be followed by another. */
static uint64_t version_of(const struct efa_tp_count_traffic *info)
{
	return info->count + info->timed + info->errors +
	       (info->bytes + info->sum + info->min + info->max) % INT32_MAX;
}

static uint64_t largest_of(unsigned int class)
{
	return class == EFA_TP_SIZE_UNKNOWN ? EFA_TP_NONE64 : (UINT64_C(1) << class) / 2;
}

static void write_sizes(struct reading *reading, uint8_t kind)
{
	struct tally *tally = reading->tally;
	uint64_t used = tally->shared->sizes_used[kind];
	uint64_t copy[EFA_TP_BUCKETS(EFA_TP_SIZE_PRECISION)];

	for (unsigned int class = 0; class < EFA_TP_SIZES; class ++) {
		const struct efa_tp_size_row *row = &tally->shared->sizes[kind][class];
		struct efa_tp_count_traffic info = { .kind = kind,
						     .size = largest_of(class),
						     .precision = EFA_TP_SIZE_PRECISION };

		if (!(used >> class & 1))
			continue;
		copy_traffic(&info, &row->sums, row->buckets, copy);
		if (is_due(reading, &tally->marks.sizes[kind][class], version_of(&info)))
			WRITE(reading, count_size, &info);
	}
}

/* Returns how many rows have changed and must wait for their turn. */
static uint32_t write_peers(struct reading *reading)
{
	struct tally *tally = reading->tally;
	uint32_t rows = tally_peer_rows(tally), start = tally->next_peer, written = 0, stale = 0;
	uint64_t copy[EFA_TP_BUCKETS(EFA_TP_PEER_PRECISION)];

	for (uint32_t i = 0; i < rows; i++) {
		uint32_t at = (start + i) % rows;
		const struct efa_tp_peer_row *row = &tally->shared->peers[at];
		bool others = at < EFA_TP_COUNTERS_KINDS;
		struct efa_tp_count_traffic info = { .kind = others ? at : row->kind,
						     .peer = others ? EFA_TP_OTHER_PEERS :
								      row->peer,
						     .errors = row->errors,
						     .precision = EFA_TP_PEER_PRECISION };

		copy_traffic(&info, &row->sums, row->buckets, copy);
		if (!reading->whole && written == PEERS_A_READING) {
			stale += has_changed(tally->marks.peers[at], version_of(&info));
		} else if (is_due(reading, &tally->marks.peers[at], version_of(&info))) {
			WRITE(reading, count_peer, &info);
			written++;
			tally->next_peer = at + 1;
		}
	}
	return stale;
}

static void write_errors(struct reading *reading)
{
	struct tally *tally = reading->tally;
	uint32_t rows = tally_error_rows(tally);

	for (uint32_t at = 0; at < rows; at++) {
		const struct efa_tp_error_row *row = &tally->shared->errors[at];
		struct efa_tp_count_error info = { .count = row->count,
						   .first = row->first,
						   .latest = row->latest,
						   .peer = EFA_TP_NONE32,
						   .status = EFA_TP_OTHER_ERRORS,
						   .kind = at };

		if (at >= EFA_TP_COUNTERS_KINDS) {
			info.peer = row->peer;
			info.status = row->status;
			info.vendor = row->vendor;
			info.kind = row->kind;
			info.refused = row->refused;
		}
		if (is_due(reading, &tally->marks.errors[at], info.count))
			WRITE(reading, count_error, &info);
	}
}

static void write_busy(struct reading *reading, uint8_t kind)
{
	const struct efa_tp_eagain_row *row = &reading->tally->shared->eagain[kind];
	const struct efa_tp_count_busy info = { .spins = row->spins,
						.calls = row->calls,
						.duration = row->duration,
						.longest = row->longest,
						.since = row->since,
						.latest = row->latest,
						.peer = row->peer,
						.kind = kind };

	if (is_due(reading, &reading->tally->marks.busy[kind], info.calls + info.duration))
		WRITE(reading, count_busy, &info);
}

static uint64_t write_pending(struct reading *reading, uint8_t kind)
{
	const struct efa_tp_pending_summary *backlog = &reading->tally->pending[kind];
	const struct efa_tp_pending_op *oldest = &backlog->oldest;
	const struct efa_tp_count_pending info = { .count = backlog->count,
						   .since = oldest->time,
						   .context = oldest->context,
						   .len = oldest->len,
						   .tag = oldest->tag,
						   .ignore = oldest->ignore,
						   .op = oldest->op,
						   .peer = oldest->peer,
						   .flags = oldest->flags,
						   .kind = kind };

	if (info.count && !reading->jammed)
		WRITE(reading, count_pending, &info);
	return info.count;
}

static uint64_t time_or_none(uint64_t time)
{
	return time ? time : EFA_TP_NONE64;
}

bool note_tally(struct tally *tally, bool whole)
{
	const struct efa_tp_counters *shared = tally->shared;
	struct reading reading = { .common = { tally->retired_at ?: efa_trace_notes.now(),
					       tally->ep, tally->pid },
				   .tally = tally,
				   .whole = whole,
				   .written_at = clock_now() };
	struct efa_tp_count_endpoint info = { .state = tally->state,
					      .posted = shared->posted,
					      .first = time_or_none(shared->first),
					      .latest = time_or_none(shared->latest),
					      .polled = time_or_none(tally->polled) };

	for (uint8_t kind = 0; kind < EFA_TP_COUNTERS_KINDS; kind++) {
		write_sizes(&reading, kind);
		write_busy(&reading, kind);
		info.pending += write_pending(&reading, kind);
	}
	write_errors(&reading);
	info.stale = write_peers(&reading);
	info.events = reading.events;
	if (!reading.jammed && (info.events || shared->of_endpoint))
		WRITE(&reading, count_endpoint, &info);
	return !reading.jammed;
}
