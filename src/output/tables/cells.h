/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Helpers for getters. What the trace does not show has no value, and is never 0. */

#ifndef TABLES_CELLS_H
#define TABLES_CELLS_H

#include "model/runtime/describe.h"
#include "output/format/table.h"

static inline struct ctf_value value_if(bool is_known, struct ctf_value value)
{
	return is_known ? value : (struct ctf_value){ 0 };
}

static inline struct ctf_value value_of_real(double real)
{
	return (struct ctf_value){ .kind = VALUE_REAL, .real = real };
}

/* For a time or a duration that may be NO_TIME. */
static inline struct ctf_value value_of_time(int64_t time)
{
	return value_if(time != NO_TIME, value_signed(time));
}

static inline struct ctf_value value_of_size(uint64_t bytes)
{
	return value_if(bytes != NO_SIZE, value_unsigned(bytes));
}

/* For a rank, a pid or a status, which is negative if it is not known. */
static inline struct ctf_value value_of_number(int64_t number)
{
	return value_if(number >= 0, value_signed(number));
}

/* For a name, which is NULL or empty if it is not known. */
static inline struct ctf_value value_of_name(const char *name)
{
	return value_of_text(name && *name ? name : NULL);
}

static inline struct ctf_value value_of_buffer(struct buffer *buffer)
{
	return (struct ctf_value){ .kind = VALUE_TEXT,
				   .text = buffer_text(buffer),
				   .len = buffer->len };
}

/* For a temporary text. The value points to a copy in `scratch`. */
static inline struct ctf_value value_of_copy(struct buffer *scratch, const char *text)
{
	buffer_put(scratch, text);
	return value_of_buffer(scratch);
}

/* Formats a text in `scratch`, like printf(). */
#define value_printf(scratch, ...) (buffer_format(scratch, __VA_ARGS__), value_of_buffer(scratch))

/* In the functions from here on, the process or the endpoint may be NULL. */

static inline struct ctf_value value_of_rank(const struct process *process)
{
	return value_of_number(process ? process->rank : -1);
}

static inline struct ctf_value endpoint_rank(const struct endpoint *endpoint)
{
	return value_of_rank(endpoint ? process_of(endpoint) : NULL);
}

static inline struct ctf_value endpoint_pid(const struct endpoint *endpoint)
{
	return value_of_number(endpoint ? process_of(endpoint)->pid : -1);
}

static inline struct ctf_value endpoint_host(const struct endpoint *endpoint)
{
	return value_of_name(endpoint ? host_of(endpoint)->name : NULL);
}

static inline struct ctf_value endpoint_nic(const struct endpoint *endpoint)
{
	return value_of_name(endpoint ? endpoint->domain->nic : NULL);
}

/* Such as "rank 3", or "unknown". */
static inline struct ctf_value
endpoint_process(const struct job *job, const struct endpoint *endpoint, struct buffer *scratch)
{
	if (!endpoint)
		return value_of_text("unknown");
	return value_of_copy(scratch, process_text(job, process_of(endpoint)).text);
}

#endif /* TABLES_CELLS_H */
