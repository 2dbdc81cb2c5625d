/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A point in a trace, as --begin and --end give it. */

#ifndef CLI_TIME_OPTION_H
#define CLI_TIME_OPTION_H

#include "ctf/trace.h"

struct time_option {
	enum {
		TIME_OPTION_NONE,
		TIME_OPTION_OFFSET,
		TIME_OPTION_OF_DAY,
		TIME_OPTION_ABSOLUTE
	} kind;
	uint64_t ns;
};

/* Into a struct time_option; see struct flag. */
bool time_option_parse(const char *text, void *place, struct errmsg *errmsg);

/* Leaves `*time` as it is for TIME_OPTION_NONE. Fails if the trace has no clock. */
bool time_option_resolve(const struct time_option *option, struct ctf_trace *trace, int64_t *time,
			 struct errmsg *errmsg);

#endif /* CLI_TIME_OPTION_H */
