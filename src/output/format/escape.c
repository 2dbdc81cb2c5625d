/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The quoting rules of C, JSON, CSV and the shell. */

#include "config.h"

#include "output/format/escape.h"

#include <stdlib.h>

#include "base/text.h"

static bool is_control(unsigned char c)
{
	return c < ' ' || c == 0x7f;
}

static void put_control(unsigned char c, struct buffer *out)
{
	static const char codes[] = "\a\b\033\f\n\r\t\v", letters[] = "abefnrtv";
	const char *code = c ? strchr(codes, c) : NULL;

	if (code)
		buffer_format(out, "\\%c", letters[code - codes]);
	else
		buffer_format(out, "\\x%02x", c);
}

static inline void put_character(char c, struct buffer *out)
{
	if (is_control(c))
		put_control(c, out);
	else
		buffer_char(out, c);
}

void escape_for_c(const char *text, size_t len, struct buffer *out)
{
	for (size_t i = 0; i < len; i++) {
		char c = text[i];

		if (c == '\\' || c == '\'' || c == '"' || c == '?')
			buffer_char(out, '\\');
		put_character(c, out);
	}
}

/* U+0080 to U+009F. To a terminal, U+009B is the same as an escape and a bracket. */
static bool is_high_control(const unsigned char *text, size_t left)
{
	return left > 1 && text[0] == 0xc2 && text[1] >= 0x80 && text[1] <= 0x9f;
}

void escape_for_terminal(const char *text, size_t len, struct buffer *out)
{
	for (size_t i = 0; i < len; i++) {
		if (is_high_control((const unsigned char *)text + i, len - i)) {
			put_control(text[i], out);
			put_control(text[++i], out);
		} else {
			put_character(text[i], out);
		}
	}
}

/* Returns the length of the character beyond ASCII that starts here, or 0 if none does. */
static size_t character_len(const unsigned char *text, size_t left)
{
	static const uint32_t least[] = { [2] = 0x80, 0x800, 0x10000 };
	size_t len = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
	uint32_t code = *text & (0x7f >> len);

	if (*text < 0xc0 || *text > 0xf4 || len > left)
		return 0;
	for (size_t i = 1; i < len; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code < least[len] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? 0 : len;
}

void escape_for_json(const char *text, size_t len, struct buffer *out)
{
	buffer_char(out, '"');
	for (size_t i = 0, step; i < len; i += step ?: 1) {
		unsigned char c = text[i];

		for (step = 0; i + step < len && is_plain_in_json(text[i + step]);)
			step++;
		if (step) {
			buffer_add(out, text + i, step);
			continue;
		}
		step = c < 0x80 ? 1 : character_len((const unsigned char *)text + i, len - i);
		if (c == '"' || c == '\\')
			buffer_char(out, '\\');
		if (!step || is_control(c))
			buffer_format(out, "\\u%04x", step ? c : 0xfffd);
		else
			buffer_add(out, text + i, step);
	}
	buffer_char(out, '"');
}

void escape_for_csv(const char *text, size_t len, struct buffer *out)
{
	bool formula = len && *text && strchr("=+-@\t\r", *text), quoted = !len;
	char *end;

	for (size_t i = 0; i < len && !quoted; i++)
		quoted = text[i] == '"' || text[i] == ',' || text[i] == ';' || is_control(text[i]);
	end = buffer_reserve(out, 2 * len + 3);
	if (quoted)
		*end++ = '"';
	if (formula)
		*end++ = '\'';
	for (size_t i = 0; i < len; i++) {
		if (text[i] == '"')
			*end++ = '"';
		*end++ = text[i];
	}
	if (quoted)
		*end++ = '"';
	out->len = end - out->data;
}

char *escape_directory(const char *directory)
{
	char *path = text_format("%s%s", *directory == '-' ? "./" : "", directory),
	     *word = text_shell_word(path);

	free(path);
	return word;
}
