/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Checks the matcher against the reference, on random workloads. Each failure names its seed.
 * Usage: model-match-random [FIRST-SEED COUNT]
 */

#include "config.h"

#include "../unit.h"

#include <inttypes.h>
#include <stdlib.h>

#include "mock_replay.h"

#define SEND_COMPLETION_MAX_NS 100000000

static uint64_t first_seed = 1, seed_count = 400;

struct scenario {
	bool has_headers, is_lossy;
	/* libfabric is 1.19 or later. */
	bool is_recent;
	/* The trace shows when events were lost, as that of `record` does. */
	bool shows_gaps;
};

/* Sums over all runs of a scenario. */
struct match_totals {
	/* The receives that completed, and those of them that were joined. */
	uint64_t completed, joined;
	/* Those that had to be joined, and those that were joined after their receiver's gap. */
	uint64_t determined, resynchronised;
};

static struct history history;
static struct tracing tracing;
static struct mock_job mock;
static uint64_t current_seed;

#define check(condition, format, ...)                                                     \
	do {                                                                              \
		if (!(condition))                                                         \
			fail_msg("seed %" PRIu64 ": " format, current_seed, __VA_ARGS__); \
	} while (0)

static void choose_gaps(uint64_t *seed)
{
	/* The receiver, the senders, or both. */
	uint32_t victims = 1 + random_below(seed, 3);

	for (uint32_t endpoint = 0; endpoint < ENDPOINTS; endpoint++) {
		if (!(victims & (endpoint == RECEIVER ? 1 : 2)))
			continue;
		for_each(gap, tracing.gaps[endpoint], 1 + random_below(seed, GAPS)) {
			uint32_t len = 1 + random_below(seed, random_below(seed, 2) ? 4 : 40);
			uint32_t first = random_below(seed, history.step_count - len);

			/* A gap from time 0 is the start of a snapshot. */
			gap->begin = random_below(seed, 16) ? history.steps[first].time : 0;
			gap->end = history.steps[first + len].time;
		}
	}
}

static void run_seed(struct scenario scenario, uint64_t seed)
{
	struct workload workload = { 0 };
	static struct span host_gaps[ENDPOINTS][GAPS];
	int64_t clock_error = random_below(&seed, 2) ? 20000 : 0;

	workload.senders = 1 + random_below(&seed, SENDERS_MAX);
	workload.has_directed_recv = random_below(&seed, 4);
	workload.searches_by_peer = scenario.is_recent && workload.has_directed_recv;
	workload.sends_rank = !random_below(&seed, 4);
	workload.cancels = random_below(&seed, 4);
	reference_run(&history, workload, &seed);

	tracing = (struct tracing){ .shows_source = !random_below(&seed, 4) };
	/* The sender's number in the low bits keeps the times of different senders apart. */
	for (uint32_t sender = 1; clock_error && sender < ENDPOINTS; sender++)
		tracing.clock_offsets[sender] =
			sender - clock_error +
			TICK_NS * (int64_t)random_below(&seed, 2 * clock_error / TICK_NS);
	if (scenario.is_lossy)
		choose_gaps(&seed);
	for (uint32_t host = 0; host < ENDPOINTS; host++) {
		for (int i = 0; i < GAPS; i++) {
			struct span gap = tracing.gaps[host][i];
			int64_t offset = gap.end ? tracing.clock_offsets[host] : 0;

			host_gaps[host][i] =
				(struct span){ time_clamp(gap.begin + offset), gap.end + offset };
		}
	}

	mock_job_init(&mock, (struct mock_options){ .has_headers = scenario.has_headers,
						    .libfabric = scenario.is_recent ? 119 : 118,
						    .has_directed_recv = workload.has_directed_recv,
						    .is_open_mpi = workload.sends_rank,
						    .is_lossy = scenario.is_lossy,
						    .gaps = scenario.shows_gaps ? host_gaps : NULL,
						    .clock_error = clock_error });
	mock_replay(&mock, &history, &tracing);
	mock_job_run(&mock);
}

/*
 * The matcher assumes that a long message which is missing from its queues shows by the completion
 * of its send, within 100 ms of that of its receive. The reference's pauses can break that.
 */
static bool meets_assumption(void)
{
	int64_t recv_end[MESSAGES] = { 0 };
	bool is_missing[MESSAGES] = { 0 };

	for_each(step, history.steps, history.step_count) {
		size_t index = step->send ? step->send - history.sends : 0;

		if (!step->send || step->send->protocol != REF_LONG)
			continue;
		if (step->kind == STEP_SEND && !mock.options.has_headers)
			is_missing[index] = tracing_loses(&tracing, step->send->sender, step->time);
		if (step->kind == STEP_FIRST_PACKET && mock.options.has_headers)
			is_missing[index] = tracing_loses(&tracing, RECEIVER, step->time);
		if (step->kind == STEP_RECV_COMPLETION)
			recv_end[index] = step->time;
		if (step->kind == STEP_SEND_COMPLETION && is_missing[index] && recv_end[index] &&
		    step->time - recv_end[index] > SEND_COMPLETION_MAX_NS)
			return false;
	}
	return true;
}

static void check_no_join_is_wrong(void)
{
	for_each(message, mock.messages, mock.message_count) {
		const struct ref_send *send = &history.sends[message->send_op - 1];

		check(send->recv == &history.recvs[message->recv_op - 1] &&
			      send->sender == message->src->number,
		      "receive %" PRIu64 " did not take send %" PRIu64, message->recv_op,
		      message->send_op);
		check(message->exact == mock.options.has_headers && message->bytes == send->len &&
			      message->tag == send->tag && message->recv_end >= message->send_begin,
		      "the message of send %" PRIu64 " has a wrong field", message->send_op);
	}
}

static void check_each_is_reported_once(void)
{
	size_t operations = 0;

	for_each(event, mock.events, mock.event_count) {
		struct outcome outcome;

		if (event->kind != MATCH_SEND && event->kind != MATCH_RECV)
			continue;
		operations++;
		outcome = mock_job_outcome(&mock, event);
		check(outcome.reports == 1, "%s %" PRIu64 " is reported %u times",
		      event->kind == MATCH_SEND ? "send" : "receive", event->op, outcome.reports);
		check(outcome.cause != UNJOINED_LOST || mock.options.is_lossy,
		      "operation %" PRIu64 " is lost, though no event is", event->op);
	}
	check(2 * mock.message_count + mock.unjoined_count == operations,
	      "there are more reports than the %zu operations", operations);
}

static void check_unreceived_are_waiting(void)
{
	for_each(unreceived, mock.unreceived, mock.unreceived_count)
		check(!unreceived->send_op || !history.sends[unreceived->send_op - 1].recv,
		      "send %" PRIu64 " was received", unreceived->send_op);
}

/*
 * With headers and no loss, the rules determine each receive's message, with two exceptions. After
 * a search by peer has had a choice, its tag is not determined. Nor is the tag of a receive that
 * completed while an earlier one stayed posted to the end, since that may have taken a message too.
 * Returns the number of the other receives, all of which must be joined.
 */
static size_t check_determined_are_joined(void)
{
	bool is_open[2][TAGS] = { 0 };
	size_t determined = 0;

	for_each(event, mock.events, mock.event_count)
		if (event->kind == MATCH_RECV &&
		    (event->flags & MATCH_UNORDERED ||
		     (event->src == PEER_UNSPEC && history.recvs[event->op - 1].had_choice)))
			is_open[event->traffic][event->tag] = true;
	for_each(event, mock.events, mock.event_count) {
		if (event->kind != MATCH_RECV || is_open[event->traffic][event->tag])
			continue;
		determined++;
		check(mock_job_outcome(&mock, event).message, "receive %" PRIu64 " is unjoined",
		      event->op);
	}
	return determined;
}

static size_t count_joins_after_rx_loss(void)
{
	int64_t lost_at = INT64_MAX;
	size_t count = 0;

	for_each(event, mock.events, mock.event_count)
		if (event->kind == MATCH_RX_LOSS)
			lost_at = event->time;
	for_each(message, mock.messages, mock.message_count)
		count += message->recv_begin > lost_at;
	return count;
}

static struct match_totals run_scenario(struct scenario scenario)
{
	struct match_totals totals = { 0 };

	for (current_seed = first_seed; current_seed < first_seed + seed_count; current_seed++) {
		run_seed(scenario, current_seed);
		check_each_is_reported_once();
		if (!meets_assumption())
			continue;
		check_no_join_is_wrong();
		if (!scenario.is_lossy)
			check_unreceived_are_waiting();
		if (!scenario.is_lossy && scenario.has_headers)
			totals.determined += check_determined_are_joined();
		totals.resynchronised += count_joins_after_rx_loss();
		totals.joined += mock.message_count;
		for_each(recv, history.recvs, MESSAGES)
			totals.completed += recv->send != NULL;
	}
	print_message("# of %" PRIu64 " receives, %" PRIu64 " were determined, %" PRIu64
		      " joined, and %" PRIu64 " joined after a gap\n",
		      totals.completed, totals.determined, totals.joined, totals.resynchronised);
	assert_true(totals.completed >= seed_count * MESSAGES * 3 / 4);
	return totals;
}

/* The floors keep a test from passing because nothing is joined. */
#define assert_percent(part, whole, least) \
	assert_in_range(100 * (part), (least) * (whole), UINT64_MAX)

TEST(with_headers)
{
	struct match_totals totals = run_scenario((struct scenario){ .has_headers = true });

	assert_percent(totals.determined, totals.completed, 95);
}

TEST(with_headers_and_a_search_by_peer)
{
	struct match_totals totals =
		run_scenario((struct scenario){ .has_headers = true, .is_recent = true });

	assert_percent(totals.determined, totals.completed, 75);
	assert_percent(totals.joined, totals.completed, 95);
}

TEST(without_headers)
{
	for (int is_recent = 0; is_recent < 2; is_recent++) {
		struct match_totals totals =
			run_scenario((struct scenario){ .is_recent = is_recent });

		assert_percent(totals.joined, totals.completed, 88);
	}
}

TEST(with_headers_and_lost_events)
{
	for (int is_recent = 0; is_recent < 2; is_recent++) {
		struct match_totals totals = run_scenario((struct scenario){
			.has_headers = true, .is_lossy = true, .is_recent = is_recent });

		assert_percent(totals.joined, totals.completed, 65);
		assert_percent(totals.resynchronised, totals.completed, 10);
	}
}

TEST(without_headers_and_with_lost_events)
{
	for (int is_recent = 0; is_recent < 2; is_recent++) {
		struct match_totals totals =
			run_scenario((struct scenario){ .is_lossy = true, .is_recent = is_recent });

		assert_percent(totals.joined, totals.completed, 40);
		assert_percent(totals.resynchronised, totals.completed, 6);
	}
}

TEST(without_headers_and_with_lost_events_whose_times_are_known)
{
	struct scenario scenario = { .is_lossy = true, .is_recent = true };
	uint64_t joined_without = run_scenario(scenario).joined;

	scenario.shows_gaps = true;
	assert_percent(run_scenario(scenario).joined, joined_without, 105);
}

/* With this seed, a long send loses its first packet's event, and then completes. */
TEST(a_long_send_whose_post_was_lost)
{
	first_seed = 58823;
	seed_count = 1;
	for (int is_recent = 0; is_recent < 2; is_recent++)
		run_scenario((struct scenario){
			.has_headers = true, .is_lossy = true, .is_recent = is_recent });
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(with_headers),
		cmocka_unit_test(with_headers_and_a_search_by_peer),
		cmocka_unit_test(without_headers),
		cmocka_unit_test(with_headers_and_lost_events),
		cmocka_unit_test(without_headers_and_with_lost_events),
		cmocka_unit_test(without_headers_and_with_lost_events_whose_times_are_known),
		cmocka_unit_test(a_long_send_whose_post_was_lost),
	};

	if (argc == 3) {
		first_seed = strtoull(argv[1], NULL, 10);
		seed_count = strtoull(argv[2], NULL, 10);
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
