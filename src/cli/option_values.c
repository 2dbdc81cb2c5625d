/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Times and sizes are numbers with an optional unit. */

#include "config.h"

#include "cli/option_values.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "record/protocol/rank_list.h"

struct option_unit {
	const char *name;
	double factor;
};

static const struct option_unit time_units[] = {
	{ "", 1e9 },	 { "ns", 1 },	   { "us", 1e3 }, { "µs", 1e3 },
	{ "ms", 1e6 },	 { "s", 1e9 },	   { "m", 60e9 }, { "min", 60e9 },
	{ "h", 3600e9 }, { "d", 86400e9 }, { 0 },
};

#define SIZE_UNIT(letter, factor)                   \
	{ letter, factor }, { letter "B", factor }, \
	{                                           \
		letter "iB", factor                 \
	}

static const struct option_unit size_units[] = {
	{ "", 1 },
	{ "B", 1 },
	SIZE_UNIT("K", 0x1p10),
	SIZE_UNIT("M", 0x1p20),
	SIZE_UNIT("G", 0x1p30),
	SIZE_UNIT("T", 0x1p40),
	{ 0 },
};

static bool parse_number(const char *text, const struct option_unit *unit, uint64_t *place)
{
	const char *rest = text + strspn(text, "0123456789.");
	char *end;
	double value = strtod(text, &end);

	if (end == text || end != rest)
		return false;
	rest += strspn(rest, " ");
	while (unit->name && strcasecmp(unit->name, rest) != 0)
		unit++;
	/* The limit leaves room to add two such values to the current time. */
	if (!unit->name || value * unit->factor > 0x1p61)
		return false;
	*place = (uint64_t)(value * unit->factor * 2 + 1) / 2;
	return true;
}

bool option_text(const char *text, void *place, struct errmsg *errmsg)
{
	*(const char **)place = text;
	return *text || errmsg_set(errmsg, "the value is empty");
}

bool option_time(const char *text, void *place, struct errmsg *errmsg)
{
	return parse_number(text, time_units, place) ||
	       errmsg_set(errmsg, "give a time such as 30, 500ms, 10min or 2h");
}

bool option_positive_time(const char *text, void *place, struct errmsg *errmsg)
{
	return option_time(text, place, errmsg) &&
	       (*(uint64_t *)place || errmsg_set(errmsg, "give a time above 0"));
}

bool option_count(const char *text, void *place, struct errmsg *errmsg)
{
	unsigned long count = text[strspn(text, "0123456789")] ? 0 : strtoul(text, NULL, 10);

	*(unsigned int *)place = count;
	return (count && count <= 1000000) || errmsg_set(errmsg, "give a number from 1 to 1000000");
}

bool option_size(const char *text, void *place, struct errmsg *errmsg)
{
	return (parse_number(text, size_units, place) && *(uint64_t *)place) ||
	       errmsg_set(errmsg, "give a size such as 512K, 100M or 2G");
}

bool option_choice(const char *text, const char *const *names, unsigned int count, void *place,
		   struct errmsg *errmsg)
{
	struct buffer list = { 0 };

	for (unsigned int i = 0; i < count; i++) {
		if (names[i] && !strcmp(text, names[i])) {
			*(unsigned int *)place = i;
			return true;
		}
	}
	for (unsigned int i = 0; i < count; i++)
		if (names[i])
			buffer_format(&list, "%s%s",
				      !list.len	    ? "" :
				      i + 1 < count ? ", " :
						      " or ",
				      names[i]);
	errmsg_set(errmsg, "give %s", buffer_text(&list));
	buffer_free(&list);
	return false;
}

bool option_ranks(const char *text, void *place, struct errmsg *errmsg)
{
	*(const char **)place = text;
	return rank_list_is_valid(text) || errmsg_set(errmsg, "give ranks such as 0,4,16-31");
}
