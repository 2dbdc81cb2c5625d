/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A trace's events in order of time. Where a stream's own time goes back, so does this. */

#ifndef CTF_MERGE_H
#define CTF_MERGE_H

#include "ctf/cursor.h"

struct ctf_merge *ctf_merge_open(struct ctf_reading *reading);

/* The same for one of `parts` that are open together, and share the memory of one. */
struct ctf_merge *ctf_merge_share(struct ctf_reading *reading, unsigned int concurrent);

/* The same for some of the streams. Those whose channel has no wanted event are not read at all. */
struct ctf_merge *ctf_merge_some(struct ctf_reading *reading, const struct ctf_stream **streams,
				 size_t count, size_t concurrent);

/* Returns NULL after the last. An event lasts until the next call. */
const struct ctf_event *ctf_merge_next(struct ctf_merge *merge);

void ctf_merge_close(struct ctf_merge *merge);

#endif /* CTF_MERGE_H */
