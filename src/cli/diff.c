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
	bool software[2];
	uint64_t gated, regressions;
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
	return change->protocol == ALL_PROTOCOLS ? "all" : protocol_names[change->protocol];
}

static const char *measure_of(const struct change *change)
{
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

static void print(const struct comparison *comparison, enum format format)
{
	const bool *software = comparison->software;

	if (format == FORMAT_JSON)
		printf("{\"a_software\":%s,\"b_software\":%s,\"regressions\":%" PRIu64
		       ",\n\"changes\":",
		       software[0] ? "true" : "false", software[1] ? "true" : "false",
		       comparison->regressions);
	if (format == FORMAT_TEXT)
		print_text(comparison);
	else
		print_rows(comparison, format);
	if (format == FORMAT_JSON)
		puts("}");
	else if (software[0] || software[1])
		fprintf(format == FORMAT_TEXT ? stdout : stderr, "%s: %s\n",
			!software[1] ? "A" :
			!software[0] ? "B" :
				       "A and B",
			SOFTWARE_DEVICE);
}

static int judge(const struct comparison *comparison)
{
	if (comparison->gate >= 0 && !comparison->gated)
		warnx("nothing can be compared: no size has %d joined messages in both runs",
		      DIFF_COUNT_MIN);
	else if (comparison->regressions)
		warnx("B is over %g%% slower than A in %" PRIu64 " of %" PRIu64 " groups",
		      comparison->gate, comparison->regressions, comparison->gated);
	else
		return EXIT_SUCCESS;
	return EXIT_FAILURE;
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
	struct report reports[2];
	int status = EXIT_SUCCESS;

	if (!arguments[0] || !arguments[1] || arguments[2])
		command_usage_error(command, "diff needs two traces");
	studies[1] = studies[0];
	for (int run = 0; run < 2; run++) {
		study_open(&studies[run], command, (char *[]){ arguments[run], NULL });
		report_make(&reports[run], &studies[run].model, &studies[run].selection,
			    BY_SIZE_AND_PROTOCOL);
		progress_stop();
		comparison.software[run] = studies[run].model.job.software;
	}
	diff_make(&comparison.diff, &reports[0].groups, &reports[1].groups);
	for (size_t i = 0; i < comparison.diff.count; i++) {
		comparison.gated += change_is_gated(&comparison.diff.each[i]);
		comparison.regressions += regresses(&comparison, &comparison.diff.each[i]);
	}
	print(&comparison, studies->reader.format);
	/* They share it. */
	studies[1].filter = NULL;
	for (int run = 0; run < 2; run++) {
		report_free(&reports[run]);
		status |= study_close(&studies[run], false);
	}
	arena_free(&comparison.diff.arena);
	return status | judge(&comparison);
}

const struct command diff_command = {
	.name = "diff",
	.arguments = "A B [OPTION]...",
	.summary = "say what changed between two runs",
	.description =
		"Compares the median latency and phases of two traces' messages, by size and protocol,\n"
		"and says which changes exceed the spread within the runs.",
	.example = "efa-trace diff before after --fail-over 10%",
	.run = run,
};
