/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Random writes and messages on efa-direct, whose immediate data repeats and whose receiver does
 * not know its senders. Checks the joins and the clocks' samples. Each failure names its seed.
 * Usage: model-writes-random [FIRST-SEED COUNT]
 */

#include "config.h"

#include "../unit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "mock_job.h"
#include "reference.h"

#define TRANSFERS 400
#define US INT64_C(1000)
#define START_NS INT64_C(1000000000)

static uint64_t first_seed = 1, seed_count = 300, seed;

/* Its times are true ones. Its send and its receive both have its index, plus 1, as their number.
 */
struct transfer {
	uint32_t sender, data;
	bool is_write, is_injected;
	int64_t begin, delivered, completed;
	/* When the receiver read it, and when the CQ was last known to be empty before that. */
	int64_t read, cq_empty_at;
};

static struct run {
	struct transfer transfers[TRANSFERS];
	/* By endpoint: what its clock adds to the true time, and when it loses events by that
	 * clock. */
	int64_t offsets[ENDPOINTS];
	struct span gaps[ENDPOINTS][GAPS];
	bool shows_source;
} run;

static struct mock_job mock;

static int64_t below(int64_t limit)
{
	return random_below(&seed, limit);
}

/* Mostly short, but now and then up to `longest`. */
static int64_t random_delay(int64_t longest)
{
	return 1 + below(below(8) ? 50 * US : longest);
}

static void make_transfers(void)
{
	static const uint32_t laps[] = { 1, 4, 32, 1024 };
	uint32_t lap = laps[below(COUNT_OF(laps))], senders = 1 + below(ENDPOINTS - 1);
	uint32_t counts[ENDPOINTS] = { 0 };
	bool data_names_sender = below(2);
	int64_t now = START_NS;

	for_each(transfer, run.transfers, TRANSFERS) {
		uint32_t sender = 1 + below(senders);

		now += 2 * US + random_delay(20000 * US);
		*transfer = (struct transfer){
			.sender = sender,
			.data = counts[sender]++ % lap + (data_names_sender ? sender << 16 : 0),
			.is_write = below(2),
			.is_injected = !below(8),
			.begin = now,
			.delivered = now + random_delay(9000 * US),
		};
		transfer->completed = transfer->delivered + random_delay(30000 * US);
	}
}

static int by_delivery(const void *left, const void *right)
{
	return COMPARE(((const struct transfer *)left)->delivered,
		       ((const struct transfer *)right)->delivered);
}

/* The receiver reads one completion at a time, and is sometimes away for long. */
static void read_transfers(void)
{
	int64_t last_read = 0, cq_empty_at = NO_TIME;

	qsort(run.transfers, TRANSFERS, sizeof(*run.transfers), by_delivery);
	for_each(transfer, run.transfers, TRANSFERS) {
		/* The CQ may lack a completion that the NIC has just acknowledged. */
		if (last_read + US < transfer->delivered + CQ_LAG_MAX_NS && below(4))
			cq_empty_at = last_read;
		transfer->cq_empty_at = cq_empty_at;
		last_read = transfer->read = MAX(last_read + US, transfer->delivered) +
					     random_delay(below(8) ? 50 * US : 30000 * US);
	}
}

/* A gap may be the start of a snapshot, or reach beyond its end. */
static void choose_gaps(void)
{
	int64_t duration = run.transfers[TRANSFERS - 1].read - START_NS;

	for (uint32_t host = 0; host < ENDPOINTS; host++) {
		for_each(gap, run.gaps[host], below(2) * (1 + below(GAPS))) {
			gap->begin = START_NS + below(duration);
			gap->end = gap->begin + below(below(2) ? 300 * US : duration / 10);
			if (gap->begin < START_NS + duration / 5)
				gap->begin = 0;
			else if (gap->end > START_NS + duration / 5 * 4)
				gap->end = TIME_MAX;
		}
	}
}

/* Returns NULL if the event is lost. `time` is the true one. */
static struct match_event *add_event(enum match_kind kind, uint32_t host, int64_t time,
				     const struct transfer *transfer)
{
	struct match_event *event;

	time += run.offsets[host];
	for_each(gap, run.gaps[host], GAPS)
		if (gap->begin <= time && time <= gap->end)
			return NULL;
	event = mock_job_add(&mock, kind, time, transfer->sender);
	event->op = transfer - run.transfers + 1;
	event->len = 64;
	event->traffic = transfer->is_write ? TRAFFIC_WRITE : TRAFFIC_UNTAGGED;
	event->tag = transfer->is_write ? transfer->data : 0;
	event->data = transfer->data;
	event->flags = MATCH_HAS_DATA | (kind == MATCH_SEND ? MATCH_UNORDERED : 0);
	return event;
}

static void add_events(const struct transfer *transfer)
{
	uint32_t sender = transfer->sender;
	struct match_event *send = add_event(MATCH_SEND, sender, transfer->begin + US, transfer);
	struct match_event *recv = add_event(MATCH_RECV, RECEIVER, transfer->read, transfer);

	if (send) {
		send->send.begin = transfer->begin + run.offsets[sender];
		send->send.has_completion = !transfer->is_injected;
	}
	if (!transfer->is_injected)
		add_event(MATCH_SEND_END, sender, transfer->completed + US, transfer);
	if (!recv)
		return;
	recv->src = run.shows_source ? sender : PEER_UNSPEC;
	recv->receive.begin = recv->receive.returned = recv->receive.take_begin = NO_TIME;
	recv->receive.end = transfer->read;
	recv->receive.cq_empty_at = transfer->cq_empty_at;
}

/* An endpoint notices a gap with its first event after it. */
static void notice_gap(uint32_t host, struct span gap)
{
	int64_t noticed = TIME_MAX;

	for_each(event, mock.events, mock.event_count) {
		bool is_own = event->kind == MATCH_RECV ? host == RECEIVER : event->src == host;

		if (is_own && event->time > gap.end)
			noticed = MIN(noticed, event->time);
	}
	for_each(event, mock.events, mock.event_count)
		if (event->kind != MATCH_RECV && event->src == host && event->time >= noticed)
			event->send.lost_at = MAX(event->send.lost_at, noticed);
	if (host == RECEIVER && noticed != TIME_MAX)
		mock_job_add(&mock, MATCH_RX_LOSS, noticed - 1, PEER_UNSPEC);
}

static void run_seed(bool is_lossy)
{
	static const int64_t errors[] = { 0, 100 * US, 5000 * US };
	int64_t error = errors[below(COUNT_OF(errors))];

	run = (struct run){ .shows_source = !below(4) };
	for (uint32_t sender = 1; error && sender < ENDPOINTS; sender++)
		run.offsets[sender] = below(2 * error) - error;
	make_transfers();
	read_transfers();
	if (is_lossy)
		choose_gaps();
	mock_job_init(&mock, (struct mock_options){ .is_direct = true,
						    .is_lossy = is_lossy,
						    .gaps = run.gaps,
						    .clock_error = error });
	for_each(transfer, run.transfers, TRANSFERS)
		add_events(transfer);
	for (uint32_t host = 0; host < ENDPOINTS; host++)
		for_each(gap, run.gaps[host], GAPS)
			if (gap->end)
				notice_gap(host, *gap);
	mock_job_run(&mock);
}

/* No sample may put the offset between two clocks below the true one. Returns their number. */
static uint64_t check_samples(uint64_t number)
{
	struct sync_samples samples = { 0 };
	const struct host_pair *pair;
	uint64_t count = 0;

	mock_job_pair_by_data(&mock, &samples);
	for (size_t at = 0; (pair = hash_table_next(&samples.pairs, &at));) {
		count += pair->sample_count;
		for_each(point, pair->points, pair->count)
			if (point->delay < run.offsets[pair->to] - run.offsets[pair->from])
				fail_msg("seed %" PRIu64 ": a sample is too fast", number);
	}
	sync_samples_free(&samples);
	return count;
}

/* The floors, in percent of the transfers, keep a test from passing because nothing is paired. */
static void run_seeds(bool is_lossy, uint64_t least_joined, uint64_t least_sampled)
{
	uint64_t joined = 0, sampled = 0, all = seed_count * TRANSFERS;

	for (uint64_t number = first_seed; number < first_seed + seed_count; number++) {
		seed = number;
		run_seed(is_lossy);
		for_each(message, mock.messages, mock.message_count)
			if (message->send_op != message->recv_op)
				fail_msg("seed %" PRIu64 ": receive %" PRIu64
					 " did not take send %" PRIu64,
					 number, message->recv_op, message->send_op);
		joined += mock.message_count;
		sampled += check_samples(number);
	}
	print_message("# of %" PRIu64 " transfers, %" PRIu64 " were joined, with %" PRIu64
		      " samples\n",
		      all, joined, sampled);
	assert_in_range(100 * joined, least_joined * all, 100 * all);
	assert_in_range(100 * sampled, least_sampled * all, 200 * all);
}

TEST(in_a_whole_trace)
{
	run_seeds(false, 60, 10);
}

TEST(with_lost_events)
{
	run_seeds(true, 30, 5);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(in_a_whole_trace),
		cmocka_unit_test(with_lost_events),
	};

	if (argc == 3) {
		first_seed = strtoull(argv[1], NULL, 10);
		seed_count = strtoull(argv[2], NULL, 10);
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
