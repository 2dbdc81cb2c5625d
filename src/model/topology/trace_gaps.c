/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The headers of CTF packets show all that is needed, so no event is decoded. */

#include "config.h"

#include "model/topology/trace_gaps.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"

struct gap_search {
	struct job *job;
	struct host *host;
	struct ctf_reading reading;
};

static int by_begin(const void *left, const void *right)
{
	return COMPARE(((const struct span *)left)->begin, ((const struct span *)right)->begin);
}

size_t trace_gaps_merge(struct span *gaps, size_t count)
{
	size_t kept = 0;

	if (count)
		qsort(gaps, count, sizeof(*gaps), by_begin);
	for_each(gap, gaps, count) {
		if (kept && gap->begin <= gaps[kept - 1].end)
			gaps[kept - 1].end = MAX(gaps[kept - 1].end, gap->end);
		else
			gaps[kept++] = *gap;
	}
	return kept;
}

bool trace_gaps_overlap(const struct span *gaps, size_t count, struct span span)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (gaps[middle].end < span.begin)
			low = middle + 1;
		else
			high = middle;
	}
	return low < count && gaps[low].begin <= span.end;
}

static void add_gap(struct gap_search *search, int64_t begin, int64_t end)
{
	struct host *host = search->host;

	*arena_push(&search->job->arena, host->gaps, host->gap_count) =
		(struct span){ time_clamp(begin), time_clamp(end) };
}

static void on_loss(void *search, const struct ctf_loss *loss)
{
	add_gap(search, loss->begin, loss->end);
}

/* Returns when the stream's last packet ends, or TIME_MAX if it has none. */
static int64_t read_stream(struct gap_search *search, const struct ctf_stream *stream)
{
	struct ctf_packet_iter iter = { .reading = &search->reading, .stream = stream };
	const uint64_t *roles = iter.buffer.roles.values;
	int64_t end = TIME_MAX;
	struct ctf_packet packet;

	for (bool is_first = true; ctf_packet_iter_next(&iter, &packet); is_first = false) {
		const struct ctf_clock_class *clock =
			packet.file->trace_class->stream_classes->clock_class;

		if (!clock)
			continue;
		/* A flight recorder has overwritten the packets before this one. */
		if (is_first && roles[CTF_ROLE_PACKET_SEQ_NUM])
			add_gap(search, 0, ctf_clock_ns(clock, roles[CTF_ROLE_TIMESTAMP]));
		end = ctf_clock_ns(clock,
				   MAX(roles[CTF_ROLE_TIMESTAMP], roles[CTF_ROLE_END_TIMESTAMP]));
	}
	ctf_packet_buffer_free(&iter.buffer);
	return end;
}

static void find_host_gaps(struct gap_search *search)
{
	struct host *host = search->host;
	int64_t end = TIME_MAX;

	/* Only the state of idle endpoints is kept across a size limit, so earlier losses do not
	 * count. */
	search->reading.begin = host->limit_time ?: INT64_MIN;
	for (size_t i = 0; i < host->stream_count; i++) {
		int64_t stream_end = read_stream(search, host->streams[i]);

		end = MIN(end, stream_end);
	}
	if (host->window_opened)
		add_gap(search, 0, host->window_opened);
	if (host->window_closed)
		add_gap(search, host->window_closed, TIME_MAX);
	if (host->has_reached_limit)
		add_gap(search, host->complete_until, TIME_MAX);
	/* A recorder that was killed has left what each buffer held until then unwritten. */
	if (host->snapshot_time || (host->has_recorder && !host->has_ended))
		add_gap(search, host->snapshot_time ?: end, TIME_MAX);
	host->gap_count = trace_gaps_merge(host->gaps, host->gap_count);
}

static void pack_gaps(struct packer *packer, void *arg)
{
	struct job *job = arg;
	unsigned int rank = pack_number(packer, job->trace->comm->rank);

	for_each(host, job->hosts, job->host_count) {
		if (host->reader_rank != rank)
			continue;
		pack_value(packer, host->gap_count);
		pack_array(packer, host->gaps, host->gap_count);
	}
}

static bool has_unplaced_losses(const struct job *job)
{
	for_each(omission, job->omissions.each, job->omissions.count)
		if (omission->kind == OMITTED_BY_FILTER || omission->kind == OMITTED_ADDRESSES ||
		    omission->kind == OMITTED_SETUP)
			return true;
	/* A session of the user's own may have been stopped, or have had a filter. */
	for_each(host, job->hosts, job->host_count)
		if (!host->has_recorder || host->lacks_setup)
			return true;
	return job->trace->warnings;
}

bool trace_gaps_find(struct job *job)
{
	struct gap_search search = { .job = job, .reading = CTF_READ_ALL(job->trace) };

	search.reading.on_loss = on_loss;
	search.reading.loss_arg = &search;
	for_each(host, job->hosts, job->host_count) {
		search.host = host;
		if (job_reads_host(job, host))
			find_host_gaps(&search);
	}
	comm_allgather(job->trace->comm, &job->arena, pack_gaps, job);
	ctf_allreduce_losses(&search.reading);
	job->has_unplaced_losses = has_unplaced_losses(job);
	return search.reading.lost_events || search.reading.lost_packets || job->trace->warnings;
}
