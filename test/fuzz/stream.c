/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Fuzzes the decoding and the printing of a stream. The first byte chooses one of the
 * traces under $FUZZ_TRACES, called 0, 1 and so on, whose stream the rest replaces.
 */

#include <stdio.h>
#include <stdlib.h>

#include "analysis/census.h"
#include "ctf/merge.h"
#include "output/json.h"
#include "output/pretty.h"

static void ignore(const char *path, const char *text)
{
	(void)path;
	(void)text;
}

static uint64_t print_all(struct ctf_trace *trace)
{
	struct ctf_reading reading = CTF_WHOLE(trace);
	struct ctf_merge *merge = ctf_merge_open(&reading);
	struct pretty *pretty = pretty_open(trace);
	struct buffer out = { 0 };
	uint64_t count = 0;

	for (const struct ctf_event *event; (event = ctf_merge_next(merge)); count++) {
		out.len = 0;
		pretty_event(pretty, event, 0, &out);
		json_put_fields(event, true, &out);
		json_put_fields(event, false, &out);
	}
	buffer_free(&out);
	pretty_close(pretty);
	ctf_merge_close(merge);
	return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *folder = text_format("%s/%d", getenv("FUZZ_TRACES"), size ? data[0] : 0);
	char *path = text_format("%s/stream", folder);
	FILE *file = size ? fopen(path, "w") : NULL;
	struct ctf_trace *trace = NULL;
	struct problem problem;

	if (file) {
		fwrite(data + 1, 1, size - 1, file);
		fclose(file);
		trace = ctf_trace_open(folder, ignore, &problem);
	}
	if (trace) {
		struct ctf_reading reading = CTF_WHOLE(trace);
		struct census census;

		/* The two ways through a trace must agree. */
		census_take(&census, &reading, NULL);
		if (census.events != print_all(trace))
			abort();
		census_free(&census);
		ctf_trace_close(trace);
	}
	free(path);
	free(folder);
	return 0;
}
