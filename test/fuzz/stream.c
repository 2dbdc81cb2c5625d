/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Fuzzes the decoding and printing of a data stream. The first byte selects one of the traces under
 * $FUZZ_TRACES, named 0, 1 and so on, and the remaining bytes replace its data stream file. Their
 * first half becomes a second file, to exercise duplicate packets and merging. A trace of
 * efa-trace's events also goes through the model.
 */

#include <stdio.h>
#include <stdlib.h>

#include "analysis/event_counts.h"
#include "analysis/report.h"
#include "ctf/merge.h"
#include "ctf/open.h"
#include "output/format/event_json.h"
#include "output/format/event_text.h"

static void ignore(const char *path, const char *text)
{
	(void)path;
	(void)text;
}

static uint64_t print_all(struct ctf_trace *trace)
{
	struct ctf_reading reading = CTF_READ_ALL(trace);
	struct ctf_merge *merge = ctf_merge_open(&reading);
	struct event_text *formatter = event_text_open(trace);
	struct buffer out = { 0 };
	uint64_t count = 0;

	for (const struct ctf_event *event; (event = ctf_merge_next(merge)); count++) {
		out.len = 0;
		event_text_line(formatter, event, 0, &out);
		event_json_payload(event, &out);
		event_json_contexts(event, &out);
	}
	buffer_free(&out);
	event_text_close(formatter);
	ctf_merge_close(merge);
	return count;
}

static void ignore_packet(void *part, const struct packet *packet)
{
	(void)part;
	(void)packet;
}

static void run_model(struct ctf_trace *trace)
{
	static const struct sink packet_sink = { .packet = ignore_packet };
	struct ctf_reading reading = CTF_READ_ALL(trace);
	struct errmsg errmsg;
	struct report report;
	struct model model;

	if (!model_open(&model, &reading, &errmsg))
		return;
	report_make(&report, &model, &(struct selection){ 0 }, BY_TAG, NULL);
	report_free(&report);
	model_run(&model, &(struct sink_list){ &packet_sink, .parts = &model }, 1);
	model_close(&model);
}

static bool write_file(const char *directory, const char *name, const uint8_t *data, size_t size)
{
	char *path = text_format("%s/%s", directory, name);
	FILE *file = fopen(path, "w");

	free(path);
	if (file)
		fwrite(data, 1, size, file);
	return file && !fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *directory = text_format("%s/%d", getenv("FUZZ_TRACES"), size ? data[0] : 0);
	struct ctf_trace *trace = NULL;
	struct errmsg errmsg;

	if (size && write_file(directory, "stream", data + 1, size - 1) &&
	    write_file(directory, "half", data + 1, size / 2))
		trace = ctf_trace_open(directory, &comm_self, ignore, &errmsg);
	if (trace) {
		struct ctf_reading reading = CTF_READ_ALL(trace);
		struct event_counts counts;

		/* The unordered pass and the merge must see the same number of event records. */
		event_counts_collect(&counts, &reading, NULL);
		if (counts.events != print_all(trace))
			abort();
		event_counts_free(&counts);
		run_model(trace);
		ctf_trace_close(trace);
	}
	free(directory);
	return 0;
}
