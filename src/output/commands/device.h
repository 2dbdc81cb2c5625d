/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The key of JSON that says whether a job ran on the software device. */

#ifndef COMMANDS_DEVICE_H
#define COMMANDS_DEVICE_H

#include "model/topology/job.h"
#include "output/format/json.h"

/* The value is null if the trace does not say. */
static inline void put_software(struct json *json, const char *key, const struct job *job)
{
	const char *value = job->is_software ? "true" : job->enabled.domains ? "false" : "null";

	json_key(json, key);
	json_raw(json, value, strlen(value));
}

#endif /* COMMANDS_DEVICE_H */
