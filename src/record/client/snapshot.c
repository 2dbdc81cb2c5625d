/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Posts a request, and waits for the nodes that were recording. */

#include "config.h"

#include "record/client/snapshot.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "record/client/output_dir.h"
#include "record/protocol/snapshot_request.h"
#include "record/protocol/state_file.h"
#include "record/shm/orphaned_buffers.h"

#define REPLY_TIMEOUT (120 * SECOND)

struct poll {
	unsigned int number, asked, saved;
	uint64_t deadline;
	bool aloud;
};

static bool await(const struct trace_dir *directory, const char *name, const struct poll *poll,
		  struct errmsg *errmsg)
{
	for (;;) {
		bool live = node_is_live(directory, name);
		enum snapshot_reply answer =
			snapshot_reply_read(directory, poll->number, name, errmsg);

		if (answer != REPLY_NONE)
			return answer == REPLY_SAVED;
		if (!live)
			return errmsg_set(errmsg, "its recorder is gone");
		if (clock_now() > poll->deadline)
			return errmsg_set(errmsg, "its recorder does not answer");
		clock_sleep(50 * MILLISECOND);
	}
}

static bool is_in_flight(const struct trace_dir *directory, const char *name, void *unused)
{
	struct node_info node;

	(void)unused;
	return node_read(directory, name, &node) && node.has_flight;
}

/* A node that has died still has its live file, and is named as missing. */
static bool hear_node(const struct trace_dir *directory, const char *name, void *arg)
{
	struct poll *poll = arg;
	struct errmsg errmsg;

	if (!is_in_flight(directory, name, NULL))
		return false;
	poll->asked++;
	if (await(directory, name, poll, &errmsg))
		poll->saved++;
	else if (poll->aloud)
		warnx("the snapshot lacks %s: %s", name, errmsg.text);
	return false;
}

void snapshot_await(const struct trace_dir *directory, unsigned int number, uint64_t timeout)
{
	state_file_each(directory, "live.", hear_node,
			&(struct poll){ .number = number, .deadline = clock_now() + timeout });
}

static int request_snapshot(const struct trace_dir *directory)
{
	struct poll poll = { .number = snapshot_request_count(directory) + 1,
			     .deadline = clock_now() + REPLY_TIMEOUT,
			     .aloud = true };
	char *path;

	for (; !snapshot_request_post(directory, poll.number,
				      &(struct snapshot_request){ .reason = REASON_REQUEST });
	     poll.number++) {
		if (errno != EEXIST) {
			warn("cannot write in %s", directory->display_path);
			return EXIT_FAILURE;
		}
	}
	state_file_each(directory, "live.", hear_node, &poll);
	path = snapshot_path(directory->display_path, poll.number);
	if (poll.saved)
		puts(path);
	else if (!poll.asked)
		warnx("the job has just ended: %s is there if it had time to save it", path);
	free(path);
	return poll.saved && poll.saved == poll.asked ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* What became of the flight recorders that were killed on this host. */
struct recovery_result {
	bool is_saved, has_failed;
};

static bool save_orphaned_buffers(const struct trace_dir *directory, void *arg)
{
	struct recovery_result *recovery = arg;
	struct errmsg errmsg;
	unsigned int number = orphaned_buffers_save(directory, &errmsg);
	char *path = snapshot_path(directory->display_path, number);

	if (number)
		puts(path);
	if (*errmsg.text)
		warnx("cannot save the flight recorder of %s: %s", directory->display_path,
		      errmsg.text);
	recovery->is_saved |= number;
	recovery->has_failed |= *errmsg.text;
	free(path);
	return false;
}

static bool print_advice(const struct trace_dir *directory, void *unused)
{
	struct errmsg advice;

	(void)unused;
	if (orphaned_buffers_advise(directory->display_path, &advice))
		warnx("%s; nothing of it is in this host's", advice.text);
	return false;
}

int snapshot_run(const char *output)
{
	struct recovery_result recovery = { 0 };
	struct errmsg errmsg;
	struct trace_dir directory;

	output_dir_each_run(output, save_orphaned_buffers, &recovery);
	if (recovery.is_saved || recovery.has_failed)
		return recovery.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
	if (!output_dir_find_live(&directory, output, "--flight", &errmsg)) {
		warnx("%s", errmsg.text);
		output_dir_each_run(output, print_advice, NULL);
	} else if (!state_file_each(&directory, "live.", is_in_flight, NULL)) {
		warnx("the job in %s runs without --flight: it writes its events there as they come",
		      directory.display_path);
	} else {
		return request_snapshot(&directory);
	}
	return EXIT_FAILURE;
}
