/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds and opens the trace, applies the options, and warns of what the trace lacks. */

#include "config.h"

#include "cli/reader.h"

#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/key.h"
#include "analysis/omission_text.h"
#include "base/has_trace.h"
#include "cli/progress.h"
#include "ctf/open.h"
#include "model/topology/open.h"
#include "output/format/escape.h"
#include "record/shm/orphaned_buffers.h"
#include "symbols/search.h"

/* An interrupted copy can leave thousands of files truncated, each with its warning. */
#define WARNINGS_SHOWN 20

/* With more threads than this, the disk is the limit, and each would only add its buffers. */
#define THREADS_MAX 64

bool reader_parse_format(const char *text, void *place, struct errmsg *errmsg)
{
	static const char *const names[] = {
		[FORMAT_TEXT] = "text", [FORMAT_CSV] = "csv", [FORMAT_JSON] = "json"
	};

	return option_choice(text, names, FORMAT_JSON + 1, place, errmsg);
}

bool reader_parse_where(const char *text, void *place, struct errmsg *errmsg)
{
	struct filter **filter = place;

	if (*filter)
		return errmsg_set(errmsg,
				  "give one expression, and join its conditions with && or ||");
	*filter = filter_parse(text, errmsg);
	return *filter;
}

bool reader_parse_events(const char *text, void *place, struct errmsg *errmsg)
{
	char **list = place, *old = *list;

	*list = text_format("%s%s%s", old ?: "", old ? "," : "", text);
	free(old);
	return *text || errmsg_set(errmsg, "the value is empty");
}

bool reader_parse_binaries(const char *text, void *place __attribute__((unused)),
			   struct errmsg *errmsg)
{
	struct stat status;

	if (stat(text, &status) || !S_ISDIR(status.st_mode))
		return errmsg_set(errmsg, "give a directory that exists");
	binary_search_add(text);
	return true;
}

bool reader_parse_key(const char *text, void *place, struct errmsg *errmsg)
{
	return key_parse(place, text, errmsg);
}

/*
 * Prints "first: second" to stderr. Both are escaped, since they may contain text from the trace.
 */
static void print_message(const char *first, const char *second)
{
	struct buffer line = { 0 };

	escape_for_terminal(first, strlen(first), &line);
	buffer_put(&line, *first ? ": " : "");
	escape_for_terminal(second, strlen(second), &line);
	warnx("%s", buffer_text(&line));
	buffer_free(&line);
}

static void print_warning(const char *path, const char *text)
{
	/* Under the lock of the progress line. */
	static unsigned int shown;

	progress_pause();
	if (shown++ < WARNINGS_SHOWN)
		print_message(path, text);
	progress_resume();
}

static void warn_of_missing_hosts(const struct reader *reader)
{
	struct names hosts = { 0 };
	size_t present;

	if (!comm_is_root(command_comm))
		return;
	for_each(trace_class, reader->trace->trace_classes, reader->trace->trace_class_count)
		names_add(&hosts, ctf_env_get(*trace_class, "hostname") ?: "");
	present = names_count(&hosts);
	nodes_list_hosts(reader->directory, &hosts);
	for (size_t i = present; i < names_count(&hosts); i++)
		print_warning(hosts.each[i],
			      "this host recorded a part of the job, which is missing");
	names_free(&hosts);
}

void reader_stop(void)
{
	progress_stop();
	command_exit_unless_root();
}

void reader_fail(const struct errmsg *errmsg)
{
	reader_stop();
	print_message("", errmsg->text);
	exit(EXIT_FAILURE);
}

static bool is_newer(const struct timespec *a, const struct timespec *b)
{
	return a->tv_sec > b->tv_sec || (a->tv_sec == b->tv_sec && a->tv_nsec > b->tv_nsec);
}

static char *newest_trace(void)
{
	DIR *dir = access("metadata", F_OK) ? opendir(".") : NULL;
	struct timespec latest = { .tv_sec = INT64_MIN };
	const struct dirent *entry;
	char *newest = NULL;

	if (!dir)
		return text_format(".");
	while ((entry = readdir(dir))) {
		struct stat status;

		if (*entry->d_name == '.' || stat(entry->d_name, &status) ||
		    !S_ISDIR(status.st_mode) || !is_newer(&status.st_mtim, &latest) ||
		    !directory_has_trace(entry->d_name, NULL))
			continue;
		free(newest);
		newest = text_format("%s", entry->d_name);
		latest = status.st_mtim;
	}
	closedir(dir);
	return newest;
}

static void pack_directory(struct packer *packer, void *arg)
{
	char **directory = arg;
	const char *text = *directory;

	pack_string(packer, &text);
	if (text && !*directory)
		*directory = text_format("%s", text);
}

static char *choose_newest(void)
{
	char *directory = comm_is_root(command_comm) ? newest_trace() : NULL;
	struct arena arena = { 0 };

	comm_allgather(command_comm, &arena, pack_directory, &directory);
	arena_free(&arena);
	if (!directory)
		reader_fail(&(struct errmsg){
			"there is no trace here: give its directory, or make one with `efa-trace record`" });
	if (comm_is_root(command_comm))
		print_message("reading the newest trace here", directory);
	return directory;
}

static unsigned int usable_cpus(void)
{
	cpu_set_t cpus;

	return sched_getaffinity(0, sizeof(cpus), &cpus) ? THREADS_MAX : CPU_COUNT(&cpus);
}

static bool apply_options(struct reader *reader, bool filters_events, struct errmsg *errmsg)
{
	struct ctf_trace *trace = reader->trace;
	struct ctf_reading *reading = &reader->reading;
	unsigned int threads = reader->threads ?: usable_cpus();

	*reading = (struct ctf_reading)CTF_READ_ALL(trace);
	reading->threads = MIN(threads, THREADS_MAX);
	reading->wanted = reader->wanted = memory_zalloc(trace->event_class_count, sizeof(bool));
	if ((reader->events &&
	     !filter_select_classes(trace, reader->events, reader->wanted, errmsg)) ||
	    (reader->filter && !filter_bind(reader->filter, trace, errmsg)) ||
	    !time_option_resolve(&reader->begin, trace, &reading->begin, errmsg) ||
	    !time_option_resolve(&reader->end, trace, &reading->end, errmsg))
		return false;
	for (size_t i = 0; i < trace->event_class_count; i++)
		reader->wanted[i] = (reader->wanted[i] || !reader->events) &&
				    (!filters_events ||
				     filter_may_pass(reader->filter, trace->event_classes[i]));
	return reading->begin <= reading->end || errmsg_set(errmsg, "--begin is after --end");
}

static void open_trace(struct reader *reader, const struct command *command, char **arguments,
		       bool filters_events)
{
	struct errmsg errmsg;

	if (arguments[0] && arguments[1])
		command_usage_error(
			command,
			"%s reads one directory, which may hold many traces; '%s' is one too many",
			command->name, arguments[1]);
	/*
	 * A closed pipe should end the command quietly, even if the parent process ignores SIGPIPE.
	 */
	signal(SIGPIPE, SIG_DFL);
	reader->directory = arguments[0] ?: (reader->newest = choose_newest());
	if (comm_is_root(command_comm) && orphaned_buffers_advise(reader->directory, &errmsg))
		print_message("", errmsg.text);
	reader->trace = ctf_trace_open(reader->directory, command_comm, print_warning, &errmsg);
	if (!reader->trace || !apply_options(reader, filters_events, &errmsg))
		reader_fail(&errmsg);
}

void reader_open(struct reader *reader, const struct command *command, char **arguments,
		 bool filters_events)
{
	open_trace(reader, command, arguments, filters_events);
	job_read_omissions(&reader->omissions, reader->trace);
	warn_of_missing_hosts(reader);
}

void reader_open_for_model(struct reader *reader, const struct command *command, char **arguments)
{
	open_trace(reader, command, arguments, false);
	warn_of_missing_hosts(reader);
}

void reader_start(struct reader *reader, bool streams)
{
	progress_start(&reader->reading);
	if (streams && isatty(STDOUT_FILENO))
		buffer_before_flush(progress_stop);
}

void reader_require_times(struct reader *reader)
{
	for (size_t i = 0; i < reader->trace->event_class_count; i++) {
		const struct ctf_event_class *class = reader->trace->event_classes[i];
		struct errmsg errmsg;

		if (reader->wanted[i] && !class->stream_class->clock_class) {
			errmsg_set(&errmsg, "the event %s has no time", class->name);
			reader_fail(&errmsg);
		}
	}
}

static void warn_of_omissions(const struct reader *reader)
{
	struct names phrases = { 0 };

	omissions_list_unintended(&reader->omissions, &phrases);
	for (size_t i = 0; i < names_count(&phrases); i++)
		warnx("the trace leaves out %s", phrases.each[i]);
	names_free(&phrases);
}

int reader_close(struct reader *reader, bool has_reported)
{
	uint64_t events = reader->reading.lost_events, packets = reader->reading.lost_packets;
	unsigned int warnings = reader->trace->warnings;
	int status;

	progress_stop();
	status = command_finish_output();
	if (warnings > WARNINGS_SHOWN && command_comm->size > 1)
		warnx("there were %u such warnings, of which each rank shows up to %d", warnings,
		      WARNINGS_SHOWN);
	else if (warnings > WARNINGS_SHOWN)
		warnx("and %u more warnings of that kind", warnings - WARNINGS_SHOWN);
	if (events && !has_reported)
		warnx("the tracer lost %" PRIu64 " event%s, so this result may be incomplete",
		      events, events == 1 ? "" : "s");
	if (packets && !has_reported)
		warnx("the trace lacks %" PRIu64
		      " packet%s, each of an unknown number of events, so this result may be incomplete",
		      packets, packets == 1 ? "" : "s");
	if (!has_reported)
		warn_of_omissions(reader);
	ctf_trace_close(reader->trace);
	filter_free(reader->filter);
	free(reader->events);
	free(reader->wanted);
	free(reader->newest);
	return status;
}
