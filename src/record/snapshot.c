/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Posts a request, and waits for the nodes that were recording. */

#include "config.h"

#include "record/snapshot.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "record/folder.h"
#include "record/requests.h"
#include "record/state.h"

#define PATIENCE (120 * SECOND)

struct poll {
	unsigned int number, asked, saved;
	uint64_t deadline;
	bool aloud;
};

static bool await(const struct folder *folder, const char *name, const struct poll *poll,
		  struct problem *problem)
{
	for (;;) {
		bool live = node_is_live(folder, name);
		enum answer answer = request_answer_of(folder, poll->number, name, problem);

		if (answer != ANSWER_NONE)
			return answer == ANSWER_SAVED;
		if (!live)
			return problem_set(problem, "its recorder is gone");
		if (clock_now() > poll->deadline)
			return problem_set(problem, "its recorder does not answer");
		clock_nap(50 * MILLISECOND);
	}
}

static bool is_in_flight(const struct folder *folder, const char *name, void *unused)
{
	struct node node;

	(void)unused;
	return node_read(folder, name, &node) && node.flight;
}

/* A node that has died still has its live file, and is named as missing. */
static bool hear_node(const struct folder *folder, const char *name, void *arg)
{
	struct poll *poll = arg;
	struct problem problem;

	if (!is_in_flight(folder, name, NULL))
		return false;
	poll->asked++;
	if (await(folder, name, poll, &problem))
		poll->saved++;
	else if (poll->aloud)
		warnx("the snapshot lacks %s: %s", name, problem.text);
	return false;
}

void snapshot_await(const struct folder *folder, unsigned int number, uint64_t patience)
{
	state_each(folder, "live.", hear_node,
		   &(struct poll){ .number = number, .deadline = clock_now() + patience });
}

static int ask(const struct folder *folder)
{
	struct poll poll = { .number = requests_count(folder) + 1,
			     .deadline = clock_now() + PATIENCE,
			     .aloud = true };
	char *path;

	for (; !request_post(folder, poll.number, &(struct request){ .reason = REASON_REQUEST });
	     poll.number++) {
		if (errno != EEXIST) {
			warn("cannot write in %s", folder->shown);
			return EXIT_FAILURE;
		}
	}
	state_each(folder, "live.", hear_node, &poll);
	path = request_folder(folder->shown, poll.number);
	if (poll.saved)
		puts(path);
	else if (!poll.asked)
		warnx("the job has just ended: %s is there if it had time to save it", path);
	free(path);
	return poll.saved && poll.saved == poll.asked ? EXIT_SUCCESS : EXIT_FAILURE;
}

int snapshot(const char *wanted)
{
	struct problem problem;
	struct folder folder;

	if (!folder_find_live(&folder, wanted, "--flight", &problem))
		warnx("%s", problem.text);
	else if (!state_each(&folder, "live.", is_in_flight, NULL))
		warnx("the job in %s runs without --flight: it writes its events there as they come",
		      folder.shown);
	else
		return ask(&folder);
	return EXIT_FAILURE;
}
