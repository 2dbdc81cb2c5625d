/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace latency */

#include "config.h"

#include "analysis/latency.h"

#include "cli/reader.h"
#include "output/commands/latency.h"
#include "output/format/event_text.h"

/* The defaults of --limit, without and with --over. */
#define SLOWEST 5
#define SLOWEST_OVER 1000

struct latency_options {
	struct reader reader;
	const char *names[2], *by_text;
	struct key key;
	struct arena arena;
	struct field_ref *by;
	bool oldest_first;
	uint64_t over;
	unsigned int limit;
};

static bool parse_by(const char *text, void *arg, struct errmsg *errmsg)
{
	struct latency_options *options = arg;

	options->by_text = text;
	options->by = field_ref_parse(&options->arena, &text);
	return (options->by && !*text) || errmsg_set(errmsg, "give one field, such as len or vpid");
}

static bool parse_pair(const char *text, void *oldest_first, struct errmsg *errmsg)
{
	*(bool *)oldest_first = !strcmp(text, "oldest");
	return *(bool *)oldest_first || !strcmp(text, "latest") ||
	       errmsg_set(errmsg, "give latest or oldest");
}

/* Marks the event classes of each side in `classes`, and narrows the reading to those. */
static bool bind_names(struct latency_options *options, bool *classes[2], struct errmsg *errmsg)
{
	struct reader *reader = &options->reader;
	const struct ctf_trace *trace = reader->trace;

	for (int side = FROM; side <= TO; side++) {
		classes[side] = arena_alloc(&options->arena, trace->event_class_count);
		if (!filter_select_classes(trace, options->names[side], classes[side], errmsg) ||
		    !key_bind(&options->key, side, trace, classes[side], errmsg))
			return false;
	}
	for (size_t i = 0; i < trace->event_class_count; i++)
		reader->wanted[i] &= classes[FROM][i] || classes[TO][i];
	if (!filter_conjuncts_may_pass(reader->filter, trace, reader->wanted))
		return errmsg_set(
			errmsg,
			"--where has a condition that neither event has the fields for; `efa-trace query` can compare one event's with the other's");
	return !options->by ||
	       field_ref_bind(options->by, &options->arena, trace, reader->wanted, errmsg);
}

static struct latency_query query_of(const struct latency_options *options, bool *classes[2])
{
	bool has_over = options->over != UINT64_MAX;

	return (struct latency_query){
		.classes = { classes[FROM], classes[TO] },
		.key = &options->key,
		.filter = options->reader.filter,
		.by = options->by,
		.oldest_first = options->oldest_first,
		.keep = options->limit ?: (has_over ? SLOWEST_OVER : SLOWEST),
		.over = has_over ? (int64_t)options->over : LATENCY_ANY,
		.describe = event_text_scalar,
	};
}

static int run(const struct command *command, int argc, char **argv)
{
	static struct latency_options options = { .over = UINT64_MAX };
	struct reader *reader = &options.reader;
	const struct flag flags[] = {
		{ "from", "the event that starts the time", .value = "GLOB", option_text,
		  &options.names[FROM] },
		{ "to", "the event that ends it", .value = "GLOB", option_text,
		  &options.names[TO] },
		{ "key", "what must be equal, such as vpid,wr_id; A=B if the names differ",
		  .value = "FIELDS", reader_parse_key, &options.key },
		{ "pair", "of events that wait with one key: latest (the default) or oldest",
		  .value = "WHICH", parse_pair, &options.oldest_first },
		{ "by", "also give the figures for each value of this field", .value = "FIELD",
		  parse_by, &options },
		{ "over", "list the pairs that took longer, such as 10us", .value = "TIME",
		  option_time, &options.over },
		{ "limit", "list up to N pairs (5, or 1000 with --over)", .value = "N",
		  option_count, &options.limit },
		FORMAT_FLAG(*reader),
		READING_FLAGS(*reader),
		{ 0 },
	};
	char **arguments = command_parse_mixed(command, flags, argc, argv);
	struct latency_query query;
	struct errmsg errmsg;
	struct latency latency;
	bool *classes[2];

	if (!options.names[FROM] || !options.names[TO] || !options.key.count)
		command_usage_error(command, "latency needs --from, --to and --key");
	reader_open(reader, command, arguments, false);
	if (!bind_names(&options, classes, &errmsg))
		reader_fail(&errmsg);
	reader_require_times(reader);
	reader_start(reader, false);
	query = query_of(&options, classes);
	latency_measure(&latency, &reader->reading, &query);
	reader_stop();
	latency_print(&latency,
		      &(struct latency_request){ &query,
						 &reader->reading,
						 { options.names[FROM], options.names[TO] },
						 options.by_text,
						 reader->format });
	latency_free(&latency);
	key_free(&options.key);
	arena_free(&options.arena);
	return reader_close(reader, false);
}

const struct command latency_command = {
	.name = "latency",
	.arguments = "[TRACE] --from A --to B --key FIELDS [OPTION]...",
	.summary = "measure the time between two events with the same key",
	.description =
		"Pairs each event B with an earlier A that has the same key, and gives the\n"
		"distribution of the times between. A key is compared across all processes and\n"
		"hosts, so add vpid or hostname to one that is not unique. An event's time is the\n"
		"moment that it describes, which for efa:op_send is when the call began.",
	.example =
		"efa-trace latency ~/trace --from efa:op_recv --to efa:op_end --key ep,op --over 1ms",
	.run = run,
};
