/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Repairing and trimming both scan each stream, and then truncate it at the end of a packet. */

#include "config.h"

#include "record/daemon/lttng/stream_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/compare.h"
#include "ctf/packet_props.h"
#include "ctf/discover.h"
#include "ctf/metadata.h"
#include "record/daemon/lttng/channels.h"
#include "record/protocol/disk.h"

#define METADATA_RESERVE (256 << 10)

#define WRITERS_TIMEOUT (5 * SECOND)

/* LTTng's index file has a header, and an entry for each packet. */
#define INDEX_HEADER_SIZE 16
#define INDEX_ENTRY_SIZE 72

/* One stream. The counts cover the packets that have been scanned and are kept. */
struct stream_file {
	const char *path, *index_path;
	/* In bytes. */
	uint64_t size;
	uint64_t packets;
	uint64_t lost_events;
	/* How often the packets' sequence numbers skip. */
	uint64_t gaps;
	uint64_t last_packet_number;
	/* The end of the last packet, in the trace's clock. */
	uint64_t end_time;
	uint64_t packets_with_events;
	bool is_traffic;
};

/* A packet of the traffic channel. */
struct traffic_packet {
	/* In the trace's clock. */
	uint64_t begin;
	/* In bytes. */
	uint64_t size;
	struct stream_file *stream;
	bool has_events;
};

struct stream_scan {
	struct arena arena;
	struct stream_summary summary;
	uint64_t stop_time;
	/* By clock_now(): when to stop waiting for files to be closed. 0 before the first wait. */
	uint64_t deadline;
	/* The scan changes no file, and collects the traffic channel's packets in `packets`. */
	bool is_read_only;
	struct traffic_packet *packets;
	size_t packet_count;
};

/* LTTng names a stream file CHANNEL_CPU. */
bool stream_file_is_traffic(const char *name)
{
	return !strncmp(name, CHANNEL_EVENTS "_", strlen(CHANNEL_EVENTS "_"));
}

static void add_size(const FTSENT *file, void *size)
{
	*(uint64_t *)size += file->fts_info == FTS_F ? file->fts_statp->st_size : 0;
}

static void add_size_unless_idle(const FTSENT *file, void *size)
{
	if (file->fts_statp->st_size > sysconf(_SC_PAGESIZE))
		add_size(file, size);
}

static void add_size_of_traffic(const FTSENT *file, void *size)
{
	if (stream_file_is_traffic(file->fts_name))
		add_size_unless_idle(file, size);
}

static uint64_t measure(const char *directory, void (*add)(const FTSENT *file, void *size))
{
	uint64_t size = 0;

	disk_walk(directory, add, &size);
	return size;
}

uint64_t stream_files_size(const char *directory)
{
	return measure(directory, add_size);
}

uint64_t stream_files_size_so_far(const char *directory)
{
	return measure(directory, add_size_unless_idle);
}

uint64_t stream_files_traffic_size(const char *directory)
{
	return measure(directory, add_size_of_traffic);
}

static void reserve_if_metadata(const FTSENT *file, void *unused)
{
	int fd = strcmp(file->fts_name, CTF_METADATA) ? -1 :
							open(file->fts_path, O_WRONLY | O_CLOEXEC);

	(void)unused;
	if (fd < 0)
		return;
	fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, METADATA_RESERVE);
	close(fd);
}

void stream_files_reserve_metadata(const char *directory)
{
	disk_walk(directory, reserve_if_metadata, NULL);
}

static void add_packet(struct stream_scan *scan, struct stream_file *stream,
		       const struct ctf_packet_props *head, uint64_t size)
{
	const uint64_t *values = head->roles.values;

	if (!stream->is_traffic && ((!stream->packets && values[CTF_ROLE_PACKET_SEQ_NUM]) ||
				    values[CTF_ROLE_EVENTS_DISCARDED]))
		scan->summary.setup_overwritten = true;
	if (scan->is_read_only)
		*arena_push(&scan->arena, scan->packets, scan->packet_count) =
			(struct traffic_packet){ values[CTF_ROLE_TIMESTAMP], size, stream,
						 ctf_packet_has_events(head) };
	stream->gaps +=
		stream->packets && values[CTF_ROLE_PACKET_SEQ_NUM] > stream->last_packet_number + 1;
	stream->packets++;
	stream->packets_with_events += ctf_packet_has_events(head);
	stream->size += size;
	stream->last_packet_number = values[CTF_ROLE_PACKET_SEQ_NUM];
	stream->lost_events = MAX(stream->lost_events, values[CTF_ROLE_EVENTS_DISCARDED]);
	stream->end_time = values[CTF_ROLE_END_TIMESTAMP];
}

/* Stopping a session ends a packet in every stream, so a stream that ends earlier lacks data. */
static bool is_truncated(const struct stream_scan *scan, const struct stream_file *stream)
{
	return stream->end_time < scan->stop_time;
}

/* Continues the scan up to the last whole packet. Returns whether the stream is complete. */
static bool walk_stream(struct stream_scan *scan, struct stream_file *stream,
			const struct ctf_trace_class *trace_class)
{
	struct ctf_file file = { .path = stream->path, .trace_class = trace_class };
	struct ctf_packet_buffer window = { 0 };
	struct ctf_packet_props head;
	struct stat status;
	uint64_t size;

	file.size = stat(stream->path, &status) ? 0 : status.st_size;
	while (ctf_packet_props_read(&head, &window, &file, stream->size) &&
	       (size = ctf_packet_complete_size(&head, &file)))
		add_packet(scan, stream, &head, size);
	ctf_packet_buffer_free(&window);
	return stream->size == file.size && !is_truncated(scan, stream);
}

/*
 * Waits until no process has the file open for writing; until then, Linux refuses a read lease. A
 * consumer that is shutting down still writes after its daemon has reported that all is done.
 * Truncating the file then would leave a hole in it.
 */
static void await_writers(struct stream_scan *scan, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	scan->deadline = scan->deadline ?: clock_now() + WRITERS_TIMEOUT;
	while (fcntl(fd, F_SETLEASE, F_RDLCK) && errno == EAGAIN && clock_now() < scan->deadline)
		clock_sleep(2 * MILLISECOND);
	close(fd);
}

static void await_writers_of_file(const FTSENT *file, void *scan)
{
	if (file->fts_info == FTS_F && strchr(file->fts_name, '_'))
		await_writers(scan, file->fts_path);
	else if (!strcmp(file->fts_name, CTF_METADATA))
		(void)!truncate(file->fts_path, file->fts_statp->st_size);
}

void stream_files_await_writers(const char *directory)
{
	disk_walk(directory, await_writers_of_file, &(struct stream_scan){ 0 });
}

/*
 * Truncates the file to `stream->size`, or removes it if it holds nothing. Also removes an index
 * that no longer matches: readers need none, but fail on a wrong one. Returns whether the stream is
 * kept.
 */
static bool truncate_stream(const struct stream_file *stream)
{
	bool is_kept = stream->size &&
		       (stream->packets_with_events || stream->lost_events || stream->gaps);
	struct stat file;

	if (!is_kept)
		unlink(stream->path);
	else if (!stat(stream->path, &file) && (uint64_t)file.st_size != stream->size)
		is_kept = !truncate(stream->path, stream->size) || unlink(stream->path);
	if (!is_kept ||
	    (!stat(stream->index_path, &file) &&
	     (uint64_t)file.st_size != INDEX_HEADER_SIZE + stream->packets * INDEX_ENTRY_SIZE))
		unlink(stream->index_path);
	return is_kept;
}

static void repair_stream(struct stream_scan *scan, struct stream_file *stream,
			  const struct ctf_trace_class *trace_class)
{
	struct stream_summary *summary = &scan->summary;

	if (!walk_stream(scan, stream, trace_class)) {
		await_writers(scan, stream->path);
		walk_stream(scan, stream, trace_class);
	}
	summary->truncated += is_truncated(scan, stream);
	summary->kept += truncate_stream(stream);
	summary->has_traffic |= stream->is_traffic && stream->packets_with_events;
	summary->lost_events += stream->lost_events;
}

static const char *move_to_arena(struct stream_scan *scan, char *text)
{
	const char *copy = arena_strdup(&scan->arena, text);

	free(text);
	return copy;
}

static void scan_file(struct stream_scan *scan, const char *directory, const char *name,
		      const struct ctf_trace_class *trace_class)
{
	struct stream_file *stream;

	if (!strchr(name, '_') || (scan->is_read_only && !stream_file_is_traffic(name)))
		return;
	stream = arena_new(&scan->arena, struct stream_file);
	*stream = (struct stream_file){ move_to_arena(scan, text_format("%s/%s", directory, name)),
					move_to_arena(scan, text_format("%s/index/%s.idx",
									directory, name)),
					.is_traffic = stream_file_is_traffic(name) };
	if (scan->is_read_only)
		walk_stream(scan, stream, trace_class);
	else
		repair_stream(scan, stream, trace_class);
}

/* Returns NULL if the metadata cannot be used. */
static struct ctf_trace_class *read_layout(const char *path, bool *is_empty)
{
	struct ctf_trace_class *trace_class = NULL;
	struct errmsg errmsg;
	size_t size;
	char *bytes = ctf_metadata_read(path, &size, &errmsg);
	bool cut;

	*is_empty = bytes && ctf_metadata_is_empty(bytes, size);
	if (bytes)
		trace_class = ctf_metadata_parse(bytes, size, &cut, &errmsg);
	free(bytes);
	return trace_class;
}

/*
 * Reads the metadata. A repair removes a trace whose metadata stays empty: its streams cannot be
 * decoded, and would keep babeltrace2 from reading the other traces.
 */
static struct ctf_trace_class *await_layout(struct stream_scan *scan, const char *directory)
{
	char *path = text_format("%s/" CTF_METADATA, directory);
	bool is_empty;
	struct ctf_trace_class *trace_class = read_layout(path, &is_empty);

	if (!trace_class && !scan->is_read_only) {
		await_writers(scan, path);
		trace_class = read_layout(path, &is_empty);
		if (is_empty)
			disk_remove_tree(directory);
		scan->summary.truncated += !trace_class;
	}
	free(path);
	return trace_class;
}

static bool scan_trace(void *arg, const char *directory)
{
	struct ctf_trace_class *trace_class = await_layout(arg, directory);
	struct dirent **entries = NULL;
	int count = trace_class ? ctf_list_directory(directory, &entries) : 0;

	for (int i = 0; i < count; i++) {
		scan_file(arg, directory, entries[i]->d_name, trace_class);
		free(entries[i]);
	}
	free(entries);
	ctf_trace_class_free(trace_class);
	return true;
}

static void scan_directory(struct stream_scan *scan, const char *directory)
{
	struct errmsg errmsg;

	ctf_discover_traces(&(struct ctf_discovery){ scan_trace, .arg = scan }, directory, &errmsg);
}

struct stream_summary stream_files_repair(const char *directory, uint64_t stop_time)
{
	struct stream_scan scan = { .stop_time = stop_time };

	scan_directory(&scan, directory);
	arena_free(&scan.arena);
	return scan.summary;
}

static int by_begin(const void *left, const void *right)
{
	const struct traffic_packet *a = left, *b = right;

	return COMPARE(a->begin, b->begin);
}

uint64_t stream_files_trim(const char *directory, uint64_t excess)
{
	struct stream_scan scan = { .is_read_only = true };
	uint64_t complete_until = UINT64_MAX;
	size_t first;

	scan_directory(&scan, directory);
	first = scan.packet_count;
	if (first)
		qsort(scan.packets, scan.packet_count, sizeof(struct traffic_packet), by_begin);
	for (uint64_t dropped = 0; dropped < excess && first;) {
		const struct traffic_packet *packet = &scan.packets[--first];

		packet->stream->size -= packet->size;
		packet->stream->packets--;
		packet->stream->packets_with_events -= packet->has_events;
		dropped += packet->size;
		if (packet->has_events)
			complete_until = packet->begin;
	}
	for (size_t i = first; i < scan.packet_count; i++)
		truncate_stream(scan.packets[i].stream);
	arena_free(&scan.arena);
	return complete_until;
}
