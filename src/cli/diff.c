/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace diff */

#include "config.h"

#include "analysis/diff.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cli/analysis.h"
#include "cli/progress.h"
#include "output/commands/diff.h"

static bool parse_percent(const char *text, void *place, struct errmsg *errmsg)
{
	char *end;
	double percent = *(double *)place = strtod(text, &end);

	return (end != text && (!*end || !strcmp(end, "%")) && percent >= 0 && isfinite(percent)) ||
	       errmsg_set(errmsg, "give a percentage, such as 10%%");
}

/*
 * Returns the exit status for --fail-over. Failed work counts too, since a run that died early is
 * often the faster one.
 */
static int gate_status(const struct diff *diff, double gate, bool is_limited)
{
	if (gate < 0)
		return EXIT_SUCCESS;
	if (diff->regressions)
		warnx("B is over %g%% slower than A in %" PRIu64 " of %" PRIu64 " groups", gate,
		      diff->regressions, diff->gated);
	else if (diff->broken[1] > diff->broken[0])
		warnx("in B, more operations failed or never ended than in A: `efa-trace report` names the first");
	else if (is_limited && !diff->from_counters)
		warnx("a run reached its size limit, so its messages are only a part: give no --where, and record both runs with a limit or both without");
	else if (!diff->gated)
		warnx("nothing can be compared: no size has %d %s in both runs", DIFF_COUNT_MIN,
		      diff->from_counters ? "timed operations" : "joined messages");
	else if (diff->missing && diff->from_counters)
		warnx("B has too few operations of a kind and size that A has, so not all of A can be compared");
	else if (diff->missing)
		warnx("B has too few messages of a size that A has, so not all of A can be compared; --where leaves it out");
	else
		return EXIT_SUCCESS;
	return EXIT_FAILURE;
}

static void compare_messages(struct diff *diff, struct analysis *runs)
{
	struct report reports[2];

	for (int run = 0; run < 2; run++) {
		reader_start(&runs[run].reader, false);
		report_make(&reports[run], &runs[run].model, &runs[run].selection,
			    BY_SIZE_AND_PROTOCOL, NULL);
		progress_stop();
	}
	diff_make(diff, reports);
	for_each(report, reports, 2)
		report_free(report);
}

static void compare_counters(struct diff *diff, struct analysis *runs)
{
	struct totals totals[2];
	struct errmsg errmsg;

	for (int run = 0; run < 2; run++) {
		if (job_has_counters(&runs[run].model.job))
			continue;
		errmsg_set(
			&errmsg,
			"%.400s has only counters, which time an operation from call to completion, and "
			"%.400s has messages, timed from send to receive: record both at one --level",
			runs[!run].reader.directory, runs[run].reader.directory);
		reader_fail(&errmsg);
	}
	for (int run = 0; run < 2; run++) {
		reader_start(&runs[run].reader, false);
		analysis_sum_counters(&runs[run], &totals[run], BY_SIZE_AND_PROTOCOL);
		progress_stop();
	}
	diff_make_from_counters(diff, totals);
	for_each(each, totals, 2)
		totals_free(each);
}

/* The totals of two whole runs say more than the last moments of each. */
static bool should_compare_counters(const struct job *const *jobs, bool chooses_messages)
{
	if (job_has_only_counters(jobs[0]) || job_has_only_counters(jobs[1]))
		return true;
	return !chooses_messages && job_has_counters(jobs[0]) && job_has_counters(jobs[1]) &&
	       (jobs[0]->is_snapshot || jobs[1]->is_snapshot || jobs[0]->is_limited ||
		jobs[1]->is_limited);
}

static int run(const struct command *command, int argc, char **argv)
{
	static struct analysis runs[2];
	/* The value of --fail-over in percent, or negative without it. */
	double gate = -1;
	const struct flag flags[] = {
		{ "fail-over", "exit with 1 if any size's median is slower by more, such as 10%",
		  .value = "PERCENT", parse_percent, &gate },
		ANALYSIS_FLAGS(runs[0]),
		{ 0 },
	};
	char **arguments = command_parse_mixed(command, flags, argc, argv);
	const struct job *jobs[2] = { &runs[0].model.job, &runs[1].model.job };
	int status = EXIT_SUCCESS;
	struct diff diff;
	bool is_limited;

	if (!arguments[0] || !arguments[1] || arguments[2])
		command_usage_error(command, "diff needs two traces");
	runs[1] = runs[0];
	for (int run = 0; run < 2; run++) {
		analysis_open(&runs[run], command, (char *[]){ arguments[run], NULL });
		progress_stop();
	}
	is_limited = jobs[0]->is_limited || jobs[1]->is_limited;
	for (int run = 0; run < 2; run++)
		runs[run].model.job.uses_final_samples = is_limited;
	if (should_compare_counters(jobs, runs->filter))
		compare_counters(&diff, runs);
	else
		compare_messages(&diff, runs);
	if (gate >= 0)
		diff_apply_gate(&diff, gate);
	diff_print(&diff, jobs, runs->reader.format);
	/* Both runs share the filter, which must be freed only once. */
	runs[1].filter = NULL;
	for (int run = 0; run < 2; run++)
		status |= analysis_close(&runs[run], false);
	arena_free(&diff.arena);
	return status | gate_status(&diff, gate, is_limited);
}

const struct command diff_command = {
	.name = "diff",
	.arguments = "A B [OPTION]...",
	.summary = "say what changed between two runs",
	.description =
		"Compares the median latency and phases of two traces' messages, by size and protocol,\n"
		"and says which changes exceed the spread within the runs. Of two traces of counters, it\n"
		"compares each kind of operation's time from call to completion.\n"
		"\n"
		"It does not see the tail, or the job's own time: a run in which fewer than half of a size's\n"
		"messages became slower can pass --fail-over. `report` shows the tail, and `doctor` a slow rank.",
	.example = "efa-trace diff before after --fail-over 10%",
	.run = run,
};
