/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Totals only rise, so a repeated or outdated event changes nothing. */

#include "config.h"

#include "model/counters/delta.h"

#include <stdlib.h>
#include <sys/param.h>

#include "model/topology/id_binding.h"
#include "model/topology/objects.h"

/* The field `state` of efa:count_endpoint, in any sample but the last. */
#define STATE_OPEN 0

/* More than the recorder writes for one endpoint, so only a damaged trace reaches it. */
#define ERROR_ROWS_MAX 256

/* A greater count is damage. At ten million operations a second, this takes 14 years. */
#define COUNT_MAX (UINT64_C(1) << 52)

/* The events' histograms end at 2^40 ns, so they have a row for 0 and for 40 powers of two. */
#define EVENT_ROWS 41U
#define EVENT_PRECISION_MAX 3
#define EVENT_BUCKETS(precision) ((EVENT_ROWS - (precision)) << (precision))

/* The latest totals of a row by size or by peer. */
struct traffic_row {
	uint64_t count, bytes, errors;
	struct histogram times;
	/* The latest sample that had this row. */
	int64_t time;
	/* NULL in a row by size. */
	const struct endpoint *peer;
	/* The part of `errors` that is within the range of time. */
	uint64_t new_errors;
	uint8_t kind;
};

struct error_row {
	/* Its `count` is within the range of time. */
	struct error_delta failures;
	/* The count of the whole run. */
	uint64_t total;
};

/* Raises `*total` to `value`, and returns by how much it rose. */
static uint64_t advance_total(uint64_t *total, uint64_t value)
{
	uint64_t increase = value - MIN(value, *total);

	*total += increase;
	return increase;
}

/* The same, but ignores a damaged count, which would hide all true counts after it. */
static uint64_t advance_count(uint64_t *total, uint64_t value)
{
	return value < COUNT_MAX ? advance_total(total, value) : 0;
}

static int64_t align_time(const struct counter_delta *delta, int64_t time)
{
	const struct counter_reader *reader = delta->reader;

	return clock_align(reader->clock, time);
}

static int64_t field_time(const struct counter_delta *delta, const struct event *event,
			  enum efa_field which)
{
	uint64_t time = field(event, which);

	return !time || time == UINT64_MAX ? NO_TIME :
					     align_time(delta, cycles_to_host_time(event, time));
}

static const struct endpoint *field_peer(const struct counter_delta *delta,
					 const struct event *event, enum efa_field which)
{
	const struct counter_reader *reader = delta->reader;
	int64_t until = INT64_MAX;
	const struct id_binding *id_binding =
		id_binding_at(host_object(reader->host, OBJECT_ADDRESS, delta->final.endpoint->av,
					  field(event, which)),
			      event->raw->time, &until);

	return id_binding ? job_endpoint(reader->job, id_binding->peer) : NULL;
}

/* Returns the time of the latest complete sample, or else when the endpoint was enabled. */
static int64_t previous_time(const struct counter_delta *delta)
{
	const struct final_sample *final = &delta->final;

	if (final->time != NO_TIME)
		return final->time;
	return final->endpoint->enable_time ? align_time(delta, final->endpoint->enable_time) :
					      delta->reader->sample_time;
}

/* Returns the least time, in ns, that belongs in a bucket of an event's field `buckets`. */
static uint64_t event_bucket_start(unsigned int bucket, unsigned int precision)
{
	unsigned int shift = MAX(bucket >> precision, 1) - 1;

	return (uint64_t)(bucket - (shift << precision)) << shift;
}

/* Sets `increase` to what the event's histogram adds to `total`. */
static void read_times(const struct event *event, const struct ctf_field *buckets,
		       struct histogram *total, struct histogram *increase)
{
	uint64_t precision = field(event, F_precision), first = field(event, F_first_bucket),
		 length;
	struct ctf_decoder bits;

	if (!buckets || precision > EVENT_PRECISION_MAX ||
	    (total->count && precision != total->precision))
		return;
	bits = ctf_field_decoder(event->raw, buckets);
	length = ctf_begin_compound(&bits, buckets->fc);
	for (uint64_t at = first; at < MIN(first + length, EVENT_BUCKETS(precision)); at++) {
		uint64_t start = event_bucket_start(at, precision);
		uint64_t count = ctf_read_integer(&bits, buckets->fc->element);
		uint64_t old = count ? histogram_bucket_count(total, start) : 0;

		histogram_add_bucket(increase, precision, start, advance_count(&old, count));
	}
	increase->sum = MAX((__int128)field(event, F_sum) - total->sum, 0);
	increase->max = (int64_t)MIN(field(event, F_max), TIME_MAX);
	increase->min = (int64_t)MIN(field(event, F_min), (uint64_t)increase->max);
}

static struct traffic_row *get_row(struct hash_table *rows, uint8_t kind, uint64_t key,
				   int64_t time)
{
	struct traffic_row *row = hash_table_get(rows, kind, key);

	if (!row) {
		row = memory_zalloc(1, sizeof(*row));
		row->kind = kind;
		row->time = time;
		hash_table_put(rows, kind, key, row);
	}
	return row;
}

static void handle_traffic(struct counter_delta *delta, const struct event *event,
			   const struct ctf_field *buckets, bool is_by_size)
{
	const struct counter_reader *reader = delta->reader;
	void (*emit)(void *, const struct traffic_delta *) =
		is_by_size ? reader->sink->by_size : reader->sink->by_peer;
	uint8_t kind = field(event, F_kind) == COUNTED_REMOTE_WRITE ? COUNTED_REMOTE_WRITE :
								      field_op_kind(event);
	struct traffic_row *row =
		get_row(is_by_size ? &delta->sizes : &delta->peers, kind,
			field(event, is_by_size ? F_size : F_peer), previous_time(delta));
	int64_t begin = !is_by_size && delta->was_stale ? row->time : previous_time(delta);
	uint64_t storage[EVENT_ROWS * HISTOGRAM_ROW_WORDS(EVENT_PRECISION_MAX)];
	struct traffic_delta increase = {
		.endpoint = delta->final.endpoint,
		.peer = is_by_size ? NULL : field_peer(delta, event, F_peer),
		.span = { MIN(begin, reader->sample_time), reader->sample_time },
		.size = is_by_size ? field(event, F_size) : NO_SIZE,
		.count = advance_count(&row->count, field(event, F_count)),
		.bytes = advance_total(&row->bytes, field(event, F_bytes)),
		.errors = advance_count(&row->errors, field(event, F_errors)),
		.times = { .words = storage, .row_capacity = EVENT_ROWS },
		.kind = kind
	};

	delta->lacks_lengths[kind] |= is_by_size && increase.size == NO_SIZE;
	increase.lacks_lengths = is_by_size ? increase.size == NO_SIZE : delta->lacks_lengths[kind];
	read_times(event, buckets, &row->times, &increase.times);
	histogram_merge(&row->times, &increase.times);
	row->time = reader->sample_time;
	row->peer = increase.peer;
	row->new_errors += reader->is_in_range ? increase.errors : 0;
	delta->newly_begun += is_by_size && !counted_is_arrival(kind) ? increase.count : 0;
	if (emit && reader->is_in_range &&
	    (increase.count || increase.bytes || increase.errors || increase.times.count))
		emit(reader->part, &increase);
}

static void handle_error(struct counter_delta *delta, const struct event *event)
{
	struct error_delta key = { .endpoint = delta->final.endpoint,
				   .peer = field_peer(delta, event, F_peer),
				   .span.begin = time_clamp(field_time(delta, event, F_first)),
				   .status = MAX((int32_t)field(event, F_status), NO_STATUS),
				   .vendor = (int32_t)field(event, F_vendor),
				   .kind = field_op_kind(event),
				   .is_refusal = field(event, F_refused) };
	struct error_row *row = NULL;
	uint64_t increase;

	for_each(each, delta->errors, delta->error_count)
		if (each->failures.status == key.status && each->failures.vendor == key.vendor &&
		    each->failures.kind == key.kind && each->failures.is_refusal == key.is_refusal)
			row = each;
	if (!row && delta->error_count == ERROR_ROWS_MAX)
		return;
	if (!row) {
		delta->errors = memory_resize(delta->errors, delta->error_count + 1, sizeof(*row));
		row = &delta->errors[delta->error_count++];
		*row = (struct error_row){ .failures = key };
	}
	increase = advance_count(&row->total, field(event, F_count));
	delta->final.calls += key.is_refusal ? increase : 0;
	if (!increase || !delta->reader->is_in_range)
		return;
	row->failures.count += increase;
	row->failures.span.end = MAX(field_time(delta, event, F_latest), row->failures.span.begin);
}

static void handle_busy(struct counter_delta *delta, const struct event *event)
{
	enum op_kind kind = field_op_kind(event);
	struct eagain_delta *total = &delta->eagain[kind], *spins = &delta->final.eagain[kind];
	int64_t duration = (int64_t)MIN(field(event, F_duration), TIME_MAX);
	int64_t longest = (int64_t)MIN(field(event, F_longest), TIME_MAX);
	uint64_t count = advance_count(&total->count, field(event, F_spins));
	uint64_t calls = advance_count(&total->calls, field(event, F_calls));

	if (duration < total->duration)
		return;
	if (delta->reader->is_in_range) {
		spins->count += count;
		spins->calls += calls;
		spins->duration += duration - total->duration;
		spins->longest =
			longest > total->longest ? MIN(longest, spins->duration) : spins->longest;
	}
	total->duration = duration;
	total->longest = longest;
	spins->span.begin = time_clamp(field_time(delta, event, F_since));
	spins->span.end = MAX(field_time(delta, event, F_latest), spins->span.begin);
	spins->peer = field_peer(delta, event, F_peer);
	delta->spin_peers[kind] = field(event, F_peer);
	delta->final.calls += calls;
}

/* The fields of efa:count_pending that describe one operation. */
struct op_fields {
	enum efa_field since, op, flags, peer, context, len, tag, ignore;
};

static struct op read_pending_op(const struct counter_delta *delta, const struct event *event,
				 const struct op_fields *fields)
{
	const struct endpoint *endpoint = delta->final.endpoint;
	enum op_kind kind = field_op_kind(event);
	uint16_t flags = field(event, fields->flags);

	return (struct op){ .endpoint = endpoint,
			    .peer = field_peer(delta, event, fields->peer),
			    .number = field(event, fields->op),
			    .context = field(event, fields->context),
			    .tag = flags & FLAG_TAGGED ? field(event, fields->tag) : 0,
			    .ignore = flags & FLAG_TAGGED ? field(event, fields->ignore) : 0,
			    .bytes = endpoint_payload(endpoint, kind, field(event, fields->len)),
			    .begin = field_time(delta, event, fields->since),
			    .end = NO_TIME,
			    .status = NO_STATUS,
			    .flags = flags,
			    .kind = kind };
}

static void split_recvs(struct counter_delta *delta, const struct event *event)
{
	static const struct op_fields other = { F_other_since, F_other_op,	F_other_flags,
						F_other_peer,  F_other_context, F_other_len,
						F_other_tag,   F_other_ignore };
	const struct pending_summary *all = &delta->pending[OP_RECV];
	struct pending_recvs *recvs = &delta->recvs;

	if (!has_field(event, F_any_count)) {
		*recvs = (struct pending_recvs){ .others = *all, .is_unsplit = true };
		delta->other_recv_peer = delta->pending_peers[OP_RECV];
		return;
	}
	*recvs = (struct pending_recvs){ .any_count = MIN(field(event, F_any_count), all->count) };
	recvs->others.count = all->count - recvs->any_count;
	if (recvs->others.count)
		recvs->others.oldest = read_pending_op(delta, event, &other);
	delta->other_recv_peer = field(event, F_other_peer);
}

/* A kind with nothing pending has no event, so each sample starts from nothing. */
static void forget_earlier_pending(struct counter_delta *delta)
{
	if (delta->pending_time == delta->reader->sample_time)
		return;
	memset(delta->pending, 0, sizeof(delta->pending));
	delta->recvs = (struct pending_recvs){ 0 };
	delta->pending_time = delta->reader->sample_time;
}

static void handle_pending(struct counter_delta *delta, const struct event *event)
{
	static const struct op_fields oldest = { F_since,   F_op,  F_flags, F_peer,
						 F_context, F_len, F_tag,   F_ignore };
	enum op_kind kind = field_op_kind(event);

	forget_earlier_pending(delta);
	delta->pending_peers[kind] = field(event, F_peer);
	delta->pending[kind] =
		(struct pending_summary){ field(event, F_count),
					  .oldest = read_pending_op(delta, event, &oldest) };
	if (kind == OP_RECV)
		split_recvs(delta, event);
}

static uint64_t pending_transfers(const struct final_sample *final)
{
	uint64_t count = 0;

	for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
		count += kind == OP_RECV ? 0 : final->pending[kind].count;
	return count;
}

/* Handles efa:count_endpoint, which completes a sample. */
static void finish_sample(struct counter_delta *delta, const struct event *event)
{
	const struct counter_reader *reader = delta->reader;
	struct final_sample *final = &delta->final;
	uint64_t posted = advance_count(&delta->posted, field(event, F_posted));
	int64_t previous = previous_time(delta), latest = field_time(delta, event, F_latest);

	forget_earlier_pending(delta);
	memcpy(final->pending, delta->pending, sizeof(final->pending));
	final->recvs = delta->recvs;
	if (latest < previous && delta->newly_begun > pending_transfers(final))
		final->last_inject = reader->sample_time;
	final->calls += posted + delta->newly_begun;
	if (reader->is_in_range) {
		if (!final->sample_count++) {
			final->covered.begin = MIN(previous, reader->sample_time);
			final->has_stale_peers = delta->was_stale;
		}
		final->covered.end = reader->sample_time;
		final->posted_recvs += posted;
		delta->ends_stale = field(event, F_stale);
	}
	final->time = reader->sample_time;
	final->first_completion = field_time(delta, event, F_first);
	final->last_completion = latest;
	final->last_poll = field_time(delta, event, F_polled);
	final->is_last = field(event, F_state) != STATE_OPEN;
	final->is_partial = delta->events <= field(event, F_events);
	delta->was_stale = field(event, F_stale);
	delta->newly_begun = 0;
}

struct counter_delta *counter_delta_open(const struct counter_reader *reader,
					 const struct endpoint *endpoint)
{
	struct counter_delta *delta = memory_zalloc(1, sizeof(*delta));
	struct final_sample *final = &delta->final;

	delta->reader = reader;
	final->endpoint = endpoint;
	final->time = final->first_completion = final->last_completion = final->last_poll =
		final->last_inject = NO_TIME;
	return delta;
}

void counter_delta_handle(struct counter_delta *delta, const struct event *event,
			  const struct ctf_field *buckets)
{
	/* A sample for a snapshot is also in the counters' own session, so it comes twice. */
	if (delta->reader->sample_time <= delta->final.time)
		return;
	delta->events = delta->events_time == delta->reader->sample_time ? delta->events + 1 : 1;
	delta->events_time = delta->reader->sample_time;
	switch (event->binding->detail) {
	case COUNT_SIZE:
	case COUNT_PEER:
		return handle_traffic(delta, event, buckets, event->binding->detail == COUNT_SIZE);
	case COUNT_ERROR:
		return handle_error(delta, event);
	case COUNT_BUSY:
		return handle_busy(delta, event);
	case COUNT_PENDING:
		return handle_pending(delta, event);
	default:
		return finish_sample(delta, event);
	}
}

static bool is_failure(const struct error_delta *failures)
{
	return failures->count &&
	       (failures->is_refusal || !status_is_benign(failures->status, failures->vendor));
}

/*
 * Emits one record for each peer if it can, and else one for all. Rows by peer do not separate
 * error codes, so they identify the peers only if this code accounts for all errors of its kind.
 */
static void emit_errors(const struct counter_delta *delta, struct error_delta failures)
{
	const struct counter_reader *reader = delta->reader;
	const struct traffic_row *row;
	uint64_t by_peer = 0;

	for (size_t at = 0; (row = hash_table_next(&delta->peers, &at));)
		by_peer += row->kind == failures.kind ? row->new_errors : 0;
	if (by_peer != failures.count)
		return reader->sink->errors(reader->part, &failures);
	for (size_t at = 0; (row = hash_table_next(&delta->peers, &at));) {
		failures.peer = row->peer;
		failures.count = row->new_errors;
		if (row->kind == failures.kind && failures.count)
			reader->sink->errors(reader->part, &failures);
	}
}

/* Whether any operation to or from the fi_addr_t `peer` has completed. */
static bool has_answered(const struct counter_delta *delta, uint32_t peer)
{
	for (unsigned int kind = 0; kind < COUNTED_KINDS; kind++) {
		const struct traffic_row *row = hash_table_get(&delta->peers, kind, peer);

		if (row && (counted_is_arrival(kind) ? row->count : row->times.count))
			return true;
	}
	return false;
}

static void free_row(void *row)
{
	histogram_free(&((struct traffic_row *)row)->times);
	free(row);
}

void counter_delta_close(struct counter_delta *delta)
{
	const struct counter_reader *reader = delta->reader;
	struct final_sample *final = &delta->final;

	for_each(row, delta->errors, delta->error_count)
		if (reader->sink->errors && is_failure(&row->failures))
			emit_errors(delta, row->failures);
	for (enum op_kind kind = 0; kind < OP_KINDS; kind++) {
		final->eagain[kind].peer_has_answered =
			has_answered(delta, delta->spin_peers[kind]);
		final->pending[kind].peer_has_answered =
			has_answered(delta, delta->pending_peers[kind]);
	}
	final->recvs.others.peer_has_answered = has_answered(delta, delta->other_recv_peer);
	final->has_stale_peers |= delta->ends_stale;
	if (reader->sink->final_sample)
		reader->sink->final_sample(reader->part, final);
	hash_table_free(&delta->sizes, free_row);
	hash_table_free(&delta->peers, free_row);
	free(delta->errors);
	free(delta);
}
