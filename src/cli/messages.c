/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace messages */

#include "config.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cli/analysis.h"
#include "output/commands/messages.h"

#define TEXT_LIMIT 20

static bool parse_sort(const char *text, void *place, struct errmsg *errmsg)
{
	static const char *const names[ORDERS] = { "queued",  "wire",  "unmatched", "transfer",
						   "latency", "bytes", "send",	    "id" };
	size_t len = strlen(text);
	/* The column's name, with its _ns, is accepted too. */
	char *name = text_format(
		"%.*s", (int)(len > 3 && !strcmp(text + len - 3, "_ns") ? len - 3 : len), text);
	bool found = option_choice(name, names, ORDERS, place, errmsg);

	free(name);
	return found;
}

static bool parse_id(const char *text, void *place, struct errmsg *errmsg)
{
	uint64_t *id = place;
	char *end;

	errno = 0;
	*id = strtoull(text, &end, 10);
	return (isdigit((unsigned char)*text) && !*end && !errno && *id != NO_MESSAGE) ||
	       errmsg_set(errmsg, "give a number from the column id");
}

static void print_detail(struct analysis *analysis, uint64_t id)
{
	struct message_detail detail;
	struct errmsg errmsg;

	message_detail_collect(&detail, &analysis->model, id);
	reader_stop();
	if (!detail.count) {
		errmsg_set(&errmsg,
			   "the trace has no message %" PRIu64
			   "%s: `efa-trace messages` lists those that it has",
			   id,
			   ctf_reading_is_ranged(&analysis->reader.reading) ? " in that time" : "");
		reader_fail(&errmsg);
	}
	messages_print_detail(&detail, analysis->reader.format);
	arena_free(&detail.arena);
}

static void print_list(struct analysis *analysis, struct message_list *list)
{
	message_list_collect(list, &analysis->model);
	reader_stop();
	messages_print_list(&analysis->model.job, list,
			    analysis->filter || ctf_reading_is_ranged(&analysis->reader.reading),
			    analysis->reader.format);
	free(list->each);
}

static size_t default_limit(const struct analysis *analysis)
{
	return analysis->reader.format == FORMAT_TEXT ? TEXT_LIMIT : SIZE_MAX;
}

static int run(const struct command *command, int argc, char **argv)
{
	static struct analysis analysis;
	unsigned int order = ORDER_LATENCY, limit = 0;
	uint64_t id = NO_MESSAGE;
	bool reversed = false;
	const struct flag flags[] = {
		{ "id", "show each step of this message", .value = "N", parse_id, &id },
		{ "sort",
		  "latency (the default), queued, wire, unmatched, transfer, bytes, send or id",
		  .value = "WHAT", parse_sort, &order },
		{ "reverse", "the fastest, smallest or latest first", .set = &reversed },
		{ "limit", "list up to N messages (20 in text, and else all)", .value = "N",
		  option_count, &limit },
		ANALYSIS_FLAGS(analysis),
		{ 0 },
	};
	char **arguments = command_parse_mixed(command, flags, argc, argv);

	if (id != NO_MESSAGE && analysis.filter)
		command_usage_error(command,
				    "--id names one message, so --where has none to choose from");
	analysis_open(&analysis, command, arguments);
	analysis_require_messages(&analysis);
	if (id != NO_MESSAGE)
		print_detail(&analysis, id);
	else
		print_list(&analysis,
			   &(struct message_list){ &analysis.selection, order, reversed,
						   .limit = limit ?: default_limit(&analysis) });
	analysis_print_device_remark(&analysis);
	return analysis_close(&analysis, false);
}

const struct command messages_command = {
	.name = "messages",
	.arguments = "[TRACE] [OPTION]...",
	.summary = "list messages, slowest first, or follow one",
	.description =
		"Lists each send that is joined to its receive, with its time in four phases. With\n"
		"--id, shows one message's calls and packets on both ranks.",
	.example =
		"efa-trace messages ~/trace --where 'dst_rank == 3 && protocol == \"eager\"' --sort wire",
	.run = run,
};
