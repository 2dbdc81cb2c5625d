/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Watches a job from outside, and prints what its ranks did. */

#include <signal.h>
#include <unistd.h>

#include "job.h"

#define SUM(field)                                            \
	({                                                    \
		unsigned long sum_ = 0;                       \
                                                              \
		for_each(rank_, &shared->truth[0], job.ranks) \
			sum_ += rank_->field;                 \
		sum_;                                         \
	})

#define PRINT(name, value) printf("\"%s\": %lu, ", name, (unsigned long)(value))
#define PRINT_TRAFFIC(GET)                                      \
	do {                                                    \
		PRINT("transfers", GET(started));               \
		PRINT("bytes", GET(started_bytes));             \
		PRINT("eager", GET(eager));                     \
		PRINT("completed", GET(completed));             \
		PRINT("completed_bytes", GET(completed_bytes)); \
		PRINT("received", GET(received));               \
		PRINT("received_bytes", GET(received_bytes));   \
	} while (0)
#define OF_RANK(field) rank->field

static bool has_crashed(void)
{
	for_each(rank, &shared->truth[0], job.ranks)
		if (rank->pid && kill(rank->pid, 0) < 0 && !rank->is_finished &&
		    !rank->has_faulted && !rank->has_failed)
			return true;
	return false;
}

static const char *find_ending(void)
{
	uint64_t hang_ns = env_number("HANG_MS", 1500) * MS, end_ns = env_number("END_MS", 0) * MS;
	uint64_t start = now(), last_change = start;
	unsigned long progress = 0;

	for (; SUM(is_finished) < (unsigned long)job.ranks; usleep(5000)) {
		unsigned long latest = SUM(started) + SUM(completed) + SUM(received) + SUM(steps) +
				       SUM(has_faulted) + SUM(has_failed);
		uint64_t time = now();

		if (SUM(is_connected) < (unsigned long)job.ranks)
			start = time;
		if (has_crashed())
			return "crashed";
		if (latest != progress)
			last_change = time;
		progress = latest;
		if (SUM(has_faulted) + SUM(has_failed) && time - last_change >= hang_ns)
			return "hung";
		if (end_ns && time - start >= end_ns)
			return "running";
	}
	return "finished";
}

void await_job(void)
{
	puts(find_ending());
}

static void print_list(const char *name, const atomic_ulong *values, int count)
{
	printf("\"%s\": [", name);
	for (int i = 0; i < count; i++)
		printf("%s%lu", i ? ", " : "", (unsigned long)values[i]);
	printf("], ");
}

void print_truth(void)
{
	printf("{ ");
	PRINT_TRAFFIC(SUM);
	printf("\"ranks\": [");
	for_each(rank, &shared->truth[0], job.ranks) {
		printf("%s\n  { ", rank == shared->truth ? "" : ",");
		PRINT("rank", rank - shared->truth);
		PRINT("pid", rank->pid);
		PRINT("steps", rank->steps);
		PRINT_TRAFFIC(OF_RANK);
		print_list("peer_bytes", rank->peer_bytes, job.ranks);
		print_list("rail_bytes", rank->rail_bytes, job.rails);
		PRINT("wait_ns", rank->wait_ns);
		printf("\"state\": \"%s\" }", rank->has_faulted ? "faulted" :
					      rank->has_failed	? "failed" :
					      rank->is_finished ? "finished" :
								  "unfinished");
	}
	puts("\n] }");
}
