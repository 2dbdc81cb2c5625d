/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The files that ask for a snapshot, and those that answer. */

#include "config.h"

#include "record/protocol/snapshot_request.h"

#include <stdlib.h>
#include <unistd.h>

#include "record/protocol/state_file.h"

/* A file is created first and written next. */
#define WRITING_TIME (50 * MILLISECOND)

const struct reason_text reason_texts[REASONS] = {
	[REASON_UNKNOWN] = { "unknown", "for a reason that was lost" },
	[REASON_REQUEST] = { "request", "on request" },
	[REASON_ERROR] = { "error", "at the first error completion" },
	[REASON_STALL] = { "stall", "on a stall" },
	[REASON_SIGNAL] = { "signal", "when the job was told to end" },
	[REASON_CRASH] = { "crash", "when a process was killed or crashed" },
	[REASON_FAILURE] = { "failure", "when the job failed" },
	[REASON_END] = { "end", "when the job ended" },
};

static struct state_file request_file(const struct directory *directory, unsigned int number)
{
	return state_file(directory, "snapshot.%u", number);
}

static struct state_file answer_file(const struct directory *directory, unsigned int number,
				     const char *node, bool saved)
{
	return state_file(directory, "%ssaved.%u.%s", saved ? "" : "un", number, node);
}

static bool read_patiently(struct state_file file, void *content, size_t size)
{
	if (state_read(file, content, size))
		return true;
	clock_sleep(WRITING_TIME);
	return state_read(file, content, size);
}

unsigned int requests_count(const struct directory *directory)
{
	unsigned int count = 0;

	while (state_exists(directory, request_file(directory, count + 1)))
		count++;
	return count;
}

bool request_post(const struct directory *directory, unsigned int number,
		  const struct request *request)
{
	return state_create(request_file(directory, number), request, sizeof(*request));
}

bool request_read(const struct directory *directory, unsigned int number, struct request *request)
{
	if (!state_exists(directory, request_file(directory, number)))
		return false;
	read_patiently(request_file(directory, number), request, sizeof(*request));
	if (request->reason >= REASONS)
		request->reason = REASON_UNKNOWN;
	request->node[sizeof(request->node) - 1] = '\0';
	return true;
}

void request_answer(const struct directory *directory, unsigned int number, const char *node,
		    const struct errmsg *errmsg)
{
	state_create(answer_file(directory, number, node, !errmsg), errmsg,
		     errmsg ? sizeof(*errmsg) : 0);
}

enum answer request_answer_of(const struct directory *directory, unsigned int number,
			      const char *node, struct errmsg *errmsg)
{
	struct state_file failure = answer_file(directory, number, node, false);

	if (state_exists(directory, answer_file(directory, number, node, true)))
		return ANSWER_SAVED;
	if (access(failure.path, F_OK))
		return ANSWER_NONE;
	if (!read_patiently(failure, errmsg, sizeof(*errmsg)))
		errmsg_set(errmsg, "it cannot write in the directory: is the disk full?");
	errmsg->text[sizeof(errmsg->text) - 1] = '\0';
	return ANSWER_FAILED;
}

char *request_node_path(const struct directory *directory, unsigned int number, const char *node)
{
	char *snapshot = request_directory(directory->path, number);
	char *path = text_format("%s/%s", snapshot, node);

	free(snapshot);
	return path;
}

char *request_directory(const char *parent, unsigned int number)
{
	return text_format("%s/snapshot-%u", parent, number);
}
