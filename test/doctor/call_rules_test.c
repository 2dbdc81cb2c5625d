/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The rules for hangs in MPI calls, each with a case where it fires and one where it nearly does.
 */

#include "config.h"

#include "../unit.h"

#include "rule_checks.h"

#define OTHER_COMM 7

static void start(int ranks)
{
	fake_job_start(ranks, FULL_TRACE);
	fake_comm(EFA_TP_MPI_COMM_WORLD, ranks);
}

static struct mpi_call *waits_in(int rank, enum efa_tp_mpi_kind kind, struct mpi_args args)
{
	return fake_mpi_call(rank, EFA_TP_MPI_ROLE_INSIDE, kind, args, SECOND);
}

static struct mpi_call *waits_in_collective(int rank, uint64_t comm)
{
	return waits_in(rank, EFA_TP_MPI_COLLECTIVE,
			(struct mpi_args){ .comm = comm, .number = 1 });
}

static void waits_for_message(int rank, int source, int tag)
{
	waits_in(rank, EFA_TP_MPI_RECV, (struct mpi_args){ .peer = source, .tag = tag });
}

static void has_called(int rank, enum efa_tp_mpi_kind kind, int peer, int tag, int64_t age)
{
	fake_mpi_call(rank, EFA_TP_MPI_ROLE_RETURNED, kind,
		      (struct mpi_args){ .peer = peer, .tag = tag }, age);
}

TEST(the_rarer_collective_is_the_wrong_one)
{
	struct collective_variants variants = { .number = 1, .count = 2 };

	start(3);
	variants.each[0] = (struct collective_variant){ waits_in_collective(0, 0)->site, 0, 2 };
	waits_in_collective(1, 0);
	variants.each[1] = (struct collective_variant){ waits_in_collective(2, 0)->site, 1, 1 };
	expect_none(find_different_collectives);
	mpi_comm_get(&fake.model.mpi, EFA_TP_MPI_COMM_WORLD)->mismatch = &variants;
	expect(find_different_collectives, "collective_mismatch", 2, SEVERITY_FATAL);
	variants.each[0].rank_count = 1;
	expect(find_different_collectives, "collective_mismatch", NO_RANK, SEVERITY_FATAL);
}

static void start_with_collectives_on_two_comms(int ranks, int odd)
{
	start(ranks);
	fake_comm(OTHER_COMM, ranks);
	for (int rank = 0; rank < ranks; rank++)
		waits_in_collective(rank, rank == odd ? OTHER_COMM : EFA_TP_MPI_COMM_WORLD);
}

TEST(the_rank_that_alone_is_absent_from_a_collective_has_skipped_it)
{
	start_with_collectives_on_two_comms(4, 0);
	expect(find_skipped_collectives, "collective_mismatch", 0, SEVERITY_FATAL);
	assert_int_equal(diagnosis.count, 1);
	start_with_collectives_on_two_comms(2, 1);
	expect(find_skipped_collectives, "collective_mismatch", NO_RANK, SEVERITY_FATAL);
	start_with_collectives_on_two_comms(4, NO_RANK);
	expect_none(find_skipped_collectives);
}

/* Rank 0 has sent `tag` to rank 1, which waits for tag 42. */
static void start_with_send(int tag)
{
	start(2);
	has_called(0, EFA_TP_MPI_SEND, 1, tag, 2 * SECOND);
	waits_in_collective(0, 0);
	waits_for_message(1, 0, 42);
}

TEST(another_tag_is_wrong_only_if_nothing_has_received_it)
{
	start_with_send(41);
	assert_true(expect(find_missed_sends, "unmatched_message", 1, SEVERITY_FATAL)->is_inferred);
	expect_none(find_cycles_of_calls);
	has_called(1, EFA_TP_MPI_RECV, 0, 41, 1500 * MS);
	expect_none(find_missed_sends);
	expect(find_cycles_of_calls, "deadlock", 1, SEVERITY_FATAL);
}

TEST(calls_that_match_are_no_deadlock)
{
	start_with_send(42);
	expect_none(find_cycles_of_calls);
	assert_int_equal(expect(find_stuck_calls, "unfinished_op", 1, SEVERITY_FATAL)->cause,
			 CAUSE_UNKNOWN);
	start(2);
	waits_in(0, EFA_TP_MPI_SEND, (struct mpi_args){ .peer = 1, .tag = 42 });
	waits_for_message(1, 0, 42);
	expect_none(find_cycles_of_calls);
}

TEST(a_rank_has_finalized_early_only_if_another_needs_it)
{
	start(2);
	waits_in(0, EFA_TP_MPI_FINALIZE, (struct mpi_args){ .number = 1 });
	waits_for_message(1, 0, 42);
	expect(find_early_finalizes, "rank_exited", 0, SEVERITY_FATAL);
	start(2);
	waits_in(0, EFA_TP_MPI_FINALIZE, (struct mpi_args){ .number = 1 });
	has_called(1, EFA_TP_MPI_SEND, 0, 1, 2 * SECOND);
	expect_none(find_early_finalizes);
}

TEST(a_rank_outside_mpi_is_at_fault_once_it_has_been_there_for_long)
{
	start(3);
	waits_in_collective(0, 0);
	waits_for_message(1, 2, 42);
	has_called(2, EFA_TP_MPI_SEND, 0, 1, 2 * SECOND);
	expect(find_ranks_outside_mpi, "no_progress", 2, SEVERITY_FATAL);
	expect_none(find_stuck_calls);
	has_called(2, EFA_TP_MPI_SEND, 0, 1, 100 * MS);
	expect_none(find_ranks_outside_mpi);
	expect(find_stuck_calls, "unfinished_op", 0, SEVERITY_NOTE);
}

TEST(a_receive_from_any_rank_is_a_deadlock_only_if_all_others_wait)
{
	start(3);
	waits_for_message(0, EFA_TP_MPI_ANY, 42);
	waits_in_collective(1, 0);
	has_called(2, EFA_TP_MPI_SEND, 1, 1, 100 * MS);
	expect_none(find_wildcards_without_sender);
	start(2);
	waits_for_message(0, EFA_TP_MPI_ANY, 42);
	waits_in_collective(1, 0);
	expect(find_wildcards_without_sender, "deadlock", 0, SEVERITY_FATAL);
}

TEST(a_cycle_is_only_inferred_if_another_thread_may_send)
{
	start(2);
	waits_for_message(0, 1, 42);
	waits_for_message(1, 0, 42);
	assert_false(expect(find_cycles_of_calls, "deadlock", 0, SEVERITY_FATAL)->is_inferred);
	fake_mpi_call(1, EFA_TP_MPI_ROLE_RETURNED, EFA_TP_MPI_OTHER, (struct mpi_args){ 0 },
		      2 * SECOND)
		->tid++;
	assert_true(expect(find_cycles_of_calls, "deadlock", 0, SEVERITY_FATAL)->is_inferred);
}

TEST(a_wait_for_any_request_is_no_deadlock_if_some_are_not_known)
{
	struct mpi_call *wait;

	start(2);
	wait = waits_in(0, EFA_TP_MPI_WAIT, (struct mpi_args){ 0 });
	((struct mpi_site *)wait->site)->name = "MPI_Waitany";
	wait->requests = 1;
	fake_mpi_call(0, EFA_TP_MPI_ROLE_REQUEST, EFA_TP_MPI_RECV, (struct mpi_args){ .peer = 1 },
		      2 * SECOND);
	waits_for_message(1, 0, 42);
	expect(find_cycles_of_calls, "deadlock", 0, SEVERITY_FATAL);
	mpi_process_get(&fake.model.mpi, fake.processes[0])->calls->requests = 40;
	expect_none(find_cycles_of_calls);
}

int test_call_rules(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_rarer_collective_is_the_wrong_one),
		cmocka_unit_test(the_rank_that_alone_is_absent_from_a_collective_has_skipped_it),
		cmocka_unit_test(another_tag_is_wrong_only_if_nothing_has_received_it),
		cmocka_unit_test(calls_that_match_are_no_deadlock),
		cmocka_unit_test(a_rank_has_finalized_early_only_if_another_needs_it),
		cmocka_unit_test(a_rank_outside_mpi_is_at_fault_once_it_has_been_there_for_long),
		cmocka_unit_test(a_receive_from_any_rank_is_a_deadlock_only_if_all_others_wait),
		cmocka_unit_test(a_cycle_is_only_inferred_if_another_thread_may_send),
		cmocka_unit_test(a_wait_for_any_request_is_no_deadlock_if_some_are_not_known),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
