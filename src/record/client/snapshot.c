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

#define PATIENCE (120 * SECOND)

struct poll {
	unsigned int number, asked, saved;
	uint64_t deadline;
	bool aloud;
};

static bool await(const struct directory *directory, const char *name, const struct poll *poll,
		  struct errmsg *errmsg)
{
	for (;;) {
		bool live = node_is_live(directory, name);
		enum answer answer = request_answer_of(directory, poll->number, name, errmsg);

		if (answer != ANSWER_NONE)
			return answer == ANSWER_SAVED;
		if (!live)
			return errmsg_set(errmsg, "its recorder is gone");
		if (clock_now() > poll->deadline)
			return errmsg_set(errmsg, "its recorder does not answer");
		clock_sleep(50 * MILLISECOND);
	}
}

static bool is_in_flight(const struct directory *directory, const char *name, void *unused)
{
	struct node node;

	(void)unused;
	return node_read(directory, name, &node) && node.flight;
}

/* A node that has died still has its live file, and is named as missing. */
static bool hear_node(const struct directory *directory, const char *name, void *arg)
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

void snapshot_await(const struct directory *directory, unsigned int number, uint64_t patience)
{
	state_each(directory, "live.", hear_node,
		   &(struct poll){ .number = number, .deadline = clock_now() + patience });
}

static int ask(const struct directory *directory)
{
	struct poll poll = { .number = requests_count(directory) + 1,
			     .deadline = clock_now() + PATIENCE,
			     .aloud = true };
	char *path;

	for (; !request_post(directory, poll.number, &(struct request){ .reason = REASON_REQUEST });
	     poll.number++) {
		if (errno != EEXIST) {
			warn("cannot write in %s", directory->shown);
			return EXIT_FAILURE;
		}
	}
	state_each(directory, "live.", hear_node, &poll);
	path = request_directory(directory->shown, poll.number);
	if (poll.saved)
		puts(path);
	else if (!poll.asked)
		warnx("the job has just ended: %s is there if it had time to save it", path);
	free(path);
	return poll.saved && poll.saved == poll.asked ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* What became of the flight recorders that were killed on this host. */
struct recovery {
	bool is_saved, has_failed;
};

static bool recover(const struct directory *directory, void *arg)
{
	struct recovery *recovery = arg;
	struct errmsg errmsg;
	unsigned int number = remains_save(directory, &errmsg);
	char *path = request_directory(directory->shown, number);

	if (number)
		puts(path);
	if (*errmsg.text)
		warnx("cannot save the flight recorder of %s: %s", directory->shown, errmsg.text);
	recovery->is_saved |= number;
	recovery->has_failed |= *errmsg.text;
	free(path);
	return false;
}

static bool advise(const struct directory *directory, void *unused)
{
	struct errmsg advice;

	(void)unused;
	if (remains_advise(directory->shown, &advice))
		warnx("%s; nothing of it is in this host's", advice.text);
	return false;
}

int snapshot(const char *wanted)
{
	struct recovery recovery = { 0 };
	struct errmsg errmsg;
	struct directory directory;

	directory_each_run(wanted, recover, &recovery);
	if (recovery.is_saved || recovery.has_failed)
		return recovery.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
	if (!directory_find_live(&directory, wanted, "--flight", &errmsg)) {
		warnx("%s", errmsg.text);
		directory_each_run(wanted, advise, NULL);
	} else if (!state_each(&directory, "live.", is_in_flight, NULL)) {
		warnx("the job in %s runs without --flight: it writes its events there as they come",
		      directory.shown);
	} else {
		return ask(&directory);
	}
	return EXIT_FAILURE;
}
