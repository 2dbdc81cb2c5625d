/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Merges data streams into one sequence of event records in time order, like Babeltrace's muxer. If
 * time goes backwards within a data stream, it does so in the result too.
 */

#ifndef CTF_MERGE_H
#define CTF_MERGE_H

#include "ctf/cursor.h"

/* Merges all data streams of the reading's trace. */
struct ctf_merge *ctf_merge_open(struct ctf_reading *reading);

/* Like ctf_merge_open(), for one of `concurrent` merges that divide the memory budget. */
struct ctf_merge *ctf_merge_open_concurrent(struct ctf_reading *reading, unsigned int concurrent);

/*
 * Like ctf_merge_open_concurrent(), for the given data streams only. The reading must have a
 * `wanted` array, and a data stream whose class has no wanted event class is not read at all.
 */
struct ctf_merge *ctf_merge_open_streams(struct ctf_reading *reading,
					 const struct ctf_stream **streams, size_t count,
					 size_t concurrent);

/* Returns the next event record, which is valid until the next call, or NULL at the end. */
const struct ctf_event *ctf_merge_next(struct ctf_merge *merge);

void ctf_merge_close(struct ctf_merge *merge);

#endif /* CTF_MERGE_H */
