/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Opens the traces under a directory. */

#ifndef CTF_OPEN_H
#define CTF_OPEN_H

#include "ctf/trace.h"

/* Returns NULL if nothing there can be read. */
struct ctf_trace *ctf_trace_open(const char *directory, const struct comm *comm,
				 void (*warn)(const char *path, const char *text),
				 struct errmsg *errmsg);
void ctf_trace_close(struct ctf_trace *trace);

#endif /* CTF_OPEN_H */
