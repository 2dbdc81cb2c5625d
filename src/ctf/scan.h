/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A trace's events in no order, on all of a reading's threads. */

#ifndef CTF_SCAN_H
#define CTF_SCAN_H

#include "ctf/cursor.h"

/*
 * Calls `visit` for each packet, with a cursor that is before its first event. `parts` is an array
 * of one `part_size` for each thread, so that they share nothing. The caller merges them
 * afterwards.
 */
void ctf_scan(struct ctf_reading *reading, void (*visit)(struct ctf_cursor *cursor, void *part),
	      void *parts, size_t part_size);

#endif /* CTF_SCAN_H */
