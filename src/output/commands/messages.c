/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* CSV and JSON have every column of the table `messages`. Text has those that fit on a line. */

#include "config.h"

#include "output/commands/messages.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/report.h"
#include "model/runtime/describe.h"
#include "output/format/escape.h"
#include "output/tables/messages.h"

/* If a message has more packets of one kind than this, text shows only the first and the last. */
#define ALIKE_SHOWN 4

static void print_messages(const struct job *job, const struct message *messages, size_t count,
			   enum format format)
{
	struct table_printer *printer = table_printer_open(&messages_table, 0, format, NULL);
	bool has_marks = false;

	for_each(message, messages, count) {
		has_marks |= message_is_within_clock_error(message);
		table_printer_add(printer, &(struct message_row){ message, job });
	}
	table_printer_close(printer);
	if (has_marks && format == FORMAT_TEXT)
		puts("~ marks a time that is shorter than the error of the two hosts' clocks.");
}

static void print_footer(const struct message_list *list, bool is_part)
{
	if (list->total)
		printf("%zu of %" PRIu64 " messages. --id shows the steps of one.\n", list->count,
		       list->total);
	else if (is_part)
		puts("No message is among those that were asked for.");
	else
		puts("No send could be joined to a receive: `efa-trace report` says why.");
}

void messages_print_list(const struct job *job, const struct message_list *list, bool is_part,
			 enum format format)
{
	print_messages(job, list->each, list->count, format);
	if (format == FORMAT_TEXT)
		print_footer(list, is_part);
}

static bool are_alike(const struct message_step *a, const struct message_step *b)
{
	return a->kind == b->kind && a->endpoint == b->endpoint && a->type == b->type &&
	       (a->status > 0) == (b->status > 0);
}

/* The steps that differ only in their time and length. */
struct alike_steps {
	const struct message_step *first, *last;
	size_t count;
};

static struct alike_steps *alike_of(struct alike_steps *kinds, size_t *count,
				    const struct message_step *step)
{
	for (size_t i = 0; i < *count; i++)
		if (are_alike(kinds[i].first, step))
			return &kinds[i];
	kinds[*count] = (struct alike_steps){ .first = step };
	return &kinds[(*count)++];
}

static void describe(const struct message_step *step, const struct alike_steps *alike,
		     struct buffer *words)
{
	static const char *const verbs[] = { "begins the send",
					     "posts",
					     "polls",
					     "posts the receive",
					     "has the receive's completion",
					     "has the send's completion" };

	words->len = 0;
	buffer_put(words, verbs[step->kind]);
	if (step->kind == STEP_PACKET_SEND || step->kind == STEP_PACKET_RECV) {
		if (alike->count > ALIKE_SHOWN)
			buffer_format(words, " the %s of %zu",
				      step == alike->first ? "first" : "last", alike->count);
		buffer_format(words, " %s", step->type ?: "a packet");
		if (step->bytes != NO_SIZE)
			buffer_format(words, ", %" PRIu64 " B", step->bytes);
	}
	if (step->status > 0 && step->vendor == VENDOR_RNR)
		buffer_put(words, "; the receiver was not ready");
	else if (step->status > 0)
		buffer_format(words, "; failed with status %d, vendor code %d", step->status,
			      step->vendor);
}

static void print_steps_as_text(const struct message_detail *detail)
{
	struct table_printer *printer =
		table_printer_open(&message_steps_table, 0, FORMAT_TEXT, NULL);
	struct alike_steps *kinds = memory_resize(NULL, detail->count, sizeof(*kinds));
	const struct message_step *previous = NULL;
	struct buffer words = { 0 };
	size_t count = 0;

	for_each(step, detail->steps, detail->count) {
		struct alike_steps *alike = alike_of(kinds, &count, step);

		alike->last = step;
		alike->count++;
	}
	for_each(step, detail->steps, detail->count) {
		const struct alike_steps *alike = alike_of(kinds, &count, step);

		if (alike->count > ALIKE_SHOWN && step != alike->first && step != alike->last)
			continue;
		describe(step, alike, &words);
		table_printer_add(printer, &(struct message_step_row){ detail, step, previous,
								       buffer_text(&words) });
		previous = step;
	}
	table_printer_close(printer);
	buffer_free(&words);
	free(kinds);
}

static void print_steps(const struct message_detail *detail, enum format format,
			struct json *parent)
{
	struct table_printer *printer = table_printer_open(&message_steps_table, 0, format, parent);
	struct message_step_row row = { .detail = detail };

	for_each(step, detail->steps, detail->count) {
		row.previous = row.step;
		row.step = step;
		table_printer_add(printer, &row);
	}
	table_printer_close(printer);
}

static void print_remarks(const struct message *message)
{
	if (message->unpolled)
		printf("For %s of the wire time, the receiver was not polling.\n",
		       duration_text(message->unpolled).text);
	if (message->clock_error == CLOCK_UNKNOWN)
		puts("How far the two hosts' clocks differ is not known.");
	else if (message->clock_error)
		printf("The two hosts' clocks agree within %s.\n",
		       duration_text(message->clock_error).text);
}

static void print_unjoined(const struct message_detail *detail)
{
	struct buffer words = { 0 }, escaped = { 0 };

	describe_op(detail->job, &detail->send, &words);
	escape_for_terminal(words.data, words.len, &escaped);
	printf("No receive could be joined to this %s.\n", buffer_text(&escaped));
	buffer_free(&escaped);
	buffer_free(&words);
}

static void print_detail_as_text(const struct message_detail *detail)
{
	if (detail->is_joined) {
		print_messages(detail->job, &detail->message, 1, FORMAT_TEXT);
		print_remarks(&detail->message);
	} else {
		print_unjoined(detail);
	}
	putchar('\n');
	print_steps_as_text(detail);
}

static void print_detail_as_json(const struct message_detail *detail)
{
	struct buffer out = { 0 };
	struct json json = { .out = &out };

	json_begin_object(&json);
	if (detail->is_joined) {
		json_key(&json, "message");
		json_begin_object(&json);
		row_put_json_members(&messages_table,
				     &(struct message_row){ &detail->message, detail->job }, &json);
		json_end_object(&json);
	} else {
		json_member(&json, "message", (struct ctf_value){ 0 });
	}
	json_key_on_new_line(&json, "steps");
	print_steps(detail, FORMAT_JSON, &json);
	json_end_object(&json);
	json_print(&json);
}

void messages_print_detail(const struct message_detail *detail, enum format format)
{
	if (format == FORMAT_TEXT)
		print_detail_as_text(detail);
	else if (format == FORMAT_JSON)
		print_detail_as_json(detail);
	else
		print_steps(detail, format, NULL);
}
