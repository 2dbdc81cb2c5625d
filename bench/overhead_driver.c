/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Runs the jobs of the overhead benchmark in turns, and compares each with its baseline. That is
 * the nearest job before it whose name starts with "untraced".
 *
 * A machine's speed drifts by more than the overhead that is measured. So each turn measures the
 * baseline and the unit of cost again, within a few ms of the other jobs.
 */

#include <libgen.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "turn.h"

#define LTTNG_UST_TRACEPOINT_DEFINE
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#include "bare_tp.h"

#define TURNS 400
#define MAX_JOBS 8

/* The unit of cost: libfabric's own tracepoints fire this many events for one small message. */
#define EVENTS_PER_UNIT 14

struct job {
	int go[2], elapsed;
	/* The one-way latency in each turn. */
	double ns[TURNS];
};

static double take_turn(const struct job *job)
{
	uint64_t ns;

	if (write(job->go[0], "", 1) != 1 || (job->go[1] >= 0 && write(job->go[1], "", 1) != 1) ||
	    read(job->elapsed, &ns, sizeof(ns)) != sizeof(ns))
		errx(1, "a job has ended before its last turn");
	return (double)ns / (2 * ROUND_TRIPS);
}

static double time_unit(int units)
{
	uint64_t start = now_ns();

	if (!lttng_ust_tracepoint_enabled(efa_bench, bare))
		errx(1, "no session records efa_bench:bare");
	for (int i = 0; i < units * EVENTS_PER_UNIT; i++)
		lttng_ust_tracepoint(efa_bench, bare, i, start);
	return (double)(now_ns() - start) / units;
}

static void report(const char *name, const struct job *job, const struct job *baseline,
		   const double units[TURNS])
{
	double added[TURNS], ratios[TURNS], mean = 0;

	for (int turn = 0; turn < TURNS; turn++) {
		added[turn] = job->ns[turn] - baseline->ns[turn];
		ratios[turn] = added[turn] / units[turn];
		mean += ratios[turn] / TURNS;
	}
	printf("%-15s %8.3f %8.3f %10.0f\n", name, median(ratios, TURNS), mean,
	       median(added, TURNS));
}

static bool is_baseline(char *directory)
{
	return !strncmp(basename(directory), "untraced", strlen("untraced"));
}

int main(int argc, char **argv)
{
	static struct job jobs[MAX_JOBS];
	double units[TURNS];
	int count = argc - 1;

	if (count < 2 || count > MAX_JOBS)
		errx(2, "usage: overhead-driver BASELINE-DIRECTORY DIRECTORY...");
	for (int i = 0; i < count; i++) {
		jobs[i].go[0] = open_pipe(argv[i + 1], "go0", O_WRONLY);
		jobs[i].go[1] = open_pipe(argv[i + 1], "go1", O_WRONLY);
		jobs[i].elapsed = open_pipe(argv[i + 1], "elapsed", O_RDONLY);
	}

	for (int turn = 0; turn < TURNS; turn++) {
		time_unit(WARM_UP_TRIPS);
		units[turn] = time_unit(ROUND_TRIPS);
		/* Vary the order, so that no job always follows the same other job. */
		for (int i = 0; i < count; i++) {
			struct job *job = &jobs[(turn + (turn % 2 ? i : count - i)) % count];

			job->ns[turn] = take_turn(job);
		}
	}

	printf("%-15s %8s %8s %10s\n", "added by", "median", "mean", "median ns");
	for (int i = 1, baseline = 0; i < count; i++) {
		if (is_baseline(argv[i + 1]))
			baseline = i;
		else
			report(basename(argv[i + 1]), &jobs[i], &jobs[baseline], units);
	}
	printf("\nunit, %d bare events: %.0f ns\n", EVENTS_PER_UNIT, median(units, TURNS));
	for (int i = 0; i < count; i++)
		if (is_baseline(argv[i + 1]))
			printf("%s, one message: %.0f ns\n", basename(argv[i + 1]),
			       median(jobs[i].ns, TURNS));
	printf("messages in each job: %d\n", 2 * TURNS * (WARM_UP_TRIPS + ROUND_TRIPS));
	return 0;
}
