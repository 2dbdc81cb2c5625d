/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A trace belongs to the host that has its host name and, within a second, its clock's origin. */

#include "config.h"

#include "model/clock/trace_clocks.h"

#include "base/clock.h"

static int64_t origin_of(const struct ctf_trace_class *trace_class)
{
	return trace_class->stream_class_count && trace_class->stream_classes->clock_class ?
		       trace_class->stream_classes->clock_class->origin_ns :
		       0;
}

static const struct host *find_host(const struct job *job,
				    const struct ctf_trace_class *trace_class)
{
	const char *name = ctf_host_name(trace_class);

	for_each(host, job->hosts, job->host_count)
		if (!strcmp(host->name, name) &&
		    (uint64_t)origin_of(trace_class) - host->origin + SECOND <= 2 * SECOND)
			return host;
	return NULL;
}

/*
 * All sessions of a host read the same monotonic clock, but each measures that clock's origin for
 * itself. A kernel trace is given the origin that the job's session measured.
 */
static struct trace_clock find_clock(const struct clocks *clocks,
				     const struct ctf_trace_class *trace_class)
{
	struct trace_clock result = { .host = find_host(clocks->job, trace_class) };

	if (!result.host)
		return result;
	result.clock = clocks->each[result.host->number];
	if (!strcmp(ctf_env_get(trace_class, "domain") ?: "", "kernel")) {
		int64_t origin_error = origin_of(trace_class) - result.host->origin;

		result.clock.offset -= origin_error;
		result.clock.at += origin_error;
	}
	return result;
}

struct trace_clock *trace_clocks_find(const struct clocks *clocks)
{
	const struct ctf_trace *trace = clocks->job->trace;
	struct trace_clock *each = memory_zalloc(trace->trace_class_count, sizeof(*each));

	for_each(trace_class, trace->trace_classes, trace->trace_class_count)
		each[(*trace_class)->index] = find_clock(clocks, *trace_class);
	return each;
}
