/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Tests the ring of WRs and the table of pending operations, each against a plain list, and the
 * counters' table of errors.
 */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "fabric/counters.h"
#include "fabric/pending.h"
#include "verbs/wr_ring.h"

#define STEPS 20000
#define MAX_ENTRIES 50

/* The reference, oldest first. It uses few keys, so that many entries share one. */
struct list {
	struct entry {
		uint64_t key, number;
	} entries[MAX_ENTRIES];
	unsigned int count, seed;
};

static unsigned int random_below(struct list *list, unsigned int limit)
{
	return rand_r(&list->seed) % limit;
}

static struct entry *maybe_append(struct list *list, uint64_t number)
{
	if (list->count == MAX_ENTRIES || (list->count && random_below(list, 2)))
		return NULL;
	list->entries[list->count] = (struct entry){ random_below(list, 4), number };
	return &list->entries[list->count++];
}

static struct entry take_at(struct list *list, unsigned int at)
{
	struct entry entry = list->entries[at];

	memmove(&list->entries[at], &list->entries[at + 1], (--list->count - at) * sizeof(entry));
	return entry;
}

static struct entry take_oldest_of_a_key(struct list *list)
{
	uint64_t key = list->entries[random_below(list, list->count)].key;
	unsigned int at = 0;

	while (list->entries[at].key != key)
		at++;
	return take_at(list, at);
}

static void ring_gives_the_oldest_of_equal_ids(void **state)
{
	struct efa_tp_ring *ring = test_calloc(1, efa_tp_ring_bytes(sizeof(uint64_t)));
	struct list list = { .seed = 1 };

	(void)state;
	for (uint64_t step = 1, number = 0; step < STEPS; step++) {
		struct entry *added = maybe_append(&list, step), taken;

		if (added) {
			assert_true(efa_tp_ring_push(ring, added->key, &step, sizeof(step)));
			continue;
		}
		taken = take_oldest_of_a_key(&list);
		assert_true(efa_tp_ring_remove(ring, taken.key, &number, sizeof(number)));
		assert_int_equal(number, taken.number);
	}
	test_free(ring);
}

static struct efa_tp_fid_state ep_state;

static void pending_survives_removals_anywhere(void **state)
{
	struct efa_tp_pending *pending = calloc(1, sizeof(*pending));
	struct list list = { .seed = 2 };

	(void)state;
	for (uint32_t step = 1; step < STEPS; step++) {
		struct entry *added = maybe_append(&list, step), taken;
		struct efa_tp_op op = { .kind = EFA_TP_SEND, .op = step };
		struct efa_tp_pending_op found = { 0 };

		if (added) {
			op.context = added->key;
			assert_true(efa_tp_pending_add(pending, &op, &ep_state, 0));
		} else if (random_below(&list, 3)) {
			taken = take_oldest_of_a_key(&list);
			efa_tp_pending_match(pending,
					     &(struct efa_tp_pending_query){ .context = taken.key },
					     &found);
			assert_int_equal(found.op, taken.number);
		} else {
			taken = take_at(&list, random_below(&list, list.count));
			op.context = taken.key;
			op.op = taken.number;
			efa_tp_pending_remove(pending, &op, &ep_state);
		}
	}
	free(pending);
}

static void a_search_that_gives_up_is_a_guess(void **state)
{
	struct efa_tp_pending *pending = calloc(1, sizeof(*pending));
	struct efa_tp_op op = { .kind = EFA_TP_RECV, .flags = EFA_TP_TAGGED };
	struct efa_tp_pending_query query = { .receive = true, .has_tag = true };
	struct efa_tp_pending_op found;

	(void)state;
	for (op.op = op.tag = 1; op.op <= 66; op.tag = ++op.op)
		assert_true(efa_tp_pending_add(pending, &op, &ep_state, 0));
	for (query.tag = 1; query.tag <= 66; query.tag++) {
		assert_int_equal(efa_tp_pending_match(pending, &query, &found),
				 query.tag == 1 ? 2 : 1);
		assert_int_equal(found.op, query.tag);
	}
	free(pending);
}

static void an_abort_counts_as_an_error_and_a_cancellation_does_not(void **state)
{
	static struct efa_tp_counters counters;
	struct efa_tp_op op = { .kind = EFA_TP_RECV, .status = ECANCELED, .vendor = -ECANCELED };
	uint64_t errors = 0;

	(void)state;
	efa_tp_counters_add_error(&counters, &op, false, 1);
	op.vendor = 4127;
	efa_tp_counters_add_error(&counters, &op, false, 2);
	for (size_t i = 0; i < efa_tp_array_size(counters.peers); i++)
		errors += counters.peers[i].errors;
	assert_int_equal(errors, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ring_gives_the_oldest_of_equal_ids),
		cmocka_unit_test(pending_survives_removals_anywhere),
		cmocka_unit_test(a_search_that_gives_up_is_a_guess),
		cmocka_unit_test(an_abort_counts_as_an_error_and_a_cancellation_does_not),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
