/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads the fields `time`, `time32` and `time_high`, as efa_tp_def.h defines them. */

#include "config.h"

#include "analysis/event_time.h"

#include "model/bind/efa_fields.h"

/* A user's own efa: event may have a field `time` with another meaning. */
static bool is_ours(const struct ctf_event_class *class)
{
	static const char *const families[] = { "efa:op_",    "efa:packet_", "efa:wait_",
						"efa:setup_", "efa:record_", "efa:count_" };

	for_each(family, families, COUNT_OF(families))
		if (!strncmp(class->name, *family, strlen(*family)))
			return true;
	return false;
}

static const struct ctf_field *find_integer(const struct ctf_event_class *class, const char *name)
{
	const struct ctf_field *field = ctf_find_field(class, name, false);

	return field && field->fc->kind == CTF_INTEGER ? field : NULL;
}

struct event_time_fields *event_time_fields_find(const struct ctf_trace *trace)
{
	struct event_time_fields *time_fields =
		memory_zalloc(trace->event_class_count, sizeof(*time_fields));

	for (size_t i = 0; i < trace->event_class_count; i++) {
		const struct ctf_event_class *class = trace->event_classes[i];

		if (class->stream_class->clock_class && is_ours(class))
			time_fields[i] =
				(struct event_time_fields){ find_integer(class, "time"),
							    find_integer(class, "time32"),
							    find_integer(class, "time_high") };
	}
	return time_fields;
}

int64_t event_time_of(const struct event_time_fields *time_fields, const struct ctf_event *event)
{
	const struct event_time_fields *fields = &time_fields[event->class->index];
	uint64_t written = event->buffer.roles.values[CTF_ROLE_TIMESTAMP], cycles = 0;

	if (fields->time32)
		cycles = cycles_from_time32(
			written, ctf_field_integer(event, fields->time32), fields->time_high,
			fields->time_high ? ctf_field_integer(event, fields->time_high) : 0);
	else if (fields->time)
		cycles = ctf_field_integer(event, fields->time);
	/* 0 and all bits set both stand for a time that is not known. */
	if (!cycles || cycles >= written)
		return event->time;
	return MIN(ctf_clock_ns(event->class->stream_class->clock_class, cycles), event->time);
}
