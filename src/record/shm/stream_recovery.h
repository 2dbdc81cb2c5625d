/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Writes what LTTng's consumer has not taken from a ring buffer into a CTF stream file. */

#ifndef RECORD_SHM_STREAM_RECOVERY_H
#define RECORD_SHM_STREAM_RECOVERY_H

#include "ctf/trace_class.h"
#include "record/shm/ring_buffer.h"

/*
 * Appends at most the latest `subbuffer_count` sub-buffers to the stream file at `path`, which need
 * not exist. Wherever events are missing, the packets' sequence numbers skip one, which readers
 * report as a discarded packet. Unless `lost_until` is 0, the stream ends with such a loss, which
 * lasts until that time in the trace's clock.
 *
 * Returns false, with errno set, if the file cannot be written.
 */
bool stream_recovery_append(const struct ring_buffer *ring,
			    const struct ctf_trace_class *trace_class, const char *path,
			    uint64_t subbuffer_count, uint64_t lost_until);

#endif /* RECORD_SHM_STREAM_RECOVERY_H */
