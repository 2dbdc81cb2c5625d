/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Gets the frames of Python from py-spy, if that is installed. */

#ifndef RECORD_DAEMON_STACKS_PYTHON_H
#define RECORD_DAEMON_STACKS_PYTHON_H

#include <jansson.h>

#include "record/daemon/events/code_records.h"
#include "record/daemon/stacks/sample.h"

/* Returns py-spy's list of threads, or NULL. It takes until `deadline` at most, by clock_now(). */
json_t *python_dump(const struct sampled_process *process, uint64_t deadline);

/* Returns how many frames of one thread it has stored, innermost first. They point into `dump`. */
size_t python_frames(const json_t *dump, pid_t inner_tid, bool is_main, struct frame_record *frames,
		     size_t capacity);

#endif /* RECORD_DAEMON_STACKS_PYTHON_H */
