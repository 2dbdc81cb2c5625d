/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace record */

#include "config.h"

#include <string.h>

#include "base/clock.h"
#include "cli/command.h"
#include "cli/option_values.h"
#include "cli/tracing.h"
#include "record/client/wrapper.h"

/* LTTng's limit on the name of an event. */
#define EVENT_NAME_MAX 255

#define INTERVAL_MIN (100 * MILLISECOND)

static bool parse_level(const char *text, void *level, struct errmsg *errmsg)
{
	return option_choice(text, level_names, LEVEL_COUNT, level, errmsg);
}

static bool parse_interval(const char *text, void *interval, struct errmsg *errmsg)
{
	return option_time(text, interval, errmsg) &&
	       (*(uint64_t *)interval >= INTERVAL_MIN || errmsg_set(errmsg, "give at least 100ms"));
}

static bool append_to_setting(char *list, const char *separator, const char *text,
			      struct errmsg *errmsg)
{
	if (strlen(list) + strlen(separator) + strlen(text) >= SETTING_SIZE)
		return errmsg_set(errmsg, "that is over the limit of %d bytes", SETTING_SIZE - 1);
	stpcpy(stpcpy(strchr(list, '\0'), *list ? separator : ""), text);
	return true;
}

static bool parse_events(const char *text, void *list, struct errmsg *errmsg)
{
	for (const char *name = text;; name++) {
		size_t len = strcspn(name, ",");

		if (!len || len > EVENT_NAME_MAX || strcspn(name, " \t\n") < len ||
		    strcspn(name, ":*") >= len)
			return errmsg_set(errmsg,
					  "give names such as efa:post_send or 'my_provider:*'");
		name += len;
		if (!*name)
			return append_to_setting(list, ",", text, errmsg);
	}
}

static bool parse_filter(const char *text, void *filter, struct errmsg *errmsg)
{
	if (*(char *)filter)
		return errmsg_set(errmsg, "give one filter, and join its conditions with && or ||");
	return append_to_setting(filter, "", text, errmsg);
}

static bool parse_ranks(const char *text, void *list, struct errmsg *errmsg)
{
	const char *ranks;

	return option_ranks(text, &ranks, errmsg) && append_to_setting(list, ",", ranks, errmsg);
}

static bool parse_max_size(const char *text, void *size, struct errmsg *errmsg)
{
	if (!strcmp(text, "none")) {
		*(uint64_t *)size = MAX_SIZE_NONE;
		return true;
	}
	return option_size(text, size, errmsg) &&
	       (*(uint64_t *)size >= MAX_SIZE_MIN ||
		errmsg_set(errmsg, "a trace needs at least %s", text_size(MAX_SIZE_MIN).text));
}

static int run(const struct command *command, int argc, char **argv)
{
	struct record_options options = { .output = DEFAULT_OUTPUT };
	struct record_settings *settings = &options.settings;
	const struct flag flags[] = {
		{ "output", "the trace's directory (" DEFAULT_OUTPUT "); if it holds one, DIR.2",
		  'o', NULL, "DIR", option_text, &options.output },
		{ "level", "counters, ops, or packets for ops and packets (the default)",
		  .value = "LEVEL", parse_level, &settings->level },
		{ "interval", "write counters at least this often (30s)", .value = "TIME",
		  parse_interval, &settings->interval },
		{ "event", "also record these events, of any LTTng provider", .value = "GLOB",
		  parse_events, settings->events },
		{ "filter", "record only events that pass this LTTng filter", .value = "EXPR",
		  parse_filter, settings->filter },
		{ "ranks", "record only these ranks, such as 0,16-31", .value = "LIST", parse_ranks,
		  settings->ranks },
		{ "delay", "leave out the job's first TIME", .value = "TIME", option_time,
		  &settings->delay },
		{ "duration", "record for this long", .value = "TIME", option_positive_time,
		  &settings->duration },
		{ "max-size", "a node's limit, or none (a tenth of the free space, up to 4G)",
		  .value = "SIZE", parse_max_size, &settings->max_size },
		{ "buffer", "memory for events, for each CPU", .value = "SIZE", option_size,
		  &settings->buffer_size },
		{ "flight", "keep only the recent past, and save it on a failure",
		  .set = &settings->flight },
		{ "stall", "with --flight, also save when nothing finishes this long",
		  .value = "SECONDS", option_positive_time, &settings->stall_timeout },
		{ "no-stacks", "take no stacks at a stall or a snapshot",
		  .set = &settings->no_stacks },
		{ "strict", "do not run CMD if it cannot be recorded", .set = &options.strict },
		TRACING_FLAGS(*settings),
		{ 0 },
	};

	options.command = command_parse_program(command, flags, argc, argv);
	if (settings->stall_timeout && !settings->flight)
		command_usage_error(command, "--stall needs --flight");
	if (settings->interval && settings->level != LEVEL_COUNTERS)
		command_usage_error(command, "--interval needs --level counters");
	if (!settings_have_traffic(settings) &&
	    (settings->delay || settings->duration || *settings->filter))
		command_usage_error(
			command,
			"counters cover all of a run: --delay, --duration and --filter need another level, --flight or --event");
	if (settings->level == LEVEL_COUNTERS && !settings->interval)
		settings->interval = INTERVAL_DEFAULT;
	return wrapper_run(&options);
}

const struct command record_command = {
	.name = "record",
	.arguments =
		"[-o DIR] [--level counters|ops|packets] [--flight] [OPTION]... -- CMD [ARG]...",
	.summary = "run a command and record its EFA traffic",
	.description =
		"Runs CMD and records its use of libfabric as a CTF trace. On one machine, put it\n"
		"before the launcher; on several, after it, so that it runs once for each rank.",
	.example = "mpirun -n 64 efa-trace record -o ~/trace -- ./app",
	.run = run,
};
