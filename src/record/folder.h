/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Chooses the folder that a job records in: DIR, or else DIR.2, DIR.3 and so on. */

#ifndef RECORD_FOLDER_H
#define RECORD_FOLDER_H

#include "base/text.h"
#include "record/job.h"

/* Takes the first that holds no other job's trace. Every rank arrives at the same. */
bool folder_claim(struct folder *folder, const char *wanted, const struct job *job,
		  struct problem *problem);

/* Calls `visit` for each that a job has recorded in, until it returns true. */
bool folder_each_run(const char *wanted, bool (*visit)(const struct folder *folder, void *arg),
		     void *arg);

/* Finds the first in which a job is recording now. `option` is what the caller needs of it. */
bool folder_find_live(struct folder *folder, const char *wanted, const char *option,
		      struct problem *problem);

/* Returns true to the first in the job that asks about `topic`; `otherwise` if it cannot tell. */
bool folder_first_to_say(const struct folder *folder, const char *topic, bool otherwise);

#endif /* RECORD_FOLDER_H */
