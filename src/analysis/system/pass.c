/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Binds classes to rules, and merges the streams that have such classes. */

#include "config.h"

#include "analysis/system/pass.h"

#include <sys/param.h>

#include "ctf/merge.h"

/* Times are kept within this, so that the difference of any two fits. */
#define TIME_MAX (INT64_MAX / 2)
/* A thread takes longer than this to move to another CPU and back. */
#define MIGRATION_NS 10000
/* A longer text is cut. */
#define TEXT_MAX 4096

/* Returns what a star stood for, or "", or NULL if the name is none of them. */
static const char *match(const char *names, const char *name)
{
	for (size_t len; *names; names += len + (names[len] == ' ')) {
		len = strcspn(names, " ");
		if (names[len - 1] != '*') {
			if (!strncmp(names, name, len) && !name[len])
				return "";
		} else if (!strncmp(names, name, len - 1) && !strchr(name + len - 1, ':')) {
			return name + len - 1;
		}
	}
	return NULL;
}

static const struct ctf_field *find_field(const struct ctf_event_class *class, const char *name,
					  unsigned int flags)
{
	const struct ctf_field *field = ctf_find_field(class, name, flags & FIELD_CONTEXT);
	const struct ctf_field_class *type = field ? field->fc : NULL;

	if (!field || (!(flags & FIELD_CONTEXT) && field->scope != CTF_PAYLOAD))
		return NULL;
	if (flags & FIELD_TEXT)
		return (type->kind == CTF_STRING || type->kind == CTF_SIZED_STRING) &&
				       type->code_unit_size <= 1 ?
			       field :
			       NULL;
	if (flags & FIELD_ARRAY)
		return type->kind == CTF_ARRAY && type->element->kind == CTF_INTEGER ? field : NULL;
	return type->kind <= CTF_BOOLEAN ? field : NULL;
}

static struct binding bind(const struct rule *rules, const struct ctf_event_class *class)
{
	for (const struct rule *rule = rules; class->stream_class->clock_class && rule->names;
	     rule++) {
		struct binding binding = { .rule = rule, .rest = match(rule->names, class->name) };
		bool fits = binding.rest;

		for (size_t i = 0; fits && i < RULE_FIELDS; i++) {
			if (!rule->fields[i].name)
				continue;
			binding.fields[i] =
				find_field(class, rule->fields[i].name, rule->fields[i].flags);
			fits = binding.fields[i] || rule->fields[i].flags & FIELD_OPTIONAL;
		}
		if (fits)
			return binding;
	}
	return (struct binding){ 0 };
}

bool rules_apply_to(const struct rule *rules, const struct ctf_trace *trace)
{
	for (size_t i = 0; i < trace->event_class_count; i++)
		if (bind(rules, trace->event_classes[i]).rule)
			return true;
	return false;
}

void pass_open(struct pass *pass, struct ctf_reading *reading, struct arena *results)
{
	*pass = (struct pass){ .reading = reading, .results = results, .now = -TIME_MAX };
	pass->bindings = arena_alloc(&pass->arena,
				     reading->trace->event_class_count * sizeof(*pass->bindings));
}

void pass_add_rules(struct pass *pass, const struct rule *rules)
{
	const struct ctf_trace *trace = pass->reading->trace;

	for (size_t i = 0; i < trace->event_class_count; i++) {
		struct binding *binding = &pass->bindings[i];

		if (binding->rule)
			continue;
		*binding = bind(rules, trace->event_classes[i]);
		if (binding->rule) {
			binding->rest =
				arena_strndup(pass->results, binding->rest, strlen(binding->rest));
			binding->origin = ctf_origin_of(trace->event_classes[i]);
			binding->host = names_add(&pass->hosts, binding->origin.host.text ?: "");
		}
	}
}

/* Returns those of each file's stream, by the file's place. */
static const struct gaps **find_gaps(struct pass *pass)
{
	struct ctf_reading *reading = pass->reading;
	const struct ctf_trace *trace = reading->trace;
	const struct gaps **by_file = arena_alloc(&pass->arena, trace->file_count * sizeof(void *));
	uint64_t events = 0, packets = 0;

	for_each(stream, trace->streams, trace->stream_count) {
		struct gaps *gaps = arena_new(&pass->arena, struct gaps);

		gaps_find(gaps, reading, stream, &pass->arena);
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
		*span = (struct host_span){ .begin = TIME_MAX, .end = -TIME_MAX };
	for (size_t i = 0; i < trace->event_class_count; i++)
		if (pass->bindings[i].rule)
			by_trace_class[trace->event_classes[i]->stream_class->trace_class->index] =
				&pass->spans[pass->bindings[i].host];
	for (size_t i = 0; i < trace->file_count; i++) {
		struct host_span *span = by_trace_class[trace->files[i].trace_class->index];
		const struct gaps *gaps = by_file[i];

		if (span && gaps->has_losses && (!i || gaps != by_file[i - 1]))
			*arena_push(&pass->arena, span->lossy_streams, span->lossy_stream_count) =
				gaps;
		if (span && gaps->first_event != CTF_NO_TIME) {
			span->begin = MIN(span->begin, MAX(gaps->first_event, -TIME_MAX));
			span->end = MAX(span->end, MIN(gaps->last_event, TIME_MAX));
		}
	}
}

void pass_run(struct pass *pass)
{
	struct ctf_trace *trace = pass->reading->trace;
	struct ctf_reading reading = CTF_READ_ALL(trace);
	const struct gaps **gaps = find_gaps(pass);
	bool *wanted = arena_alloc(&pass->arena, trace->event_class_count * sizeof(bool));
	const struct ctf_stream **streams =
		arena_alloc(&pass->arena, trace->stream_count * sizeof(void *));
	struct ctf_merge *merge;

	for (size_t i = 0; i < trace->event_class_count; i++)
		wanted[i] = pass->bindings[i].rule;
	for (size_t i = 0; i < trace->stream_count; i++)
		streams[i] = &trace->streams[i];
	find_spans(pass, gaps);
	reading.wanted = wanted;
	merge = ctf_merge_open_streams(&reading, streams, trace->stream_count, 1);
	while ((pass->event = ctf_merge_next(merge))) {
		struct host_span *span;

		pass->binding = &pass->bindings[pass->event->class->index];
		pass->gaps = gaps[pass->event->file - trace->files];
		pass->now = MAX(pass->now, MIN(pass->event->time, TIME_MAX));
		span = &pass->spans[pass->binding->host];
		span->begin = MIN(span->begin, pass->now);
		span->end = MAX(span->end, pass->now);
		atomic_store_explicit(&pass->reading->bytes_done, reading.bytes_done,
				      memory_order_relaxed);
		pass->binding->rule->handle(pass);
	}
	ctf_merge_close(merge);
}

void pass_close(struct pass *pass)
{
	hash_table_free(&pass->texts, NULL);
	names_free(&pass->hosts);
	arena_free(&pass->arena);
}

bool pass_may_have_missed(const struct pass *pass, int64_t since)
{
	const struct host_span *span = &pass->spans[pass->binding->host];

	for (size_t i = 0; pass->now - since >= MIGRATION_NS && i < span->lossy_stream_count; i++)
		if (gaps_complete_until(span->lossy_streams[i], since, pass->now) < pass->now)
			return true;
	return false;
}

static bool is_same(const char *kept, const char *text, size_t len)
{
	return kept && !strncmp(kept, text, len) && !kept[len];
}

const char *pass_text(struct pass *pass, int field, const char *fallback)
{
	const struct ctf_field *source = pass->binding->fields[field];
	struct ctf_decoder bits;
	const char *text;
	uint64_t hash;
	char *kept;
	size_t len;

	if (!source)
		return fallback;
	bits = ctf_field_decoder(pass->event, source);
	text = ctf_read_string(&bits, source->fc, &len);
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

size_t pass_array(const struct pass *pass, int field, uint64_t *elements, size_t capacity)
{
	const struct ctf_field *source = pass->binding->fields[field];
	struct ctf_decoder bits;
	uint64_t count;

	if (!source)
		return 0;
	bits = ctf_field_decoder(pass->event, source);
	count = ctf_begin_compound(&bits, source->fc);
	count = MIN(count, capacity);
	for (size_t i = 0; i < count; i++)
		elements[i] = ctf_read_integer(&bits, source->fc->element);
	return count;
}
