/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A point in a trace, as --begin and --end give it. */

#ifndef CLI_MOMENT_H
#define CLI_MOMENT_H

#include "ctf/trace.h"

struct moment {
	enum {
		MOMENT_NONE,
		MOMENT_OFFSET,
		MOMENT_OF_DAY,
		MOMENT_ABSOLUTE
	} kind;
	uint64_t ns;
};

/* Into a struct moment; see struct flag. */
bool moment_parse(const char *text, void *place, struct errmsg *errmsg);

/* Leaves `*time` as it is for MOMENT_NONE. Fails if the trace has no clock. */
bool moment_in(const struct moment *moment, struct ctf_trace *trace, int64_t *time,
	       struct errmsg *errmsg);

#endif /* CLI_MOMENT_H */
