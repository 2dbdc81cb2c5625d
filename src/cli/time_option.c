/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A time is written as an offset such as 1.5s, as a time of day, or as @ and a time_ns. */

#include "config.h"

#include "cli/time_option.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "cli/option_values.h"
#include "ctf/merge.h"

static bool parse_time_of_day(const char *text, uint64_t *ns)
{
	unsigned int hour, minute, second;
	int len = 0;

	if (sscanf(text, "%2u:%2u:%2u%n", &hour, &minute, &second, &len) != 3 || hour > 23 ||
	    minute > 59 || second > 60)
		return false;
	*ns = ((hour * 60 + minute) * 60 + second) * SECOND;
	text += len + (text[len] == '.');
	for (uint64_t unit = SECOND / 10; unit && isdigit((unsigned char)*text); unit /= 10)
		*ns += unit * (*text++ - '0');
	return !*text;
}

bool time_option_parse(const char *text, void *place, struct errmsg *errmsg)
{
	struct time_option *option = place;
	bool valid;
	char *end;

	option->kind = *text == '@'	 ? TIME_OPTION_ABSOLUTE :
		       strchr(text, ':') ? TIME_OPTION_OF_DAY :
					   TIME_OPTION_OFFSET;
	if (option->kind == TIME_OPTION_ABSOLUTE) {
		option->ns = strtoull(text + 1, &end, 10);
		valid = isdigit((unsigned char)text[1]) && !*end && option->ns <= INT64_MAX;
	} else {
		valid = option->kind == TIME_OPTION_OF_DAY ? parse_time_of_day(text, &option->ns) :
							     option_time(text, &option->ns, errmsg);
	}
	return valid ||
	       errmsg_set(errmsg,
			  "give the time since the first event, such as 1.5s; the time of day, "
			  "such as 10:15:42.118; or @ and a time_ns");
}

static int64_t first_time(struct ctf_trace *trace)
{
	struct ctf_reading reading = CTF_READ_ALL(trace);
	struct ctf_merge *merge = ctf_merge_open(&reading);
	const struct ctf_event *event;
	int64_t time;

	while ((event = ctf_merge_next(merge)) && event->time == CTF_NO_TIME)
		;
	time = comm_min(trace->comm, event ? event->time : INT64_MAX);
	ctf_merge_close(merge);
	return time == INT64_MAX ? CTF_NO_TIME : time;
}

/*
 * The day is that of the first event, or the next day if the time would be over twelve hours
 * earlier.
 */
static int64_t at_time_of_day(int64_t first, uint64_t ns)
{
	time_t start = first / (int64_t)SECOND, time;
	struct tm day = { 0 };

	localtime_r(&start, &day);
	for (int later = 0;; later++) {
		struct tm parts = { .tm_year = day.tm_year,
				    .tm_mon = day.tm_mon,
				    .tm_mday = day.tm_mday + later,
				    .tm_hour = ns / SECOND / 3600,
				    .tm_min = ns / SECOND / 60 % 60,
				    .tm_sec = ns / SECOND % 60,
				    .tm_isdst = -1 };

		time = mktime(&parts);
		if (later || time > start - 12 * 3600)
			return (int64_t)((uint64_t)time * SECOND + ns % SECOND);
	}
}

bool time_option_resolve(const struct time_option *option, struct ctf_trace *trace, int64_t *time,
			 struct errmsg *errmsg)
{
	int64_t first = option->kind ? first_time(trace) : 0;

	if (first == CTF_NO_TIME)
		return errmsg_set(
			errmsg,
			"--begin and --end need events that have a time, and the trace has none");
	if (option->kind == TIME_OPTION_ABSOLUTE)
		*time = option->ns;
	else if (option->kind == TIME_OPTION_OF_DAY)
		/* The root decides, since ranks may be in different time zones. */
		*time = comm_min(trace->comm, comm_is_root(trace->comm) ?
						      at_time_of_day(first, option->ns) :
						      INT64_MAX);
	else if (option->kind == TIME_OPTION_OFFSET &&
		 __builtin_add_overflow(first, option->ns, time))
		*time = INT64_MAX;
	return true;
}
