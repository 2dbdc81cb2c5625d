/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Buffers are per user, and only our own user's processes can join, so a session has one trace. */

#include "config.h"

#include "record/shm/shm_trace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "ctf/discover.h"
#include "ctf/metadata.h"
#include "record/protocol/disk.h"
#include "record/shm/buffer_plan.h"
#include "record/shm/stream_recovery.h"

struct shm_search {
	struct shm_trace *trace;
	const char *shm_path;
};

static void add_stream(struct shm_trace *trace, const char *directory, const char *name)
{
	char *path = text_format("%s/%s", directory, name);
	struct shm_stream stream = { 0 };

	if (ring_buffer_map(&stream.ring, path)) {
		stream.name = text_format("%s", name);
		trace->streams =
			memory_resize(trace->streams, trace->stream_count + 1, sizeof(stream));
		trace->streams[trace->stream_count++] = stream;
	}
	free(path);
}

static bool open_if_has_buffers(void *arg, const char *directory)
{
	const struct shm_search *search = arg;
	struct shm_trace *trace = search->trace;
	char *metadata = text_format("%s/" CTF_METADATA, directory);
	struct dirent **entries = NULL;
	int count = ctf_list_directory(directory, &entries);

	for (int i = 0; i < count; i++) {
		add_stream(trace, directory, entries[i]->d_name);
		free(entries[i]);
	}
	if (trace->stream_count) {
		trace->subdirectory = text_format("%s", directory + strlen(search->shm_path) + 1);
		trace->metadata_fd = open(metadata, O_RDONLY | O_CLOEXEC);
	}
	free(entries);
	free(metadata);
	return !trace->stream_count;
}

void shm_trace_open(struct shm_trace *trace, const char *shm_path)
{
	struct shm_search search = { trace, shm_path };
	struct errmsg errmsg;

	*trace = (struct shm_trace){ 0 };
	ctf_discover_traces(&(struct ctf_discovery){ open_if_has_buffers, .arg = &search },
			    shm_path, &errmsg);
}

void shm_trace_close(struct shm_trace *trace)
{
	for_each(stream, trace->streams, trace->stream_count) {
		ring_buffer_unmap(&stream->ring);
		free(stream->name);
	}
	if (trace->stream_count)
		close(trace->metadata_fd);
	free(trace->streams);
	free(trace->subdirectory);
	*trace = (struct shm_trace){ 0 };
}

void shm_trace_unlink(const struct shm_trace *trace, const char *shm_path)
{
	for_each(stream, trace->streams, trace->stream_count) {
		char *path = text_format("%s/%s/%s", shm_path, trace->subdirectory, stream->name);

		unlink(path);
		free(path);
	}
}

static void link_file(const char *from, const char *to, const char *name)
{
	char *old = text_format("%s/%s", from, name), *new = text_format("%s/%s", to, name);

	(void)!link(old, new);
	free(new);
	free(old);
}

void shm_trace_link(const struct shm_trace *trace, const char *shm_path, const char *link_path)
{
	char *from, *to;

	if (!trace->stream_count)
		return;
	from = text_format("%s/%s", shm_path, trace->subdirectory);
	to = text_format("%s/%s", link_path, trace->subdirectory);
	disk_make_directories(to);
	link_file(from, to, CTF_METADATA);
	for_each(stream, trace->streams, trace->stream_count)
		link_file(from, to, stream->name);
	free(to);
	free(from);
}

uint64_t shm_trace_produced(const struct shm_trace *trace)
{
	uint64_t bytes = 0;

	for_each(stream, trace->streams, trace->stream_count)
		bytes += ring_buffer_produced(&stream->ring);
	return bytes;
}

uint64_t shm_trace_unconsumed(const struct shm_trace *trace)
{
	uint64_t bytes = 0;

	for_each(stream, trace->streams, trace->stream_count) {
		uint64_t size =
			ring_buffer_size_from(&stream->ring, ring_buffer_consumed(&stream->ring));

		bytes += size > (uint64_t)sysconf(_SC_PAGESIZE) ? size : 0;
	}
	return bytes;
}

static bool latest_subbuffers_fit(const struct shm_trace *trace, uint64_t subbuffers,
				  uint64_t bytes)
{
	uint64_t size = 0;

	for_each(stream, trace->streams, trace->stream_count)
		size += ring_buffer_size_from(&stream->ring,
					      ring_buffer_latest(&stream->ring, subbuffers));
	return size <= bytes;
}

uint64_t shm_trace_subbuffers_within(const struct shm_trace *trace, uint64_t bytes)
{
	uint64_t subbuffers = 1;

	if (latest_subbuffers_fit(trace, UINT64_MAX, bytes))
		return UINT64_MAX;
	for (uint64_t step = SUBBUFFERS_MAX / 2; step; step /= 2)
		subbuffers += latest_subbuffers_fit(trace, subbuffers + step, bytes) ? step : 0;
	return subbuffers;
}

uint64_t shm_trace_nominal_size(const struct shm_trace *trace, uint64_t subbuffers)
{
	uint64_t size = 0;

	for_each(stream, trace->streams, trace->stream_count)
		size += MIN(subbuffers, stream->ring.subbuffer_count) * stream->ring.subbuffer_size;
	return size;
}

uint64_t shm_trace_metadata_size(const struct shm_trace *trace)
{
	struct stat file;

	return trace->stream_count && !fstat(trace->metadata_fd, &file) ? file.st_size : 0;
}

unsigned int shm_trace_find_stalled(struct shm_trace *trace, uint64_t timeout)
{
	uint64_t deadline = clock_now() + timeout;
	unsigned int found = 0;

	for_each(stream, trace->streams, trace->stream_count) {
		uint64_t position = 0, end = ring_buffer_produced(&stream->ring);

		/* A live writer needs CPU time to finish, so every buffer gets a few attempts. */
		for (unsigned int attempts = 0;; attempts++) {
			position = ring_buffer_find_unfinished(&stream->ring, position, end);
			if (position >= end || !timeout || (attempts > 2 && clock_now() > deadline))
				break;
			clock_sleep(attempts ? MILLISECOND : 0);
		}
		stream->is_stalled = position < end;
		found += stream->is_stalled;
	}
	return found;
}

/*
 * Returns NULL if the metadata cannot be used. Otherwise the caller frees the result and `*text`.
 */
static struct ctf_trace_class *read_metadata(const struct shm_trace *trace, char **text,
					     size_t *size, struct errmsg *errmsg)
{
	struct ctf_trace_class *trace_class;
	ssize_t got;
	bool cut;

	*size = shm_trace_metadata_size(trace);
	*text = memory_resize(NULL, *size + 1, 1);
	got = *size ? pread(trace->metadata_fd, *text, *size, 0) : 0;
	*size = got > 0 ? got : 0;
	trace_class = ctf_metadata_parse(*text, *size, &cut, errmsg);
	if (!trace_class)
		free(*text);
	return trace_class;
}

void shm_trace_recover_stalled(const struct shm_trace *trace, const char *output, bool replace,
			       uint64_t lost_until)
{
	struct errmsg errmsg;
	size_t size;
	char *text;
	struct ctf_trace_class *trace_class = read_metadata(trace, &text, &size, &errmsg);

	if (!trace_class)
		return;
	for_each(stream, trace->streams, trace->stream_count) {
		char *path = text_format("%s/%s/%s", output, trace->subdirectory, stream->name);
		struct stat file;

		/*
		 * Unlink an empty file too: LTTng may still write one packet to it, over our data.
		 */
		if (stream->is_stalled && (replace || (!stat(path, &file) && !file.st_size)))
			unlink(path);
		if (stream->is_stalled)
			stream_recovery_append(&stream->ring, trace_class, path, UINT64_MAX,
					       lost_until);
		free(path);
	}
	ctf_trace_class_free(trace_class);
	free(text);
}

void shm_trace_release_stalled(const struct shm_trace *trace)
{
	for_each(stream, trace->streams, trace->stream_count)
		if (stream->is_stalled)
			ring_buffer_release(&stream->ring);
}

static bool write_metadata(const char *directory, const char *text, size_t size)
{
	char *path = text_format("%s/" CTF_METADATA, directory);
	FILE *file = fopen(path, "we");

	free(path);
	return file && (fwrite(text, 1, size, file) == size) & !fclose(file);
}

bool shm_trace_recover(const struct shm_trace *trace, const char *output, uint64_t max_size,
		       struct errmsg *errmsg)
{
	uint64_t subbuffers = shm_trace_subbuffers_within(trace, max_size);
	char *text, *directory;
	size_t size;
	struct ctf_trace_class *trace_class = read_metadata(trace, &text, &size, errmsg);
	bool is_written;

	if (!trace_class)
		return size ? false : errmsg_set(errmsg, "its buffers are no longer in /dev/shm");
	directory = text_format("%s/%s", output, trace->subdirectory);
	errno = disk_make_directories(directory);
	is_written = !errno && write_metadata(directory, text, size);
	for_each(stream, trace->streams, trace->stream_count) {
		char *path = text_format("%s/%s", directory, stream->name);

		if (is_written && ring_buffer_produced(&stream->ring))
			is_written = stream_recovery_append(&stream->ring, trace_class, path,
							    subbuffers, 0);
		free(path);
	}
	if (!is_written)
		errmsg_set(errmsg, "cannot write in %.900s: %m", output);
	ctf_trace_class_free(trace_class);
	free(directory);
	free(text);
	return is_written;
}
