/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Uses pread() and not mmap(): a mapped file counts as resident memory, and raises SIGBUS if it is
 * truncated.
 */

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

/* The descriptors that all buffers keep open. It is global because RLIMIT_NOFILE is. */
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

static void close_file(struct ctf_packet_buffer *buffer)
{
	if (buffer->open_file) {
		close(buffer->fd);
		descriptors_kept--;
	}
	buffer->open_file = NULL;
}

void ctf_packet_buffer_load(struct ctf_packet_buffer *buffer, const struct ctf_file *file,
			    uint64_t offset, size_t size)
{
	ssize_t got = -1;

	/* Also shrink the buffer after an unusually large event record. */
	if (size + CTF_DECODER_PADDING > buffer->capacity ||
	    buffer->capacity > 8 * size + (1 << 20)) {
		buffer->capacity = size + CTF_DECODER_PADDING;
		buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
	}
	if (buffer->open_file != file) {
		close_file(buffer);
		buffer->fd = open(file->path, O_RDONLY | O_CLOEXEC);
		buffer->open_file = buffer->fd >= 0 && may_keep_file() ? file : NULL;
	}
	if (buffer->fd >= 0)
		got = TEMP_FAILURE_RETRY(pread(buffer->fd, buffer->data, size, offset));
	buffer->decoder.error = got < 0		   ? strerror(errno) :
				(size_t)got < size ? "the file has shrunk" :
						     NULL;
	if (!buffer->open_file && buffer->fd >= 0)
		close(buffer->fd);
	got = MAX(got, 0);
	memset(buffer->data + got, 0, CTF_DECODER_PADDING);
	buffer->offset = offset;
	buffer->decoder.data = buffer->data;
	buffer->decoder.end = 8 * (uint64_t)got;
}

static uint64_t *reserve_words(uint64_t *words, size_t *capacity, size_t count)
{
	if (count <= *capacity)
		return words;
	*capacity = count;
	free(words);
	return memory_zalloc(count, sizeof(*words));
}

static const struct ctf_stream_class *decode_header_and_context(struct ctf_packet_buffer *buffer,
								const struct ctf_trace_class *tc)
{
	const struct ctf_stream_class *sc = tc->stream_classes;
	struct ctf_roles *roles = &buffer->roles;
	struct ctf_decoder *decoder = &buffer->decoder;

	decoder->slots = reserve_words(decoder->slots, &buffer->slot_capacity, tc->slot_count);
	buffer->step_starts =
		reserve_words(buffer->step_starts, &buffer->step_capacity, tc->max_steps);
	decoder->roles = roles;
	decoder->position = decoder->empty_elements = 0;
	memset(roles->bits, 0, sizeof(roles->bits));
	if (tc->packet_header)
		ctf_skip(decoder, tc->packet_header);
	if (roles->bits[CTF_ROLE_STREAM_CLASS_ID])
		sc = ctf_find_stream_class(tc, roles->values[CTF_ROLE_STREAM_CLASS_ID]);
	if (roles->bits[CTF_ROLE_MAGIC] && roles->values[CTF_ROLE_MAGIC] != STREAM_MAGIC)
		decoder->error = "no CTF packet starts here";
	else if (!sc)
		decoder->error = "the metadata lacks this packet's kind of stream";
	else if (!decoder->error)
		ctf_run_program(decoder, &sc->packet_program, buffer->step_starts);
	return decoder->error ? NULL : sc;
}

const struct ctf_stream_class *ctf_packet_buffer_begin(struct ctf_packet_buffer *buffer,
						       const struct ctf_file *file, uint64_t offset,
						       size_t size)
{
	uint64_t left = file->size - offset, clock = buffer->roles.values[CTF_ROLE_TIMESTAMP];

	for (;; size *= 8) {
		const struct ctf_stream_class *sc;

		ctf_packet_buffer_load(buffer, file, offset, MIN(size, left));
		buffer->roles.values[CTF_ROLE_TIMESTAMP] = clock;
		sc = buffer->decoder.error ? NULL :
					     decode_header_and_context(buffer, file->trace_class);
		if (buffer->decoder.error != ctf_error_past_end || size >= left ||
		    size >= CTF_EVENT_MAX / 8)
			return sc;
	}
}

void ctf_packet_buffer_free(struct ctf_packet_buffer *buffer)
{
	close_file(buffer);
	free(buffer->data);
	free(buffer->step_starts);
	free(buffer->decoder.slots);
}
