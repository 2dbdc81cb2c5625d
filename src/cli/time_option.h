/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Parses the value of --begin or --end, and converts it to a time in a trace. */

#ifndef CLI_TIME_OPTION_H
#define CLI_TIME_OPTION_H

#include "ctf/trace.h"

struct time_option {
	enum {
		/* The option was not given. */
		TIME_OPTION_NONE,
		/* `ns` counts from the trace's first event. */
		TIME_OPTION_OFFSET,
		/* `ns` counts from local midnight. */
		TIME_OPTION_OF_DAY,
		/* `ns` counts from 1970, like the column time_ns. */
		TIME_OPTION_ABSOLUTE
	} kind;
	uint64_t ns;
};

/* A parser for struct flag. `place` is a struct time_option. */
bool time_option_parse(const char *text, void *place, struct errmsg *errmsg);

/* Collective. Leaves `*time` alone for TIME_OPTION_NONE. Fails if the trace has no clock. */
bool time_option_resolve(const struct time_option *option, struct ctf_trace *trace, int64_t *time,
			 struct errmsg *errmsg);

#endif /* CLI_TIME_OPTION_H */
