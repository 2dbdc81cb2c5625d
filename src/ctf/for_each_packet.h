/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Visits all packets of a trace in no particular order, on the reading's threads. */

#ifndef CTF_FOR_EACH_PACKET_H
#define CTF_FOR_EACH_PACKET_H

#include "ctf/cursor.h"

/*
 * Calls `visit` for each packet, with a cursor before its first event record. `parts` is an array
 * with one element of `part_size` bytes for each thread, so `visit` needs no lock. The caller
 * merges the elements afterwards.
 */
void ctf_for_each_packet(struct ctf_reading *reading,
			 void (*visit)(struct ctf_cursor *cursor, void *part), void *parts,
			 size_t part_size);

#endif /* CTF_FOR_EACH_PACKET_H */
