/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The time zone is that of the reader, and not that of the traced hosts. */

#include "config.h"

#include "base/time_of_day.h"

#include <time.h>

#include "base/clock.h"

void time_of_day_put(int64_t time, struct buffer *out)
{
	uint64_t ns = time < 0 ? -(uint64_t)time : (uint64_t)time;
	time_t second = ns / SECOND;
	struct tm parts = { 0 };

	if (time < 0) {
		buffer_char(out, '-');
		buffer_decimal(out, second, 0);
	} else {
		localtime_r(&second, &parts);
		buffer_format(out, "%02d:%02d:%02d", parts.tm_hour, parts.tm_min, parts.tm_sec);
	}
	buffer_char(out, '.');
	buffer_decimal(out, ns % SECOND, 9);
}
