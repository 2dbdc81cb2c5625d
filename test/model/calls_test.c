/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Waits in MPI calls, from calls that are written by hand. Times are in ms. */

#include "config.h"

#include "../unit.h"

#include <stdlib.h>

#include "model/waits/collect.h"
#include "model/waits/sweep.h"

#define MS INT64_C(1000000)
#define NONE EFA_TP_MPI_NONE
#define WORLD EFA_TP_MPI_COMM_WORLD

enum {
	BARRIER = 1,
	BCAST,
	REDUCE,
	IBARRIER,
	SEND,
	RECV,
	SENDRECV,
	WAIT,
	ISEND,
	TESTS,
	SITES
};

static const struct mpi_site sites[SITES] = {
	[BARRIER] = { .name = "MPI_Barrier", .kind = EFA_TP_MPI_COLLECTIVE, .is_blocking = true },
	[BCAST] = { .name = "MPI_Bcast", .kind = EFA_TP_MPI_COLLECTIVE, .is_blocking = true },
	[REDUCE] = { .name = "MPI_Reduce", .kind = EFA_TP_MPI_COLLECTIVE, .is_blocking = true },
	[IBARRIER] = { .name = "MPI_Ibarrier", .kind = EFA_TP_MPI_COLLECTIVE },
	[SEND] = { .name = "MPI_Send", .kind = EFA_TP_MPI_SEND, .is_blocking = true },
	[RECV] = { .name = "MPI_Recv", .kind = EFA_TP_MPI_RECV, .is_blocking = true },
	[SENDRECV] = { .name = "MPI_Sendrecv", .kind = EFA_TP_MPI_SENDRECV, .is_blocking = true },
	[WAIT] = { .name = "MPI_Wait", .kind = EFA_TP_MPI_WAIT, .is_blocking = true },
	[ISEND] = { .name = "MPI_Isend", .kind = EFA_TP_MPI_SEND },
	[TESTS] = { .name = "MPI_Test", .kind = EFA_TP_MPI_WAIT },
};

/* All ranks are on one host, and each has one endpoint. */
static struct {
	struct job job;
	struct host host;
	struct host_clock clock;
	struct host_slack slack;
	struct clocks clocks;
	struct mpi_state mpi;
	struct activity *activities;
	struct wait_collector collector;
	/* An array of struct wait. */
	struct buffer waits;
} test;

static void keep_wait(__attribute__((unused)) void *arg, const struct wait *wait)
{
	buffer_add(&test.waits, wait, sizeof(*wait));
}

static void add_rank(struct job *job, int rank)
{
	struct process *process = &arena_new(&job->arena, struct process_entry)->process;
	struct domain *domain = arena_new(&job->arena, struct domain);
	struct endpoint *endpoint = arena_new(&job->arena, struct endpoint);

	*process = (struct process){ &test.host, .rank = rank, .number = rank + 1 };
	domain->process = process;
	*endpoint = (struct endpoint){ rank, .domain = domain };
	*arena_push(&job->arena, job->processes, job->process_count) = process;
	*arena_push(&job->arena, job->endpoints, job->endpoint_count) = endpoint;
}

static void start_job(int ranks)
{
	static const struct sink sink = { .wait = keep_wait };
	static const struct sink_list sinks = { &sink, .parts = &test };

	test.job = (struct job){ .hosts = &test.host, .host_count = 1 };
	test.clocks = (struct clocks){ &test.job, &test.clock, .slack = &test.slack };
	test.activities = memory_zalloc(ranks + 1, sizeof(*test.activities));
	for (int rank = 0; rank < ranks; rank++) {
		add_rank(&test.job, rank);
		activity_start(&test.activities[rank + 1]);
	}
	mpi_state_open(&test.mpi, &test.job);
	test.mpi.has_call_events = true;
	mpi_comm_get(&test.mpi, WORLD)->size = ranks;
	test.collector.emitter = emitter_for(&sinks, (struct span){ INT64_MIN, INT64_MAX });
	test.collector.events.item_size = sizeof(struct wait_event);
}

static int finish(__attribute__((unused)) void **state)
{
	spool_free(&test.collector.events);
	buffer_free(&test.waits);
	mpi_state_close(&test.mpi);
	arena_free(&test.job.arena);
	free(test.activities);
	memset(&test, 0, sizeof(test));
	return 0;
}

static struct mpi_call new_call(int rank, int site_number, int peer, int64_t begin, int64_t end)
{
	struct mpi_site site = sites[site_number];

	site.process = test.job.processes[rank];
	site.number = site_number;
	return (struct mpi_call){
		mpi_site_get(&test.mpi, &site),
		.args = { { begin * MS, end * MS }, WORLD, 0, peer, .dest = NONE }
	};
}

static void add(struct mpi_call call)
{
	wait_collector_sink(&test.collector.emitter).mpi_call(&test.collector, &call);
}

static void collective(int rank, int site, uint64_t number, int root, int64_t begin, int64_t end)
{
	struct mpi_call call = new_call(rank, site, root, begin, end);

	call.args.number = number;
	add(call);
}

/* libfabric shows that the rank waited for a message, which was sent at `end`. */
static void fabric_wait(int rank, int peer, int64_t begin, int64_t end)
{
	struct wait_event event = { end * MS, .endpoint = rank, .peer = peer,
				    .kind = EVENT_MESSAGE_WAIT,
				    .wait = { begin * MS, end * MS, .pause = { 0, end * MS } } };

	spool_add(&test.collector.events, &event);
}

static void sweep(void)
{
	struct spool *spool = &test.collector.events;
	struct spool_reader *reader = spool_reader_open(&spool, 1);
	struct sweep *sweep = sweep_open(&test.mpi, &test.clocks, &test.collector.emitter);

	for (const struct wait_event *event; (event = spool_reader_next(reader));)
		sweep_take(sweep, event);
	sweep_close(sweep, test.activities);
	spool_reader_close(reader);
}

/* Returns how long the rank waited because of `cause`, which may be NONE. */
static int64_t waited(int rank, int cause)
{
	int64_t sum = 0;

	for_each(wait, (struct wait *)(void *)test.waits.data, test.waits.len / sizeof(struct wait))
		if (wait->process->rank == rank &&
		    (wait->caused_by ? wait->caused_by->rank : NONE) == cause)
			sum += wait->span.end - wait->span.begin;
	return sum / MS;
}

static const struct wait *first_wait(void)
{
	assert_true(test.waits.len);
	return (void *)test.waits.data;
}

TEST(a_barrier_waits_for_the_last_of_30000_ranks_and_then_for_nobody)
{
	start_job(30000);
	for (int rank = 0; rank < 30000; rank++) {
		collective(rank, BARRIER, 1, NONE, 1, 1);
		collective(rank, BARRIER, 2, NONE, rank == 777 ? 50 : 10 + rank % 2, 53);
	}
	sweep();
	assert_int_equal(waited(0, 777), 40);
	assert_int_equal(waited(29999, 777), 39);
	assert_int_equal(waited(0, NONE), 3);
	assert_int_equal(waited(777, NONE), 3);
	assert_int_equal(test.activities[778].paused_ns, 49 * MS);
	assert_int_equal(test.activities[1].waited_ns, 43 * MS);
	assert_null(mpi_comm_find(&test.mpi, WORLD)->mismatch);
}

TEST(a_wait_that_libfabric_sees_too_counts_once_and_goes_to_the_late_member)
{
	start_job(3);
	collective(0, BARRIER, 1, NONE, 10, 51);
	collective(1, BARRIER, 1, NONE, 10, 51);
	collective(2, BARRIER, 1, NONE, 50, 51);
	fabric_wait(0, 1, 10, 51);
	sweep();
	assert_int_equal(waited(0, 2), 40);
	assert_int_equal(waited(0, 1), 0);
	assert_int_equal(waited(0, NONE), 1);
}

TEST(blame_passes_from_a_message_to_a_wait_in_shared_memory)
{
	start_job(3);
	add(new_call(2, SEND, 1, 1, 1));
	add(new_call(1, RECV, 2, 10, 50));
	add(new_call(0, RECV, 1, 20, 52));
	fabric_wait(0, 1, 5, 52);
	sweep();
	assert_int_equal(waited(1, 2), 40);
	assert_int_equal(waited(0, 2), 30);
	assert_int_equal(waited(0, 1), 2);
}

TEST(a_completion_for_another_call_does_not_end_a_receive)
{
	start_job(3);
	add(new_call(2, SEND, 0, 1, 1));
	add(new_call(0, RECV, 2, 10, 50));
	fabric_wait(0, 1, 10, 40);
	sweep();
	assert_int_equal(waited(0, 2), 40);
	assert_int_equal(waited(0, 1), 0);
	assert_string_equal(first_wait()->site->name, "MPI_Recv");
	/* The send has no event, but the receive shows when it was made. */
	assert_int_equal(test.activities[3].paused_ns, 49 * MS);
}

TEST(a_broadcast_waits_for_its_root_and_not_for_the_last_member)
{
	start_job(3);
	collective(0, BCAST, 1, 1, 10, 52);
	collective(1, BCAST, 1, 1, 50, 50);
	collective(2, BCAST, 1, 1, 51, 51);
	sweep();
	assert_int_equal(waited(0, 1), 40);
	assert_int_equal(waited(0, 2), 0);
}

TEST(a_member_that_the_trace_lacks_is_not_replaced_by_the_last_that_it_has)
{
	start_job(3);
	collective(0, BARRIER, 1, NONE, 10, 100);
	collective(1, BARRIER, 1, NONE, 30, 100);
	sweep();
	assert_int_equal(waited(0, NONE), 90);
	assert_int_equal(waited(1, NONE), 70);
	assert_null(first_wait()->waited_for);
	assert_int_equal(first_wait()->transit_ns, 0);
}

TEST(a_rank_whose_events_were_lost_is_no_cause_and_has_not_paused)
{
	start_job(2);
	test.host.gaps = &(struct span){ 20 * MS, 30 * MS };
	test.host.gap_count = 1;
	add(new_call(1, SEND, 0, 1, 1));
	collective(0, BARRIER, 1, NONE, 10, 51);
	collective(1, BARRIER, 1, NONE, 50, 51);
	sweep();
	assert_int_equal(waited(0, NONE), 41);
	assert_int_equal(first_wait()->waited_for->rank, 1);
	assert_int_equal(test.activities[2].paused_ns, 0);
}

TEST(in_a_damaged_trace_only_consecutive_collectives_show_a_pause)
{
	start_job(2);
	test.job.is_lossy = test.job.has_unplaced_losses = true;
	for (int64_t number = 1; number <= 4; number++) {
		collective(0, BARRIER, number, NONE, 100 * number - 40, 100 * number + 1);
		if (number != 3)
			collective(1, BARRIER, number, NONE, 100 * number, 100 * number + 1);
	}
	sweep();
	assert_int_equal(waited(0, 1), 40);
	assert_int_equal(test.activities[2].paused_ns, 99 * MS);
}

TEST(with_repeated_ranks_a_sender_that_is_in_the_collective_already_is_no_cause)
{
	start_job(3);
	collective(0, BARRIER, 1, NONE, 10, 52);
	collective(1, BARRIER, 1, NONE, 20, 52);
	collective(2, BARRIER, 1, NONE, 50, 52);
	fabric_wait(0, 1, 10, 51);
	test.mpi.has_repeated_ranks = true;
	sweep();
	assert_int_equal(waited(0, 1), 10);
	assert_int_equal(waited(0, 2), 0);
	assert_int_equal(waited(0, NONE), 32);
}

TEST(a_wait_for_a_nonblocking_collective_goes_to_the_last_to_start_it)
{
	struct mpi_call wait;

	start_job(2);
	collective(0, IBARRIER, 1, NONE, 1, 1);
	collective(1, IBARRIER, 1, NONE, 50, 50);
	wait = new_call(0, WAIT, NONE, 20, 51);
	wait.args.number = 1;
	add(wait);
	sweep();
	assert_int_equal(waited(0, 1), 30);
	assert_null(mpi_comm_find(&test.mpi, WORLD)->mismatch);
}

TEST(a_loop_of_tests_that_is_mostly_outside_mpi_is_an_inferred_wait)
{
	struct mpi_call loop;

	start_job(2);
	add(new_call(1, SEND, 0, 1, 1));
	loop = new_call(0, TESTS, 1, 10, 50);
	loop.awaits = EFA_TP_MPI_RECV;
	loop.polls = 40;
	loop.busy_ns = MS;
	add(loop);
	sweep();
	assert_int_equal(waited(0, 1), 40);
	assert_true(first_wait()->is_inferred);
}

TEST(a_long_sendrecv_may_wait_for_its_destination)
{
	struct mpi_call call;

	start_job(3);
	add(new_call(0, SEND, 1, 11, 12));
	add(new_call(2, RECV, 1, 50, 52));
	call = new_call(1, SENDRECV, 0, 10, 51);
	call.args.dest = 2;
	call.bytes = 1 << 20;
	add(call);
	sweep();
	assert_int_equal(waited(1, 2), 40);
	assert_int_equal(waited(1, 0), 0);
}

TEST(a_wait_for_several_peers_goes_to_a_late_neighbour_and_to_no_other_rank)
{
	start_job(4);
	add(new_call(0, ISEND, 1, 9, 9));
	add(new_call(0, WAIT, NONE, 10, 52));
	add(new_call(1, ISEND, 0, 50, 50));
	add(new_call(2, ISEND, 3, 51, 51));
	add(new_call(3, WAIT, NONE, 10, 99));
	sweep();
	assert_int_equal(waited(0, 1), 40);
	assert_int_equal(waited(0, 2), 0);
	assert_int_equal(waited(3, NONE), 89);
}

TEST(the_first_mismatch_is_kept_through_many_later_collectives)
{
	const struct collective_variants *mismatch;

	start_job(3);
	for (int number = 1; number <= 10000; number++)
		for (int rank = 0; rank < 3; rank++)
			collective(rank, number == 9000 && rank ? BCAST : REDUCE, number,
				   number == 7 && !rank, number, number);
	sweep();
	mismatch = mpi_comm_find(&test.mpi, WORLD)->mismatch;
	assert_non_null(mismatch);
	assert_int_equal(mismatch->number, 7);
	assert_int_equal(mismatch->count, 2);
	assert_int_equal(mismatch->each[0].rank_count, 2);
	assert_int_equal(mismatch->each[0].site->process->rank, 1);
	assert_int_equal(mismatch->each[1].root, 1);
}

TEST(a_call_that_the_recorder_lists_too_counts_once)
{
	struct mpi_call calls[2];
	struct mpi_process listed = { .calls = calls, .call_count = 2, .read_at = 90 * MS };

	start_job(3);
	collective(0, BCAST, 1, 0, 10, 10);
	collective(1, BCAST, 1, 0, 10, 11);
	for (int rank = 1; rank < 3; rank++) {
		calls[0] = new_call(rank, rank == 1 ? BCAST : BARRIER, rank == 1 ? 0 : NONE, 10, 0);
		calls[0].args.number = 1;
		calls[1] = calls[0];
		calls[0].role = EFA_TP_MPI_ROLE_INSIDE;
		calls[1].role = EFA_TP_MPI_ROLE_COLLECTIVE;
		wait_collector_add_latest_calls(&test.collector, &listed);
	}
	sweep();
	assert_int_equal(mpi_comm_find(&test.mpi, WORLD)->mismatch->each[0].rank_count, 2);
	assert_int_equal(mpi_comm_find(&test.mpi, WORLD)->mismatch->each[1].rank_count, 1);
}

#define JOB_TEST(name) cmocka_unit_test_teardown(name, finish)

int main(void)
{
	static const struct CMUnitTest tests[] = {
		JOB_TEST(a_barrier_waits_for_the_last_of_30000_ranks_and_then_for_nobody),
		JOB_TEST(a_wait_that_libfabric_sees_too_counts_once_and_goes_to_the_late_member),
		JOB_TEST(blame_passes_from_a_message_to_a_wait_in_shared_memory),
		JOB_TEST(a_completion_for_another_call_does_not_end_a_receive),
		JOB_TEST(a_broadcast_waits_for_its_root_and_not_for_the_last_member),
		JOB_TEST(a_member_that_the_trace_lacks_is_not_replaced_by_the_last_that_it_has),
		JOB_TEST(a_rank_whose_events_were_lost_is_no_cause_and_has_not_paused),
		JOB_TEST(in_a_damaged_trace_only_consecutive_collectives_show_a_pause),
		JOB_TEST(
			with_repeated_ranks_a_sender_that_is_in_the_collective_already_is_no_cause),
		JOB_TEST(a_wait_for_a_nonblocking_collective_goes_to_the_last_to_start_it),
		JOB_TEST(a_loop_of_tests_that_is_mostly_outside_mpi_is_an_inferred_wait),
		JOB_TEST(a_long_sendrecv_may_wait_for_its_destination),
		JOB_TEST(a_wait_for_several_peers_goes_to_a_late_neighbour_and_to_no_other_rank),
		JOB_TEST(the_first_mismatch_is_kept_through_many_later_collectives),
		JOB_TEST(a_call_that_the_recorder_lists_too_counts_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
