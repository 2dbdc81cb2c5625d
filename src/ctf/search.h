/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the traces under a folder. */

#ifndef CTF_SEARCH_H
#define CTF_SEARCH_H

#include "ctf/trace.h"

/* Adds their layouts and files to `trace`. Returns false if there is none that can be read. */
bool ctf_search(struct ctf_trace *trace, const char *folder, struct problem *problem);

#endif /* CTF_SEARCH_H */
