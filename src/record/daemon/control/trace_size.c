/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The ring buffers show how much has been written since the last measurement. That spares a shared
 * file system most stat() calls.
 */

#include "config.h"

#include "record/daemon/control/trace_size.h"

#include "record/daemon/lttng/stream_files.h"

uint64_t trace_size_measure(struct trace_size *size, const struct recording *recording)
{
	const struct shm_trace *shm = &recording->sessions.disk.shm;

	size->session = recording->sessions.created_on_disk;
	size->produced = shm_trace_produced(shm);
	size->bytes = stream_files_size_so_far(recording->trace_path) + shm_trace_unconsumed(shm);
	return size->bytes;
}

uint64_t trace_size_estimate(struct trace_size *size, const struct recording *recording,
			     uint64_t exact_from)
{
	const struct shm_trace *shm = &recording->sessions.disk.shm;
	uint64_t bound = size->bytes + shm_trace_produced(shm) - size->produced;

	if (shm->stream_count && size->session == recording->sessions.created_on_disk &&
	    bound < exact_from)
		return bound;
	return trace_size_measure(size, recording);
}

uint64_t trace_size_without_traffic(const struct recording *recording)
{
	return stream_files_size_so_far(recording->trace_path) -
	       stream_files_traffic_size(recording->trace_path);
}
