/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Each frequent sender is compared with the fastest of the frequent senders. */

#include "config.h"

#include "analysis/doctor/evidence/senders.h"

#include <stdlib.h>
#include <sys/param.h>

struct sender_times {
	/* NULL for all senders that are not in the trace. */
	const struct process *process;
	struct histogram durations;
};

void senders_add(struct hash_table *senders, const struct process *sender,
		 const struct histogram *durations)
{
	uint32_t number = sender ? sender->number : 0;
	struct sender_times *times = hash_table_get(senders, number, 0);

	if (!times) {
		times = memory_zalloc(1, sizeof(*times));
		times->process = number ? sender : NULL;
		hash_table_put(senders, number, 0, times);
	}
	histogram_merge(&times->durations, durations);
}

/* Leaves out the longest tenth, since any receive may take long now and then, as at startup. */
static int64_t trimmed_sum(const struct histogram *durations)
{
	double estimate =
		histogram_sum_of_least(durations, durations->count - durations->count / REPEATS);

	return (int64_t)MIN((int64_t)MIN(estimate, (double)TIME_MAX), durations->sum);
}

static int64_t trimmed_mean(const struct histogram *durations)
{
	return trimmed_sum(durations) / (int64_t)MIN(durations->count, INT64_MAX);
}

/* Whether the sender sent about as often as the busiest one, which sent `max_count` times. */
static bool is_frequent(const struct sender_times *sender, uint64_t max_count)
{
	return sender->process && sender->durations.count >= MAX(REPEATS, max_count / FACTOR);
}

static bool is_much_longer(int64_t time, int64_t norm)
{
	return time / FACTOR >= norm && time - norm >= PAUSE_NS;
}

static void compare(const struct sender_times *sender, int64_t fastest, struct recv_times *times,
		    struct hash_table *pairs)
{
	const struct histogram *durations = &sender->durations;
	int64_t mean = trimmed_mean(durations),
		median = histogram_at(durations, durations->count / 2);
	/* A scheduler delays a few messages by much. Only a slow rank delays most of them. */
	bool is_slow = is_much_longer(mean, fastest) && is_much_longer(median, fastest);
	struct pair_event event = {
		.duration = is_slow ? (mean - fastest) * (int64_t)durations->count : 0,
	};

	times->has_slow_sender |= is_much_longer(mean, fastest);
	pair_stats_record(pairs, PAIR_FREQUENT_SENDER, is_slow ? CODE_SLOW_SENDER : 0,
			  sender->process, NULL, &event);
}

static void free_sender(void *sender)
{
	histogram_free(&((struct sender_times *)sender)->durations);
	free(sender);
}

void senders_compare(struct hash_table *senders, struct recv_times *times, struct hash_table *pairs)
{
	const struct sender_times *sender;
	uint64_t max_count = 0, frequent = 0;
	int64_t fastest = TIME_MAX;

	for (size_t at = 0; (sender = hash_table_next(senders, &at));) {
		times->count += sender->durations.count;
		times->total_ns = time_sum(times->total_ns, trimmed_sum(&sender->durations));
		if (sender->process)
			max_count = MAX(max_count, sender->durations.count);
	}
	for (size_t at = 0; (sender = hash_table_next(senders, &at));) {
		if (!is_frequent(sender, max_count))
			continue;
		fastest = MIN(fastest, trimmed_mean(&sender->durations));
		frequent++;
	}
	for (size_t at = 0; frequent > 1 && (sender = hash_table_next(senders, &at));)
		if (is_frequent(sender, max_count))
			compare(sender, fastest, times, pairs);
	hash_table_free(senders, free_sender);
}
