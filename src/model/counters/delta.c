/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A total only rises, so an event that is older than the one in hand changes nothing. */

#include "config.h"

#include "model/counters/delta.h"

#include <stdlib.h>
#include <sys/param.h>

#include "model/topology/id_binding.h"
#include "model/topology/objects.h"

/* Of count_endpoint.state. */
#define STATE_OPEN 0

/* The recorder has fewer. */
#define ERROR_ROWS_MAX 256

/* Ten million a second come to this in 14 years. */
#define COUNT_MAX (UINT64_C(1) << 52)

struct traffic_row {
	uint64_t count, bytes, errors;
	struct timings timings;
	int64_t time;
	/* Of a row by peer, with its errors within the range. */
	const struct endpoint *peer;
	uint64_t new_errors;
	uint8_t kind;
};

/* The count of `failures` is of the range. */
struct error_row {
	struct error_delta failures;
	uint64_t total;
};

static uint64_t raise_to(uint64_t *total, uint64_t value)
{
	uint64_t rise = value - MIN(value, *total);

	*total += rise;
	return rise;
}

/* A count that is beyond belief is passed over, so that it does not hide the true ones after it. */
static uint64_t raise_count(uint64_t *total, uint64_t value)
{
	return value < COUNT_MAX ? raise_to(total, value) : 0;
}

static int64_t aligned(const struct counter_delta *delta, int64_t time)
{
	const struct counter_reader *reader = delta->reader;

	return clock_align(reader->clock, time);
}

static int64_t time_in(const struct counter_delta *delta, const struct event *event,
		       enum efa_field which)
{
	uint64_t time = field(event, which);

	return !time || time == UINT64_MAX ? NO_TIME :
					     aligned(delta, cycles_to_host_time(event, time));
}

static const struct endpoint *peer_in(const struct counter_delta *delta, const struct event *event)
{
	const struct counter_reader *reader = delta->reader;
	int64_t until = INT64_MAX;
	const struct id_binding *id_binding =
		id_binding_at(host_object(reader->host, OBJECT_ADDRESS, delta->outcome.endpoint->av,
					  field(event, F_peer)),
			      event->raw->time, &until);

	return id_binding ? job_endpoint(reader->job, id_binding->peer) : NULL;
}

/* When the latest reading that has ended was taken, or else the endpoint was opened. */
static int64_t previous_time(const struct counter_delta *delta)
{
	const struct final_sample *outcome = &delta->outcome;

	if (outcome->time != NO_TIME)
		return outcome->time;
	return outcome->endpoint->enable_time ? aligned(delta, outcome->endpoint->enable_time) :
						delta->reader->now;
}

/* Sets `rise`, whose buckets have room for any, to what the event has beyond `total`. */
static void read_timings(const struct event *event, const struct ctf_field *buckets,
			 const struct timings *total, struct timings *rise)
{
	uint64_t precision = field(event, F_precision), first = field(event, F_first_bucket),
		 length;
	struct ctf_decoder bits;

	if (!buckets || precision > TIMINGS_PRECISION_MAX ||
	    (total->count && precision != total->precision))
		return;
	bits = ctf_field_decoder(event->raw, buckets);
	length = ctf_begin_compound(&bits, buckets->fc);
	for (uint64_t at = first; at < MIN(first + length, TIMINGS_BUCKETS(precision)); at++) {
		uint64_t old =
			at - total->first < total->length ? total->buckets[at - total->first] : 0;
		uint64_t more = raise_count(&old, ctf_read_integer(&bits, buckets->fc->element));

		if (!rise->count)
			rise->first = at;
		rise->buckets[at - rise->first] = more;
		rise->length = more ? at + 1 - rise->first : rise->length;
		rise->count += more;
	}
	rise->precision = precision;
	rise->sum = MAX((__int128)field(event, F_sum) - total->sum, 0);
	rise->max = (int64_t)MIN(field(event, F_max), TIME_MAX);
	rise->min = (int64_t)MIN(field(event, F_min), (uint64_t)rise->max);
}

static struct traffic_row *row_in(struct hash_table *rows, uint8_t kind, uint64_t key, int64_t time)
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

static void take_traffic(struct counter_delta *delta, const struct event *event,
			 const struct ctf_field *buckets, bool is_by_size)
{
	const struct counter_reader *reader = delta->reader;
	void (*tell)(void *, const struct traffic_delta *) =
		is_by_size ? reader->sink->by_size : reader->sink->by_peer;
	uint8_t kind = field(event, F_kind) == COUNTED_REMOTE_WRITE ? COUNTED_REMOTE_WRITE :
								      field_op_kind(event);
	struct traffic_row *row =
		row_in(is_by_size ? &delta->sizes : &delta->peers, kind,
		       field(event, is_by_size ? F_size : F_peer), previous_time(delta));
	int64_t begin = !is_by_size && delta->was_stale ? row->time : previous_time(delta);
	uint64_t room[TIMINGS_BUCKETS(TIMINGS_PRECISION_MAX)];
	struct traffic_delta rise = { .endpoint = delta->outcome.endpoint,
				      .peer = is_by_size ? NULL : peer_in(delta, event),
				      .span = { MIN(begin, reader->now), reader->now },
				      .size = is_by_size ? field(event, F_size) : NO_SIZE,
				      .count = raise_count(&row->count, field(event, F_count)),
				      .bytes = raise_to(&row->bytes, field(event, F_bytes)),
				      .errors = raise_count(&row->errors, field(event, F_errors)),
				      .timings.buckets = room,
				      .kind = kind };

	delta->lacks_lengths[kind] |= is_by_size && rise.size == NO_SIZE;
	rise.lacks_lengths = is_by_size ? rise.size == NO_SIZE : delta->lacks_lengths[kind];
	read_timings(event, buckets, &row->timings, &rise.timings);
	timings_merge(&row->timings, &rise.timings);
	row->time = reader->now;
	row->peer = rise.peer;
	row->new_errors += reader->counts ? rise.errors : 0;
	delta->newly_begun += is_by_size && !counted_is_arrival(kind) ? rise.count : 0;
	if (tell && reader->counts &&
	    (rise.count || rise.bytes || rise.errors || rise.timings.count))
		tell(reader->part, &rise);
}

static void take_error(struct counter_delta *delta, const struct event *event)
{
	struct error_delta key = { .endpoint = delta->outcome.endpoint,
				   .peer = peer_in(delta, event),
				   .span.begin = time_clamp(time_in(delta, event, F_first)),
				   .status = MAX((int32_t)field(event, F_status), NO_STATUS),
				   .vendor = (int32_t)field(event, F_vendor),
				   .kind = field_op_kind(event),
				   .is_refusal = field(event, F_refused) };
	struct error_row *row = NULL;
	uint64_t rise;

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
	rise = raise_count(&row->total, field(event, F_count));
	delta->outcome.calls += key.is_refusal ? rise : 0;
	if (!rise || !delta->reader->counts)
		return;
	row->failures.count += rise;
	row->failures.span.end = MAX(time_in(delta, event, F_latest), row->failures.span.begin);
}

static void take_spins(struct counter_delta *delta, const struct event *event)
{
	enum op_kind kind = field_op_kind(event);
	struct eagain_delta *total = &delta->spins[kind], *spins = &delta->outcome.spins[kind];
	int64_t duration = (int64_t)MIN(field(event, F_duration), TIME_MAX);
	int64_t longest = (int64_t)MIN(field(event, F_longest), TIME_MAX);
	uint64_t count = raise_count(&total->count, field(event, F_spins));
	uint64_t calls = raise_count(&total->calls, field(event, F_calls));

	if (duration < total->duration)
		return;
	if (delta->reader->counts) {
		spins->count += count;
		spins->calls += calls;
		spins->duration += duration - total->duration;
		spins->longest =
			longest > total->longest ? MIN(longest, spins->duration) : spins->longest;
	}
	total->duration = duration;
	total->longest = longest;
	spins->span.begin = time_clamp(time_in(delta, event, F_since));
	spins->span.end = MAX(time_in(delta, event, F_latest), spins->span.begin);
	spins->peer = peer_in(delta, event);
	delta->spin_peers[kind] = field(event, F_peer);
	delta->outcome.calls += calls;
}

static void take_pending(struct counter_delta *delta, const struct event *event)
{
	const struct endpoint *endpoint = delta->outcome.endpoint;
	enum op_kind kind = field_op_kind(event);
	uint16_t flags = field(event, F_flags);

	if (delta->pending_time != delta->reader->now)
		memset(delta->pending, 0, sizeof(delta->pending));
	delta->pending_time = delta->reader->now;
	delta->pending_peers[kind] = field(event, F_peer);
	delta->pending[kind] = (struct pending_summary){
		field(event, F_count),
		.oldest = { .endpoint = endpoint,
			    .peer = peer_in(delta, event),
			    .number = field(event, F_op),
			    .context = field(event, F_context),
			    .tag = flags & FLAG_TAGGED ? field(event, F_tag) : 0,
			    .ignore = flags & FLAG_TAGGED ? field(event, F_ignore) : 0,
			    .bytes = endpoint_payload(endpoint, kind, field(event, F_len)),
			    .begin = time_in(delta, event, F_since),
			    .end = NO_TIME,
			    .status = NO_STATUS,
			    .flags = flags,
			    .kind = kind },
	};
}

static uint64_t pending_transfers(const struct final_sample *outcome)
{
	uint64_t count = 0;

	for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
		count += kind == OP_RECV ? 0 : outcome->pending[kind].count;
	return count;
}

static void end_reading(struct counter_delta *delta, const struct event *event)
{
	const struct counter_reader *reader = delta->reader;
	struct final_sample *outcome = &delta->outcome;
	uint64_t posted = raise_count(&delta->posted, field(event, F_posted));
	int64_t previous = previous_time(delta), latest = time_in(delta, event, F_latest);

	if (delta->pending_time != reader->now)
		memset(delta->pending, 0, sizeof(delta->pending));
	memcpy(outcome->pending, delta->pending, sizeof(outcome->pending));
	if (latest < previous && delta->newly_begun > pending_transfers(outcome))
		outcome->injected = reader->now;
	outcome->calls += posted + delta->newly_begun;
	if (reader->counts) {
		if (!outcome->samples++) {
			outcome->covered.begin = MIN(previous, reader->now);
			outcome->has_stale_peers = delta->was_stale;
		}
		outcome->covered.end = reader->now;
		outcome->posted += posted;
		delta->ends_stale = field(event, F_stale);
	}
	outcome->time = reader->now;
	outcome->first = time_in(delta, event, F_first);
	outcome->latest = latest;
	outcome->polled = time_in(delta, event, F_polled);
	outcome->is_last = field(event, F_state) != STATE_OPEN;
	outcome->is_torn = delta->events <= field(event, F_events);
	delta->was_stale = field(event, F_stale);
	delta->newly_begun = 0;
}

struct counter_delta *counter_delta_open(const struct counter_reader *reader,
					 const struct endpoint *endpoint)
{
	struct counter_delta *delta = memory_zalloc(1, sizeof(*delta));
	struct final_sample *outcome = &delta->outcome;

	delta->reader = reader;
	outcome->endpoint = endpoint;
	outcome->time = outcome->first = outcome->latest = outcome->polled = outcome->injected =
		NO_TIME;
	return delta;
}

void counter_delta_take(struct counter_delta *delta, const struct event *event,
			const struct ctf_field *buckets)
{
	/* A reading for a snapshot is in the whole run's session too. */
	if (delta->reader->now <= delta->outcome.time)
		return;
	delta->events = delta->events_time == delta->reader->now ? delta->events + 1 : 1;
	delta->events_time = delta->reader->now;
	switch (event->binding->detail) {
	case COUNT_SIZE:
	case COUNT_PEER:
		return take_traffic(delta, event, buckets, event->binding->detail == COUNT_SIZE);
	case COUNT_ERROR:
		return take_error(delta, event);
	case COUNT_BUSY:
		return take_spins(delta, event);
	case COUNT_PENDING:
		return take_pending(delta, event);
	default:
		return end_reading(delta, event);
	}
}

static bool is_failure(const struct error_delta *failures)
{
	return failures->count && (failures->is_refusal || !status_is_benign(failures->status));
}

/* The rows by peer do not tell codes apart, so they name the peers only of a kind's one code. */
static void tell_of_failures(const struct counter_delta *delta, struct error_delta failures)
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

static bool has_answered(const struct counter_delta *delta, uint32_t peer)
{
	for (unsigned int kind = 0; kind < COUNTED_KINDS; kind++) {
		const struct traffic_row *row = hash_table_get(&delta->peers, kind, peer);

		if (row && (counted_is_arrival(kind) ? row->count : row->timings.count))
			return true;
	}
	return false;
}

static void free_row(void *row)
{
	timings_free(&((struct traffic_row *)row)->timings);
	free(row);
}

void counter_delta_close(struct counter_delta *delta)
{
	const struct counter_reader *reader = delta->reader;
	struct final_sample *outcome = &delta->outcome;

	for_each(row, delta->errors, delta->error_count)
		if (reader->sink->errors && is_failure(&row->failures))
			tell_of_failures(delta, row->failures);
	for (enum op_kind kind = 0; kind < OP_KINDS; kind++) {
		outcome->spins[kind].peer_has_answered =
			has_answered(delta, delta->spin_peers[kind]);
		outcome->pending[kind].peer_has_answered =
			has_answered(delta, delta->pending_peers[kind]);
	}
	outcome->has_stale_peers |= delta->ends_stale;
	if (reader->sink->final_sample)
		reader->sink->final_sample(reader->part, outcome);
	hash_table_free(&delta->sizes, free_row);
	hash_table_free(&delta->peers, free_row);
	free(delta->errors);
	free(delta);
}
