/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The files that LTTng has written under a directory, read no deeper than their packets' headers.
 */

#ifndef RECORD_DAEMON_LTTNG_STREAM_FILES_H
#define RECORD_DAEMON_LTTNG_STREAM_FILES_H

#include <stdbool.h>
#include <stdint.h>

struct stream_summary {
	/* Events that LTTng discarded. */
	uint64_t lost_events;
	/* Streams that are left; that end before the session did. */
	unsigned int kept, truncated;
	/* The traffic's channel is not empty. */
	bool has_traffic;
	/* A ring of another channel had forgotten its first events. */
	bool setup_overwritten;
};

/* Whether a stream's file of that name belongs to the traffic's channel. */
bool stream_file_is_traffic(const char *name);

/* Of all files. */
uint64_t stream_files_size(const char *directory);

/* While LTTng writes. Leaves out the one empty packet of each idle CPU, which is removed later. */
uint64_t stream_files_size_so_far(const char *directory);

/* The same for the traffic's channel alone. */
uint64_t stream_files_traffic_size(const char *directory);

/* Sets room aside, so that the metadata is whole even if the disk fills. */
void stream_files_reserve_metadata(const char *directory);

/* Returns once LTTng's consumer has closed the files of a session that has ended, and frees that
 * room. */
void stream_files_await_writers(const char *directory);

/*
 * Once LTTng has let go: removes any packet that is not whole, for which a reader would
 * reject the whole trace, and the streams of idle CPUs, each of which costs it a descriptor.
 * `stopped` is when the session stopped, in the trace's clock, or 0.
 */
struct stream_summary stream_files_repair(const char *directory, uint64_t stop_time);

/*
 * Removes the latest `excess` bytes of traffic from streams that have been mended. Returns the time
 * before which every CPU still has all of it, or UINT64_MAX if no event was removed.
 */
uint64_t stream_files_trim(const char *directory, uint64_t excess);

#endif /* RECORD_DAEMON_LTTNG_STREAM_FILES_H */
