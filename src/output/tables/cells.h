/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The model's figures as cells of a table. What is unknown has no value, and is never 0. */

#ifndef TABLES_CELLS_H
#define TABLES_CELLS_H

#include "ctf/value.h"
#include "model/topology/job.h"

static inline struct ctf_value value_if(bool known, struct ctf_value value)
{
	return known ? value : (struct ctf_value){ 0 };
}

static inline struct ctf_value value_of_time(int64_t time)
{
	return value_if(time != NO_TIME, value_signed(time));
}

static inline struct ctf_value value_of_size(uint64_t bytes)
{
	return value_if(bytes != NO_SIZE, value_unsigned(bytes));
}

/* Of a rank, a pid or a status. */
static inline struct ctf_value value_of_number(int64_t number)
{
	return value_if(number >= 0, value_signed(number));
}

static inline struct ctf_value value_of_name(const char *name)
{
	return value_of_text(name && *name ? name : NULL);
}

/* `process` may be NULL. */
static inline struct ctf_value value_of_rank(const struct process *process)
{
	return value_of_number(process ? process->rank : -1);
}

static inline const char *software_as_json(const struct job *job)
{
	return job->is_software ? "true" : job->enabled.domains ? "false" : "null";
}

#endif /* TABLES_CELLS_H */
