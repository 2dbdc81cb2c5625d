/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads each row of the shared counters. A full sample has every row that is not empty; any other
 * sample has the rows that have changed.
 */

#include "config.h"

#include "record/daemon/events/count_events.h"

#include "efa_tp.h"
#include "record/daemon/events/emitter.h"

/* The most peer rows in a sample that is not full. An all-to-all changes every one of them. */
#define PEERS_PER_SAMPLE 128

_Static_assert(EFA_TP_PENDING_RECV == EFA_TP_RECV && EFA_TP_PENDING_TAGGED == EFA_TP_TAGGED,
	       "ipc/pending_table.h repeats these values");

struct sample_writer {
	/* The fields that all events of the sample have. */
	struct efa_tp_reading common;
	struct ep_counters *endpoint;
	bool is_full;
	/* LTTng has blocked a write, so the rest of the sample is left out. */
	bool is_blocked;
	uint32_t event_count;
	/* When the latest event was written, by clock_now(). */
	uint64_t written_at;
};

#define EMIT(writer, name, info)                                                                  \
	do {                                                                                      \
		efa_tracepoint(name, &(writer)->common, info);                                    \
		(writer)->event_count++;                                                          \
		(writer)->is_blocked = clock_now() > (writer)->written_at + EMITTER_BLOCKED_TIME; \
		(writer)->written_at = clock_now();                                               \
	} while (0)

/* A version is a number that changes with its row. It is 0 for an empty row. */
static bool has_changed(uint32_t written_version, uint64_t version)
{
	return written_version != (uint32_t)version;
}

/* Returns whether the row belongs in this sample. If so, records its version as written. */
static bool claim_row(const struct sample_writer *writer, uint32_t *written_version,
		      uint64_t version)
{
	if (writer->is_blocked ||
	    !(writer->is_full ? version : has_changed(*written_version, version)))
		return false;
	*written_version = version;
	return true;
}

/* The traced process updates the row during the copy, so `timed` is summed from the copy. */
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

/* Covers every field, so that a row copied in the middle of an update is written again later. */
static uint64_t version_of(const struct efa_tp_count_traffic *info)
{
	return info->count + info->timed + info->errors +
	       (info->bytes + info->sum + info->min + info->max) % INT32_MAX;
}

static uint64_t size_class_max(unsigned int size_class)
{
	return size_class == EFA_TP_SIZE_UNKNOWN ? EFA_TP_NONE64 : (UINT64_C(1) << size_class) / 2;
}

static void emit_sizes(struct sample_writer *writer, uint8_t kind)
{
	struct ep_counters *endpoint = writer->endpoint;
	uint64_t used = endpoint->shared->sizes_used[kind];
	uint64_t copy[EFA_TP_BUCKETS(EFA_TP_SIZE_PRECISION)];

	for (unsigned int size_class = 0; size_class < EFA_TP_SIZES; size_class++) {
		const struct efa_tp_size_row *row = &endpoint->shared->sizes[kind][size_class];
		struct efa_tp_count_traffic info = { .kind = kind,
						     .size = size_class_max(size_class),
						     .precision = EFA_TP_SIZE_PRECISION };

		if (!(used >> size_class & 1))
			continue;
		copy_traffic(&info, &row->sums, row->buckets, copy);
		if (claim_row(writer, &endpoint->versions.sizes[kind][size_class],
			      version_of(&info)))
			EMIT(writer, count_size, &info);
	}
}

/* Returns how many changed rows were left for a later sample. */
static uint32_t emit_peers(struct sample_writer *writer)
{
	struct ep_counters *endpoint = writer->endpoint;
	uint32_t rows = ep_counters_peer_rows(endpoint), start = endpoint->next_peer, written = 0,
		 stale = 0;
	uint64_t copy[EFA_TP_BUCKETS(EFA_TP_PEER_PRECISION)];

	for (uint32_t i = 0; i < rows; i++) {
		uint32_t at = (start + i) % rows;
		const struct efa_tp_peer_row *row = &endpoint->shared->peers[at];
		bool is_overflow_row = at < EFA_TP_COUNTERS_KINDS;
		struct efa_tp_count_traffic info = { .kind = is_overflow_row ? at : row->kind,
						     .peer = is_overflow_row ? EFA_TP_OTHER_PEERS :
									       row->peer,
						     .errors = row->errors,
						     .precision = EFA_TP_PEER_PRECISION };

		copy_traffic(&info, &row->sums, row->buckets, copy);
		if (!writer->is_full && written == PEERS_PER_SAMPLE) {
			stale += has_changed(endpoint->versions.peers[at], version_of(&info));
		} else if (claim_row(writer, &endpoint->versions.peers[at], version_of(&info))) {
			EMIT(writer, count_peer, &info);
			written++;
			endpoint->next_peer = at + 1;
		}
	}
	return stale;
}

static void emit_errors(struct sample_writer *writer)
{
	struct ep_counters *endpoint = writer->endpoint;
	uint32_t rows = ep_counters_error_rows(endpoint);

	for (uint32_t at = 0; at < rows; at++) {
		const struct efa_tp_error_row *row = &endpoint->shared->errors[at];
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
		if (claim_row(writer, &endpoint->versions.errors[at], info.count))
			EMIT(writer, count_error, &info);
	}
}

static void emit_busy(struct sample_writer *writer, uint8_t kind)
{
	const struct efa_tp_eagain_row *row = &writer->endpoint->shared->eagain[kind];
	const struct efa_tp_count_busy info = { .spins = row->spins,
						.calls = row->calls,
						.duration = row->duration,
						.longest = row->longest,
						.since = row->since,
						.latest = row->latest,
						.peer = row->peer,
						.kind = kind };

	if (claim_row(writer, &writer->endpoint->versions.busy[kind], info.calls + info.duration))
		EMIT(writer, count_busy, &info);
}

static uint64_t emit_pending(struct sample_writer *writer, uint8_t kind)
{
	const struct efa_tp_pending_summary *pending = &writer->endpoint->pending[kind];
	const struct efa_tp_pending_op *oldest = &pending->oldest, *other = &pending->oldest_other;
	const struct efa_tp_count_pending info = { .count = pending->count,
						   .since = oldest->time,
						   .context = oldest->context,
						   .len = oldest->len,
						   .tag = oldest->tag,
						   .ignore = oldest->ignore,
						   .op = oldest->op,
						   .peer = oldest->peer,
						   .flags = oldest->flags,
						   .any_count =
							   pending->count - pending->other_count,
						   .other_since = other->time,
						   .other_context = other->context,
						   .other_len = other->len,
						   .other_tag = other->tag,
						   .other_ignore = other->ignore,
						   .other_op = other->op,
						   .other_peer = other->peer,
						   .other_flags = other->flags,
						   .kind = kind };

	if (info.count && !writer->is_blocked)
		EMIT(writer, count_pending, &info);
	return info.count;
}

static uint64_t time_or_none(uint64_t time)
{
	return time ? time : EFA_TP_NONE64;
}

bool count_events_emit(struct ep_counters *endpoint, uint64_t time, bool is_full)
{
	const struct efa_tp_counters *shared = endpoint->shared;
	struct sample_writer writer = { .common = { time, endpoint->ep, endpoint->pid },
					.endpoint = endpoint,
					.is_full = is_full,
					.written_at = clock_now() };
	struct efa_tp_count_endpoint info = { .state = endpoint->state,
					      .posted = shared->posted,
					      .first = time_or_none(shared->first),
					      .latest = time_or_none(shared->latest),
					      .polled = time_or_none(endpoint->poll_time) };

	for (uint8_t kind = 0; kind < EFA_TP_COUNTERS_KINDS; kind++) {
		emit_sizes(&writer, kind);
		emit_busy(&writer, kind);
		info.pending += emit_pending(&writer, kind);
	}
	emit_errors(&writer);
	info.stale = emit_peers(&writer);
	info.events = writer.event_count;
	if (!writer.is_blocked && (info.events || shared->of_endpoint))
		EMIT(&writer, count_endpoint, &info);
	return !writer.is_blocked;
}
