/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Opens all CTF traces under a directory for reading. */

#ifndef CTF_OPEN_H
#define CTF_OPEN_H

#include "ctf/trace.h"

/*
 * Collective. Returns NULL if the directory has no readable trace. `warn` reports skipped data, now
 * and during later passes.
 */
struct ctf_trace *ctf_trace_open(const char *directory, const struct comm *comm,
				 void (*warn)(const char *path, const char *text),
				 struct errmsg *errmsg);
void ctf_trace_close(struct ctf_trace *trace);

#endif /* CTF_OPEN_H */
