/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Fills in a trace's layouts and files from what is found under a directory. */

#ifndef CTF_LOADER_H
#define CTF_LOADER_H

#include "ctf/trace.h"

/* Returns false if no trace there can be read. */
bool ctf_load_traces(struct ctf_trace *trace, const char *directory, struct errmsg *errmsg);

/* Its steps, for a team. Set the first. */
struct ctf_loader {
	struct ctf_trace *trace;
	struct hash_table interned;
	/*
	 * What could not be used. The first is told of last, since it may be all there is to say.
	 */
	char *failed_path;
	struct errmsg failure;
};

/* Each member takes these two with the same arguments, and the leader tells of faults. */
void ctf_loader_report_error(void *loader, const char *path, const char *cause);
/* Returns NULL if it cannot be used. */
struct ctf_layout *ctf_loader_add_metadata(struct ctf_loader *loader, const char *directory,
					   const char *metadata, size_t size);

/* Adds the directory's streams to the trace, unless `layout` is NULL. Returns their size. */
uint64_t ctf_add_stream_files(struct ctf_trace *trace, const char *directory,
			      const struct ctf_layout *tc);

void ctf_errmsg_no_trace(const char *directory, struct errmsg *errmsg);

bool ctf_loader_finish(struct ctf_loader *loader, const char *directory, struct errmsg *errmsg);

#endif /* CTF_LOADER_H */
