/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Creating a file is the atomic step: it assigns a request its number, and marks a reply as given.
 */

#include "config.h"

#include "record/protocol/snapshot_request.h"

#include <stdlib.h>
#include <unistd.h>

#include "record/protocol/state_file.h"

/* A file is created empty and written next, so a reader that finds it short waits this long. */
#define WRITE_DELAY (50 * MILLISECOND)

const struct snapshot_reason_text snapshot_reason_texts[REASON_COUNT] = {
	[REASON_UNKNOWN] = { "unknown", "for a reason that was lost" },
	[REASON_REQUEST] = { "request", "on request" },
	[REASON_ERROR] = { "error", "at the first error completion" },
	[REASON_STALL] = { "stall", "on a stall" },
	[REASON_SIGNAL] = { "signal", "when the job was told to end" },
	[REASON_CRASH] = { "crash", "when a process was killed or crashed" },
	[REASON_FAILURE] = { "failure", "when the job failed" },
	[REASON_END] = { "end", "when the job ended" },
};

static struct state_file request_file(const struct trace_dir *directory, unsigned int number)
{
	return state_file(directory, "snapshot.%u", number);
}

static struct state_file reply_file(const struct trace_dir *directory, unsigned int number,
				    const char *node, bool saved)
{
	return state_file(directory, "%ssaved.%u.%s", saved ? "" : "un", number, node);
}

static bool read_with_retry(struct state_file file, void *content, size_t size)
{
	if (state_file_read(file, content, size))
		return true;
	clock_sleep(WRITE_DELAY);
	return state_file_read(file, content, size);
}

unsigned int snapshot_request_count(const struct trace_dir *directory)
{
	unsigned int count = 0;

	while (state_file_exists(directory, request_file(directory, count + 1)))
		count++;
	return count;
}

bool snapshot_request_post(const struct trace_dir *directory, unsigned int number,
			   const struct snapshot_request *request)
{
	return state_file_create(request_file(directory, number), request, sizeof(*request));
}

bool snapshot_request_read(const struct trace_dir *directory, unsigned int number,
			   struct snapshot_request *request)
{
	if (!state_file_exists(directory, request_file(directory, number)))
		return false;
	read_with_retry(request_file(directory, number), request, sizeof(*request));
	if (request->reason >= REASON_COUNT)
		request->reason = REASON_UNKNOWN;
	request->node[sizeof(request->node) - 1] = '\0';
	return true;
}

void snapshot_reply_write(const struct trace_dir *directory, unsigned int number, const char *node,
			  const struct errmsg *errmsg)
{
	state_file_create(reply_file(directory, number, node, !errmsg), errmsg,
			  errmsg ? sizeof(*errmsg) : 0);
}

enum snapshot_reply snapshot_reply_read(const struct trace_dir *directory, unsigned int number,
					const char *node, struct errmsg *errmsg)
{
	struct state_file failure = reply_file(directory, number, node, false);

	if (state_file_exists(directory, reply_file(directory, number, node, true)))
		return REPLY_SAVED;
	if (access(failure.path, F_OK))
		return REPLY_NONE;
	if (!read_with_retry(failure, errmsg, sizeof(*errmsg)))
		errmsg_set(errmsg, "it cannot write in the directory: is the disk full?");
	errmsg->text[sizeof(errmsg->text) - 1] = '\0';
	return REPLY_FAILED;
}

struct reply_wait {
	unsigned int number;
	/* By clock_now(). */
	uint64_t deadline;
	void (*on_missing)(const char *node, const struct errmsg *cause);
	struct snapshot_replies replies;
};

/* Returns whether the node has saved its part. */
static bool await_reply(const struct trace_dir *directory, const char *node,
			const struct reply_wait *wait, struct errmsg *errmsg)
{
	for (;;) {
		bool is_live = node_is_live(directory, node);
		enum snapshot_reply reply =
			snapshot_reply_read(directory, wait->number, node, errmsg);

		if (reply != REPLY_NONE)
			return reply == REPLY_SAVED;
		if (!is_live)
			return errmsg_set(errmsg, "its recorder is gone");
		if (clock_now() > wait->deadline)
			return errmsg_set(errmsg, "its recorder does not answer");
		clock_sleep(50 * MILLISECOND);
	}
}

/* A node that has died still has its heartbeat file, and so is reported as missing. */
static bool await_node(const struct trace_dir *directory, const char *name, void *arg)
{
	struct reply_wait *wait = arg;
	struct errmsg errmsg;

	if (!node_has_flight(directory, name))
		return false;
	wait->replies.expected++;
	if (await_reply(directory, name, wait, &errmsg))
		wait->replies.saved++;
	else if (wait->on_missing)
		wait->on_missing(name, &errmsg);
	return false;
}

struct snapshot_replies
snapshot_await_replies(const struct trace_dir *directory, unsigned int number, uint64_t timeout,
		       void (*on_missing)(const char *node, const struct errmsg *cause))
{
	struct reply_wait wait = { .number = number,
				   .deadline = clock_now() + timeout,
				   .on_missing = on_missing };

	state_file_each(directory, "live.", await_node, &wait);
	return wait.replies;
}

char *snapshot_node_path(const struct trace_dir *directory, unsigned int number, const char *node)
{
	char *snapshot = snapshot_path(directory->path, number);
	char *path = text_format("%s/%s", snapshot, node);

	free(snapshot);
	return path;
}

char *snapshot_path(const char *parent, unsigned int number)
{
	return text_format("%s/snapshot-%u", parent, number);
}
