/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Formatted strings, and lists such as PATH. */

#include "config.h"

#include "base/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_format(const char *format, ...)
{
	va_list args;
	char *text;
	int len;

	va_start(args, format);
	len = vasprintf(&text, format, args);
	va_end(args);
	if (len < 0)
		memory_exhausted();
	return text;
}

bool errmsg_set(struct errmsg *errmsg, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(errmsg->text, sizeof(errmsg->text), format, args);
	va_end(args);
	return false;
}

bool text_copy_into(char *buffer, size_t size, const char *text)
{
	return (size_t)snprintf(buffer, size, "%s", text) < size;
}

/* Inside single quotes, a shell treats only the single quote specially. */
char *text_quote(const char *text)
{
	char *quoted = memory_resize(NULL, strlen(text) + 1, 4), *end = quoted;

	*end++ = '\'';
	for (; *text; text++) {
		if (*text == '\'')
			end = stpcpy(end, "'\\'");
		*end++ = *text;
	}
	stpcpy(end, "'");
	return quoted;
}

char *text_shell_word(const char *text)
{
	for (const char *c = text; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("/._-+:@", *c))
			return text_quote(text);
	return text_format("%s", text);
}

struct size_text text_size(uint64_t bytes)
{
	const char *unit = "KMGTPE";
	double value = (double)bytes / 1024;
	struct size_text size;

	if (bytes < 1024) {
		snprintf(size.text, sizeof(size.text), "%u B", (unsigned int)bytes);
		return size;
	}
	while (value >= 1000) {
		value /= 1024;
		unit++;
	}
	snprintf(size.text, sizeof(size.text), "%.*f %ciB", value < 10 && value != (int)value,
		 value, *unit);
	return size;
}

bool text_list_has(const char *list, const char *separators, const char *item)
{
	while (*list) {
		size_t len = strcspn(list, separators);

		if (len == strlen(item) && !strncmp(list, item, len))
			return true;
		list += len + (list[len] != '\0');
	}
	return false;
}

void text_list_add(char **list, const char *separators, const char *item)
{
	char *old = *list;

	if (text_list_has(old, separators, item))
		return;
	*list = text_format("%s%.*s%s", old, *old ? 1 : 0, separators, item);
	free(old);
}

struct duration_text duration_text(int64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = ns < 0 ? -(double)ns : (double)ns;
	struct duration_text duration;
	int unit = 0;

	for (; unit < 3 && value >= 999.5; unit++)
		value /= 1000;
	snprintf(duration.text, sizeof(duration.text), "%s%.*f %s", ns < 0 ? "-" : "",
		 !unit || value >= 99.95 ? 0 :
		 value >= 9.995		 ? 1 :
					   2,
		 value, units[unit]);
	return duration;
}
