/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* efa-trace messages */

#include "config.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cli/study.h"
#include "output/listing.h"

#define SHOWN 20

static bool parse_sort(const char *text, void *place, struct errmsg *errmsg)
{
	static const char *const names[ORDERS] = { "queued",  "wire",  "unmatched", "transfer",
						   "latency", "bytes", "send",	    "id" };
	size_t len = strlen(text);
	/* As the column is called. */
	char *name = text_format(
		"%.*s", (int)(len > 3 && !strcmp(text + len - 3, "_ns") ? len - 3 : len), text);
	bool found = value_choice(name, names, ORDERS, place, errmsg);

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

static void follow(struct study *study, uint64_t id)
{
	struct journey journey;
	struct errmsg errmsg;

	journey_follow(&journey, &study->model, id);
	reader_stop();
	if (!journey.count) {
		errmsg_set(&errmsg,
			   "the trace has no message %" PRIu64
			   "%s: `efa-trace messages` lists those that it has",
			   id,
			   ctf_reading_is_ranged(&study->reader.reading) ? " in that time" : "");
		reader_fail(&errmsg);
	}
	listing_print_journey(&journey, study->reader.format);
	arena_free(&journey.arena);
}

static void list(struct study *study, struct ranking *ranking)
{
	ranking_make(ranking, &study->model);
	reader_stop();
	listing_print(&study->model.job, ranking,
		      study->filter || ctf_reading_is_ranged(&study->reader.reading),
		      study->reader.format);
	free(ranking->each);
}

static size_t usual_limit(const struct study *study)
{
	return study->reader.format == FORMAT_TEXT ? SHOWN : SIZE_MAX;
}

static int run(const struct command *command, int argc, char **argv)
{
	static struct study study;
	unsigned int order = ORDER_LATENCY, limit = 0;
	uint64_t id = NO_MESSAGE;
	bool reversed = false;
	const struct flag flags[] = {
		{ "id", "show each step of this message", .value = "N", parse_id, &id },
		{ "sort",
		  "latency (the default), queued, wire, unmatched, transfer, bytes, send or id",
		  .value = "WHAT", parse_sort, &order },
		{ "reverse", "the fastest, smallest or latest first", .set = &reversed },
		{ "limit", "list up to so many (20 in text, and else all)", .value = "N",
		  value_count, &limit },
		STUDY_FLAGS(study),
		{ 0 },
	};
	char **arguments = command_parse_mixed(command, flags, argc, argv);

	if (id != NO_MESSAGE && study.filter)
		command_usage_error(command,
				    "--id names one message, so --where has none to choose from");
	study_open(&study, command, arguments);
	study_need_messages(&study);
	if (id != NO_MESSAGE)
		follow(&study, id);
	else
		list(&study, &(struct ranking){ &study.selection, order, reversed,
						.limit = limit ?: usual_limit(&study) });
	study_tell_of_device(&study);
	return study_close(&study, false);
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
