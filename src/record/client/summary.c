/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Builds the line from the sum of the nodes' results, a clause at a time. */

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

struct summary_line {
	const struct recorder_config *config;
	const char *command;
	struct node_result result;
	unsigned int hosts;
	FILE *out;
};

#define append(summary, ...) fprintf((summary)->out, __VA_ARGS__)

static void append_next_command(struct summary_line *summary, const char *path)
{
	char *word = text_shell_word(path);

	append(summary, "; next: efa-trace doctor %s", word);
	free(word);
}

static void append_directory(struct summary_line *summary)
{
	const struct trace_dir *directory = &summary->config->directory;

	append(summary, " in %s%s", directory->display_path,
	       directory->has_run_suffix ? " (beside an earlier run's)" : "");
}

static bool are_all_excluded(const struct node_result *result)
{
	return result->plugin_processes && result->excluded_processes == result->plugin_processes;
}

static void append_never_opened(struct summary_line *summary)
{
	bool is_launcher = text_list_has("mpirun mpiexec srun", " ", summary->config->command);

	append(summary,
	       "%s never opened libfabric, unless as another user, in another namespace or with its environment cleared",
	       summary->command);
	if (getenv("OMPI_COMM_WORLD_RANK") || is_launcher)
		append(summary, " (Open MPI may need `--mca pml cm --mca mtl ofi`%s)",
		       is_launcher ?
			       "; for other nodes, put `efa-trace record` after the launcher" :
			       "");
}

/* For a job in which no process opened a domain. */
static void append_why_no_traffic(struct summary_line *summary)
{
	const struct node_result *result = &summary->result;

	if (are_all_excluded(result))
		append(summary, "no process that used libfabric has a rank in --ranks %s",
		       summary->config->settings.ranks);
	else if (result->untraced_processes)
		append(summary, "no process that opened a provider was traced");
	else if (result->truncated_streams || (result->flags & RESULT_LTTNG_ENDED))
		append(summary, "LTTng stopped recording before any process opened a provider");
	else if (result->plugin_processes && !efa_device_present())
		append(summary,
		       "%s loaded libfabric but opened no provider, and this machine has no EFA NIC "
		       "(--soft gives it a software one)",
		       summary->command);
	else if (result->plugin_processes)
		append(summary,
		       "%s loaded libfabric but opened no provider (FI_LOG_LEVEL=warn shows why)",
		       summary->command);
	else if (program_is_static(summary->command))
		append(summary,
		       "%s is linked statically, so it cannot load the plug-in (link it with a "
		       "shared libfabric)",
		       summary->command);
	else
		append_never_opened(summary);
}

static void append_source(struct summary_line *summary)
{
	const struct node_result *result = &summary->result;

	if (result->traced_processes)
		append(summary, " from %" PRIu32 " process%s", result->traced_processes,
		       plural(result->traced_processes, "es"));
	if (summary->hosts > 1)
		append(summary, " on %u nodes", summary->hosts);
	if (result->flags & RESULT_USED_SOFT_DEVICE)
		append(summary, " (software device)");
}

static void append_losses(struct summary_line *summary)
{
	const struct node_result *result = &summary->result;

	append(summary, "; lost %" PRIu64 " event%s (", result->lost_events,
	       plural(result->lost_events, "s"));
	if (result->flags & RESULT_BUFFERS_REDUCED)
		append(summary, "give /dev/shm more room, or try ");
	else
		append(summary, "try --buffer %" PRIu64 "M, or ",
		       (result->buffer_size * 4 >> 20) ?: 1);
	append(summary, "%s)",
	       summary->config->settings.level == LEVEL_PACKETS ? "--level ops" :
	       summary->config->settings.level == LEVEL_OPS	? "--filter or --ranks" :
								  "--ranks");
}

static void append_limit(struct summary_line *summary)
{
	const struct node_result *result = &summary->result;

	if (result->flags & RESULT_REACHED_MAX_SIZE) {
		append(summary, "; stopped at --max-size");
		if (!summary->config->settings.max_size)
			append(summary, " (by default %s a node here)",
			       text_size(result->max_size).text);
	}
	if (result->flags & RESULT_DISK_FULL)
		append(summary, "; stopped early because the disk is nearly full");
	if (result->flags & RESULT_COUNTERS_PAST_LIMIT)
		append(summary, ", and from there has only totals%s",
		       result->flags & RESULT_FLIGHT_PAST_LIMIT ? " and the last moments" : "");
	else if (result->flags & RESULT_DISK_FULL)
		append(summary, " (try --max-size or --flight)");
	if (result->flags & RESULT_SNAPSHOT_REMOVED)
		append(summary, "; early snapshots were removed to stay within --max-size");
}

static void append_caveats(struct summary_line *summary)
{
	const struct node_result *result = &summary->result;

	if (*result->other_provider && !(result->flags & RESULT_USED_EFA))
		append(summary,
		       "; the job chose the provider %s, not efa (FI_PROVIDER=efa insists on it)",
		       result->other_provider);
	if (result->lost_events)
		append_losses(summary);
	if (result->stalled_buffers)
		append(summary,
		       "; lost a moment's events %" PRIu32 " time%s, as a process died inside one",
		       result->stalled_buffers, plural(result->stalled_buffers, "s"));
	if (result->untraced_processes)
		append(summary, "; %" PRIu32 " process%s could not be recorded: %s",
		       result->untraced_processes, plural(result->untraced_processes, "es"),
		       result->untraced_reason);
	if (result->surviving_processes)
		append(summary, "; %" PRIu32 " process%s went on after %s, unrecorded",
		       result->surviving_processes, plural(result->surviving_processes, "es"),
		       summary->command);
	if (result->flags & RESULT_SETUP_INCOMPLETE)
		append(summary, "; some setup of dead or stopped processes may be missing");
	append_limit(summary);
	if (result->flags & RESULT_LTTNG_ENDED)
		append(summary, "; stopped early because LTTng's daemon or session was ended");
	else if (result->killed_recorders)
		append(summary, "; stopped early on %" PRIu32 " node%s, whose recorder was killed",
		       result->killed_recorders, plural(result->killed_recorders, "s"));
	else if (result->truncated_streams && !(result->flags & RESULT_DISK_FULL))
		append(summary, "; %" PRIu32 " stream%s early, since a write failed",
		       result->truncated_streams,
		       result->truncated_streams == 1 ? " ends" : "s end");
}

static const char *why_only_setup(const struct summary_line *summary)
{
	const struct record_settings *settings = &summary->config->settings;

	if (settings->level == LEVEL_COUNTERS)
		return "no operation was seen";
	if (!(summary->result.flags & RESULT_WINDOW_OPENED))
		return "the job ended within --delay";
	if (summary->result.flags & RESULT_REACHED_MAX_SIZE)
		return "that alone fills --max-size";
	if (*settings->filter)
		return "no event passed --filter";
	return settings->delay || settings->duration ?
		       "nothing happened in the time that was recorded" :
		       "no operation was seen";
}

static void append_trace(struct summary_line *summary)
{
	const struct node_result *result = &summary->result;
	bool has_events = result->flags & RESULT_HAS_TRAFFIC;

	if (!has_events && !result->traced_processes && !result->killed_recorders) {
		append(summary, "recorded no traffic");
		append_directory(summary);
		append(summary, ": ");
		append_why_no_traffic(summary);
		append_caveats(summary);
		if (!are_all_excluded(result))
			append(summary, "; next: efa-trace check%s",
			       summary->config->settings.soft ? " --soft" : "");
		return;
	}
	append(summary, "recorded %s",
	       result->bytes		? text_size(result->bytes).text :
	       result->killed_recorders ? "a trace" :
					  "nothing");
	append_source(summary);
	append_directory(summary);
	if (!has_events && !result->killed_recorders && result->bytes)
		append(summary, "; it holds only setup: %s", why_only_setup(summary));
	append_caveats(summary);
	if (result->bytes || result->killed_recorders || summary->hosts > 1)
		append_next_command(summary, summary->config->directory.display_path);
}

/* The snapshot that the line recommends. */
struct snapshot_choice {
	unsigned int number;
	/* How many nodes have saved their part. */
	unsigned int saved;
	struct snapshot_request request;
	/* A node that could not save its part, or "". `errmsg` has the cause. */
	char node[NODE_NAME_SIZE];
	struct errmsg errmsg;
};

static bool count_reply(const struct trace_dir *directory, const char *node, void *arg)
{
	struct snapshot_choice *choice = arg;
	enum snapshot_reply reply =
		snapshot_reply_read(directory, choice->number, node, &choice->errmsg);

	choice->saved += reply == REPLY_SAVED;
	if (reply == REPLY_FAILED)
		text_copy(choice->node, node);
	return false;
}

/* Prefers the snapshot of an error to the latest one, since an error is more likely the cause. */
static void choose_snapshot(const struct trace_dir *directory, unsigned int count,
			    struct snapshot_choice *choice)
{
	while (choice->number < count && choice->request.reason != REASON_ERROR)
		snapshot_request_read(directory, ++choice->number, &choice->request);
	state_file_each(directory, "node.", count_reply, choice);
}

static void append_snapshots(struct summary_line *summary)
{
	const struct trace_dir *directory = &summary->config->directory;
	unsigned int count = snapshot_request_count(directory);
	bool had_traffic = summary->result.traced_processes || summary->result.killed_recorders;
	struct snapshot_choice choice = { 0 };
	char *path;

	if (!count) {
		append(summary, "saved no snapshot in %s: ", directory->display_path);
		if (had_traffic)
			append(summary,
			       "nothing called for one (without --flight, the whole run is recorded)");
		else
			append_why_no_traffic(summary);
		append_caveats(summary);
		return;
	}
	choose_snapshot(directory, count, &choice);
	append(summary, "%s %u snapshot%s", choice.saved ? "saved" : "tried to save", count,
	       plural(count, "s"));
	append_source(summary);
	append_directory(summary);
	append(summary, ", %s%s",
	       count == 1	      ? "" :
	       choice.number == count ? "the last " :
					"one ",
	       snapshot_reason_texts[choice.request.reason].phrase);
	if (summary->config->settings.level == LEVEL_COUNTERS)
		append(summary, ", beside the whole run's counters");
	if (*choice.node)
		append(summary, "; it lacks %s: %s", choice.node, choice.errmsg.text);
	else if (choice.saved < summary->hosts)
		append(summary, "; it has only %u of the nodes, since the others had ended",
		       choice.saved);
	if (!had_traffic) {
		append(summary, "; it holds no traffic: ");
		append_why_no_traffic(summary);
	}
	append_caveats(summary);
	path = snapshot_path(directory->display_path, choice.number);
	if (choice.saved)
		append_next_command(summary, path);
	free(path);
}

void summary_print(const struct recorder_config *config, const char *command)
{
	struct summary_line summary = { .config = config, .command = command };
	char *line = NULL, *topic;
	size_t size;
	bool first;

	if (nodes_any_live(&config->directory))
		return;
	summary.result = nodes_sum_results(&config->directory, &summary.hosts);
	/* A rank that starts after all others have ended changes the result, so it prints anew. */
	topic = text_format("end.%" PRIu32,
			    summary.result.finished_recorders + summary.result.killed_recorders);
	first = output_dir_claim_message(&config->directory, topic, true);
	free(topic);
	summary.out = first ? open_memstream(&line, &size) : NULL;
	if (!summary.out)
		return;
	if (!summary.hosts)
		append(&summary, "%s was moved or removed while the job ran",
		       config->directory.display_path);
	else if (config->settings.flight && (config->settings.level != LEVEL_COUNTERS ||
					     snapshot_request_count(&config->directory)))
		append_snapshots(&summary);
	else
		append_trace(&summary);
	fclose(summary.out);
	/* In one write, so that a launcher does not mix it with other ranks' output. */
	fprintf(stderr, "%s: %s\n", program_invocation_short_name, line);
	free(line);
}
