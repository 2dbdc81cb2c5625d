/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads with pread(): a mapped file would count as memory, and crash us if it shrank. */

#include "config.h"

#include "ctf/packet_buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "ctf/limits.h"

#define STREAM_MAGIC 0xc1fc1fc1

/* Descriptors belong to the whole process, however many passes it has open. */
static atomic_uint descriptors_kept;

#define DESCRIPTORS_MAX 256

static bool may_keep_file(void)
{
	struct rlimit limit;

	if (descriptors_kept >= DESCRIPTORS_MAX || getrlimit(RLIMIT_NOFILE, &limit) ||
	    descriptors_kept >= limit.rlim_cur / 4)
		return false;
	descriptors_kept++;
	return true;
}

static void close_file(struct ctf_window *window)
{
	if (window->open_file) {
		close(window->fd);
		descriptors_kept--;
	}
	window->open_file = NULL;
}

void ctf_window_load(struct ctf_window *window, const struct ctf_file *file, uint64_t offset,
		     size_t size)
{
	ssize_t got = -1;

	/* After one huge event, the memory goes back. */
	if (size + CTF_BITS_SLACK > window->room || window->room > 8 * size + (1 << 20)) {
		window->room = size + CTF_BITS_SLACK;
		window->buffer = memory_resize(window->buffer, window->room, 1);
	}
	if (window->open_file != file) {
		close_file(window);
		window->fd = open(file->path, O_RDONLY | O_CLOEXEC);
		window->open_file = window->fd >= 0 && may_keep_file() ? file : NULL;
	}
	if (window->fd >= 0)
		got = TEMP_FAILURE_RETRY(pread(window->fd, window->buffer, size, offset));
	window->bits.error = got < 0		? strerror(errno) :
			     (size_t)got < size ? "the file has shrunk" :
						  NULL;
	if (!window->open_file && window->fd >= 0)
		close(window->fd);
	got = MAX(got, 0);
	memset(window->buffer + got, 0, CTF_BITS_SLACK);
	window->offset = offset;
	window->bits.data = window->buffer;
	window->bits.end = 8 * (uint64_t)got;
}

static uint64_t *zeros(uint64_t *words, size_t *room, size_t count)
{
	if (count <= *room)
		return words;
	*room = count;
	free(words);
	return memory_zalloc(count, sizeof(*words));
}

static const struct ctf_stream_class *decode_head(struct ctf_window *window,
						  const struct ctf_layout *layout)
{
	const struct ctf_stream_class *stream = layout->streams;
	struct ctf_roles *roles = &window->roles;
	struct ctf_bits *bits = &window->bits;

	bits->slots = zeros(bits->slots, &window->slot_room, layout->slots);
	window->starts = zeros(window->starts, &window->start_room, layout->steps);
	bits->roles = roles;
	bits->position = bits->empties = 0;
	memset(roles->bits, 0, sizeof(roles->bits));
	if (layout->packet_header)
		ctf_skip(bits, layout->packet_header);
	if (roles->bits[CTF_STREAM_CLASS])
		stream = ctf_stream_class(layout, roles->values[CTF_STREAM_CLASS]);
	if (roles->bits[CTF_MAGIC] && roles->values[CTF_MAGIC] != STREAM_MAGIC)
		bits->error = "no CTF packet starts here";
	else if (!stream)
		bits->error = "the metadata lacks this packet's kind of stream";
	else if (!bits->error)
		ctf_run(bits, &stream->packet_program, window->starts);
	return bits->error ? NULL : stream;
}

const struct ctf_stream_class *ctf_window_head(struct ctf_window *window,
					       const struct ctf_file *file, uint64_t offset,
					       size_t size)
{
	uint64_t left = file->size - offset, clock = window->roles.values[CTF_CLOCK];

	for (;; size *= 8) {
		const struct ctf_stream_class *stream;

		ctf_window_load(window, file, offset, MIN(size, left));
		window->roles.values[CTF_CLOCK] = clock;
		stream = window->bits.error ? NULL : decode_head(window, file->layout);
		if (window->bits.error != ctf_too_short || size >= left ||
		    size >= CTF_EVENT_MAX / 8)
			return stream;
	}
}

void ctf_window_free(struct ctf_window *window)
{
	close_file(window);
	free(window->buffer);
	free(window->starts);
	free(window->bits.slots);
}
