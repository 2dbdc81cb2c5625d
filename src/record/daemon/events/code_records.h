/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The contents of the events about stacks and symbols. docs/reference/events.md has the fields. */

#ifndef RECORD_DAEMON_EVENTS_CODE_RECORDS_H
#define RECORD_DAEMON_EVENTS_CODE_RECORDS_H

#include <stdint.h>
#include <sys/types.h>

/* No text in this file is NULL. */
struct symbol_record {
	const char *binary, *build_id, *function;
	uint64_t size, offset;
};

struct frame_record {
	uint64_t address;
	const char *function, *file;
	unsigned int line;
};

struct thread_record {
	/* As the process sees it. */
	pid_t tid;
	const char *name, *state, *wchan, *missing;
	struct frame_record *frames;
	size_t frame_count;
};

/* The stacks of all threads of a process. Times are in the trace's clock. */
struct stacks_record {
	uint64_t time, since;
	const char *reason;
	struct thread_record *threads;
	size_t thread_count;
};

#endif /* RECORD_DAEMON_EVENTS_CODE_RECORDS_H */
