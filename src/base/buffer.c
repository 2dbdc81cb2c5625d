/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Growth, output, and number formatting that is several times faster than printf(). */

#include "config.h"

#include "base/buffer.h"

#include <err.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

void buffer_grow(struct buffer *buffer, size_t more)
{
	buffer->capacity = 2 * (buffer->len + more) + 64;
	buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

static unsigned int decimal_digits(uint64_t value)
{
	static const uint64_t powers[] = { 0,	 1e1,  1e2,  1e3,  1e4,	 1e5,  1e6,
					   1e7,	 1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
					   1e14, 1e15, 1e16, 1e17, 1e18, 1e19 };
	/* 1233 / 4096 is just below log10(2). */
	unsigned int guess = (64 - __builtin_clzll(value | 1)) * 1233 / 4096;

	return guess + (value >= powers[guess]);
}

#define TENS(digit)                                                                           \
	digit "0" digit "1" digit "2" digit "3" digit "4" digit "5" digit "6" digit "7" digit \
	      "8" digit "9"

void buffer_decimal(struct buffer *buffer, uint64_t value, unsigned int width)
{
	static const char pairs[] = TENS("0") TENS("1") TENS("2") TENS("3") TENS("4") TENS("5")
		TENS("6") TENS("7") TENS("8") TENS("9");
	unsigned int digits = decimal_digits(value), left = digits < width ? width : digits;
	char *start = buffer_reserve(buffer, left);

	buffer->len += left;
	for (; left > 1; value /= 100)
		memcpy(start + (left -= 2), pairs + 2 * (value % 100), 2);
	if (left)
		*start = '0' + value;
}

void buffer_signed(struct buffer *buffer, int64_t value)
{
	if (value < 0)
		buffer_char(buffer, '-');
	buffer_decimal(buffer, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

void buffer_hex(struct buffer *buffer, uint64_t value)
{
	unsigned int digits = (67 - __builtin_clzll(value | 1)) / 4;
	char *start = buffer_reserve(buffer, 2 + digits);

	buffer->len += 2 + digits;
	start[0] = '0';
	start[1] = 'x';
	for (; digits; value >>= 4)
		start[1 + digits--] = "0123456789ABCDEF"[value & 0xf];
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
	va_list args;
	size_t len;

	va_start(args, format);
	len = vsnprintf(NULL, 0, format, args);
	va_end(args);
	va_start(args, format);
	vsnprintf(buffer_reserve(buffer, len), len + 1, format, args);
	va_end(args);
	buffer->len += len;
}

static void (*_Atomic before_flush)(void);

void buffer_before_flush(void (*call)(void))
{
	before_flush = call;
}

void buffer_flush(struct buffer *buffer)
{
	void (*call)(void) = buffer->len ? atomic_exchange(&before_flush, NULL) : NULL;

	if (call)
		call();
	if (buffer->len && fwrite(buffer->data, buffer->len, 1, stdout) != 1)
		err(EXIT_FAILURE, "cannot write the output");
	buffer->len = 0;
}

void buffer_free(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}
