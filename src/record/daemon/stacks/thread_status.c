/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Parses the files status, stat and syscall of /proc/PID/task/TID. */

#include "config.h"

#include "record/daemon/stacks/thread_status.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

int thread_file_read(struct thread_id id, const char *name, char *text, size_t size)
{
	char *path = text_format("/proc/%d/task/%d/%s", id.pid, id.tid, name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t len = fd < 0 ? -1 : read(fd, text, size - 1);
	int error = len < 0 ? errno : 0;

	text[len < 0 ? 0 : len] = '\0';
	if (fd >= 0)
		close(fd);
	free(path);
	return error;
}

/* Returns the last number of the line that starts with `key`, or `otherwise`. */
static uint64_t last_number(const char *text, const char *key, uint64_t otherwise)
{
	const char *line = strstr(text, key);

	return line ? strtoull((char *)memrchr(line, '\t', strchrnul(line + 1, '\n') - line) ?: "",
			       NULL, 10) :
		      otherwise;
}

bool thread_status_read(struct thread_id id, struct thread_status *status)
{
	/* The list of groups can make the file long. */
	static char text[1 << 16];
	const char *name, *after_name;
	uint64_t user, system;

	thread_file_read(id, "stat", text, sizeof(text));
	name = strchr(text, '(');
	after_name = strrchr(text, ')');
	if (!name || !after_name ||
	    sscanf(after_name, ") %c %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %" SCNu64 " %" SCNu64,
		   &status->state, &user, &system) != 3)
		return false;
	snprintf(status->name, sizeof(status->name), "%.*s", (int)(after_name - name - 1),
		 name + 1);
	status->ticks = user + system;
	status->user_ticks = user;
	if (thread_file_read(id, "status", text, sizeof(text)))
		return false;
	status->inner_tid = last_number(text, "\nNSpid:", id.tid);
	status->waits = last_number(text, "\nvoluntary_ctxt_switches:", 0);
	status->preemptions = last_number(text, "\nnonvoluntary_ctxt_switches:", 0);
	return status->state != 'Z' && status->state != 'X';
}

/* The line has the number, then six arguments unless the number is -1, and then sp and pc. */
int thread_blocked_call(struct thread_id id, struct blocked_call *call)
{
	char text[256], *at;
	int error = thread_file_read(id, "syscall", text, sizeof(text));

	*call = (struct blocked_call){ .number = strtol(text, &at, 10) };
	if (error || at == text)
		return error ?: EAGAIN;
	for (size_t i = 0; call->number >= 0 && i < COUNT_OF(call->arguments); i++)
		call->arguments[i] = strtoull(at, &at, 16);
	call->sp = strtoull(at, &at, 16);
	call->pc = strtoull(at, &at, 16);
	return call->pc ? 0 : ESRCH;
}
