/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Each of the doctor's rules, on evidence that is built by hand: a case where it fires, and a near
 * miss where it must not. In a job of 10 s, 2 s of lost time are a problem and 0.2 s are a note.
 */

#include "../unit.h"

#include <errno.h>
#include <signal.h>

#include "analysis/doctor/evidence/from_counters.h"
#include "analysis/doctor/state/vendor_errors.h"
#include "rule_checks.h"
#include "ipc/mpi_values.h"

/* "The remote address or key is not valid", and "the peer's queue pair does not exist". */
#define VENDOR_BAD_KEY 7
#define VENDOR_NO_QP 9

/* The tag of Open MPI's messages for MPI_Barrier(). */
#define BARRIER_TAG ((uint32_t)-16)

static void use_open_mpi(void)
{
	for_each(process, fake.processes, fake.model.job.process_count)
		(*process)->rank_source = "OMPI_COMM_WORLD_RANK";
	runtimes_detect(&fake.model.job, 1);
}

/* An operation of `rank` towards `peer` failed with the vendor code. */
static void add_error(int rank, int peer, int32_t vendor)
{
	fake_pair_events(PAIR_OP_FAILED, vendor, rank, peer,
			 (struct pair_event){ .status = EIO, .is_app_traffic = true }, 1);
}

TEST(a_healthy_job_has_no_finding)
{
	fake_job_start(4, FULL_TRACE);
	diagnose();
	assert_int_equal(diagnosis.count, 0);
	assert_int_equal(names_count(&diagnosis.unchecked), 0);
	assert_int_equal(diagnosis.duration, 10 * SECOND);
}

TEST(a_failed_setup_call_is_fatal_unless_the_provider_made_it)
{
	struct setup_failure failure = {
		.what = "fi_enable", .time = JOB_BEGIN, .size = NO_SIZE, .status = ENOMEM
	};

	fake_job_start(2, FULL_TRACE);
	fake.processes[1]->failures = &failure;
	fake.processes[1]->failure_count = 1;
	assert_int_equal(expect(find_setup_failures, "setup_failed", 1, SEVERITY_FATAL)->cause,
			 CAUSE_ENVIRONMENT);
	failure.what = "ibv_reg_mr";
	expect(find_setup_failures, "setup_failed", 1, SEVERITY_NOTE);
	fake.processes[1]->failure_count = 0;
	expect_none(find_setup_failures);
}

TEST(another_provider_is_a_problem_unless_it_is_shm)
{
	fake_job_start(2, FULL_TRACE);
	fake.domains[1].provider = "tcp";
	expect(find_other_providers, "not_efa", 1, SEVERITY_SLOW);
	fake.domains[1].provider = "shm";
	expect(find_other_providers, "not_efa", 1, SEVERITY_NOTE);
	/* The trace does not name the provider. */
	fake.domains[1].provider = "";
	expect_none(find_other_providers);
}

TEST(a_silent_peer_is_at_fault_unless_the_sender_fails_towards_all)
{
	fake_job_start(4, FULL_TRACE);
	add_error(0, 1, VENDOR_UNREACHABLE);
	expect(find_unreachable_peers, "peer_unreachable", 1, SEVERITY_FATAL);
	expect_none(find_lost_peers);
	add_error(0, 2, VENDOR_UNREACHABLE);
	add_error(0, 3, VENDOR_UNREACHABLE);
	expect(find_unreachable_peers, "peer_unreachable", 0, SEVERITY_FATAL);

	fake_job_start(2, FULL_TRACE);
	add_error(0, 1, VENDOR_LOST);
	expect(find_lost_peers, "peer_lost", 1, SEVERITY_FATAL);
	expect_none(find_unreachable_peers);
	expect_none(find_completion_errors);
}

TEST(a_packet_that_left_and_never_arrived_is_the_networks_fault)
{
	struct unreceived_msg *msg;

	fake_job_start(2, FULL_TRACE);
	fake_waits_for(1, 0, 42, SECOND);
	msg = fake_unreceived(0, 1, 42, SECOND);
	msg->packet_arrived = NO_TIME;
	expect(find_undelivered_first_messages, "peer_unreachable", 1, SEVERITY_FATAL);
	expect_none(find_undelivered_later_messages);
	msg->has_earlier_delivery = true;
	expect(find_undelivered_later_messages, "peer_lost", 1, SEVERITY_FATAL);
	expect_none(find_undelivered_first_messages);
	msg->packet_posted = NO_TIME;
	expect_none(find_undelivered_later_messages);
}

TEST(counters_show_an_undelivered_send_if_it_needs_nothing_of_its_receiver)
{
	struct op *send;

	fake_job_start(2, COUNTERS_TRACE);
	send = fake_pending(0, OP_SEND, 1, 42, SECOND);
	fake_ep_stats(0)->samples.short_send = send->number;
	fake_polls_in_vain(0, SECOND);
	fake_polls_in_vain(1, SECOND);
	expect(find_undelivered_first_messages, "peer_unreachable", 1, SEVERITY_FATAL);
	send->flags |= FLAG_DELIVERY_COMPLETE;
	expect_none(find_undelivered_first_messages);
}

TEST(a_failed_packet_is_fatal_unless_it_was_flushed)
{
	struct pair_event failure = { .op_kind = OP_READ, .is_app_traffic = true };

	fake_job_start(2, FULL_TRACE);
	fake_pair_events(PAIR_PACKET_FAILED, VENDOR_FLUSHED, 0, 1, failure, 1);
	expect_none(find_completion_errors);
	fake_pair_events(PAIR_PACKET_FAILED, VENDOR_BAD_KEY, 0, 1, failure, 1);
	assert_contains(
		&expect(find_completion_errors, "completion_error", 0, SEVERITY_FATAL)->evidence,
		"never read");
	expect_none(find_refused_calls);
	expect_none(find_rnr_errors);
}

TEST(a_refused_call_is_a_note)
{
	fake_job_start(2, FULL_TRACE);
	fake_pair_events(PAIR_REFUSED, EINVAL, 1, 0, (struct pair_event){ .op_kind = OP_SEND }, 1);
	expect(find_refused_calls, "completion_error", 1, SEVERITY_NOTE);
}

TEST(an_rnr_error_is_the_receivers_fault)
{
	fake_job_start(2, FULL_TRACE);
	add_error(0, 1, VENDOR_RNR);
	expect(find_rnr_errors, "rnr_storm", 1, SEVERITY_FATAL);
	expect_none(find_completion_errors);
}

/* Rank 0's calls towards rank 1 were refused, or its packets came back, for `duration`. */
static void start_with_burst(enum pair_kind kind, int64_t duration, bool is_unresolved)
{
	struct pair_event burst = {
		.time = JOB_END - duration,
		.duration = duration,
		.count = 100,
		.op_kind = OP_SEND,
		.is_unresolved = is_unresolved,
	};

	fake_job_start(2, FULL_TRACE);
	fake_pair_events(kind, 0, 0, 1, burst, 1);
}

TEST(a_spin_is_fatal_if_it_never_ends_and_otherwise_goes_by_its_cost)
{
	start_with_burst(PAIR_EAGAIN, SECOND, true);
	expect(find_spins, "backpressure", 0, SEVERITY_FATAL);
	start_with_burst(PAIR_EAGAIN, 2 * SECOND, false);
	expect(find_spins, "backpressure", 0, SEVERITY_SLOW);
	start_with_burst(PAIR_EAGAIN, 200 * MS, false);
	expect(find_spins, "backpressure", 0, SEVERITY_NOTE);
	start_with_burst(PAIR_EAGAIN, 199 * MS, false);
	expect_none(find_spins);
}

TEST(an_rnr_storm_is_the_receivers_fault)
{
	start_with_burst(PAIR_RNR, SECOND, true);
	expect(find_rnr_storms, "rnr_storm", 1, SEVERITY_FATAL);
	start_with_burst(PAIR_RNR, 3 * SECOND, false);
	expect(find_rnr_storms, "rnr_storm", 1, SEVERITY_SLOW);
	start_with_burst(PAIR_RNR, 100 * MS, false);
	expect_none(find_rnr_storms);
}

TEST(a_flood_takes_a_thousand_messages)
{
	fake_job_start(2, FULL_TRACE);
	for (int i = 0; i < 999; i++)
		fake_unreceived(0, 1, 7, SECOND);
	expect_none(find_unreceived_floods);
	fake_unreceived(0, 1, 7, SECOND);
	expect(find_unreceived_floods, "unexpected_flood", 1, SEVERITY_FATAL);
	expect_none(find_past_floods);

	fake_job_start(2, FULL_TRACE);
	fake_pair_events(PAIR_FLOOD, 0, 1, 0,
			 (struct pair_event){ .duration = 3 * SECOND, .detail = 1500 }, 1);
	expect(find_past_floods, "unexpected_flood", 1, SEVERITY_SLOW);
}

TEST(a_batch_is_open_until_its_packet_has_gone)
{
	struct unreceived_msg *msg;
	struct op *send;

	fake_job_start(2, FULL_TRACE);
	send = fake_pending(0, OP_SEND, 1, 42, SECOND);
	send->flags |= FLAG_MORE;
	fake_ep_stats(0)->last_posts[0] = (struct last_post){ .number = send->number,
							      .leaves_batch_open = true,
							      .op = *send };
	fake_waits_for(1, 0, 42, SECOND);
	msg = fake_unreceived(0, 1, 42, SECOND);
	msg->packet_posted = msg->packet_arrived = NO_TIME;
	assert_false(expect(find_open_batches, "open_batch", 0, SEVERITY_FATAL)->is_inferred);
	msg->packet_posted = msg->send_begin;
	expect_none(find_open_batches);
	/* A send of another endpoint was not posted, though it may have the same number. */
	fake_pair_events(PAIR_NOT_POSTED, 0, 0, 1, (struct pair_event){ .detail = send->number },
			 1);
	expect_none(find_open_batches);
	fake_pair_events(PAIR_NOT_POSTED, 0, 0, 1, (struct pair_event){ .detail = send->begin }, 1);
	expect(find_open_batches, "open_batch", 0, SEVERITY_FATAL);
}

TEST(a_wrong_tag_is_the_cause_and_the_wait_is_its_symptom)
{
	struct finding *finding;

	fake_job_start(2, FULL_TRACE);
	fake_waits_for(1, 0, 42, SECOND);
	fake_unreceived(0, 1, 41, SECOND);
	finding = expect(find_unmatched_messages, "unmatched_message", 1, SEVERITY_FATAL);
	assert_contains(&finding->summary, "for tag 42 from rank 0, which sent tag 41");
	assert_int_equal(diagnosis.count, 2);
	assert_ptr_equal(diagnosis.findings[0], finding);
	assert_string_equal(diagnosis.findings[1]->kind->name, "unfinished_op");

	/* The message has only just arrived, at a rank that is busy. */
	fake_job_start(2, FULL_TRACE);
	fake_unreceived(0, 1, 41, 100 * MS);
	expect_none(find_unmatched_messages);
}

TEST(the_runtime_says_which_messages_may_be_early)
{
	fake_job_start(2, FULL_TRACE);
	fake_waits_for(1, 0, 42, SECOND);
	fake_unreceived(0, 1, BARRIER_TAG, SECOND);
	expect(find_unmatched_messages, "unmatched_message", 1, SEVERITY_FATAL);
	use_open_mpi();
	expect_none(find_unmatched_messages);
	assert_contains(&expect(find_stuck_waits, "unfinished_op", 1, SEVERITY_FATAL)->summary,
			"MPI tag 42");
}

/* Returns the finding for a job of Open MPI's mpirun, in which rank 1 waits for tag 42. */
static struct finding *tag_sent_under(struct loaded_mpi mpi, uint64_t tag)
{
	fake_job_start(2, FULL_TRACE);
	fake_waits_for(1, 0, 42, SECOND);
	fake_unreceived(0, 1, tag, SECOND);
	mpi.is_known = true;
	for_each(process, fake.processes, fake.model.job.process_count)
		(*process)->mpi = mpi;
	use_open_mpi();
	return expect(find_unmatched_messages, "unmatched_message", 1, SEVERITY_FATAL);
}

TEST(the_loaded_library_and_not_the_launcher_says_what_a_tag_means)
{
	struct loaded_mpi mpi = { .library = EFA_TP_MPI_LIBRARY_NONE };
	struct finding *finding = tag_sent_under(mpi, 41);

	assert_contains(&finding->summary, "sent tag 41");
	assert_null(strstr(buffer_text(&finding->advice), "communicator"));

	/* It has loaded the library, and has made no call. */
	mpi = (struct loaded_mpi){ .library = EFA_TP_MPI_LIBRARY_OPEN_MPI,
				   .calls = EFA_TP_MPI_TRACED };
	assert_contains(&tag_sent_under(mpi, 41)->summary, "sent tag 41");
	mpi.size = 2;
	assert_contains(&tag_sent_under(mpi, 41)->summary, "sent MPI tag 41");
}

TEST(the_bits_of_mpich_depend_on_its_release)
{
	struct loaded_mpi mpi = { .library = EFA_TP_MPI_LIBRARY_MPICH, .mpich_version = 401 };
	uint64_t tag = UINT64_C(4) << 51 | 41;

	/* The bit is MPIDI_OFI_SYNC_SEND in 4.1, and MPIDI_OFI_AM_SEND in 5.0. */
	assert_contains(&tag_sent_under(mpi, tag)->summary, "sent MPI tag 41");
	mpi.mpich_version = 500;
	assert_contains(&tag_sent_under(mpi, tag)->summary, "sent a message of MPICH's own");
	/* Another library with MPICH's ABI. */
	mpi.mpich_version = 0;
	assert_contains(&tag_sent_under(mpi, 41)->summary, "sent tag 41");
}

TEST(a_read_needs_its_target_to_poll)
{
	fake_job_start(2, FULL_TRACE);
	fake_pending(0, OP_READ, 1, 0, SECOND);
	fake_polls_in_vain(0, SECOND);
	fake_stops_polling(1, SECOND);
	expect(find_unpolled_work, "no_progress", 1, SEVERITY_FATAL);
	fake_stops_polling(1, 400 * MS);
	expect_none(find_unpolled_work);
}

TEST(a_rank_may_exit_if_nobody_waits_for_it)
{
	fake_job_start(3, FULL_TRACE);
	fake_exit(2, 2 * SECOND, 0);
	expect_none(find_exited_ranks);
	fake_waits_for(0, 2, 42, SECOND);
	expect(find_exited_ranks, "rank_exited", 2, SEVERITY_FATAL);
	fake_exit(2, 2 * SECOND, SIGSEGV);
	assert_contains(&expect(find_exited_ranks, "rank_exited", 2, SEVERITY_FATAL)->summary,
			"signal 11");
}

TEST(an_error_after_an_exit_comes_after_the_exit_and_the_waits)
{
	struct pair_event failure = { .time = JOB_END - SECOND, .is_app_traffic = true };

	fake_job_start(3, FULL_TRACE);
	fake_exit(2, 2 * SECOND, SIGSEGV);
	fake_pair_events(PAIR_OP_FAILED, VENDOR_NO_QP, 0, 2, failure, 1);
	fake_waits_for(1, 2, 42, SECOND);
	diagnose();
	assert_int_equal(diagnosis.count, 3);
	assert_string_equal(diagnosis.findings[0]->kind->name, "rank_exited");
	assert_string_equal(diagnosis.findings[1]->kind->name, "unfinished_op");
	assert_string_equal(diagnosis.findings[2]->kind->name, "completion_error");
}

/* Rank 3 waits for rank 2, and that waits for rank 1. */
static void start_with_chain(unsigned int kinds)
{
	fake_job_start(4, kinds);
	fake_waits_for(3, 2, 42, SECOND);
	fake_waits_for(2, 1, 42, SECOND);
}

TEST(a_cycle_is_a_deadlock_unless_an_error_has_stopped_a_member)
{
	struct finding *finding;

	start_with_chain(FULL_TRACE);
	expect_none(find_deadlocks);
	fake_waits_for(1, 3, 42, SECOND);
	finding = expect(find_deadlocks, "deadlock", 1, SEVERITY_FATAL);
	assert_int_equal(finding->process_count, 3);
	assert_false(finding->is_inferred);
	add_error(2, 3, VENDOR_BAD_KEY);
	expect_none(find_deadlocks);

	start_with_chain(COUNTERS_TRACE);
	fake_waits_for(1, 3, 42, SECOND);
	assert_true(expect(find_deadlocks, "deadlock", 1, SEVERITY_FATAL)->is_inferred);
}

TEST(the_root_of_a_chain_is_at_fault_unless_another_rule_explains_it)
{
	start_with_chain(FULL_TRACE);
	expect(find_roots_not_sending, "late_sender", 1, SEVERITY_FATAL);
	expect_none(find_roots_not_polling);
	fake_stops_polling(1, SECOND);
	expect(find_roots_not_polling, "no_progress", 1, SEVERITY_FATAL);
	expect_none(find_roots_not_sending);
	fake_exit(1, SECOND, SIGSEGV);
	expect_none(find_roots_not_polling);
	expect_none(find_roots_not_sending);
}

TEST(a_wait_is_stuck_after_half_a_second)
{
	fake_job_start(2, FULL_TRACE);
	fake_waits_for(1, 0, 42, 500 * MS);
	assert_ptr_equal(expect(find_stuck_waits, "unfinished_op", 1, SEVERITY_FATAL)->root,
			 fake.processes[0]);
	fake_polls_in_vain(1, 499 * MS);
	expect_none(find_stuck_waits);
}

TEST(an_abandoned_op_is_a_note_unless_nothing_else_explains_a_stall)
{
	fake_job_start(2, FULL_TRACE);
	fake_pending(1, OP_RECV, 0, 42, SECOND);
	fake_stops_polling(1, SECOND);
	expect(find_abandoned_ops, "unfinished_op", 1, SEVERITY_NOTE);
	fake.hosts[1].has_stalled = true;
	expect(find_abandoned_ops, "unfinished_op", 1, SEVERITY_FATAL);
	add_error(0, 1, VENDOR_BAD_KEY);
	expect_none(find_abandoned_ops);
}

/* `late` pauses 100 times for `total` in all, and `peer` waits for that long. */
static void add_pauses(enum pair_kind kind, int late, int peer, int64_t total)
{
	fake_pair_events(kind, 0, late, peer, (struct pair_event){ .duration = total / 100 }, 100);
	fake_activity(late)->pauses = 100;
	fake_activity(late)->paused_ns = total;
	fake_activity(peer)->waited_ns = total;
}

TEST(a_straggler_needs_three_ranks_and_comes_before_its_lateness)
{
	fake_job_start(3, FULL_TRACE);
	add_pauses(PAIR_LATE_SEND, 2, 0, 5 * SECOND);
	add_pauses(PAIR_LATE_SEND, 2, 1, 5 * SECOND);
	assert_int_equal(expect(find_slow_ranks_by_pauses, "straggler", 2, SEVERITY_SLOW)->cost,
			 5 * SECOND);
	assert_string_equal(diagnosis.findings[0]->kind->name, "straggler");
	assert_int_equal(expect(find_late_senders, "late_sender", 2, SEVERITY_SLOW)->stage,
			 STAGE_SYMPTOM);

	fake_job_start(2, FULL_TRACE);
	add_pauses(PAIR_LATE_SEND, 1, 0, 5 * SECOND);
	expect_none(find_slow_ranks_by_pauses);
}

static void expect_lateness_if_one_sided(enum pair_kind pauses, rule_fn *rule, const char *kind)
{
	fake_job_start(2, FULL_TRACE);
	add_pauses(pauses, 1, 0, 3 * SECOND);
	expect(rule, kind, 1, SEVERITY_SLOW);
	fake_activity(1)->waited_ns = 2 * SECOND;
	expect_none(rule);
}

TEST(a_rank_is_late_only_if_it_seldom_waits_itself)
{
	expect_lateness_if_one_sided(PAIR_LATE_SEND, find_late_senders, "late_sender");
	expect_lateness_if_one_sided(PAIR_LATE_RECV, find_late_receivers, "late_receiver");
	expect_lateness_if_one_sided(PAIR_UNPOLLED_RECV, find_late_pollers, "no_progress");
}

static void expect_note_if_peer_pauses_less(enum pair_kind pauses, rule_fn *rule, const char *kind)
{
	fake_job_start(2, FULL_TRACE);
	add_pauses(pauses, 1, 0, 3 * SECOND);
	fake_activity(1)->longest_pause = 30 * MS;
	assert_true(expect(rule, kind, 1, SEVERITY_NOTE)->is_inferred);
	fake_activity(0)->longest_pause = 30 * MS;
	expect_none(rule);
}

TEST(lateness_that_the_peer_may_not_have_waited_for_is_a_note)
{
	expect_note_if_peer_pauses_less(PAIR_MAYBE_LATE_SEND, find_possibly_late_senders,
					"late_sender");
	expect_note_if_peer_pauses_less(PAIR_MAYBE_LATE_RECV, find_possibly_late_receivers,
					"late_receiver");
}

/* For 3 s, each rank of a ring has had unused credits with the one before it. */
static void start_with_idle_ring(int64_t longest_gap)
{
	struct evidence *evidence;

	fake_job_start(4, FULL_TRACE);
	evidence = fake.evidence;
	for (int rank = 0; rank < 4; rank++) {
		fake_polls_in_vain(rank, 3 * SECOND);
		*arena_push(evidence->arenas, evidence->flows, evidence->flow_count) =
			(struct flow){
				.src = fake.endpoints[(rank + 3) % 4],
				.dst = fake.endpoints[rank],
				.credits = 2,
				.transfers = 100,
				.since = JOB_END - 3 * SECOND,
				.last_transfer = JOB_END - 3 * SECOND,
				.longest_gap = longest_gap,
				.longest_gap_max = longest_gap,
				.needs_polling = true,
			};
	}
}

TEST(unused_credits_everywhere_are_no_deadlock_and_nobodys_fault)
{
	start_with_idle_ring(100 * MS);
	expect(find_standstills, "unfinished_op", NO_RANK, SEVERITY_FATAL);
	assert_int_equal(diagnosis.count, 1);
	start_with_idle_ring(2 * SECOND);
	expect(find_standstills, "unfinished_op", NO_RANK, SEVERITY_NOTE);
	start_with_idle_ring(4 * SECOND);
	expect_none(find_standstills);
	assert_int_equal(diagnosis.count, 0);
}

TEST(a_ring_waits_for_the_rank_that_is_behind_its_receiver)
{
	start_with_idle_ring(100 * MS);
	fake.evidence->flows[3].is_overdue = true;
	assert_contains(&expect(find_roots_not_sending, "late_sender", 2, SEVERITY_FATAL)->summary,
			"holds up 3 others");
	expect_none(find_standstills);
}

TEST(a_rank_that_a_failure_shows_to_be_gone_has_left_first_whenever_that_was_noticed)
{
	fake_job_start(3, FULL_TRACE);
	fake_exit(2, 1850 * MS, SIGKILL);
	fake_stops_polling(2, 3 * SECOND);
	fake_pair_events(PAIR_OP_FAILED, VENDOR_NO_QP, 1, 2,
			 (struct pair_event){ .time = JOB_END - 2 * SECOND,
					      .status = EIO,
					      .is_app_traffic = true },
			 1);
	fake_exit(1, 1900 * MS, SIGABRT);
	fake_waits_for(0, 1, 42, 2 * SECOND);
	expect(find_exited_ranks, "rank_exited", 2, SEVERITY_FATAL);
}

static void add_stuck_write(int rank, int peer)
{
	fake.endpoint_storage[rank].runtime = 1;
	fake.endpoint_storage[rank].is_direct = true;
	fake_pending(rank, OP_WRITE, peer, 0, SECOND)->flags = 0;
	fake_polls_in_vain(rank, SECOND);
}

TEST(a_write_that_never_completes_is_the_fault_of_the_nic_that_the_paths_share)
{
	fake_job_start(4, FULL_TRACE);
	add_stuck_write(2, 1);
	assert_int_equal(
		expect(find_unanswered_rma, "peer_lost", NO_RANK, SEVERITY_FATAL)->process_count,
		2);
	add_stuck_write(3, 2);
	assert_int_equal(expect(find_unanswered_rma, "peer_lost", 2, SEVERITY_FATAL)->cause,
			 CAUSE_NETWORK);
	fake_stops_polling(2, SECOND);
	fake_stops_polling(3, SECOND);
	expect_none(find_unanswered_rma);
}

TEST(a_long_transfer_is_the_senders_fault_only_if_that_did_not_poll)
{
	fake_job_start(2, FULL_TRACE);
	add_pauses(PAIR_LONG_TRANSFER, 1, 0, 3 * SECOND);
	expect_none(find_late_pollers);
	fake_pair_events(PAIR_UNPOLLED_SEND, 0, 1, -1,
			 (struct pair_event){ .duration = 3 * SECOND }, 1);
	expect(find_late_pollers, "no_progress", 1, SEVERITY_SLOW);
}

TEST(a_nic_is_slow_only_if_its_fastest_message_is)
{
	fake_job_start(3, FULL_TRACE);
	fake_latencies(0, MS, MS);
	fake_latencies(1, MS, MS);
	fake_latencies(2, 5 * MS, 5 * MS);
	assert_int_equal(expect(find_slow_nics, "straggler", 2, SEVERITY_SLOW)->cost, 4 * SECOND);
	fake_latencies(2, MS, 5 * MS);
	expect_none(find_slow_nics);
}

#define ONE_WAY(apparent, error)                                            \
	(struct latency_stats)                                              \
	{                                                                   \
		.apparent_ns = (apparent), .upper_ns = (apparent) + (error) \
	}
#define RMA(time, ...)                                                         \
	(struct latency_stats)                                                 \
	{                                                                      \
		.key.measure = LATENCY_RMA, .apparent_ns = (time), __VA_ARGS__ \
	}

/* A ring of six. The messages from rank 2 seem to take 5 ms, and its clock may be off by `error`.
 */
static void start_with_slow_nic(int64_t error)
{
	fake_job_start(6, FULL_TRACE);
	for (int rank = 0; rank < 6; rank++)
		fake_transfers(rank, (rank + 1) % 6,
			       rank == 2 ? ONE_WAY(5 * MS, error) : ONE_WAY(MS, 0));
}

TEST(a_nic_is_slow_only_by_what_exceeds_the_clocks_error)
{
	start_with_slow_nic(MS);
	assert_int_equal(expect(find_slow_nics, "straggler", 2, SEVERITY_SLOW)->cost, 3 * SECOND);
	start_with_slow_nic(4 * MS);
	expect_none(find_slow_nics);
}

TEST(no_clock_error_explains_messages_that_are_slow_both_ways)
{
	fake_job_start(6, FULL_TRACE);
	for (int rank = 0; rank < 6; rank++) {
		for (int step = 1; step < 6; step += 4) {
			int peer = (rank + step) % 6;

			fake_transfers(rank, peer,
				       rank == 2 || peer == 2 ? ONE_WAY(5 * MS, 5 * MS) :
								ONE_WAY(MS, 0));
		}
	}
	assert_int_equal(expect(find_slow_nics, "straggler", 2, SEVERITY_SLOW)->process_count, 1);
	fake_transfers(3, 2, ONE_WAY(0, 5 * MS));
	expect_none(find_slow_nics);
}

TEST(no_clock_error_explains_slow_completions)
{
	start_with_slow_nic(5 * MS);
	for (int rank = 0; rank < 6; rank++)
		fake_transfers(rank, (rank + 1) % 6, RMA(rank == 2 ? 5 * MS : MS));
	assert_int_equal(expect(find_slow_nics, "straggler", 2, SEVERITY_SLOW)->cost, 4 * SECOND);
}

TEST(a_transfer_whose_completion_was_read_late_neither_slows_nor_clears_a_nic)
{
	struct latency_stats late = { .key.size_class = latency_size_class(64),
				      .count = 1000,
				      .upper_ns = 50 * MS };

	start_with_slow_nic(0);
	for (int rank = 2; rank <= 4; rank += 2)
		latency_stats_add_path(&fake.evidence->latencies, &late, fake.endpoints[rank],
				       fake.endpoints[rank + 1]);
	assert_int_equal(expect(find_slow_nics, "straggler", 2, SEVERITY_SLOW)->process_count, 1);
}

/* Ranks 2 to 4 read from rank 0, and the next three from rank 1. `slow` has a bit for each rank. */
static void start_with_readers(unsigned int slow, struct latency_stats stats)
{
	fake_job_start(8, FULL_TRACE);
	for (int rank = 2; rank < 8; rank++)
		fake_transfers(rank, rank > 4, slow >> rank & 1 ? stats : RMA(MS));
}

TEST(the_slow_nic_is_the_one_that_the_slow_transfers_have_in_common)
{
	start_with_readers(1 << 3, RMA(5 * MS));
	assert_int_equal(expect(find_slow_nics, "straggler", 3, SEVERITY_SLOW)->process_count, 1);
	start_with_readers(7 << 5, RMA(5 * MS));
	assert_int_equal(expect(find_slow_nics, "straggler", 1, SEVERITY_SLOW)->process_count, 1);
}

TEST(a_nic_that_is_slow_in_both_roles_does_not_make_its_neighbours_slow)
{
	fake_job_start(8, FULL_TRACE);
	for (int rank = 0; rank < 8; rank++)
		fake_transfers(rank, (rank + 1) % 8, RMA(rank == 2 || rank == 3 ? 5 * MS : MS));
	assert_int_equal(expect(find_slow_nics, "straggler", 3, SEVERITY_SLOW)->process_count, 1);
}

TEST(a_single_slow_path_has_no_rank_unless_one_end_is_fast_otherwise)
{
	fake_job_start(8, FULL_TRACE);
	for (int rank = 0; rank < 8; rank += 2)
		fake_transfers(rank, rank + 1, RMA(rank == 2 ? 5 * MS : MS));
	assert_int_equal(expect(find_slow_nics, "straggler", NO_RANK, SEVERITY_SLOW)->process_count,
			 2);
	fake_transfers(3, 2, RMA(MS));
	expect(find_slow_nics, "straggler", 2, SEVERITY_SLOW);
}

TEST(a_few_transfers_with_another_peer_do_not_make_a_nic_the_common_one)
{
	struct latency_stats once = RMA(5 * MS, .key.size_class = latency_size_class(64),
					.count = 1, .upper_ns = 5 * MS);

	fake_job_start(8, FULL_TRACE);
	for (int rank = 0; rank < 8; rank += 2)
		fake_transfers(rank, rank + 1, RMA(rank == 2 ? 5 * MS : MS));
	latency_stats_add_path(&fake.evidence->latencies, &once, fake.endpoints[0],
			       fake.endpoints[3]);
	expect(find_slow_nics, "straggler", NO_RANK, SEVERITY_SLOW);
}

TEST(late_polling_is_no_fault_of_the_network)
{
	unsigned int large = latency_size_class(1 << 20);

	start_with_readers(7 << 5, RMA(5 * MS, .target_may_be_late = true));
	assert_int_equal(expect(find_slow_nics, "straggler", 1, SEVERITY_SLOW)->cause,
			 CAUSE_UNKNOWN);
	start_with_readers(1 << 3, RMA(5 * MS, .initiator_may_be_late = true));
	expect_none(find_slow_nics);
	for (int rank = 2; rank < 8; rank++)
		fake_transfers(rank, rank > 4,
			       RMA(rank == 3 ? 5 * MS : MS, .key.size_class = large,
				   .initiator_may_be_late = true));
	assert_int_equal(expect(find_slow_nics, "straggler", 3, SEVERITY_SLOW)->cause,
			 CAUSE_UNKNOWN);
}

TEST(a_nic_is_not_slow_for_small_transfers_if_it_is_fast_for_large_ones)
{
	start_with_readers(1 << 3, RMA(5 * MS));
	fake_transfers(3, 0, RMA(2 * MS, .key.size_class = latency_size_class(1 << 20)));
	expect_none(find_slow_nics);
}

TEST(transfers_that_overlap_lose_their_time_once)
{
	start_with_readers(1 << 3, RMA(5 * MS, .busy_ns = SECOND));
	assert_int_equal(expect(find_slow_nics, "straggler", 3, SEVERITY_NOTE)->cost, 800 * MS);
}

TEST(lateness_within_the_clocks_error_counts_only_if_the_peer_waited)
{
	struct pair_event pause = { .duration = 300 * MS, .uncertain_ns = 300 * MS };

	fake_job_start(2, FULL_TRACE);
	fake_pair_events(PAIR_LATE_SEND, 0, 1, 0, pause, 10);
	fake_pair_events(PAIR_LATE_RECV, 0, 1, 0, pause, 10);
	expect_none(find_late_senders);
	expect_none(find_late_receivers);
	fake_activity(0)->waited_ns = 2 * SECOND;
	assert_int_equal(expect(find_late_senders, "late_sender", 1, SEVERITY_SLOW)->cost,
			 2 * SECOND);
}

TEST(a_message_is_not_undelivered_if_its_age_may_be_clock_error)
{
	fake_job_start(2, FULL_TRACE);
	fake_waits_for(1, 0, 42, SECOND);
	fake_unreceived(0, 1, 42, SECOND)->packet_arrived = NO_TIME;
	fake.hosts[0].sync_error = 500 * MS;
	expect(find_undelivered_first_messages, "peer_unreachable", 1, SEVERITY_FATAL);
	fake.hosts[0].sync_error = 501 * MS;
	expect_none(find_undelivered_first_messages);
	/* Without any bound, the clocks are trusted. */
	fake.hosts[0].sync_error = -1;
	expect(find_undelivered_first_messages, "peer_unreachable", 1, SEVERITY_FATAL);
}

TEST(a_rank_has_not_left_first_if_that_may_be_clock_error)
{
	fake_job_start(2, FULL_TRACE);
	fake_exit(1, SECOND, 0);
	fake_waits_for(0, 1, 42, SECOND);
	expect(find_exited_ranks, "rank_exited", 1, SEVERITY_FATAL);
	fake.hosts[1].sync_error = SECOND;
	expect_none(find_exited_ranks);
}

TEST(a_host_has_not_vanished_if_its_early_end_may_be_clock_error)
{
	fake_job_start(2, FULL_TRACE);
	fake_stops_polling(1, SECOND);
	fake_activity(1)->last_event = JOB_END - SECOND;
	fake.hosts[1].stop_time = 0;
	expect(find_exited_ranks, "rank_exited", 1, SEVERITY_NOTE);
	fake.hosts[1].sync_error = SECOND;
	expect_none(find_exited_ranks);
}

/* The NIC of rank 1 has resent 100 of 1100 packets, and its 1000 messages took 3 ms too long. */
static struct nic *start_with_retransmits(unsigned int kinds)
{
	static struct nic nic, *nics[] = { &nic };

	fake_job_start(2, kinds);
	nic = (struct nic){ .host = &fake.hosts[1], .name = "efa_0", .gid = "fe80::1" };
	nic.hw_deltas[HW_RETRANS_PKTS] = 100;
	nic.hw_deltas[HW_TX_PKTS] = 1100;
	fake.model.job.nics = nics;
	fake.model.job.nic_count = 1;
	fake.endpoints[1]->gid = gid_of_text(nic.gid);
	fake_latencies(1, MS, 4 * MS);
	return &nic;
}

TEST(retransmits_have_a_cost_unless_they_are_rare)
{
	struct nic *nic = start_with_retransmits(FULL_TRACE);

	assert_int_equal(expect(find_retransmits, "retransmits", 1, SEVERITY_SLOW)->cost,
			 3 * SECOND);
	nic->hw_deltas[HW_RETRANS_PKTS] = 9;
	expect(find_retransmits, "retransmits", 1, SEVERITY_NOTE);
	nic->hw_deltas[HW_RETRANS_PKTS] = 0;
	expect_none(find_retransmits);
}

TEST(retransmits_are_a_share_of_packets_and_not_of_operations)
{
	struct nic *nic = start_with_retransmits(FULL_TRACE);

	nic->hw_deltas[HW_TX_PKTS] = 10000;
	assert_false(expect(find_retransmits, "retransmits", 1, SEVERITY_SLOW)->is_inferred);
	nic->hw_deltas[HW_TX_PKTS] = 10100;
	assert_contains(&expect(find_retransmits, "retransmits", 1, SEVERITY_NOTE)->evidence,
			"rose by 100. It sent 10100 packets");
}

TEST(without_tx_pkts_the_packets_are_estimated_from_the_bytes)
{
	struct finding *finding;

	start_with_retransmits(FULL_TRACE)->hw_deltas[HW_TX_PKTS] = -1;
	fake_ep_stats(1)->nic_bytes = 64000;
	assert_true(expect(find_retransmits, "retransmits", 1, SEVERITY_SLOW)->is_inferred);
	fake_ep_stats(1)->nic_bytes = 1000 << 20;
	finding = expect(find_retransmits, "retransmits", 1, SEVERITY_NOTE);
	assert_true(finding->is_inferred);
	assert_contains(&finding->evidence, "about 117448 packets");
}

TEST(counters_show_a_straggler_by_its_short_receives)
{
	fake_job_start(3, COUNTERS_TRACE);
	for (int rank = 0; rank < 3; rank++)
		fake_ep_stats(rank)->recv_times =
			(struct recv_times){ .count = 100, .total_ns = 6 * SECOND };
	fake_ep_stats(1)->recv_times.total_ns = 2 * SECOND;
	expect(find_slow_ranks_by_recv_times, "straggler", 1, SEVERITY_SLOW);
	fake_ep_stats(1)->recv_times.total_ns = 3 * SECOND;
	expect_none(find_slow_ranks_by_recv_times);
}

TEST(churn_takes_ten_registrations)
{
	struct pair_event registration = { .duration = 300 * MS, .bytes = 4096 };

	fake_job_start(2, FULL_TRACE);
	fake_pair_events(PAIR_REREGISTERED, 0, 1, -1, registration, 9);
	expect_none(find_registration_churn);
	fake_pair_events(PAIR_REREGISTERED, 0, 1, -1, registration, 1);
	expect(find_registration_churn, "registration_churn", 1, SEVERITY_SLOW);
}

TEST(an_unused_nic_is_an_imbalance)
{
	fake_job_start(2, FULL_TRACE);
	fake_ep_stats(1)->completed_ops = 100;
	fake_ep_stats(1)->nic_bytes = 100 << 20;
	fake.hosts[1].nic_count = 1;
	expect_none(find_nic_imbalance);
	fake.hosts[1].nic_count = 4;
	expect(find_nic_imbalance, "nic_imbalance", 1, SEVERITY_NOTE);
}

TEST(lost_ctf_packets_are_a_gap_except_in_a_snapshot)
{
	fake_job_start(2, FULL_TRACE);
	fake.reading.lost_packets = 3;
	expect(find_gaps_in_trace, "incomplete_trace", NO_RANK, SEVERITY_NOTE);
	fake.model.job.is_snapshot = true;
	expect_none(find_gaps_in_trace);
}

static void assert_only_unchecked(const char *start)
{
	assert_int_equal(names_count(&diagnosis.unchecked), 1);
	assert_memory_equal(diagnosis.unchecked.each[0], start, strlen(start));
}

TEST(a_rule_without_its_evidence_is_skipped_and_listed)
{
	start_with_retransmits(FULL_TRACE & ~EVIDENCE_HW_COUNTERS);
	expect_none(find_retransmits);
	assert_only_unchecked("retransmits");

	fake_job_start(2, FULL_TRACE & ~EVIDENCE_OPS);
	add_pauses(PAIR_LATE_SEND, 1, 0, 3 * SECOND);
	expect_none(find_late_senders);
	assert_only_unchecked("waits and lateness");
}

TEST(a_rule_runs_without_evidence_that_it_only_uses_but_that_is_listed)
{
	fake_job_start(2, FULL_TRACE & ~EVIDENCE_EXITS);
	fake_exit(1, SECOND, SIGSEGV);
	expect(find_exited_ranks, "rank_exited", 1, SEVERITY_FATAL);
	assert_only_unchecked("killed processes");
}

/* The snapshot has a spin of 0.3 s in rank 0, and the whole run has one of `duration` in rank 1. */
static void start_with_spins_in_snapshot_and_run(int64_t duration)
{
	struct pair_event spin = { .duration = duration, .count = 100 };
	struct evidence *run;

	start_with_burst(PAIR_EAGAIN, 300 * MS, false);
	run = evidence_new(&fake.model, COUNTERS_TRACE & ~(EVIDENCE_SETUP | EVIDENCE_FINAL_STATE));
	run->activities = fake.activities;
	pair_stats_record(&run->pairs, PAIR_EAGAIN, 0, fake.processes[1], NULL, &spin);
	fake.evidence->whole_run = run;
}

TEST(the_whole_run_adds_only_what_is_worse_than_in_the_snapshot)
{
	start_with_spins_in_snapshot_and_run(SECOND);
	expect(find_spins, "backpressure", 0, SEVERITY_NOTE);
	assert_int_equal(diagnosis.count, 1);
	start_with_spins_in_snapshot_and_run(3 * SECOND);
	expect(find_spins, "backpressure", 1, SEVERITY_SLOW);
	assert_int_equal(diagnosis.count, 2);
}

/* An array that another rank of efa-trace-mpi has sent has no room to spare. */
TEST(listed_ops_are_not_written_past_the_sampled_ones)
{
	struct op sampled[4] = { { .number = 7 }, { .number = 8 }, { .number = 9 } };
	struct evidence *counters;

	fake_job_start(2, FULL_TRACE);
	fake.model.job.enabled.counters = true;
	fake_pending(0, OP_RECV, 1, 42, SECOND);
	counters = evidence_new(&fake.model, COUNTERS_TRACE);
	counters->endpoints[0].pending = sampled;
	counters->endpoints[0].pending_count = 3;
	evidence_complete_counters(counters, fake.evidence);
	assert_int_equal(counters->endpoints[0].pending_count, 4);
	assert_int_equal(counters->endpoints[0].pending[2].number, 9);
	assert_int_equal(counters->endpoints[0].pending[3].tag, 42);
	assert_int_equal(sampled[3].tag, 0);
	evidence_free(counters);
}

int test_operation_rules(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_healthy_job_has_no_finding),
		cmocka_unit_test(a_failed_setup_call_is_fatal_unless_the_provider_made_it),
		cmocka_unit_test(another_provider_is_a_problem_unless_it_is_shm),
		cmocka_unit_test(a_silent_peer_is_at_fault_unless_the_sender_fails_towards_all),
		cmocka_unit_test(a_packet_that_left_and_never_arrived_is_the_networks_fault),
		cmocka_unit_test(
			counters_show_an_undelivered_send_if_it_needs_nothing_of_its_receiver),
		cmocka_unit_test(a_failed_packet_is_fatal_unless_it_was_flushed),
		cmocka_unit_test(a_refused_call_is_a_note),
		cmocka_unit_test(an_rnr_error_is_the_receivers_fault),
		cmocka_unit_test(a_spin_is_fatal_if_it_never_ends_and_otherwise_goes_by_its_cost),
		cmocka_unit_test(an_rnr_storm_is_the_receivers_fault),
		cmocka_unit_test(a_flood_takes_a_thousand_messages),
		cmocka_unit_test(a_batch_is_open_until_its_packet_has_gone),
		cmocka_unit_test(a_wrong_tag_is_the_cause_and_the_wait_is_its_symptom),
		cmocka_unit_test(the_runtime_says_which_messages_may_be_early),
		cmocka_unit_test(the_loaded_library_and_not_the_launcher_says_what_a_tag_means),
		cmocka_unit_test(the_bits_of_mpich_depend_on_its_release),
		cmocka_unit_test(a_read_needs_its_target_to_poll),
		cmocka_unit_test(a_rank_may_exit_if_nobody_waits_for_it),
		cmocka_unit_test(an_error_after_an_exit_comes_after_the_exit_and_the_waits),
		cmocka_unit_test(a_cycle_is_a_deadlock_unless_an_error_has_stopped_a_member),
		cmocka_unit_test(the_root_of_a_chain_is_at_fault_unless_another_rule_explains_it),
		cmocka_unit_test(a_wait_is_stuck_after_half_a_second),
		cmocka_unit_test(an_abandoned_op_is_a_note_unless_nothing_else_explains_a_stall),
		cmocka_unit_test(a_straggler_needs_three_ranks_and_comes_before_its_lateness),
		cmocka_unit_test(a_rank_is_late_only_if_it_seldom_waits_itself),
		cmocka_unit_test(lateness_that_the_peer_may_not_have_waited_for_is_a_note),
		cmocka_unit_test(unused_credits_everywhere_are_no_deadlock_and_nobodys_fault),
		cmocka_unit_test(a_ring_waits_for_the_rank_that_is_behind_its_receiver),
		cmocka_unit_test(
			a_rank_that_a_failure_shows_to_be_gone_has_left_first_whenever_that_was_noticed),
		cmocka_unit_test(
			a_write_that_never_completes_is_the_fault_of_the_nic_that_the_paths_share),
		cmocka_unit_test(a_long_transfer_is_the_senders_fault_only_if_that_did_not_poll),
		cmocka_unit_test(a_nic_is_slow_only_if_its_fastest_message_is),
		cmocka_unit_test(a_nic_is_slow_only_by_what_exceeds_the_clocks_error),
		cmocka_unit_test(no_clock_error_explains_messages_that_are_slow_both_ways),
		cmocka_unit_test(no_clock_error_explains_slow_completions),
		cmocka_unit_test(
			a_transfer_whose_completion_was_read_late_neither_slows_nor_clears_a_nic),
		cmocka_unit_test(the_slow_nic_is_the_one_that_the_slow_transfers_have_in_common),
		cmocka_unit_test(
			a_nic_that_is_slow_in_both_roles_does_not_make_its_neighbours_slow),
		cmocka_unit_test(a_single_slow_path_has_no_rank_unless_one_end_is_fast_otherwise),
		cmocka_unit_test(
			a_few_transfers_with_another_peer_do_not_make_a_nic_the_common_one),
		cmocka_unit_test(late_polling_is_no_fault_of_the_network),
		cmocka_unit_test(
			a_nic_is_not_slow_for_small_transfers_if_it_is_fast_for_large_ones),
		cmocka_unit_test(transfers_that_overlap_lose_their_time_once),
		cmocka_unit_test(lateness_within_the_clocks_error_counts_only_if_the_peer_waited),
		cmocka_unit_test(a_message_is_not_undelivered_if_its_age_may_be_clock_error),
		cmocka_unit_test(a_rank_has_not_left_first_if_that_may_be_clock_error),
		cmocka_unit_test(a_host_has_not_vanished_if_its_early_end_may_be_clock_error),
		cmocka_unit_test(retransmits_have_a_cost_unless_they_are_rare),
		cmocka_unit_test(retransmits_are_a_share_of_packets_and_not_of_operations),
		cmocka_unit_test(without_tx_pkts_the_packets_are_estimated_from_the_bytes),
		cmocka_unit_test(counters_show_a_straggler_by_its_short_receives),
		cmocka_unit_test(churn_takes_ten_registrations),
		cmocka_unit_test(an_unused_nic_is_an_imbalance),
		cmocka_unit_test(lost_ctf_packets_are_a_gap_except_in_a_snapshot),
		cmocka_unit_test(a_rule_without_its_evidence_is_skipped_and_listed),
		cmocka_unit_test(a_rule_runs_without_evidence_that_it_only_uses_but_that_is_listed),
		cmocka_unit_test(the_whole_run_adds_only_what_is_worse_than_in_the_snapshot),
		cmocka_unit_test(listed_ops_are_not_written_past_the_sampled_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
