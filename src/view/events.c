/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The page gets counts over time by name and by host, the losses, and single events as detail. */

#include "config.h"

#include "view/events.h"

#include <stdlib.h>

#include "ctf/for_each_packet.h"
#include "output/format/event_json.h"
#include "output/format/event_text.h"

/* A longer value is cut to this many bytes. */
#define VALUE_SHOWN 1000

enum {
	LOST_EVENTS,
	LOST_PACKETS
};

/* What the page knows of an event class. Classes with one name and the same fields are one type. */
struct class_info {
	/* Indexes into the page's `names`, `types` and `hosts`. */
	uint32_t name, type, host;
	struct ctf_origin origin;
};

struct raw_events_pass {
	struct page *page;
	struct class_info *classes;
	struct detail_table *detail;
	/* Under the lock of `detail`. */
	struct series losses;
};

struct raw_events_part {
	const struct raw_events_pass *pass;
	struct series by_name, by_host;
	struct detail_row row;
	struct buffer text, scratch;
	char padding[CACHE_LINE];
};

static bool is_shown(const struct ctf_field *field, const struct ctf_origin *origin)
{
	return field->scope == CTF_PAYLOAD ||
	       (field != origin->cpu && field != origin->pid && field != origin->tid);
}

static void put_field(struct raw_events_part *part, const struct ctf_event *event,
		      const struct ctf_field *field)
{
	struct ctf_decoder bits = ctf_field_decoder(event, field);
	struct ctf_value value = ctf_read_value(&bits, field->fc, &part->scratch);
	struct buffer *text = &part->text;

	/*
	 * A small decimal number stays a number. Any other value is sent as the text that `dump`
	 * prints.
	 */
	if (value_is_integer(&value) && value.fc->base == 10 && !value.fc->is_enum &&
	    value.integer <= UINT32_MAX)
		return CELLS(&part->row.json, value);
	text->len = 0;
	if (value.kind == VALUE_COMPOUND)
		event_json_field(event, field, text);
	else
		event_text_scalar(&value, text);
	if (text->len > VALUE_SHOWN) {
		text->len = VALUE_SHOWN;
		buffer_put(text, "\u2026");
	}
	CELLS(&part->row.json, { VALUE_TEXT, .text = buffer_text(text), .len = text->len });
}

static void put_event(struct raw_events_part *part, const struct ctf_event *event,
		      const struct class_info *info, int64_t time)
{
	const struct ctf_program *program = &event->class->program;
	struct json *row = detail_row_begin(&part->row);

	CELLS(row, value_signed(time), value_unsigned(info->type), value_unsigned(info->host),
	      ctf_origin_value(event, info->origin.cpu), ctf_origin_pid(event, &info->origin),
	      ctf_origin_value(event, info->origin.tid));
	json_begin_array(row);
	for_each(field, program->fields, program->field_count)
		if (is_shown(field, &info->origin))
			put_field(part, event, field);
	json_end_array(row);
}

static void read_packet(struct ctf_cursor *cursor, void *arg)
{
	struct raw_events_part *part = arg;
	const struct page *page = part->pass->page;
	const struct ctf_trace_class *trace_class = cursor->packet.file->trace_class;
	const struct ctf_event *event = &cursor->event;
	struct detail_table *detail = part->pass->detail;

	while (ctf_cursor_next(cursor)) {
		const struct class_info *info = &part->pass->classes[event->class->index];
		int64_t time = page_time_in(page, trace_class, event->time);
		unsigned int tier;

		if (!page_overlaps(page, time, time) ||
		    (page->view->filter &&
		     filter_evaluate(page->view->filter, event) != FILTER_TRUE) ||
		    (page->view->has_rank &&
		     !page_has_pid(page, trace_class,
				   ctf_origin_pid(event, &info->origin).integer)))
			continue;
		series_add(&part->by_name, info->name, time, 1);
		series_add(&part->by_host, info->host, time, 1);
		tier = detail_table_tier(detail, time, time);
		if (detail_table_wants(detail, tier)) {
			put_event(part, event, info, time);
			detail_table_add(detail, tier, &part->row);
		}
	}
}

/* A loss is known only to lie within a packet's time, which may reach beyond the page's. */
static void on_loss(void *arg, const struct ctf_loss *loss)
{
	struct raw_events_pass *pass = arg;
	const struct page *page = pass->page;
	int64_t begin = MAX(page_time_in(page, loss->trace_class, loss->begin), 0);
	int64_t end = MIN(page_time_in(page, loss->trace_class, loss->end), page->span);

	pthread_mutex_lock(&pass->detail->lock);
	series_spread(&pass->losses, LOST_EVENTS, begin, end, (double)loss->events);
	series_spread(&pass->losses, LOST_PACKETS, begin, end, (double)loss->packets);
	pthread_mutex_unlock(&pass->detail->lock);
}

static void put_names(struct names *names, const char *key, struct json *out)
{
	json_key(out, key);
	json_begin_array(out);
	for_each(name, names->each, names_count(names))
		CELLS(out, value_of_label(*name));
	json_end_array(out);
	names_free(names);
}

static struct class_info *put_classes(struct page *page)
{
	const struct ctf_trace *trace = page->reading.trace;
	struct class_info *classes =
		memory_resize(NULL, trace->event_class_count, sizeof(*classes));
	struct names names = { 0 }, types = { 0 }, hosts = { 0 };
	struct json *out = &page->data;
	/* The row of each type, as JSON, is also what identifies the type. */
	struct buffer text = { 0 };

	for_each(class, trace->event_classes, trace->event_class_count) {
		struct class_info *info = &classes[(*class)->index];
		struct json type = page_json(&text);

		info->origin = ctf_origin_of(*class);
		info->name = names_add(&names, (*class)->name);
		info->host = names_add(&hosts, ctf_host_name((*class)->stream_class->trace_class));
		text.len = 0;
		json_begin_array(&type);
		CELLS(&type, value_unsigned(info->name));
		json_begin_array(&type);
		for_each(field, (*class)->program.fields, (*class)->program.field_count)
			if (is_shown(field, &info->origin))
				CELLS(&type, value_of_label(field->name));
		json_end_array(&type);
		json_end_array(&type);
		info->type = names_add(&types, buffer_text(&text));
	}
	put_names(&names, "names", out);
	put_names(&hosts, "hosts", out);
	page_table_begin(out, "types", "name fields");
	for_each(each, types.each, names_count(&types))
		json_raw(out, *each, strlen(*each));
	page_table_end(out);
	names_free(&types);
	buffer_free(&text);
	return classes;
}

static void put_option(struct buffer *words, const char *name, const char *value)
{
	char *word = text_shell_word(value);

	buffer_format(words, " --%s %s", name, word);
	free(word);
}

/*
 * Writes the options that chose the events, so that the page can show a command that repeats them.
 */
static void put_choice(const struct view *view, struct json *out)
{
	struct buffer words = { 0 };

	if (view->events)
		put_option(&words, "event", view->events);
	if (view->filter)
		put_option(&words, "where", view->filter->text);
	json_member(out, "choice", value_of_text(buffer_text(&words)));
	buffer_free(&words);
}

void events_put(struct page *page)
{
	struct ctf_reading *asked = page->view->reading;
	struct raw_events_pass pass = { page,
					.detail = page_add_detail_table(
						page, "events",
						"time type host cpu pid tid values"),
					series_over(page->span) };
	struct ctf_reading reading = { asked->trace,	 page->reading.begin, page->reading.end,
				       asked->wanted,	 asked->threads,      on_loss,
				       .loss_arg = &pass };
	struct raw_events_part *parts = memory_resize(NULL, reading.threads, sizeof(*parts));
	struct series by_name = series_over(page->span), by_host = by_name;
	struct json *out = &page->data;

	json_key(out, "events");
	json_begin_object(out);
	pass.classes = put_classes(page);
	for_each(part, parts, reading.threads)
		*part = (struct raw_events_part){ &pass, by_name, .by_host = by_host };
	ctf_for_each_packet(&reading, read_packet, parts, sizeof(*parts));
	for_each(part, parts, reading.threads) {
		series_merge(&by_name, &part->by_name);
		series_merge(&by_host, &part->by_host);
		buffer_free(&part->row.text);
		buffer_free(&part->text);
		buffer_free(&part->scratch);
	}
	series_put(&by_name, "byName", out);
	series_put(&by_host, "byHost", out);
	series_put(&pass.losses, "losses", out);
	asked->lost_events = reading.lost_events;
	asked->lost_packets = reading.lost_packets;
	json_member(out, "lostEvents", value_unsigned(reading.lost_events));
	json_member(out, "lostPackets", value_unsigned(reading.lost_packets));
	put_choice(page->view, out);
	json_end_object(out);
	free(pass.classes);
	free(parts);
}
