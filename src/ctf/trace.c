/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Warnings about a trace, and the order of its trace classes. */

#include "config.h"

#include "ctf/trace.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/compare.h"

void ctf_warn(struct ctf_trace *trace, const char *path, const char *format, ...)
{
	struct errmsg errmsg;
	va_list args;

	va_start(args, format);
	vsnprintf(errmsg.text, sizeof(errmsg.text), format, args);
	va_end(args);
	trace->warnings++;
	trace->warn(path, errmsg.text);
}

void ctf_allreduce_warnings(struct ctf_trace *trace)
{
	unsigned int local = trace->warnings - trace->remote_warnings;

	trace->warnings = comm_sum(trace->comm, local);
	trace->remote_warnings = trace->warnings - local;
}

void ctf_warn_damage(struct ctf_trace *trace, struct ctf_file *file, uint64_t offset,
		     const char *cause, enum ctf_damage damage)
{
	static const char *const effects[] = {
		[CTF_TRUNCATED] = "every whole event before is read",
		[CTF_BAD_EVENT] = "the rest of the packet is left out",
		[CTF_BAD_PACKET] = "the rest of the file is left out",
		[CTF_BAD_FILE] = "the file is left out",
	};

	if (!(atomic_fetch_or(&file->warned, 1U << damage) & 1U << damage))
		ctf_warn(trace, file->path, "at byte %" PRIu64 ": %s; %s", offset, cause,
			 effects[damage]);
}

/* Machines that were started from one image can give their traces one UUID. */
static int compare_hosts(const struct ctf_trace_class *a, const struct ctf_trace_class *b)
{
	return a == b ? 0 : strcmp(ctf_host_name(a), ctf_host_name(b));
}

/* Rotation and snapshots give one trace several directories, each with the same UUID. */
int ctf_trace_class_compare(const struct ctf_trace_class *a, const struct ctf_trace_class *b)
{
	return memcmp(a->uuid, b->uuid, sizeof(a->uuid)) ?:
		       a->has_uuid			 ? compare_hosts(a, b) :
							   COMPARE(a->index, b->index);
}
