/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the gaps and spans from the packets, and then reads the bound events of all streams. */

#include "config.h"

#include "analysis/system/pass.h"

#include <sys/param.h>

/* Times are kept within plus and minus this, so that the difference of any two fits. */
#define PASS_TIME_MAX (INT64_MAX / 2)
/* A thread needs at least this long to migrate to another CPU and back. */
#define MIGRATION_NS 10000
/* pass_text() cuts a longer text. */
#define TEXT_MAX 4096

void pass_open(struct pass *pass, struct ctf_reading *reading, const struct trace_clock *clocks,
	       struct arena *results)
{
	*pass = (struct pass){
		.reading = reading, .clocks = clocks, .results = results, .now = -PASS_TIME_MAX
	};
	binder_open(&pass->binder, reading->trace);
	pass->classes = arena_alloc(&pass->arena,
				    reading->trace->event_class_count * sizeof(*pass->classes));
}

void pass_add_source(struct pass *pass, const struct event_source *source)
{
	const struct ctf_trace *trace = pass->reading->trace;

	binder_add(&pass->binder, source);
	for (size_t i = 0; i < trace->event_class_count; i++) {
		const struct class_binding *binding = pass->binder.bindings[i];
		const struct ctf_event_class *event_class = trace->event_classes[i];
		struct pass_class *class = &pass->classes[i];

		if (!binding || class->name_suffix)
			continue;
		class->name_suffix = arena_strdup(
			pass->results, event_name_match(binding->rule->names, event_class->name));
		class->origin = ctf_origin_of(event_class);
		class->host = names_add(&pass->hosts, class->origin.host.text ?: "");
	}
}

/* Returns the gaps of each file's stream, by the file's index in the trace. */
static const struct gaps **find_gaps(struct pass *pass)
{
	struct ctf_reading *reading = pass->reading;
	const struct ctf_trace *trace = reading->trace;
	const struct gaps **by_file = arena_alloc(&pass->arena, trace->file_count * sizeof(void *));
	uint64_t events = 0, packets = 0;

	for_each(stream, trace->streams, trace->stream_count) {
		struct gaps *gaps = arena_new(&pass->arena, struct gaps);

		gaps_find(gaps, reading, pass->clocks, stream, &pass->arena);
		events += gaps->lost_events;
		packets += gaps->lost_packets;
		for_each(file, stream->files, stream->file_count)
			by_file[file - trace->files] = gaps;
	}
	reading->lost_events = MAX(reading->lost_events, events);
	reading->lost_packets = MAX(reading->lost_packets, packets);
	return by_file;
}

static void find_spans(struct pass *pass, const struct gaps **by_file)
{
	const struct ctf_trace *trace = pass->reading->trace;
	struct host_span **by_trace_class =
		arena_alloc(&pass->arena, trace->trace_class_count * sizeof(void *));

	pass->spans = arena_alloc(&pass->arena, names_count(&pass->hosts) * sizeof(*pass->spans));
	for_each(span, pass->spans, names_count(&pass->hosts))
		*span = (struct host_span){ .begin = PASS_TIME_MAX, .end = -PASS_TIME_MAX };
	for (size_t i = 0; i < trace->event_class_count; i++)
		if (pass->binder.bindings[i])
			by_trace_class[trace->event_classes[i]->stream_class->trace_class->index] =
				&pass->spans[pass->classes[i].host];
	for (size_t i = 0; i < trace->file_count; i++) {
		struct host_span *span = by_trace_class[trace->files[i].trace_class->index];
		const struct gaps *gaps = by_file[i];

		if (span && gaps->has_losses && (!i || gaps != by_file[i - 1]))
			*arena_push(&pass->arena, span->lossy_streams, span->lossy_stream_count) =
				gaps;
		if (span && gaps->first_event != CTF_NO_TIME) {
			span->begin = MIN(span->begin, MAX(gaps->first_event, -PASS_TIME_MAX));
			span->end = MAX(span->end, MIN(gaps->last_event, PASS_TIME_MAX));
		}
	}
}

/* It takes the raw time, because `event.time` is clamped at 0 and a trace's times may be less. */
static void set_current_event(struct pass *pass, const struct ctf_event *raw,
			      const struct gaps *gaps)
{
	struct host_span *span;

	pass->class = &pass->classes[raw->class->index];
	pass->trace_class = raw->file->trace_class;
	pass->gaps = gaps;
	pass->now = MAX(pass->now, MIN(raw->time, PASS_TIME_MAX));
	span = &pass->spans[pass->class->host];
	span->begin = MIN(span->begin, pass->now);
	span->end = MAX(span->end, pass->now);
}

void pass_run(struct pass *pass, void *state)
{
	const struct ctf_trace *trace = pass->reading->trace;
	const struct gaps **gaps = find_gaps(pass);
	const struct ctf_stream **streams =
		arena_alloc(&pass->arena, trace->stream_count * sizeof(void *));
	struct event_reader reader;

	for (size_t i = 0; i < trace->stream_count; i++)
		streams[i] = &trace->streams[i];
	find_spans(pass, gaps);
	event_reader_open(&reader, &pass->binder,
			  (struct host_streams){ streams, trace->stream_count, NULL }, 1);
	for (const struct event *event; (event = event_reader_next(&reader));) {
		set_current_event(pass, event->raw, gaps[event->raw->file - trace->files]);
		atomic_store_explicit(&pass->reading->bytes_done, pass->binder.reading.bytes_done,
				      memory_order_relaxed);
		event_handle(state, event);
	}
	event_reader_close(&reader);
}

void pass_close(struct pass *pass)
{
	binder_close(&pass->binder);
	hash_table_free(&pass->texts, NULL);
	names_free(&pass->hosts);
	arena_free(&pass->arena);
}

bool pass_may_have_missed(const struct pass *pass, int64_t since)
{
	const struct host_span *span = &pass->spans[pass->class->host];

	for (size_t i = 0; pass->now - since >= MIGRATION_NS && i < span->lossy_stream_count; i++)
		if (gaps_complete_until(span->lossy_streams[i], since, pass->now) < pass->now)
			return true;
	return false;
}

static bool is_same(const char *kept, const char *text, size_t len)
{
	return kept && !strncmp(kept, text, len) && !kept[len];
}

const char *pass_text(struct pass *pass, const struct event *event, unsigned int index,
		      const char *fallback)
{
	size_t len;
	const char *text = field_string(event, index, &len);
	uint64_t hash;
	char *kept;

	len = MIN(len, TEXT_MAX);
	if (!len || is_same(fallback, text, len))
		return fallback;
	hash = hash_text(0, text, len);
	kept = hash_table_get(&pass->texts, hash, len);
	if (!is_same(kept, text, len)) {
		kept = arena_strndup(pass->results, text, len);
		hash_table_put(&pass->texts, hash, len, kept);
	}
	return kept;
}
