/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Chooses the directory that a job records in: DIR, or else DIR.2, DIR.3 and so on. Each function's
 * `output` is DIR, as the user gave it.
 */

#ifndef RECORD_CLIENT_OUTPUT_DIR_H
#define RECORD_CLIENT_OUTPUT_DIR_H

#include "base/text.h"
#include "record/client/job_identity.h"

/* Takes the first directory that holds no other job's trace. Every rank gets the same one. */
bool output_dir_claim(struct trace_dir *directory, const char *output,
		      const struct job_identity *job, struct errmsg *errmsg);

/* Calls `visit` for each of the directories that a job has recorded in, until it returns true. */
bool output_dir_each_run(const char *output,
			 bool (*visit)(const struct trace_dir *directory, void *arg), void *arg);

/*
 * Finds the first directory in which a job is recording now. `option` is the option of `record`
 * that the caller needs; it appears only in the error message.
 */
bool output_dir_find_live(struct trace_dir *directory, const char *output, const char *option,
			  struct errmsg *errmsg);

/*
 * Has a message printed once for the whole job. Returns true only to the first process that asks
 * about `topic`, and `fallback` if the state directory cannot be written.
 */
bool output_dir_claim_message(const struct trace_dir *directory, const char *topic, bool fallback);

#endif /* RECORD_CLIENT_OUTPUT_DIR_H */
