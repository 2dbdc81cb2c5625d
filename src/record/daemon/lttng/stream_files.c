/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Measures a trace, and cuts its streams back to whole packets. */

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
#include "ctf/head.h"
#include "ctf/walk.h"
#include "record/daemon/lttng/channels.h"
#include "record/protocol/disk.h"

#define METADATA_ROOM (256 << 10)

#define WRITERS_PATIENCE (5 * SECOND)

/* LTTng's index file has a header, and an entry for each packet. */
#define INDEX_HEADER_SIZE 16
#define INDEX_ENTRY_SIZE 72

struct stream {
	const char *path, *index;
	/* Of the packets that stay. */
	uint64_t size, packets, lost, gaps, number, end;
	/* How many of those packets hold events. */
	uint64_t filled;
	bool is_traffic;
};

/* A packet of traffic. */
struct packet {
	uint64_t begin, size;
	struct stream *stream;
	bool is_filled;
};

struct pass {
	struct arena arena;
	struct survey survey;
	uint64_t stopped;
	/* By clock_now(): when to stop waiting for files to be closed. 0 before the first wait. */
	uint64_t deadline;
	/* It changes nothing, and lists the packets of traffic. */
	bool only_lists;
	struct packet *packets;
	size_t packet_count;
};

/* Streams are called CHANNEL_CPU. */
bool streams_is_traffic(const char *name)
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
	if (streams_is_traffic(file->fts_name))
		add_size_unless_idle(file, size);
}

static uint64_t measure(const char *directory, void (*add)(const FTSENT *file, void *size))
{
	uint64_t size = 0;

	disk_walk(directory, add, &size);
	return size;
}

uint64_t streams_size(const char *directory)
{
	return measure(directory, add_size);
}

uint64_t streams_size_so_far(const char *directory)
{
	return measure(directory, add_size_unless_idle);
}

uint64_t streams_traffic_size(const char *directory)
{
	return measure(directory, add_size_of_traffic);
}

static void reserve(const FTSENT *file, void *unused)
{
	int fd = strcmp(file->fts_name, CTF_METADATA) ? -1 :
							open(file->fts_path, O_WRONLY | O_CLOEXEC);

	(void)unused;
	if (fd < 0)
		return;
	fallocate(fd, FALLOC_FL_KEEP_SIZE, 0, METADATA_ROOM);
	close(fd);
}

void streams_reserve_metadata(const char *directory)
{
	disk_walk(directory, reserve, NULL);
}

static void take_packet(struct pass *pass, struct stream *stream, const struct ctf_head *head,
			uint64_t size)
{
	const uint64_t *values = head->roles.values;

	if (!stream->is_traffic &&
	    ((!stream->packets && values[CTF_PACKET_NUMBER]) || values[CTF_DISCARDED]))
		pass->survey.setup_overwritten = true;
	if (pass->only_lists)
		*arena_push(&pass->arena, pass->packets, pass->packet_count) =
			(struct packet){ values[CTF_CLOCK], size, stream,
					 ctf_head_has_events(head) };
	stream->gaps += stream->packets && values[CTF_PACKET_NUMBER] > stream->number + 1;
	stream->packets++;
	stream->filled += ctf_head_has_events(head);
	stream->size += size;
	stream->number = values[CTF_PACKET_NUMBER];
	stream->lost = MAX(stream->lost, values[CTF_DISCARDED]);
	stream->end = values[CTF_END_CLOCK];
}

/* Stopping a session closes a packet in every stream, even an empty one. */
static bool is_cut(const struct pass *pass, const struct stream *stream)
{
	return stream->end < pass->stopped;
}

/* Goes on from where it has come to, up to the last whole packet. Returns whether all is well. */
static bool walk_stream(struct pass *pass, struct stream *stream, const struct ctf_layout *layout)
{
	struct ctf_file file = { .path = stream->path, .layout = layout };
	struct ctf_window window = { 0 };
	struct ctf_head head;
	struct stat status;
	uint64_t size;

	file.size = stat(stream->path, &status) ? 0 : status.st_size;
	while (ctf_head_read(&head, &window, &file, stream->size) &&
	       (size = ctf_head_whole_size(&head, &file)))
		take_packet(pass, stream, &head, size);
	ctf_window_free(&window);
	return stream->size == file.size && !is_cut(pass, stream);
}

/*
 * A consumer that is going down writes on after its daemon has said that all is done, and would
 * leave a hole in a file that was cut under it. A lease is refused while a file has a writer.
 */
static void await_writers(struct pass *pass, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	pass->deadline = pass->deadline ?: clock_now() + WRITERS_PATIENCE;
	while (fcntl(fd, F_SETLEASE, F_RDLCK) && errno == EAGAIN && clock_now() < pass->deadline)
		clock_sleep(2 * MILLISECOND);
	close(fd);
}

static void await_writers_of_file(const FTSENT *file, void *pass)
{
	if (file->fts_info == FTS_F && strchr(file->fts_name, '_'))
		await_writers(pass, file->fts_path);
	else if (!strcmp(file->fts_name, CTF_METADATA))
		(void)!truncate(file->fts_path, file->fts_statp->st_size);
}

void streams_await_writers(const char *directory)
{
	disk_walk(directory, await_writers_of_file, &(struct pass){ 0 });
}

/* Readers do without an index, but not with one that is wrong. Returns whether the stream stays. */
static bool cut_stream(const struct stream *stream)
{
	bool stays = stream->size && (stream->filled || stream->lost || stream->gaps);
	struct stat file;

	if (!stays)
		unlink(stream->path);
	else if (!stat(stream->path, &file) && (uint64_t)file.st_size != stream->size)
		stays = !truncate(stream->path, stream->size) || unlink(stream->path);
	if (!stays ||
	    (!stat(stream->index, &file) &&
	     (uint64_t)file.st_size != INDEX_HEADER_SIZE + stream->packets * INDEX_ENTRY_SIZE))
		unlink(stream->index);
	return stays;
}

static void mend_stream(struct pass *pass, struct stream *stream, const struct ctf_layout *layout)
{
	struct survey *survey = &pass->survey;

	if (!walk_stream(pass, stream, layout)) {
		await_writers(pass, stream->path);
		walk_stream(pass, stream, layout);
	}
	survey->cut += is_cut(pass, stream);
	survey->streams += cut_stream(stream);
	survey->has_events |= stream->is_traffic && stream->filled;
	survey->lost += stream->lost;
}

static const char *kept(struct pass *pass, char *text)
{
	const char *copy = arena_strdup(&pass->arena, text);

	free(text);
	return copy;
}

static void take_file(struct pass *pass, const char *directory, const char *name,
		      const struct ctf_layout *layout)
{
	struct stream *stream;

	if (!strchr(name, '_') || (pass->only_lists && !streams_is_traffic(name)))
		return;
	stream = arena_new(&pass->arena, struct stream);
	*stream = (struct stream){ kept(pass, text_format("%s/%s", directory, name)),
				   kept(pass, text_format("%s/index/%s.idx", directory, name)),
				   .is_traffic = streams_is_traffic(name) };
	if (pass->only_lists)
		walk_stream(pass, stream, layout);
	else
		mend_stream(pass, stream, layout);
}

/* Returns NULL if it cannot be used. */
static struct ctf_layout *read_layout(const char *path, bool *is_empty)
{
	struct ctf_layout *layout = NULL;
	struct errmsg errmsg;
	size_t size;
	char *bytes = ctf_read_metadata(path, &size, &errmsg);
	bool cut;

	*is_empty = bytes && ctf_metadata_is_empty(bytes, size);
	if (bytes)
		layout = ctf_layout_parse(bytes, size, &cut, &errmsg);
	free(bytes);
	return layout;
}

/* Streams without metadata have nothing to give, and would keep babeltrace2 from all others. */
static struct ctf_layout *await_layout(struct pass *pass, const char *directory)
{
	char *path = text_format("%s/" CTF_METADATA, directory);
	bool is_empty;
	struct ctf_layout *layout = read_layout(path, &is_empty);

	if (!layout && !pass->only_lists) {
		await_writers(pass, path);
		layout = read_layout(path, &is_empty);
		if (is_empty)
			disk_remove(directory);
		pass->survey.cut += !layout;
	}
	free(path);
	return layout;
}

static bool take_trace(void *arg, const char *directory)
{
	struct ctf_layout *layout = await_layout(arg, directory);
	struct dirent **entries = NULL;
	int count = layout ? ctf_list_directory(directory, &entries) : 0;

	for (int i = 0; i < count; i++) {
		take_file(arg, directory, entries[i]->d_name, layout);
		free(entries[i]);
	}
	free(entries);
	ctf_layout_free(layout);
	return true;
}

static void run(struct pass *pass, const char *directory)
{
	struct errmsg errmsg;

	ctf_walk(&(struct ctf_walk){ take_trace, .arg = pass }, directory, &errmsg);
}

struct survey streams_mend(const char *directory, uint64_t stopped)
{
	struct pass pass = { .stopped = stopped };

	run(&pass, directory);
	arena_free(&pass.arena);
	return pass.survey;
}

static int by_begin(const void *left, const void *right)
{
	const struct packet *a = left, *b = right;

	return COMPARE(a->begin, b->begin);
}

uint64_t streams_trim(const char *directory, uint64_t excess)
{
	struct pass pass = { .only_lists = true };
	uint64_t whole_until = UINT64_MAX;
	size_t first;

	run(&pass, directory);
	first = pass.packet_count;
	if (first)
		qsort(pass.packets, pass.packet_count, sizeof(struct packet), by_begin);
	for (uint64_t dropped = 0; dropped < excess && first;) {
		const struct packet *packet = &pass.packets[--first];

		packet->stream->size -= packet->size;
		packet->stream->packets--;
		packet->stream->filled -= packet->is_filled;
		dropped += packet->size;
		if (packet->is_filled)
			whole_until = packet->begin;
	}
	for (size_t i = first; i < pass.packet_count; i++)
		cut_stream(pass.packets[i].stream);
	arena_free(&pass.arena);
	return whole_until;
}
