/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Puts the nodes' outcomes into words. */

#include "config.h"

#include "record/client/summary.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "launch/nics.h"
#include "launch/program.h"
#include "record/client/output_dir.h"
#include "record/protocol/snapshot_request.h"
#include "record/protocol/state_file.h"

struct summary {
	const struct order *order;
	const char *command;
	struct outcome outcome;
	unsigned int hosts;
	FILE *out;
};

#define say(summary, ...) fprintf((summary)->out, __VA_ARGS__)

static void say_next(struct summary *s, const char *path)
{
	char *word = text_shell_word(path);

	say(s, "; next: efa-trace doctor %s", word);
	free(word);
}

static void say_directory(struct summary *s)
{
	const struct directory *directory = &s->order->directory;

	say(s, " in %s%s", directory->shown,
	    directory->moved_on ? " (beside an earlier run's)" : "");
}

static bool all_left_out(const struct outcome *o)
{
	return o->loaded && o->left_out == o->loaded;
}

static void say_never_opened(struct summary *s)
{
	bool launches = text_list_has("mpirun mpiexec srun", " ", s->order->command);

	say(s,
	    "%s never opened libfabric, unless as another user, in another namespace or with its environment cleared",
	    s->command);
	if (getenv("OMPI_COMM_WORLD_RANK") || launches)
		say(s, " (Open MPI may need `--mca pml cm --mca mtl ofi`%s)",
		    launches ? "; for other nodes, put `efa-trace record` after the launcher" : "");
}

/* For a job in which no process opened a domain. */
static void say_why_no_traffic(struct summary *s)
{
	const struct outcome *o = &s->outcome;

	if (all_left_out(o))
		say(s, "no process that used libfabric has a rank in --ranks %s",
		    s->order->settings.ranks);
	else if (o->untraced)
		say(s, "no process that opened a provider was traced");
	else if (o->cut || (o->saw & SAW_LTTNG_END))
		say(s, "LTTng stopped recording before any process opened a provider");
	else if (o->loaded && !efa_device_present())
		say(s,
		    "%s loaded libfabric but opened no provider, and this machine has no EFA NIC "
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
		say_never_opened(s);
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
	say(s, "%s)",
	    s->order->settings.level == LEVEL_PACKETS ? "--level ops" :
	    s->order->settings.level == LEVEL_OPS     ? "--filter or --ranks" :
							"--ranks");
}

static void say_limit(struct summary *s)
{
	const struct outcome *o = &s->outcome;

	if (o->saw & SAW_MAX_SIZE) {
		say(s, "; stopped at --max-size");
		if (!s->order->settings.max_size)
			say(s, " (by default %s a node here)", text_size(o->max_size).text);
	}
	if (o->saw & SAW_FULL_DISK)
		say(s, "; stopped early because the disk is nearly full");
	if (o->saw & SAW_TOTALS_GO_ON)
		say(s, ", and from there has only totals%s",
		    o->saw & SAW_FLIGHT_GOES_ON ? " and the last moments" : "");
	else if (o->saw & SAW_FULL_DISK)
		say(s, " (try --max-size or --flight)");
	if (o->saw & SAW_SNAPSHOT_REMOVED)
		say(s, "; early snapshots were removed to stay within --max-size");
}

static void say_caveats(struct summary *s)
{
	const struct outcome *o = &s->outcome;

	if (*o->provider && !(o->saw & SAW_EFA))
		say(s, "; the job chose the provider %s, not efa (FI_PROVIDER=efa insists on it)",
		    o->provider);
	if (o->lost)
		say_losses(s);
	if (o->stalled)
		say(s, "; lost a moment's events %" PRIu32 " time%s, as a process died inside one",
		    o->stalled, plural(o->stalled, "s"));
	if (o->untraced)
		say(s, "; %" PRIu32 " process%s could not be recorded: %s", o->untraced,
		    plural(o->untraced, "es"), o->why_untraced);
	if (o->running)
		say(s, "; %" PRIu32 " process%s went on after %s, unrecorded", o->running,
		    plural(o->running, "es"), s->command);
	if (o->saw & SAW_INCOMPLETE)
		say(s, "; some setup of dead or stopped processes may be missing");
	say_limit(s);
	if (o->saw & SAW_LTTNG_END)
		say(s, "; stopped early because LTTng's daemon or session was ended");
	else if (o->killed)
		say(s, "; stopped early on %" PRIu32 " node%s, whose recorder was killed",
		    o->killed, plural(o->killed, "s"));
	else if (o->cut && !(o->saw & SAW_FULL_DISK))
		say(s, "; %" PRIu32 " stream%s early, since a write failed", o->cut,
		    o->cut == 1 ? " ends" : "s end");
}

static const char *why_only_setup(const struct summary *s)
{
	const struct settings *settings = &s->order->settings;

	if (settings->level == LEVEL_COUNTERS)
		return "no operation was seen";
	if (!(s->outcome.saw & SAW_WINDOW))
		return "the job ended within --delay";
	if (s->outcome.saw & SAW_MAX_SIZE)
		return "that alone fills --max-size";
	if (*settings->filter)
		return "no event passed --filter";
	return settings->delay || settings->duration ?
		       "nothing happened in the time that was recorded" :
		       "no operation was seen";
}

static void say_trace(struct summary *s)
{
	const struct outcome *o = &s->outcome;
	bool has_events = o->saw & SAW_EVENTS;

	if (!has_events && !o->traced && !o->killed) {
		say(s, "recorded no traffic");
		say_directory(s);
		say(s, ": ");
		say_why_no_traffic(s);
		say_caveats(s);
		if (!all_left_out(o))
			say(s, "; next: efa-trace check%s",
			    s->order->settings.soft ? " --soft" : "");
		return;
	}
	say(s, "recorded %s",
	    o->bytes  ? text_size(o->bytes).text :
	    o->killed ? "a trace" :
			"nothing");
	say_source(s);
	say_directory(s);
	if (!has_events && !o->killed && o->bytes)
		say(s, "; it holds only setup: %s", why_only_setup(s));
	say_caveats(s);
	if (o->bytes || o->killed || s->hosts > 1)
		say_next(s, s->order->directory.shown);
}

/* The snapshot that is worth reading first. */
struct choice {
	unsigned int number, saved;
	struct request request;
	/* A node that could not save its part, and why. */
	char node[NODE_NAME_SIZE];
	struct errmsg errmsg;
};

static bool count_answer(const struct directory *directory, const char *node, void *arg)
{
	struct choice *choice = arg;
	enum answer answer = request_answer_of(directory, choice->number, node, &choice->errmsg);

	choice->saved += answer == ANSWER_SAVED;
	if (answer == ANSWER_FAILED)
		text_copy(choice->node, node);
	return false;
}

/* An error is more likely the cause than is the end that follows. */
static void choose(const struct directory *directory, unsigned int count, struct choice *choice)
{
	while (choice->number < count && choice->request.reason != REASON_ERROR)
		request_read(directory, ++choice->number, &choice->request);
	state_each(directory, "node.", count_answer, choice);
}

static void say_flight(struct summary *s)
{
	const struct directory *directory = &s->order->directory;
	unsigned int count = requests_count(directory);
	bool had_traffic = s->outcome.traced || s->outcome.killed;
	struct choice choice = { 0 };
	char *path;

	if (!count) {
		say(s, "saved no snapshot in %s: ", directory->shown);
		if (had_traffic)
			say(s,
			    "nothing called for one (without --flight, the whole run is recorded)");
		else
			say_why_no_traffic(s);
		say_caveats(s);
		return;
	}
	choose(directory, count, &choice);
	say(s, "%s %u snapshot%s", choice.saved ? "saved" : "tried to save", count,
	    plural(count, "s"));
	say_source(s);
	say_directory(s);
	say(s, ", %s%s",
	    count == 1		   ? "" :
	    choice.number == count ? "the last " :
				     "one ",
	    reason_texts[choice.request.reason].phrase);
	if (s->order->settings.level == LEVEL_COUNTERS)
		say(s, ", beside the whole run's counters");
	if (*choice.node)
		say(s, "; it lacks %s: %s", choice.node, choice.errmsg.text);
	else if (choice.saved < s->hosts)
		say(s, "; it has only %u of the nodes, since the others had ended", choice.saved);
	if (!had_traffic) {
		say(s, "; it holds no traffic: ");
		say_why_no_traffic(s);
	}
	say_caveats(s);
	path = request_directory(directory->shown, choice.number);
	if (choice.saved)
		say_next(s, path);
	free(path);
}

void summary_print(const struct order *order, const char *command)
{
	struct summary s = { .order = order, .command = command };
	char *line = NULL, *topic;
	size_t size;
	bool first;

	if (nodes_any_live(&order->directory))
		return;
	s.outcome = nodes_total(&order->directory, &s.hosts);
	/* A rank that starts after all others have ended brings news, and a line of its own. */
	topic = text_format("end.%" PRIu32, s.outcome.finished + s.outcome.killed);
	first = directory_first_to_say(&order->directory, topic, true);
	free(topic);
	s.out = first ? open_memstream(&line, &size) : NULL;
	if (!s.out)
		return;
	if (!s.hosts)
		say(&s, "%s was moved or removed while the job ran", order->directory.shown);
	else if (order->settings.flight &&
		 (order->settings.level != LEVEL_COUNTERS || requests_count(&order->directory)))
		say_flight(&s);
	else
		say_trace(&s);
	fclose(s.out);
	/* In one write, so that a launcher does not mix it with other ranks' output. */
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, line);
	free(line);
}
