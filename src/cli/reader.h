/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the sub-commands that read a trace share: their options, and how they begin and end. */

#ifndef CLI_READER_H
#define CLI_READER_H

#include "cli/command.h"
#include "cli/option_values.h"
#include "cli/time_option.h"
#include "filter/filter.h"
#include "model/topology/omissions.h"
#include "output/format/printer.h"

struct reader {
	/* The options. */
	enum format format;
	struct filter *filter;
	char *events;
	struct time_option begin, end;
	unsigned int threads;

	/* reader_open() sets the rest. `reading` points to `wanted`, which a command may narrow. */
	const char *directory;
	struct ctf_trace *trace;
	struct ctf_reading reading;
	struct omissions omissions;
	bool *wanted;
	/* Owns `directory`, if no argument gave it. */
	char *newest;
};

bool reader_parse_format(const char *text, void *place, struct errmsg *errmsg);
bool reader_parse_where(const char *text, void *place, struct errmsg *errmsg);
bool reader_parse_events(const char *text, void *place, struct errmsg *errmsg);
bool reader_parse_binaries(const char *text, void *place, struct errmsg *errmsg);
/* Like those above, a parser for struct flag. `place` is a struct key. */
bool reader_parse_key(const char *text, void *place, struct errmsg *errmsg);

/* clang-format off */
#define FORMAT_FLAG(reader) \
	{ "format", "text (the default), csv or json", .value = "FORMAT", reader_parse_format, &(reader).format }
#define BINARIES_FLAG \
	{ "binaries", "also look here for the job's programs and libraries", .value = "DIR", reader_parse_binaries, NULL }
#define READING_FLAGS(reader) \
	{ "where", "only events that pass this LTTng filter", .value = "EXPR", reader_parse_where, &(reader).filter }, \
	{ "event", "only events with these names", .value = "GLOB", reader_parse_events, &(reader).events }, \
	RANGE_FLAGS(reader)
#define RANGE_FLAGS(reader) \
	{ "begin", "from this time: 1.5s after the first event, or 10:15:42.1", .value = "TIME", time_option_parse, &(reader).begin }, \
	{ "end", "up to this time", .value = "TIME", time_option_parse, &(reader).end }, \
	{ "threads", "use N threads (one for each CPU)", .value = "N", option_count, &(reader).threads }
/* clang-format on */

/*
 * Opens the trace in `arguments`, which has one directory or none. With `filters_events`, the event
 * classes that cannot pass --where are not read. Exits on failure.
 */
void reader_open(struct reader *reader, const struct command *command, char **arguments,
		 bool filters_events);

/* The same, for a command that opens the model next, and sets `omissions` from its job. */
void reader_open_for_model(struct reader *reader, const struct command *command, char **arguments);

/*
 * Starts to show progress. `streams` is for a command that prints while it reads: the progress then
 * stops at its first output to the terminal.
 */
void reader_start(struct reader *reader, bool streams);

/* Exits unless every wanted event has a time. */
void reader_require_times(struct reader *reader);

/* Call it once the result is complete. It stops the progress, and ends every rank but the root. */
void reader_stop(void);

/* Prints the message, and exits with status 1. Under efa-trace-mpi, all ranks must call it. */
_Noreturn void reader_fail(const struct errmsg *errmsg);

/*
 * Warns of what the trace lacks, unless the command `has_reported` that. Returns the exit status.
 */
int reader_close(struct reader *reader, bool has_reported);

#endif /* CLI_READER_H */
