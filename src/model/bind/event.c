/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The parts of reading an event that are not on the hot path. */

#include "config.h"

#include "model/bind/event.h"

#include <stdlib.h>
#include <sys/param.h>

void event_reader_open(struct event_reader *reader, struct binder *binder,
		       struct host_streams streams, size_t concurrent)
{
	static const struct host_clock own_clock;

	*reader = (struct event_reader){
		.bindings = binder->bindings,
		.merge = ctf_merge_open_streams(&binder->reading, streams.each, streams.count,
						concurrent),
		.event.clock = streams.clock ?: &own_clock,
		.decoded = memory_zalloc(binder->field_count_max + 1, sizeof(uint64_t)),
	};
}

void event_reader_close(struct event_reader *reader)
{
	ctf_merge_close(reader->merge);
	free(reader->decoded);
}

void event_reader_decode(struct event_reader *reader)
{
	static const uint64_t start;
	struct event *event = &reader->event;
	const struct class_binding *binding = event->binding;

	for (size_t i = 0; i < binding->field_count; i++)
		reader->decoded[i] =
			binding->locations[i].mask ?
				htole64(ctf_field_integer(event->raw, binding->fields[i])) :
				0;
	event->data = (const uint8_t *)reader->decoded;
	event->starts = &start;
}

void binder_read(struct binder *binder, struct host_streams streams, size_t concurrent, void *state)
{
	struct event_reader reader;

	event_reader_open(&reader, binder, streams, concurrent);
	for (const struct event *event; (event = event_reader_next(&reader));)
		event_handle(state, event);
	event_reader_close(&reader);
}

const char *field_string(const struct event *event, unsigned int index, size_t *len)
{
	const struct ctf_field *field = event->binding->fields[index];
	struct ctf_decoder decoder;

	*len = 0;
	if (!field)
		return "";
	decoder = ctf_field_decoder(event->raw, field);
	return ctf_read_string(&decoder, field->fc, len);
}

size_t field_array(const struct event *event, unsigned int index, uint64_t *elements,
		   size_t capacity)
{
	const struct ctf_field *field = event->binding->fields[index];
	struct ctf_decoder decoder;
	uint64_t count;

	if (!field)
		return 0;
	decoder = ctf_field_decoder(event->raw, field);
	count = ctf_begin_compound(&decoder, field->fc);
	count = MIN(count, capacity);
	for (size_t i = 0; i < count; i++)
		elements[i] = ctf_read_integer(&decoder, field->fc->element);
	return count;
}

const char *field_text(const struct event *event, const char *name, struct buffer *out)
{
	const struct ctf_field *field = ctf_find_field(event->raw->class, name, false);
	struct buffer scratch = { 0 };

	out->len = 0;
	if (field) {
		struct ctf_decoder bits = ctf_field_decoder(event->raw, field);
		struct ctf_value value = ctf_read_value(&bits, field->fc, &scratch);

		if (value.kind == VALUE_TEXT && value.len)
			buffer_add(out, value.text, value.len);
	}
	buffer_free(&scratch);
	return buffer_text(out);
}
