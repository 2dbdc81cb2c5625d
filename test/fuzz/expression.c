/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Fuzzes --where, on the events of the traces under $FUZZ_TRACES. */

#include <stdlib.h>

#include "ctf/merge.h"
#include "ctf/open.h"
#include "filter/filter.h"

static void ignore(const char *path, const char *text)
{
	(void)path;
	(void)text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct ctf_trace *trace;
	char *text = text_format("%.*s", (int)size, size ? (const char *)data : "");
	struct errmsg errmsg;
	struct filter *filter = filter_parse(text, &errmsg);

	trace = trace ?: ctf_trace_open(getenv("FUZZ_TRACES"), &comm_self, ignore, &errmsg);
	if (!trace)
		abort();
	if (filter && filter_bind(filter, trace, &errmsg)) {
		struct ctf_reading reading = CTF_READ_ALL(trace);
		struct ctf_merge *merge = ctf_merge_open(&reading);

		/*
		 * Readers skip the classes that filter_may_pass() rejects, so none of them may
		 * pass.
		 */
		for (const struct ctf_event *event; (event = filter_next(filter, merge));)
			if (!filter_may_pass(filter, event->class))
				abort();
		ctf_merge_close(merge);
	}
	filter_free(filter);
	free(text);
	return 0;
}
