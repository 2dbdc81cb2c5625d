/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parts of model/waits, on events that are written by hand. Times are in ms. */

#include "config.h"

#include "../unit.h"

#include <stdlib.h>

#include "../doctor/fake_job.h"
#include "base/spool.h"
#include "model/waits/blame.h"
#include "model/waits/progress.h"

#define NO_RANK (-1)

static struct wait waits[256];
static size_t wait_count;
static struct emitter emitter;
static struct blame *blame;

static void keep_wait(__attribute__((unused)) void *arg, const struct wait *wait)
{
	assert_true(wait_count < COUNT_OF(waits));
	waits[wait_count++] = *wait;
}

static int start(__attribute__((unused)) void **state)
{
	static const struct sink sink = { .wait = keep_wait };
	static const struct sink_list sinks = { &sink, .parts = waits };

	fake_job_start(4, FULL_TRACE);
	wait_count = 0;
	emitter = emitter_for(&sinks, (struct span){ 0, TIME_MAX });
	blame = blame_open(&fake.model.clocks, &emitter);
	return 0;
}

static int finish(__attribute__((unused)) void **state)
{
	blame_close(blame);
	fake_job_free();
	return 0;
}

/* Forgets the waits that were emitted before. The peer does its part at `ready`. */
static void add_wait(int rank, int peer, struct span span, int64_t ready, enum wait_basis basis)
{
	wait_count = 0;
	blame_wait(blame, &(struct raw_wait){ .endpoint = fake.endpoints[rank],
					      .peer = fake.processes[peer],
					      .span = { span.begin * MS, span.end * MS },
					      .ready = ready * MS,
					      .basis = basis });
}

static void waits_for(int rank, int peer, int64_t begin, int64_t end)
{
	add_wait(rank, peer, (struct span){ begin, end }, end, BASIS_MEASURED);
}

static void assert_part(size_t index, int cause, int64_t begin, int64_t end)
{
	const struct wait *wait = &waits[index];

	assert_true(index < wait_count);
	assert_int_equal(wait->caused_by ? wait->caused_by->rank : NO_RANK, cause);
	assert_int_equal(wait->span.begin, begin * MS);
	assert_int_equal(wait->span.end, end * MS);
}

TEST(the_cause_is_the_end_of_the_chain_for_as_long_as_the_chain_lasts)
{
	waits_for(1, 0, 20, 50);
	waits_for(2, 1, 10, 60);
	waits_for(3, 2, 30, 70);
	assert_int_equal(wait_count, 3);
	assert_part(0, 0, 30, 50);
	assert_part(1, 1, 50, 60);
	assert_part(2, 2, 60, 70);
	assert_ptr_equal(waits[0].waited_for, fake.processes[2]);
}

TEST(nobody_causes_the_time_in_transit)
{
	add_wait(1, 0, (struct span){ 10, 50 }, 30, BASIS_MEASURED);
	waits_for(2, 1, 10, 50);
	assert_int_equal(wait_count, 2);
	assert_part(0, 0, 10, 30);
	assert_part(1, NO_RANK, 30, 50);
}

TEST(a_rank_does_not_cause_its_own_wait)
{
	waits_for(1, 0, 10, 30);
	waits_for(0, 1, 20, 40);
	assert_part(0, NO_RANK, 20, 30);
	assert_part(1, 1, 30, 40);
}

TEST(waits_on_several_rails_count_once)
{
	waits_for(1, 0, 10, 50);
	waits_for(1, 0, 10, 50);
	assert_int_equal(wait_count, 0);
	waits_for(1, 2, 10, 60);
	assert_int_equal(wait_count, 1);
	assert_part(0, 2, 50, 60);
}

TEST(a_posted_receive_is_a_wait_only_while_its_sender_surely_waits)
{
	waits_for(1, 0, 20, 30);
	add_wait(1, 0, (struct span){ 30, 40 }, 40, BASIS_BLOCKED);
	assert_true(waits[0].is_inferred);
	add_wait(2, 1, (struct span){ 10, 50 }, 50, BASIS_POSTED);
	assert_int_equal(wait_count, 1);
	assert_part(0, 0, 20, 30);
	assert_false(waits[0].is_inferred);
}

TEST(a_long_wait_outlasts_many_short_ones_in_the_history)
{
	waits_for(1, 0, 1, 1000);
	for (int64_t time = 1001; time < 1400; time += 2)
		waits_for(1, 3, time, time + 1);
	waits_for(2, 1, 1, 1400);
	assert_part(0, 0, 1, 1000);
}

/* In `transfers`, `s` is one that was sent and `r` one that was received. */
static struct balance *balance_after(const char *transfers)
{
	static struct balance balance;

	for (balance = (struct balance){ 0 }; *transfers; transfers++)
		balance_add(&balance, *transfers == 's');
	return &balance;
}

TEST(a_rank_is_ahead_only_if_it_is_usually_balanced)
{
	assert_true(balance_is_ahead(balance_after("srrsssrrss")));
	assert_false(balance_is_ahead(balance_after("srrsssrr")));
	assert_false(balance_is_ahead(balance_after("srssrssrssr")));
	assert_true(balance_is_due(balance_after("srssrr")));
	assert_false(balance_is_due(balance_after("srrs")));
	assert_false(balance_is_due(balance_after("")));
}

/* Two of the spools overflow into files, and one stays empty. */
TEST(spools_give_every_item_once_and_in_order)
{
	enum {
		ITEMS = 150000
	};
	struct item {
		int64_t time, serial;
	};
	struct spool each[4], *spools[COUNT_OF(each)];
	struct spool_reader *reader;
	const struct item *item;
	int64_t time = 0, count = 0;
	static bool is_seen[ITEMS];

	for (size_t i = 0; i < COUNT_OF(each); i++) {
		each[i] = (struct spool){ .item_size = sizeof(struct item) };
		spools[i] = &each[i];
	}
	for (int64_t i = 0; i < ITEMS; i++)
		spool_add(&each[i % 100 ? i % 2 : 2], &(struct item){ i * 7919 % 100003, i });
	assert_true(each[0].run_count > 1 && !each[2].run_count);
	reader = spool_reader_open(spools, COUNT_OF(each));
	for (; (item = spool_reader_next(reader)); count++) {
		assert_true(item->time >= time && item->time == item->serial * 7919 % 100003);
		assert_false(is_seen[item->serial]);
		is_seen[item->serial] = true;
		time = item->time;
	}
	assert_int_equal(count, ITEMS);
	spool_reader_close(reader);
	for_each(spool, each, COUNT_OF(each))
		spool_free(spool);
}

#define BLAME_TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		BLAME_TEST(the_cause_is_the_end_of_the_chain_for_as_long_as_the_chain_lasts),
		BLAME_TEST(nobody_causes_the_time_in_transit),
		BLAME_TEST(a_rank_does_not_cause_its_own_wait),
		BLAME_TEST(waits_on_several_rails_count_once),
		BLAME_TEST(a_posted_receive_is_a_wait_only_while_its_sender_surely_waits),
		BLAME_TEST(a_long_wait_outlasts_many_short_ones_in_the_history),
		cmocka_unit_test(a_rank_is_ahead_only_if_it_is_usually_balanced),
		cmocka_unit_test(spools_give_every_item_once_and_in_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
