/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace top */

#include <unistd.h>

#include "cli/command.h"
#include "cli/option_values.h"
#include "record/client/wrapper.h"
#include "top/top.h"

/* Each sample is work for the recorder, during which the job's setup calls have to wait. */
#define INTERVAL_MIN (10 * MILLISECOND)
#define FILE_INTERVAL (10 * SECOND)

static bool parse_format(const char *text, void *format, struct errmsg *errmsg)
{
	static const char *const names[] = { [FORMAT_TEXT] = "text",
					     [FORMAT_CSV] = "csv",
					     [FORMAT_JSON] = "json",
					     [FORMAT_PROMETHEUS] = "prometheus" };

	return option_choice(text, names, FORMAT_PROMETHEUS + 1, format, errmsg);
}

static bool parse_sort_key(const char *text, void *sort_key, struct errmsg *errmsg)
{
	static const char *const names[SORT_KEY_COUNT] = { "rank",   "bytes", "latency", "oldest",
							   "errors", "idle",  "unpolled" };

	return option_choice(text, names, SORT_KEY_COUNT, sort_key, errmsg);
}

static bool parse_by(const char *text, void *by, struct errmsg *errmsg)
{
	static const char *const names[ROWS_BY_COUNT] = { "rank", "kind", "nic" };

	return option_choice(text, names, ROWS_BY_COUNT, by, errmsg);
}

static bool parse_interval(const char *text, void *interval, struct errmsg *errmsg)
{
	return option_time(text, interval, errmsg) &&
	       (*(uint64_t *)interval >= INTERVAL_MIN || errmsg_set(errmsg, "give at least 10ms"));
}

static int run(const struct command *command, int argc, char **argv)
{
	struct top_options options = { .by = ROWS_BY_COUNT };
	const struct flag flags[] = {
		{ "format", "text, csv, json or prometheus", .value = "FORMAT", parse_format,
		  &options.format },
		{ "output", "for prometheus: keep this file up to date until the job ends", 'o',
		  NULL, "FILE", option_text, &options.output },
		{ "interval", "the time between updates (1s; with -o, 10s)", .value = "TIME",
		  parse_interval, &options.interval },
		{ "count", "stop after N updates (1, except on a terminal or with -o)", 'n', NULL,
		  "N", option_count, &options.count },
		{ "by", "rows by rank, kind or nic (rank for text, and else nic)", .value = "WHAT",
		  parse_by, &options.by },
		{ "sort", "rank, or most first: bytes, latency, oldest, idle, unpolled, errors",
		  .value = "KEY", parse_sort_key, &options.sort_key },
		{ 0 },
	};
	char **rest = command_parse_mixed(command, flags, argc, argv);
	bool repeats = options.output || (options.format == FORMAT_TEXT && isatty(STDOUT_FILENO));

	if (rest[0] && (rest[1] || !*rest[0]))
		command_usage_error(command, "top takes one directory");
	if (options.output && options.format != FORMAT_PROMETHEUS)
		command_usage_error(command, "-o needs --format prometheus");
	options.directory = rest[0] ?: DEFAULT_OUTPUT;
	/* Programs rely on the rows that the other formats have always had. */
	if (options.by == ROWS_BY_COUNT)
		options.by = options.format == FORMAT_TEXT ? ROWS_BY_RANK : ROWS_BY_NIC;
	if (!options.count && !repeats)
		options.count = 1;
	if (!options.interval)
		options.interval = options.output ? FILE_INTERVAL : SECOND;
	return top_run(&options) ?: command_finish_output();
}

const struct command top_command = {
	.name = "top",
	.arguments = "[DIR] [--format FORMAT] [-o FILE] [OPTION]...",
	.summary = "show a running job's rates, times, pending operations and errors",
	.description =
		"Shows the job that records in DIR: each process on this node as it is now, hung or\n"
		"not, and each other node as of its latest interval. It needs counters, which every\n"
		"recording has but one with only --flight. DIR is " DEFAULT_OUTPUT " by default.",
	.example = "efa-trace top ~/trace --format prometheus -o /var/lib/node_exporter/efa.prom",
	.run = run,
};
