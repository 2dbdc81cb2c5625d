/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A growable byte buffer. Appending is inline, because it dominates the time to print a trace. */

#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdint.h>
#include <string.h>

/* Zero-initialise before use. The data is not null-terminated until buffer_text() is called. */
struct buffer {
	char *data;
	size_t len, capacity;
};

void buffer_grow(struct buffer *buffer, size_t more);

/* Makes room for `more` bytes and a null, and returns the end of the data. */
static inline char *buffer_reserve(struct buffer *buffer, size_t more)
{
	if (__builtin_expect(buffer->capacity - buffer->len <= more, 0))
		buffer_grow(buffer, more);
	return buffer->data + buffer->len;
}

static inline void buffer_add(struct buffer *buffer, const void *text, size_t len)
{
	memcpy(buffer_reserve(buffer, len), text, len);
	buffer->len += len;
}

static inline void buffer_put(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

static inline void buffer_char(struct buffer *buffer, char c)
{
	buffer_add(buffer, &c, 1);
}

static inline const char *buffer_text(struct buffer *buffer)
{
	*buffer_reserve(buffer, 0) = '\0';
	return buffer->data;
}

/* Pads with leading zeros to `width` digits. */
void buffer_decimal(struct buffer *buffer, uint64_t value, unsigned int width);
void buffer_signed(struct buffer *buffer, int64_t value);
/* Such as 0x1F. */
void buffer_hex(struct buffer *buffer, uint64_t value);
void buffer_format(struct buffer *buffer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Writes the buffer to stdout, and empties it. Exits on a write error. */
void buffer_flush(struct buffer *buffer);

/* Registers a function to be called once, before the next flush that writes anything. */
void buffer_before_flush(void (*call)(void));

static inline void buffer_flush_if_large(struct buffer *buffer)
{
	if (buffer->len > 60 << 10)
		buffer_flush(buffer);
}

void buffer_free(struct buffer *buffer);

#endif /* BASE_BUFFER_H */
