/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A total only rises, so an event that is older than the one in hand changes nothing. */

#include "config.h"

#include "model/ledger.h"

#include <stdlib.h>
#include <sys/param.h>

#include "model/directory.h"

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
	struct failures failures;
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

static int64_t aligned(const struct ledger *ledger, int64_t time)
{
	const struct bookkeeper *keeper = ledger->keeper;

	return clock_align(&keeper->model->clocks.each[keeper->host->number], time);
}

static int64_t time_in(const struct ledger *ledger, const struct event *event, enum field which)
{
	uint64_t time = field(event, which);

	return !time || time == UINT64_MAX ?
		       NO_TIME :
		       aligned(ledger, ctf_clock_ns(event->raw->class->stream->clock, time));
}

static const struct endpoint *peer_in(const struct ledger *ledger, const struct event *event)
{
	const struct bookkeeper *keeper = ledger->keeper;
	int64_t until = INT64_MAX;
	const struct meaning *meaning =
		meaning_at(host_object(keeper->host, OBJECT_ADDRESS,
				       ledger->outcome.endpoint->table, field(event, F_peer)),
			   event->raw->time, &until);

	return meaning ? job_endpoint(&keeper->model->job, meaning->peer) : NULL;
}

/* When the latest reading that has ended was taken, or else the endpoint was opened. */
static int64_t previous_time(const struct ledger *ledger)
{
	const struct outcome *outcome = &ledger->outcome;

	if (outcome->time != NO_TIME)
		return outcome->time;
	return outcome->endpoint->born ? aligned(ledger, outcome->endpoint->born) :
					 ledger->keeper->now;
}

/* Sets `rise`, whose buckets have room for any, to what the event has beyond `total`. */
static void read_timings(const struct event *event, const struct ctf_field *buckets,
			 const struct timings *total, struct timings *rise)
{
	uint64_t precision = field(event, F_precision), first = field(event, F_first_bucket),
		 length;
	struct ctf_bits bits;

	if (!buckets || precision > TIMINGS_PRECISION_MAX ||
	    (total->count && precision != total->precision))
		return;
	bits = ctf_field_bits(event->raw, buckets);
	length = ctf_enter(&bits, buckets->type);
	for (uint64_t at = first; at < MIN(first + length, TIMINGS_BUCKETS(precision)); at++) {
		uint64_t old =
			at - total->first < total->length ? total->buckets[at - total->first] : 0;
		uint64_t more = raise_count(&old, ctf_read_integer(&bits, buckets->type->element));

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

static void take_traffic(struct ledger *ledger, const struct event *event,
			 const struct ctf_field *buckets, bool is_by_size)
{
	const struct bookkeeper *keeper = ledger->keeper;
	void (*tell)(void *, const struct transfers *) =
		is_by_size ? keeper->sink->by_size : keeper->sink->by_peer;
	uint8_t kind = field(event, F_kind) == COUNTED_REMOTE_WRITE ? COUNTED_REMOTE_WRITE :
								      event_op_kind(event);
	struct traffic_row *row =
		row_in(is_by_size ? &ledger->sizes : &ledger->peers, kind,
		       field(event, is_by_size ? F_size : F_peer), previous_time(ledger));
	int64_t begin = !is_by_size && ledger->was_stale ? row->time : previous_time(ledger);
	uint64_t room[TIMINGS_BUCKETS(TIMINGS_PRECISION_MAX)];
	struct transfers rise = { .endpoint = ledger->outcome.endpoint,
				  .peer = is_by_size ? NULL : peer_in(ledger, event),
				  .span = { MIN(begin, keeper->now), keeper->now },
				  .size = is_by_size ? field(event, F_size) : NO_SIZE,
				  .count = raise_count(&row->count, field(event, F_count)),
				  .bytes = raise_to(&row->bytes, field(event, F_bytes)),
				  .errors = raise_count(&row->errors, field(event, F_errors)),
				  .timings.buckets = room,
				  .kind = kind };

	ledger->lacks_lengths[kind] |= is_by_size && rise.size == NO_SIZE;
	rise.lacks_lengths = is_by_size ? rise.size == NO_SIZE : ledger->lacks_lengths[kind];
	read_timings(event, buckets, &row->timings, &rise.timings);
	timings_merge(&row->timings, &rise.timings);
	row->time = keeper->now;
	row->peer = rise.peer;
	row->new_errors += keeper->counts ? rise.errors : 0;
	ledger->newly_begun += is_by_size && !counted_is_arrival(kind) ? rise.count : 0;
	if (tell && keeper->counts &&
	    (rise.count || rise.bytes || rise.errors || rise.timings.count))
		tell(keeper->part, &rise);
}

static void take_error(struct ledger *ledger, const struct event *event)
{
	struct failures key = { .endpoint = ledger->outcome.endpoint,
				.peer = peer_in(ledger, event),
				.span.begin = clock_within(time_in(ledger, event, F_first)),
				.status = MAX((int32_t)field(event, F_status), NO_STATUS),
				.vendor = (int32_t)field(event, F_vendor),
				.kind = event_op_kind(event),
				.is_refusal = field(event, F_refused) };
	struct error_row *row = NULL;
	uint64_t rise;

	for_each(each, ledger->errors, ledger->error_count)
		if (each->failures.status == key.status && each->failures.vendor == key.vendor &&
		    each->failures.kind == key.kind && each->failures.is_refusal == key.is_refusal)
			row = each;
	if (!row && ledger->error_count == ERROR_ROWS_MAX)
		return;
	if (!row) {
		ledger->errors =
			memory_resize(ledger->errors, ledger->error_count + 1, sizeof(*row));
		row = &ledger->errors[ledger->error_count++];
		*row = (struct error_row){ .failures = key };
	}
	rise = raise_count(&row->total, field(event, F_count));
	ledger->outcome.calls += key.is_refusal ? rise : 0;
	if (!rise || !ledger->keeper->counts)
		return;
	row->failures.count += rise;
	row->failures.span.end = MAX(time_in(ledger, event, F_latest), row->failures.span.begin);
}

static void take_spins(struct ledger *ledger, const struct event *event)
{
	enum op_kind kind = event_op_kind(event);
	struct spins *total = &ledger->spins[kind], *spins = &ledger->outcome.spins[kind];
	int64_t duration = (int64_t)MIN(field(event, F_duration), TIME_MAX);
	int64_t longest = (int64_t)MIN(field(event, F_longest), TIME_MAX);
	uint64_t count = raise_count(&total->count, field(event, F_spins));
	uint64_t calls = raise_count(&total->calls, field(event, F_calls));

	if (duration < total->duration)
		return;
	if (ledger->keeper->counts) {
		spins->count += count;
		spins->calls += calls;
		spins->duration += duration - total->duration;
		spins->longest =
			longest > total->longest ? MIN(longest, spins->duration) : spins->longest;
	}
	total->duration = duration;
	total->longest = longest;
	spins->span.begin = clock_within(time_in(ledger, event, F_since));
	spins->span.end = MAX(time_in(ledger, event, F_latest), spins->span.begin);
	spins->peer = peer_in(ledger, event);
	ledger->spin_peers[kind] = field(event, F_peer);
	ledger->outcome.calls += calls;
}

static void take_pending(struct ledger *ledger, const struct event *event)
{
	const struct endpoint *endpoint = ledger->outcome.endpoint;
	enum op_kind kind = event_op_kind(event);
	uint16_t flags = field(event, F_flags);

	if (ledger->pending_time != ledger->keeper->now)
		memset(ledger->pending, 0, sizeof(ledger->pending));
	ledger->pending_time = ledger->keeper->now;
	ledger->pending_peers[kind] = field(event, F_peer);
	ledger->pending[kind] = (struct backlog){
		field(event, F_count),
		.oldest = { .endpoint = endpoint,
			    .peer = peer_in(ledger, event),
			    .number = field(event, F_op),
			    .context = field(event, F_context),
			    .tag = flags & FLAG_TAGGED ? field(event, F_tag) : 0,
			    .ignore = flags & FLAG_TAGGED ? field(event, F_ignore) : 0,
			    .bytes = endpoint_payload(endpoint, kind, field(event, F_len)),
			    .begin = time_in(ledger, event, F_since),
			    .end = NO_TIME,
			    .status = NO_STATUS,
			    .flags = flags,
			    .kind = kind },
	};
}

static uint64_t pending_transfers(const struct outcome *outcome)
{
	uint64_t count = 0;

	for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
		count += kind == OP_RECV ? 0 : outcome->pending[kind].count;
	return count;
}

static void end_reading(struct ledger *ledger, const struct event *event)
{
	const struct bookkeeper *keeper = ledger->keeper;
	struct outcome *outcome = &ledger->outcome;
	uint64_t posted = raise_count(&ledger->posted, field(event, F_posted));
	int64_t previous = previous_time(ledger), latest = time_in(ledger, event, F_latest);

	if (ledger->pending_time != keeper->now)
		memset(ledger->pending, 0, sizeof(ledger->pending));
	memcpy(outcome->pending, ledger->pending, sizeof(outcome->pending));
	if (latest < previous && ledger->newly_begun > pending_transfers(outcome))
		outcome->injected = keeper->now;
	outcome->calls += posted + ledger->newly_begun;
	if (keeper->counts) {
		if (!outcome->readings++) {
			outcome->covered.begin = MIN(previous, keeper->now);
			outcome->has_stale_peers = ledger->was_stale;
		}
		outcome->covered.end = keeper->now;
		outcome->posted += posted;
		ledger->ends_stale = field(event, F_stale);
	}
	outcome->time = keeper->now;
	outcome->first = time_in(ledger, event, F_first);
	outcome->latest = latest;
	outcome->polled = time_in(ledger, event, F_polled);
	outcome->is_last = field(event, F_state) != STATE_OPEN;
	outcome->is_torn = ledger->events <= field(event, F_events);
	ledger->was_stale = field(event, F_stale);
	ledger->newly_begun = 0;
}

struct ledger *ledger_open(const struct bookkeeper *keeper, const struct endpoint *endpoint)
{
	struct ledger *ledger = memory_zalloc(1, sizeof(*ledger));
	struct outcome *outcome = &ledger->outcome;

	ledger->keeper = keeper;
	outcome->endpoint = endpoint;
	outcome->time = outcome->first = outcome->latest = outcome->polled = outcome->injected =
		NO_TIME;
	return ledger;
}

void ledger_take(struct ledger *ledger, const struct event *event, const struct ctf_field *buckets)
{
	/* A reading for a snapshot is in the whole run's session too. */
	if (ledger->keeper->now <= ledger->outcome.time)
		return;
	ledger->events = ledger->events_time == ledger->keeper->now ? ledger->events + 1 : 1;
	ledger->events_time = ledger->keeper->now;
	switch (event->shape->detail) {
	case COUNT_SIZE:
	case COUNT_PEER:
		return take_traffic(ledger, event, buckets, event->shape->detail == COUNT_SIZE);
	case COUNT_ERROR:
		return take_error(ledger, event);
	case COUNT_BUSY:
		return take_spins(ledger, event);
	case COUNT_PENDING:
		return take_pending(ledger, event);
	default:
		return end_reading(ledger, event);
	}
}

static bool is_failure(const struct failures *failures)
{
	return failures->count && (failures->is_refusal || !status_is_everyday(failures->status));
}

/* The rows by peer do not tell codes apart, so they name the peers only of a kind's one code. */
static void tell_of_failures(const struct ledger *ledger, struct failures failures)
{
	const struct bookkeeper *keeper = ledger->keeper;
	const struct traffic_row *row;
	uint64_t by_peer = 0;

	for (size_t at = 0; (row = hash_table_next(&ledger->peers, &at));)
		by_peer += row->kind == failures.kind ? row->new_errors : 0;
	if (by_peer != failures.count)
		return keeper->sink->failures(keeper->part, &failures);
	for (size_t at = 0; (row = hash_table_next(&ledger->peers, &at));) {
		failures.peer = row->peer;
		failures.count = row->new_errors;
		if (row->kind == failures.kind && failures.count)
			keeper->sink->failures(keeper->part, &failures);
	}
}

static bool has_answered(const struct ledger *ledger, uint32_t peer)
{
	for (unsigned int kind = 0; kind < COUNTED_KINDS; kind++) {
		const struct traffic_row *row = hash_table_get(&ledger->peers, kind, peer);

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

void ledger_close(struct ledger *ledger)
{
	const struct bookkeeper *keeper = ledger->keeper;
	struct outcome *outcome = &ledger->outcome;

	for_each(row, ledger->errors, ledger->error_count)
		if (keeper->sink->failures && is_failure(&row->failures))
			tell_of_failures(ledger, row->failures);
	for (enum op_kind kind = 0; kind < OP_KINDS; kind++) {
		outcome->spins[kind].peer_has_answered =
			has_answered(ledger, ledger->spin_peers[kind]);
		outcome->pending[kind].peer_has_answered =
			has_answered(ledger, ledger->pending_peers[kind]);
	}
	outcome->has_stale_peers |= ledger->ends_stale;
	if (keeper->sink->outcome)
		keeper->sink->outcome(keeper->part, outcome);
	hash_table_free(&ledger->sizes, free_row);
	hash_table_free(&ledger->peers, free_row);
	free(ledger->errors);
	free(ledger);
}
