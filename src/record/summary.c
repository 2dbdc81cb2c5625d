/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Puts the nodes' outcomes into words. */

#include "config.h"

#include "record/summary.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "launch/cards.h"
#include "launch/program.h"
#include "record/folder.h"
#include "record/requests.h"
#include "record/state.h"

#define READER "babeltrace2"

struct summary {
	const struct order *order;
	const char *command;
	struct outcome outcome;
	unsigned int hosts;
	FILE *out;
};

#define say(summary, ...) fprintf((summary)->out, __VA_ARGS__)

static const char *plural(uint64_t count, const char *ending)
{
	return count == 1 ? "" : ending;
}

static void say_next(struct summary *s, const char *path)
{
	char *word = text_word(path);

	say(s, "; next: " READER " %s", word);
	free(word);
}

/* For a job in which no process opened a domain. */
static void say_why_no_traffic(struct summary *s)
{
	const struct outcome *o = &s->outcome;

	if (o->loaded && o->left_out == o->loaded)
		say(s, "no process that used libfabric has a rank in --ranks %s",
		    s->order->settings.ranks);
	else if (o->loaded && !efa_device_present())
		say(s,
		    "%s loaded libfabric but opened no provider, and this machine has no EFA card "
		    "(--soft gives it a software one)",
		    s->command);
	else if (o->loaded)
		say(s, "%s loaded libfabric but opened no provider (FI_LOG_LEVEL=warn shows why)",
		    s->command);
	else if (program_is_static(s->command))
		say(s,
		    "%s is linked statically, so it cannot load the plug-in (link it with a "
		    "shared libfabric)",
		    s->command);
	else
		say(s,
		    "%s never opened libfabric (if it is a launcher for other nodes, put "
		    "`efa-trace record` after it)",
		    s->command);
}

static void say_source(struct summary *s)
{
	const struct outcome *o = &s->outcome;

	if (o->traced)
		say(s, " from %" PRIu32 " process%s", o->traced, plural(o->traced, "es"));
	if (s->hosts > 1)
		say(s, " on %u nodes", s->hosts);
	if (o->saw & SAW_SOFTWARE)
		say(s, " (software device)");
}

static void say_losses(struct summary *s)
{
	const struct outcome *o = &s->outcome;

	say(s, "; lost %" PRIu64 " event%s (", o->lost, plural(o->lost, "s"));
	if (o->saw & SAW_SMALL_SHM)
		say(s, "give /dev/shm more room, or try ");
	else
		say(s, "try --buffer %" PRIu64 "M, or ", (o->buffer * 4 >> 20) ?: 1);
	say(s, "%s)", s->order->settings.packets ? "--level ops" : "--filter or --ranks");
}

static void say_caveats(struct summary *s)
{
	const struct outcome *o = &s->outcome;

	if (*o->provider && !(o->saw & SAW_EFA))
		say(s, "; the job chose the provider %s, not efa (FI_PROVIDER=efa insists on it)",
		    o->provider);
	if (o->lost)
		say_losses(s);
	if (o->saw & SAW_MAX_SIZE)
		say(s, "; stopped at --max-size");
	if (o->saw & SAW_FULL_DISK)
		say(s,
		    "; stopped early because the disk is nearly full (try --max-size or --flight)");
	else if (o->saw & SAW_LTTNG_END)
		say(s, "; stopped early because LTTng's daemon or session was ended");
	else if (o->killed)
		say(s, "; stopped early on %" PRIu32 " node%s, whose recorder was killed",
		    o->killed, plural(o->killed, "s"));
	else if (o->cut)
		say(s,
		    "; %" PRIu32
		    " stream%s early (a write failed, or a process died inside an event)",
		    o->cut, o->cut == 1 ? " ends" : "s end");
}

static void say_trace(struct summary *s)
{
	const struct settings *settings = &s->order->settings;
	const struct outcome *o = &s->outcome;
	bool has_events = o->saw & SAW_EVENTS;

	if (!has_events && !o->traced && !o->killed) {
		say(s, "recorded no traffic in %s: ", s->order->folder.shown);
		say_why_no_traffic(s);
		say_caveats(s);
		say(s, "; next: efa-trace check%s", settings->soft ? " --soft" : "");
		return;
	}
	say(s, "recorded %s", o->bytes ? text_size(o->bytes).text : "a trace");
	say_source(s);
	say(s, " in %s", s->order->folder.shown);
	if (!has_events && !o->killed)
		say(s, "; it holds only set-up: %s",
		    !(o->saw & SAW_WINDOW) ? "the job ended within --delay" :
		    *settings->filter	   ? "no event passed --filter" :
		    settings->delay || settings->duration ?
					"nothing happened between --delay and --duration" :
					"no operation was seen");
	say_caveats(s);
	say_next(s, s->order->folder.shown);
}

struct failure {
	unsigned int number, saved;
	struct problem problem;
	char node[NODE_NAME_SIZE];
};

static bool count_answer(const struct folder *folder, const char *node, void *arg)
{
	struct failure *failure = arg;
	enum answer answer = request_answer_of(folder, failure->number, node, &failure->problem);

	failure->saved += answer == ANSWER_SAVED;
	if (answer == ANSWER_FAILED)
		text_copy(failure->node, node);
	return false;
}

static void say_flight(struct summary *s)
{
	const struct folder *folder = &s->order->folder;
	struct failure last = { .number = requests_count(folder) };
	struct request request;
	char *path;

	if (!request_read(folder, last.number, &request)) {
		say(s, "saved no snapshot in %s: ", folder->shown);
		if (s->outcome.traced || s->outcome.killed)
			say(s,
			    "nothing called for one (without --flight, the whole run is recorded)");
		else
			say_why_no_traffic(s);
		say_caveats(s);
		return;
	}
	state_each(folder, "node.", count_answer, &last);
	say(s, "%s %u snapshot%s", last.saved ? "saved" : "tried to save", last.number,
	    plural(last.number, "s"));
	say_source(s);
	say(s, " in %s, %s%s", folder->shown, last.number > 1 ? "the last " : "",
	    reason_texts[request.reason].phrase);
	if (*last.node)
		say(s, "; it lacks %s: %s", last.node, last.problem.text);
	if (!s->outcome.traced && !s->outcome.killed) {
		say(s, "; it holds no traffic: ");
		say_why_no_traffic(s);
	}
	say_caveats(s);
	path = request_folder(folder->shown, last.number);
	if (last.saved)
		say_next(s, path);
	free(path);
}

void summary_print(const struct order *order, const char *command)
{
	struct summary s = { .order = order, .command = command };
	char *line = NULL, *topic;
	size_t size;
	bool first;

	if (nodes_any_live(&order->folder))
		return;
	s.outcome = nodes_total(&order->folder, &s.hosts);
	/* A rank that starts after all others have ended brings news, and a line of its own. */
	topic = text_format("end.%" PRIu32, s.outcome.finished + s.outcome.killed);
	first = folder_first_to_say(&order->folder, topic, true);
	free(topic);
	s.out = first ? open_memstream(&line, &size) : NULL;
	if (!s.out)
		return;
	if (!s.hosts)
		say(&s, "%s was moved or removed while the job ran", order->folder.shown);
	else if (order->settings.flight)
		say_flight(&s);
	else
		say_trace(&s);
	fclose(s.out);
	/* In one write, so that a launcher does not mix it with other ranks' output. */
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, line);
	free(line);
}
