/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* All CTF traces under one directory, as streams that may each span several files. */

#ifndef CTF_TRACE_H
#define CTF_TRACE_H

#include <stdatomic.h>

#include "base/comm.h"
#include "ctf/layout.h"

struct ctf_file {
	const char *path;
	/* When the trace was opened. What is written later is left out. */
	uint64_t size;
	/* The sizes of the files before it, together. */
	uint64_t base;
	const struct ctf_layout *layout;
	/* From its first packet. */
	uint64_t stream_class, stream_id, begin_cycles;
	bool has_stream_id;
	/* A bit for each kind of damage in it that has been told of. */
	atomic_uint warned;
};

struct ctf_stream {
	/* In order of time. */
	struct ctf_file *files;
	size_t file_count;
};

/* Each member of a team has all layouts and classes, but only its own files and streams. */
struct ctf_trace {
	struct arena arena;
	const struct comm *comm;
	struct ctf_layout **layouts;
	/* Each one's `index` is its place here. */
	const struct ctf_event_class **classes;
	struct ctf_file *files;
	/* Of events with equal times, that of the earlier stream comes first. */
	struct ctf_stream *streams;
	size_t layout_count, class_count, file_count, stream_count;
	uint64_t bytes;
	/* Is told of whatever is left out, from any thread. */
	void (*warn)(const char *path, const char *text);
	atomic_uint warnings;
	/* Of those, the ones that ctf_allreduce_warnings() has brought from other members. */
	unsigned int remote_warnings;
};

void ctf_warn(struct ctf_trace *trace, const char *path, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* All members call this together. */
void ctf_allreduce_warnings(struct ctf_trace *trace);

/* The order of the streams of two layouts, where those are not of one trace. */
int ctf_compare_layouts(const struct ctf_layout *a, const struct ctf_layout *b);

enum ctf_damage {
	CTF_TRUNCATED,
	CTF_BAD_EVENT,
	CTF_BAD_PACKET,
	CTF_BAD_FILE,
};

/* The same, once for each file and kind, however often it is read. */
void ctf_warn_damage(struct ctf_trace *trace, struct ctf_file *file, uint64_t offset,
		     const char *cause, enum ctf_damage damage);

#endif /* CTF_TRACE_H */
