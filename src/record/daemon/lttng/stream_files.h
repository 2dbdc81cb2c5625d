/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Measures, repairs and trims the CTF stream files that LTTng has written under a directory. It
 * reads only the packets' headers.
 */

#ifndef RECORD_DAEMON_LTTNG_STREAM_FILES_H
#define RECORD_DAEMON_LTTNG_STREAM_FILES_H

#include <stdbool.h>
#include <stdint.h>

struct stream_summary {
	/* Events that LTTng discarded. */
	uint64_t lost_events;
	/* How many stream files are left after the repair. */
	unsigned int kept;
	/* How many streams end before the session did. */
	unsigned int truncated;
	/* The traffic channel has at least one event. */
	bool has_traffic;
	/* A channel other than the traffic channel has overwritten or discarded events. */
	bool setup_overwritten;
};

/* Whether a stream file of this name belongs to the traffic channel. */
bool stream_file_is_traffic(const char *name);

/* Returns the bytes of all files. */
uint64_t stream_files_size(const char *directory);

/*
 * Returns the bytes while LTTng still writes. Leaves out the single empty packet of each idle CPU,
 * which the repair removes later.
 */
uint64_t stream_files_size_so_far(const char *directory);

/* As stream_files_size_so_far(), for the traffic channel alone. */
uint64_t stream_files_traffic_size(const char *directory);

/* Allocates disk space in advance, so that the metadata is complete even if the disk fills. */
void stream_files_reserve_metadata(const char *directory);

/*
 * Waits until LTTng's consumer has closed the files of an ended session. Also frees the space that
 * was reserved for the metadata.
 */
void stream_files_await_writers(const char *directory);

/*
 * Call once the session has ended. Removes any partial packet, for which a reader would reject the
 * whole trace. Also removes the streams of idle CPUs, each of which costs a reader a descriptor.
 * `stop_time` is when the session stopped, in the trace's clock, or 0.
 */
struct stream_summary stream_files_repair(const char *directory, uint64_t stop_time);

/*
 * Removes the latest `excess` bytes of traffic from repaired streams. Returns the time before which
 * every CPU still has all its traffic, or UINT64_MAX if no event was removed.
 */
uint64_t stream_files_trim(const char *directory, uint64_t excess);

#endif /* RECORD_DAEMON_LTTNG_STREAM_FILES_H */
