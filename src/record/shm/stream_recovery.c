/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Completes the packets that LTTng has left open, so that any CTF reader accepts them. */

#include "config.h"

#include "record/shm/stream_recovery.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "ctf/cursor.h"
#include "ctf/packet_props.h"

struct output_stream {
	int fd;
	/* `file.size` is the end of the packets so far. */
	struct ctf_file file;
	struct ctf_packet_buffer window;
	/* The header of the last packet, if there is one. */
	struct ctf_packet_props last;
	/* How many sequence numbers were skipped, which is added to each further packet's. */
	uint64_t skipped;
	/* The last packet lacks its final events. */
	bool is_last_truncated;
};

#define VALUE(head, role) ((head).roles.values[role])

static void find_last_whole_packet(struct output_stream *stream)
{
	struct ctf_packet_props head;
	uint64_t end = 0, size;

	stream->file.size = lseek(stream->fd, 0, SEEK_END);
	while (ctf_packet_props_read(&head, &stream->window, &stream->file, end) &&
	       (size = ctf_packet_complete_size(&head, &stream->file))) {
		stream->last = head;
		end += size;
	}
	stream->file.size = end;
}

static void ignore_warning(const char *path, const char *text)
{
	(void)path;
	(void)text;
}

/* Returns where the packet's last event ends, in bits, and sets `*time` to that event's time. */
static uint64_t find_last_event(struct ctf_file *file, const struct ctf_packet_props *head,
				uint64_t *time)
{
	struct ctf_trace trace = { .warn = ignore_warning };
	struct ctf_reading reading = CTF_READ_ALL(&trace);
	uint64_t size = file->size - head->offset, end = head->events_offset;
	struct ctf_cursor cursor = { .reading = &reading, .read_size = size };

	*time = VALUE(*head, CTF_ROLE_TIMESTAMP);
	ctf_cursor_set_packet(&cursor,
			      &(struct ctf_packet){ file, head->offset, .content_size = 8 * size });
	while (ctf_cursor_next(&cursor)) {
		const struct ctf_packet_buffer *window = &cursor.event.buffer;

		*time = window->roles.values[CTF_ROLE_TIMESTAMP];
		end = 8 * (window->offset - head->offset) + window->decoder.position;
	}
	ctf_cursor_free(&cursor);
	return end;
}

/* Fills in the header fields that LTTng writes when it delivers a sub-buffer. */
static bool close_packet(struct output_stream *stream, struct ctf_packet_props *head,
			 uint64_t content, uint64_t time)
{
	stream->file.size = head->offset + ctf_align(content, 8) / 8;
	return ctf_packet_props_write(head, stream->fd, CTF_ROLE_CONTENT_SIZE, content) &&
	       ctf_packet_props_write(head, stream->fd, CTF_ROLE_PACKET_SIZE,
				      ctf_align(content, 8)) &&
	       ctf_packet_props_write(head, stream->fd, CTF_ROLE_END_TIMESTAMP, time) &&
	       ctf_packet_props_write(head, stream->fd, CTF_ROLE_EVENTS_DISCARDED,
				      VALUE(stream->last, CTF_ROLE_EVENTS_DISCARDED));
}

static bool write_at_end(const struct output_stream *stream, const void *bytes, size_t size)
{
	/* A short write sets no errno. */
	errno = ENOSPC;
	return pwrite(stream->fd, bytes, size, stream->file.size) == (ssize_t)size;
}

static bool append_subbuffer(struct output_stream *stream, const void *bytes, size_t size,
			     enum subbuffer_state state)
{
	uint64_t offset = stream->file.size, content, time;
	struct ctf_packet_props head;

	if (!write_at_end(stream, bytes, size))
		return false;
	stream->file.size += size;
	/* Skip a packet that the consumer had already written just before it was killed. */
	if (!ctf_packet_props_read(&head, &stream->window, &stream->file, offset) ||
	    VALUE(head, CTF_ROLE_TIMESTAMP) < VALUE(stream->last, CTF_ROLE_END_TIMESTAMP)) {
		stream->file.size = offset;
		return true;
	}
	if (state != SUBBUFFER_DELIVERED) {
		content = find_last_event(&stream->file, &head, &time);
		if (!close_packet(stream, &head, content, time))
			return false;
	}
	stream->skipped += stream->is_last_truncated;
	stream->is_last_truncated = state == SUBBUFFER_UNFINISHED;
	stream->last = head;
	return ctf_packet_props_write(&stream->last, stream->fd, CTF_ROLE_PACKET_SEQ_NUM,
				      VALUE(head, CTF_ROLE_PACKET_SEQ_NUM) + stream->skipped);
}

/* Appends an empty packet, copied from the last header, whose sequence number skips one. */
static bool append_loss_marker(struct output_stream *stream, void *scratch, uint64_t until)
{
	struct ctf_packet_props head = stream->last;
	size_t size = ctf_align(head.events_offset, 8) / 8;

	if (!stream->file.size)
		return true;
	until = MAX(until, VALUE(head, CTF_ROLE_END_TIMESTAMP));
	head.offset = stream->file.size;
	return pread(stream->fd, scratch, size, stream->last.offset) == (ssize_t)size &&
	       write_at_end(stream, scratch, size) &&
	       close_packet(stream, &head, head.events_offset, until) &&
	       ctf_packet_props_write(&head, stream->fd, CTF_ROLE_TIMESTAMP, until) &&
	       ctf_packet_props_write(&head, stream->fd, CTF_ROLE_PACKET_SEQ_NUM,
				      VALUE(head, CTF_ROLE_PACKET_SEQ_NUM) + 2);
}

bool stream_recovery_append(const struct ring_buffer *ring,
			    const struct ctf_trace_class *trace_class, const char *path,
			    uint64_t subbuffer_count, uint64_t lost_until)
{
	struct output_stream stream = { open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666),
					.file = { .path = path, .trace_class = trace_class } };
	uint64_t position = ring_buffer_latest(ring, subbuffer_count),
		 end = ring_buffer_produced(ring);
	bool is_written = true, lacks_end = false;
	void *copy;
	int error;

	if (stream.fd < 0)
		return false;
	copy = memory_resize(NULL, ring->subbuffer_size, 1);
	find_last_whole_packet(&stream);
	for (; is_written && position < end; position += ring->subbuffer_size) {
		enum subbuffer_state state;
		size_t size = ring_buffer_copy(ring, position, copy, &state);

		is_written = append_subbuffer(&stream, copy, size, state);
		lacks_end = state == SUBBUFFER_UNFINISHED;
	}
	if (is_written && (lost_until || lacks_end))
		is_written = append_loss_marker(&stream, copy, lost_until);
	error = errno;
	is_written &= !ftruncate(stream.fd, stream.file.size);
	is_written &= !close(stream.fd);
	ctf_packet_buffer_free(&stream.window);
	free(copy);
	errno = error;
	return is_written;
}
