/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The exchange on one rank, with items that are not match events. */

#include "config.h"

#include "../unit.h"

#include "base/memory.h"
#include "model/pipeline/exchange.h"

#define PRODUCERS 3
#define CONSUMERS_MAX 3
#define KEYS 7

struct item {
	int64_t time;
	/* The tests compare what a consumer took as a string of these. */
	char name;
	uint64_t key;
};

static uint64_t key_of(const void *item)
{
	return ((const struct item *)item)->key;
}

static const struct exchange_class item_class = { .item_size = sizeof(struct item),
						  .key_of = key_of };

static struct exchange *exchange;

static void start(size_t consumers)
{
	exchange = exchange_open(&item_class, NULL, &comm_self, PRODUCERS, consumers);
}

static int finish(__attribute__((unused)) void **state)
{
	exchange_close(exchange);
	return 0;
}

static void produce(size_t producer, int64_t time, char name, uint64_t key)
{
	struct item item = { time, name, key };

	buffer_add(exchange_output(exchange, producer), (const char *)&item, sizeof(item));
}

static void append_name(void *names, const void *item)
{
	strncat(names, &((const struct item *)item)->name, 1);
}

/* Returns the names of the consumer's items in this round. They are valid until the next call. */
static const char *consume(size_t consumer)
{
	static char names[64];

	names[0] = '\0';
	exchange_consume(exchange, consumer, append_name, names);
	return names;
}

TEST(items_come_in_order_of_time_and_then_of_producer)
{
	start(1);
	produce(2, 10, 'a', 0);
	produce(2, 30, 'f', 1);
	produce(1, 20, 'b', 2);
	produce(1, 30, 'd', 0);
	produce(1, 30, 'e', 0);
	produce(0, 30, 'c', 1);
	produce(0, 40, 'g', 0);
	exchange_advance(exchange, INT64_MAX);
	assert_string_equal(consume(0), "abcdefg");
}

TEST(each_key_has_one_consumer_in_every_round)
{
	size_t owners[KEYS] = { 0 };

	start(CONSUMERS_MAX);
	for (int64_t round = 0; round < PRODUCERS; round++) {
		size_t counts[KEYS] = { 0 };

		/* The keys need over 32 bits, and change their producer in each round. */
		for (uint64_t key = 0; key < KEYS; key++)
			produce((key + round) % PRODUCERS, round, (char)('a' + key), key << 40);
		exchange_advance(exchange, round + 1);
		for (size_t consumer = 0; consumer < CONSUMERS_MAX; consumer++) {
			const char *name = consume(consumer);

			assert_string_not_equal(name, "");
			for (; *name; name++) {
				counts[*name - 'a']++;
				if (round)
					assert_int_equal(owners[*name - 'a'], consumer);
				owners[*name - 'a'] = consumer;
			}
		}
		for_each(count, counts, KEYS)
			assert_int_equal(*count, 1);
	}
}

TEST(a_broadcast_reaches_every_consumer_at_its_place_in_time)
{
	start(CONSUMERS_MAX);
	for (uint64_t key = 0; key < CONSUMERS_MAX; key++) {
		produce(0, 10, 'a', key);
		produce(2, 30, 'c', key);
	}
	produce(1, 20, 'B', EXCHANGE_BROADCAST);
	exchange_advance(exchange, INT64_MAX);
	for (size_t consumer = 0; consumer < CONSUMERS_MAX; consumer++)
		assert_string_equal(consume(consumer), "aBc");
}

TEST(items_from_the_horizon_on_wait_for_a_later_round)
{
	start(1);
	produce(0, 10, 'a', 0);
	produce(0, 20, 'b', 0);
	produce(0, 40, 'd', 0);
	assert_string_equal(consume(0), "");

	exchange_advance(exchange, 20);
	produce(1, 30, 'c', 0);
	produce(0, 50, 'e', 0);
	assert_string_equal(consume(0), "a");

	/* The horizon need not move. */
	exchange_advance(exchange, 20);
	assert_int_equal(exchange_backlog(exchange, 0), 3);
	assert_string_equal(consume(0), "");

	exchange_advance(exchange, 41);
	assert_string_equal(consume(0), "bcd");

	exchange_advance(exchange, INT64_MAX);
	assert_int_equal(exchange_backlog(exchange, 0), 1);
	assert_int_equal(exchange_backlog(exchange, 1), 0);
	assert_string_equal(consume(0), "e");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(items_come_in_order_of_time_and_then_of_producer, finish),
		cmocka_unit_test_teardown(each_key_has_one_consumer_in_every_round, finish),
		cmocka_unit_test_teardown(a_broadcast_reaches_every_consumer_at_its_place_in_time,
					  finish),
		cmocka_unit_test_teardown(items_from_the_horizon_on_wait_for_a_later_round, finish),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
