/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Adds trace classes and data stream files to a struct ctf_trace. ctf_load_traces() does the whole
 * job for a single rank. With several ranks, ctf/partition.c calls the individual steps.
 */

#ifndef CTF_LOADER_H
#define CTF_LOADER_H

#include "ctf/trace.h"

/* Loads every trace under `directory`. Returns false if none is readable. */
bool ctf_load_traces(struct ctf_trace *trace, const char *directory, struct errmsg *errmsg);

/* Set `trace`, and zero the rest. */
struct ctf_loader {
	struct ctf_trace *trace;
	/* For ctf_intern_trace_class(). */
	struct hash_table interned;
	/*
	 * The first unusable path, and its cause. They are reported last: as the error if no trace
	 * was loaded, and otherwise as a warning.
	 */
	char *failed_path;
	struct errmsg failure;
};

/* Every rank calls the next two functions with the same arguments, and only the root warns. */
void ctf_loader_report_error(void *loader, const char *path, const char *cause);

/* Parses metadata, and adds its trace class to the trace. Returns NULL if it is unusable. */
struct ctf_trace_class *ctf_loader_add_metadata(struct ctf_loader *loader, const char *directory,
						const char *metadata, size_t size);

/* Returns the total size of a trace's data stream files, and adds them unless `tc` is NULL. */
uint64_t ctf_add_stream_files(struct ctf_trace *trace, const char *directory,
			      const struct ctf_trace_class *tc);

/* Sets the error message for a directory that contains no trace. */
void ctf_errmsg_no_trace(const char *directory, struct errmsg *errmsg);

/* Reports the first error, and frees the loader's memory. Returns whether any trace was loaded. */
bool ctf_loader_finish(struct ctf_loader *loader, const char *directory, struct errmsg *errmsg);

#endif /* CTF_LOADER_H */
