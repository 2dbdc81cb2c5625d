/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Chooses the directory that a job records in: DIR, or else DIR.2, DIR.3 and so on. */

#ifndef RECORD_CLIENT_OUTPUT_DIR_H
#define RECORD_CLIENT_OUTPUT_DIR_H

#include "base/text.h"
#include "record/client/job_identity.h"

/* Takes the first that holds no other job's trace. Every rank arrives at the same. */
bool output_dir_claim(struct trace_dir *directory, const char *output,
		      const struct job_identity *job, struct errmsg *errmsg);

/* Calls `visit` for each that a job has recorded in, until it returns true. */
bool output_dir_each_run(const char *output,
			 bool (*visit)(const struct trace_dir *directory, void *arg), void *arg);

/* Finds the first in which a job is recording now. `option` is what the caller needs of it. */
bool output_dir_find_live(struct trace_dir *directory, const char *output, const char *option,
			  struct errmsg *errmsg);

/* Returns true to the first in the job that asks about `topic`; `otherwise` if it cannot tell. */
bool output_dir_claim_message(const struct trace_dir *directory, const char *topic, bool fallback);

#endif /* RECORD_CLIENT_OUTPUT_DIR_H */
