/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace diff */

#include "config.h"

#include "analysis/diff.h"

#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/progress.h"
#include "cli/study.h"
#include "output/breakdown.h"
#include "output/caveats.h"

static const char *const verdicts[] = { "within spread", "slower",    "faster",
					"too few",	 "only in A", "only in B" };

struct comparison {
	struct diff diff;
	/* In percent, or negative for no gate. */
	double gate;
	const struct job *jobs[2];
	/* It is of counters. */
	bool is_counted;
	/* Of each run: operations that failed or, but for receives, never ended; messages; unjoined
	 * sends. */
	uint64_t broken[2], messages[2], unjoined[2];
	/* Groups that were compared, that regressed, and that A had enough of but B did not. */
	uint64_t gated, regressions, missing;
};

static bool parse_percent(const char *text, void *place, struct problem *problem)
{
	char *end;
	double percent = *(double *)place = strtod(text, &end);

	return (end != text && (!*end || !strcmp(end, "%")) && percent >= 0 && isfinite(percent)) ||
	       problem_set(problem, "give a percentage, such as 10%%");
}

/* NAN where either run has none, or the first takes no time. */
static double percent_of(const struct change *change)
{
	if (!change->counts[0] || !change->counts[1] || (!change->medians[0] && change->medians[1]))
		return NAN;
	return change->medians[0] ? 100 * (double)(change->medians[1] - change->medians[0]) /
					    (double)change->medians[0] :
				    0;
}

static bool regresses(const struct comparison *comparison, const struct change *change)
{
	return comparison->gate >= 0 && change_is_gated(change) &&
	       change->verdict == VERDICT_SLOWER && !(percent_of(change) <= comparison->gate);
}

static const char *protocol_of(const struct change *change)
{
	if (change->is_counted)
		return NULL;
	return change->protocol == ALL_PROTOCOLS ? "all" : protocol_names[change->protocol];
}

static const char *measure_of(const struct change *change)
{
	static const char *const completions[COUNTED_KINDS] = { "completion",
								"send_completion",
								"recv_completion",
								"read_completion",
								"write_completion",
								"atomic_completion",
								"remote_write_completion" };

	if (change->is_counted)
		return completions[change->kind];
	return change->phase == PHASES ? "latency" : phase_names[change->phase];
}

static void print_text(const struct comparison *comparison)
{
	static const struct column columns[] = {
		{ "size", COLUMN_TEXT },	  { "protocol", COLUMN_TEXT },
		{ "median of", COLUMN_TEXT },	  { "count A", COLUMN_PLAIN },
		{ "count B", COLUMN_PLAIN },	  { "A_ns", COLUMN_DURATION },
		{ "B_ns", COLUMN_DURATION },	  { "change", COLUMN_SIZE },
		{ "spread_ns", COLUMN_DURATION }, { "verdict", COLUMN_TEXT },
	};
	struct table *table = table_open(FORMAT_TEXT, columns, sizeof(columns) / sizeof(*columns));
	const struct diff *diff = &comparison->diff;

	for_each(change, diff->each, diff->count) {
		struct size_class_text size = size_class_text(change->size);
		bool is_phase = change->phase != PHASES;
		char percent[32];

		if (is_phase && change->size != ALL_SIZES && change->verdict != VERDICT_SLOWER &&
		    change->verdict != VERDICT_FASTER)
			continue;
		snprintf(percent, sizeof(percent), "%+.0f%%", percent_of(change));
		table_row(table,
			  (struct ctf_value[]){
				  value_of_text(is_phase		  ? "" :
						change->size == ALL_SIZES ? "all" :
									    size.text),
				  value_of_text(is_phase ? "" : protocol_of(change)),
				  value_of_text(measure_of(change)),
				  value_unsigned(change->counts[0]),
				  value_unsigned(change->counts[1]),
				  value_of_time(change->medians[0]),
				  value_of_time(change->medians[1]),
				  value_if(!isnan(percent_of(change)), value_of_text(percent)),
				  value_of_time(change->spread),
				  value_of_text(verdicts[change->verdict]) });
	}
	table_close(table);
	if (comparison->is_counted)
		puts("These are counters: each time is an operation's, from its call until its completion is read.");
	puts("The spread is the steadier run's middle half, plus the uncertainty of the two medians.");
}

static void print_rows(const struct comparison *comparison, enum format format)
{
	static const struct column columns[] = {
		{ "min_bytes", COLUMN_PLAIN },	    { "max_bytes", COLUMN_PLAIN },
		{ "protocol", COLUMN_TEXT },	    { "measure", COLUMN_TEXT },
		{ "a_count", COLUMN_PLAIN },	    { "b_count", COLUMN_PLAIN },
		{ "a_p50_ns", COLUMN_DURATION },    { "b_p50_ns", COLUMN_DURATION },
		{ "change_percent", COLUMN_PLAIN }, { "spread_ns", COLUMN_DURATION },
		{ "verdict", COLUMN_TEXT },	    { "regression", COLUMN_PLAIN },
	};
	struct table *table = table_open(format, columns, sizeof(columns) / sizeof(*columns));
	const struct diff *diff = &comparison->diff;

	for_each(change, diff->each, diff->count) {
		bool has_size = change->size != ALL_SIZES && change->size != NO_SIZE;
		struct ctf_value percent = { .kind = VALUE_REAL,
					     .real = round(10 * percent_of(change)) / 10 };

		table_row(table,
			  (struct ctf_value[]){
				  value_if(has_size, value_unsigned(group_least_size(
							     BY_SIZE_AND_PROTOCOL, change->size))),
				  value_if(has_size, value_unsigned(change->size)),
				  value_of_text(protocol_of(change)),
				  value_of_text(measure_of(change)),
				  value_unsigned(change->counts[0]),
				  value_unsigned(change->counts[1]),
				  value_of_time(change->medians[0]),
				  value_of_time(change->medians[1]),
				  value_if(!isnan(percent.real), percent),
				  value_of_time(change->spread),
				  value_of_text(verdicts[change->verdict]),
				  value_signed(regresses(comparison, change)) });
	}
	table_close(table);
}

static void print_run(const struct comparison *comparison, int run)
{
	char name = (char)('a' + run);

	printf("%c\"%c_software\":%s,\"%c_messages\":%" PRIu64 ",\"%c_unjoined_sends\":",
	       run ? ',' : '{', name, software_as_json(comparison->jobs[run]), name,
	       comparison->messages[run], name);
	if (comparison->is_counted)
		fputs("null", stdout);
	else
		printf("%" PRIu64, comparison->unjoined[run]);
	printf(",\"%c_broken_ops\":%" PRIu64, name, comparison->broken[run]);
}

static void print(const struct comparison *comparison, enum format format)
{
	const char *remarks[2] = { device_remark(comparison->jobs[0]),
				   device_remark(comparison->jobs[1]) };

	if (format == FORMAT_TEXT) {
		print_text(comparison);
	} else if (format == FORMAT_CSV) {
		print_rows(comparison, format);
	} else {
		for (int run = 0; run < 2; run++)
			print_run(comparison, run);
		printf(",\"regressions\":%" PRIu64 ",\n\"changes\":", comparison->regressions);
		print_rows(comparison, format);
		puts("}");
		return;
	}
	for (int run = 0; run < 2; run++) {
		FILE *out = format == FORMAT_TEXT ? stdout : stderr;
		bool is_shared = remarks[0] && remarks[1] && !strcmp(remarks[0], remarks[1]);

		if (comparison->is_counted && comparison->broken[run])
			fprintf(out, "%c: %" PRIu64 " operations failed or never ended.\n",
				'A' + run, comparison->broken[run]);
		else if (comparison->broken[run] || comparison->unjoined[run])
			fprintf(out,
				"%c: %" PRIu64 " operations failed or never ended, and %" PRIu64
				" sends are unjoined.\n",
				'A' + run, comparison->broken[run], comparison->unjoined[run]);
		if (remarks[run] && (run || !is_shared))
			fprintf(out, "%s: %s\n",
				is_shared ? "A and B" :
				run	  ? "B" :
					    "A",
				remarks[run]);
	}
}

/* A run that died early is often the faster. */
static int judge(const struct comparison *comparison)
{
	if (comparison->gate < 0)
		return EXIT_SUCCESS;
	if (comparison->regressions)
		warnx("B is over %g%% slower than A in %" PRIu64 " of %" PRIu64 " groups",
		      comparison->gate, comparison->regressions, comparison->gated);
	else if (comparison->broken[1] > comparison->broken[0])
		warnx("in B, more operations failed or never ended than in A: `efa-trace report` names the first");
	else if (!comparison->gated)
		warnx("nothing can be compared: no size has %d %s in both runs", DIFF_COUNT_MIN,
		      comparison->is_counted ? "timed operations" : "joined messages");
	else if (comparison->missing && comparison->is_counted)
		warnx("B has too few operations of a kind and size that A has, so not all of A can be compared");
	else if (comparison->missing)
		warnx("B has too few messages of a size that A has, so not all of A can be compared; --where leaves it out");
	else
		return EXIT_SUCCESS;
	return EXIT_FAILURE;
}

static void note_run(struct comparison *comparison, int run, const struct report *report)
{
	const struct counts *counts = &report->counts;
	const struct group *group;

	comparison->broken[run] = counts->failed;
	for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
		comparison->broken[run] += kind == OP_RECV ? 0 : counts->unfinished[kind];
	for (enum stray_cause cause = 0; cause < STRAY_CAUSES; cause++)
		comparison->unjoined[run] += counts->strays[0][cause];
	for (size_t at = 0; (group = index_next(&report->groups.each, &at));)
		comparison->messages[run] += group->latency.histogram.count;
}

static void compare_messages(struct comparison *comparison, struct study *studies)
{
	struct report reports[2];

	for (int run = 0; run < 2; run++) {
		reader_start(&studies[run].reader, false);
		report_make(&reports[run], &studies[run].model, &studies[run].selection,
			    BY_SIZE_AND_PROTOCOL);
		progress_stop();
		note_run(comparison, run, &reports[run]);
	}
	diff_make(&comparison->diff, &reports[0].groups, &reports[1].groups);
	for_each(report, reports, 2)
		report_free(report);
}

static void compare_counters(struct comparison *comparison, struct study *studies)
{
	struct totals totals[2];
	struct problem problem;

	for (int run = 0; run < 2; run++) {
		if (job_has_counters(comparison->jobs[run]))
			continue;
		problem_set(
			&problem,
			"%.400s has only counters, which time an operation from call to completion, and "
			"%.400s has messages, timed from send to receive: record both at one --level",
			studies[!run].reader.folder, studies[run].reader.folder);
		reader_fail(&problem);
	}
	for (int run = 0; run < 2; run++) {
		const struct totals_counts *counts = &totals[run].counts;

		reader_start(&studies[run].reader, false);
		study_count(&studies[run], &totals[run], BY_SIZE_AND_PROTOCOL);
		progress_stop();
		comparison->messages[run] = totals_messages(&totals[run]);
		comparison->broken[run] = counts->failed;
		for (enum op_kind kind = 0; kind < OP_KINDS && !totals_are_ranged(&totals[run]);
		     kind++)
			comparison->broken[run] += kind == OP_RECV ? 0 : counts->pending[kind];
	}
	diff_make_counted(&comparison->diff, &totals[0], &totals[1]);
	for_each(each, totals, 2)
		totals_free(each);
}

/* The totals of two whole runs say more than the last moments of each. */
static bool goes_by_counters(const struct job *const *jobs, bool chooses_messages)
{
	if (job_has_only_counters(jobs[0]) || job_has_only_counters(jobs[1]))
		return true;
	return !chooses_messages && job_has_counters(jobs[0]) && job_has_counters(jobs[1]) &&
	       (jobs[0]->snapshot || jobs[1]->snapshot);
}

static void count_changes(struct comparison *comparison)
{
	uint64_t size = ALL_SIZES;

	for_each(change, comparison->diff.each, comparison->diff.count) {
		/* The first of a size has all its protocols. Around the least count, chance would
		 * decide. */
		comparison->missing += change->size != size && change->size != ALL_SIZES &&
				       change->counts[0] >= 2 * DIFF_COUNT_MIN &&
				       change->counts[1] < DIFF_COUNT_MIN;
		comparison->gated += change_is_gated(change);
		comparison->regressions += regresses(comparison, change);
		size = change->size;
	}
}

static int run(const struct command *command, int argc, char **argv)
{
	static struct study studies[2];
	struct comparison comparison = { .gate = -1 };
	const struct flag flags[] = {
		{ "fail-over", "exit with 1 if any size is slower by more, such as 10%",
		  .value = "PERCENT", parse_percent, &comparison.gate },
		STUDY_FLAGS(studies[0]),
		{ 0 },
	};
	char **arguments = command_parse_mixed(command, flags, argc, argv);
	int status = EXIT_SUCCESS;

	if (!arguments[0] || !arguments[1] || arguments[2])
		command_usage_error(command, "diff needs two traces");
	studies[1] = studies[0];
	for (int run = 0; run < 2; run++) {
		study_open(&studies[run], command, (char *[]){ arguments[run], NULL });
		progress_stop();
		comparison.jobs[run] = &studies[run].model.job;
	}
	comparison.is_counted = goes_by_counters(comparison.jobs, studies->filter);
	if (comparison.is_counted)
		compare_counters(&comparison, studies);
	else
		compare_messages(&comparison, studies);
	count_changes(&comparison);
	print(&comparison, studies->reader.format);
	/* They share it. */
	studies[1].filter = NULL;
	for (int run = 0; run < 2; run++)
		status |= study_close(&studies[run], false);
	arena_free(&comparison.diff.arena);
	return status | judge(&comparison);
}

const struct command diff_command = {
	.name = "diff",
	.arguments = "A B [OPTION]...",
	.summary = "say what changed between two runs",
	.description =
		"Compares the median latency and phases of two traces' messages, by size and protocol,\n"
		"and says which changes exceed the spread within the runs. Of two traces of counters, it\n"
		"compares each kind of operation's time from call to completion.",
	.example = "efa-trace diff before after --fail-over 10%",
	.run = run,
};
