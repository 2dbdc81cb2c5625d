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

struct crew {
	struct node *nodes;
	size_t count;
};

static bool enlist(const struct folder *folder, const char *name, void *arg)
{
	struct crew *crew = arg;
	struct node node;

	if (node_is_live(folder, name, &node) && node.flight) {
		crew->nodes = memory_resize(crew->nodes, crew->count + 1, sizeof(node));
		crew->nodes[crew->count++] = node;
	}
	return false;
}

static bool await(const struct folder *folder, unsigned int number, const char *name,
		  uint64_t deadline, struct problem *problem)
{
	for (;;) {
		struct node node;
		bool live = node_is_live(folder, name, &node);
		enum answer answer = request_answer_of(folder, number, name, problem);

		if (answer != ANSWER_NONE)
			return answer == ANSWER_SAVED;
		if (!live)
			return problem_set(problem, "its recorder has ended");
		if (clock_now() > deadline)
			return problem_set(problem, "its recorder does not answer");
		clock_nap(50 * MILLISECOND);
	}
}

static int ask(const struct folder *folder, const struct crew *crew)
{
	unsigned int number = requests_count(folder) + 1;
	uint64_t deadline = clock_now() + PATIENCE;
	struct problem problem;
	size_t saved = 0;
	char *path;

	for (; !request_post(folder, number, &(struct request){ .reason = REASON_REQUEST });
	     number++) {
		if (errno != EEXIST) {
			warn("cannot write in %s", folder->shown);
			return EXIT_FAILURE;
		}
	}
	for (size_t i = 0; i < crew->count; i++) {
		if (await(folder, number, crew->nodes[i].name, deadline, &problem))
			saved++;
		else
			warnx("the snapshot lacks %s: %s", crew->nodes[i].name, problem.text);
	}
	path = request_folder(folder->shown, number);
	if (saved)
		puts(path);
	free(path);
	return saved == crew->count ? EXIT_SUCCESS : EXIT_FAILURE;
}

int snapshot(const char *wanted)
{
	struct crew crew = { 0 };
	struct problem problem;
	struct folder folder;
	int status = EXIT_FAILURE;

	if (!folder_find_live(&folder, wanted, &problem)) {
		warnx("%s", problem.text);
		return status;
	}
	state_each(&folder, "live.", enlist, &crew);
	if (crew.count)
		status = ask(&folder, &crew);
	else
		warnx("the job in %s runs without --flight: it writes its events there as they come",
		      folder.shown);
	free(crew.nodes);
	return status;
}
