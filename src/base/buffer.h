/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Text that grows. Its calls are inline because printing a trace is little else. */

#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdint.h>
#include <string.h>

/* Starts as all zeros. The text has no NUL, until buffer_text() adds one. */
struct buffer {
	char *data;
	size_t len, capacity;
};

void buffer_grow(struct buffer *buffer, size_t more);

/* Returns the end, with room for `more` bytes. */
static inline char *buffer_reserve(struct buffer *buffer, size_t more)
{
	if (__builtin_expect(buffer->capacity - buffer->len <= more, 0))
		buffer_grow(buffer, more);
	return buffer->data + buffer->len;
}

static inline void buffer_add(struct buffer *buffer, const char *text, size_t len)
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

/* With zeros in front, up to `width` digits. */
void buffer_decimal(struct buffer *buffer, uint64_t value, unsigned int width);
void buffer_signed(struct buffer *buffer, int64_t value);
/* Such as 0x1F. */
void buffer_hex(struct buffer *buffer, uint64_t value);
void buffer_format(struct buffer *buffer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Writes it to stdout and empties it: now, or only once it is large. Exits if that fails. */
void buffer_flush(struct buffer *buffer);

/* Has `call` made once, before the next flush. */
void buffer_before_flush(void (*call)(void));

static inline void buffer_flush_if_large(struct buffer *buffer)
{
	if (buffer->len > 60 << 10)
		buffer_flush(buffer);
}

void buffer_free(struct buffer *buffer);

#endif /* BASE_BUFFER_H */
