/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Requests go through files in the state directory, so this works from any host that sees it. */

#include "config.h"

#include "record/client/snapshot.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "record/client/output_dir.h"
#include "record/protocol/snapshot_request.h"
#include "record/shm/orphaned_buffers.h"

#define REPLY_TIMEOUT (120 * SECOND)

static void warn_of_missing_node(const char *node, const struct errmsg *cause)
{
	warnx("the snapshot lacks %s: %s", node, cause->text);
}

static int request_snapshot(const struct trace_dir *directory)
{
	const struct snapshot_request request = { .reason = REASON_REQUEST };
	unsigned int number = snapshot_request_count(directory) + 1;
	struct snapshot_replies replies;
	char *path;

	for (; !snapshot_request_post(directory, number, &request); number++) {
		if (errno != EEXIST) {
			warn("cannot write in %s", directory->display_path);
			return EXIT_FAILURE;
		}
	}
	replies = snapshot_await_replies(directory, number, REPLY_TIMEOUT, warn_of_missing_node);
	path = snapshot_path(directory->display_path, number);
	if (replies.saved)
		puts(path);
	else if (!replies.expected)
		warnx("the job has just ended: %s is there if it had time to save it", path);
	free(path);
	return replies.saved && replies.saved == replies.expected ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The result of saving the flight recorders that were killed on this host. */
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
	} else if (!nodes_any_has_flight(&directory)) {
		warnx("the job in %s runs without --flight: it writes its events there as they come",
		      directory.display_path);
	} else {
		return request_snapshot(&directory);
	}
	return EXIT_FAILURE;
}
