/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Posts a request, and waits for the nodes that were recording. */

#include "config.h"

#include "record/snapshot.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "record/folder.h"
#include "record/remains.h"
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

/* What became of the flight recorders that were killed on this host. */
struct recovery {
	bool is_saved, has_failed;
};

static bool recover(const struct folder *folder, void *arg)
{
	struct recovery *recovery = arg;
	struct problem problem;
	unsigned int number = remains_save(folder, &problem);
	char *path = request_folder(folder->shown, number);

	if (number)
		puts(path);
	if (*problem.text)
		warnx("cannot save the flight recorder of %s: %s", folder->shown, problem.text);
	recovery->is_saved |= number;
	recovery->has_failed |= *problem.text;
	free(path);
	return false;
}

static bool advise(const struct folder *folder, void *unused)
{
	struct problem advice;

	(void)unused;
	if (remains_advise(folder->shown, &advice))
		warnx("%s; nothing of it is in this host's", advice.text);
	return false;
}

int snapshot(const char *wanted)
{
	struct recovery recovery = { 0 };
	struct problem problem;
	struct folder folder;

	folder_each_run(wanted, recover, &recovery);
	if (recovery.is_saved || recovery.has_failed)
		return recovery.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
	if (!folder_find_live(&folder, wanted, "--flight", &problem)) {
		warnx("%s", problem.text);
		folder_each_run(wanted, advise, NULL);
	} else if (!state_each(&folder, "live.", is_in_flight, NULL)) {
		warnx("the job in %s runs without --flight: it writes its events there as they come",
		      folder.shown);
	} else {
		return ask(&folder);
	}
	return EXIT_FAILURE;
}
