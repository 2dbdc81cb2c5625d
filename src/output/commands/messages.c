/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Programs get every column of the table `messages`. People get those that fit on a line. */

#include "config.h"

#include "output/commands/messages.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "output/format/escape.h"
#include "output/tables/records.h"

/* Of more packets of one kind, people see the first and the last. */
#define ALIKE_SHOWN 4

#define BLURRED "~ marks a time that is shorter than the error of the two hosts' clocks."

struct marked {
	char text[40];
};

static struct ctf_value mark(int64_t time, bool is_blurred, struct marked *marked)
{
	if (time == NO_TIME || !is_blurred)
		return value_of_time(time);
	snprintf(marked->text, sizeof(marked->text), "~%s", duration_text(time).text);
	return value_of_text(marked->text);
}

static void print_for_people(const struct job *job, const struct message *messages, size_t count)
{
	static const struct column columns[] = {
		{ "id", COLUMN_PLAIN },
		{ "from", COLUMN_TEXT },
		{ "to", COLUMN_TEXT },
		{ "tag", COLUMN_TEXT },
		{ "bytes", COLUMN_PLAIN },
		{ "protocol", COLUMN_TEXT },
		{ "basis", COLUMN_TEXT },
		{ "latency_ns", COLUMN_DURATION },
		{ "queued_ns", COLUMN_DURATION },
		{ "wire_ns", COLUMN_DURATION },
		{ "unmatched_ns", COLUMN_DURATION },
		{ "transfer_ns", COLUMN_DURATION },
		{ "", COLUMN_TEXT },
	};
	struct table *table = table_open(FORMAT_TEXT, columns, COUNT_OF(columns));
	bool has_marks = false;

	for_each(m, messages, count) {
		struct process_text from = process_text(job, process_of(m->src)),
				    to = process_text(job, process_of(m->dst));
		struct tag_text tag = tag_text(m->tag, message_tag_info(m));
		int64_t latency = m->recv_end - m->send_begin, wire = message_phase(m, PHASE_WIRE);
		struct marked marked[2];

		has_marks |= message_is_within_clock_error(m);
		table_row(table, (struct ctf_value[]){
					 value_unsigned(m->id), value_of_text(from.text),
					 value_of_text(to.text),
					 value_if(m->tagged, value_of_text(tag.text)),
					 value_of_size(m->bytes),
					 value_of_text(protocol_names[m->protocol]),
					 value_of_text(basis_names[m->exact]),
					 mark(latency, latency < m->clock_error, &marked[0]),
					 value_of_time(message_phase(m, PHASE_QUEUED)),
					 mark(wire, message_is_within_clock_error(m), &marked[1]),
					 value_of_time(message_phase(m, PHASE_UNMATCHED)),
					 value_of_time(message_phase(m, PHASE_TRANSFER)),
					 value_of_text(m->unpolled > wire / 2 && m->unpolled ?
							       "not polling" :
							       "") });
	}
	table_close(table);
	if (has_marks)
		puts(BLURRED);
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
	const struct record_table *records = &record_tables[RECORD_MESSAGES];
	struct ctf_value cells[RECORD_CELLS_MAX];
	struct table *table;

	if (format == FORMAT_TEXT) {
		print_for_people(job, list->each, list->count);
		return print_footer(list, is_part);
	}
	table = table_open(format, records->columns, records->count);
	for_each(message, list->each, list->count) {
		message_cells(message, cells);
		table_row(table, cells);
	}
	table_close(table);
	if (format == FORMAT_JSON)
		putchar('\n');
}

static bool are_alike(const struct message_step *a, const struct message_step *b)
{
	return a->kind == b->kind && a->endpoint == b->endpoint && a->type == b->type &&
	       (a->status > 0) == (b->status > 0);
}

struct alike {
	const struct message_step *first, *last;
	size_t count;
};

static struct alike *alike_of(struct alike *kinds, size_t *count, const struct message_step *step)
{
	for (size_t i = 0; i < *count; i++)
		if (are_alike(kinds[i].first, step))
			return &kinds[i];
	kinds[*count] = (struct alike){ .first = step };
	return &kinds[(*count)++];
}

static void describe(const struct message_step *step, const struct alike *alike,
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

static void print_stages_for_people(const struct message_detail *detail)
{
	static const struct column columns[] = { { "time_ns", COLUMN_TIME },
						 { "step_ns", COLUMN_DURATION },
						 { "who", COLUMN_TEXT },
						 { "what", COLUMN_TEXT } };
	struct table *table = table_open(FORMAT_TEXT, columns, COUNT_OF(columns));
	struct alike *kinds = memory_resize(NULL, detail->count, sizeof(*kinds));
	const struct message_step *end = detail->steps + detail->count, *previous = NULL;
	struct buffer words = { 0 };
	size_t count = 0;

	for (const struct message_step *step = detail->steps; step < end; step++) {
		struct alike *alike = alike_of(kinds, &count, step);

		alike->last = step;
		alike->count++;
	}
	for (const struct message_step *step = detail->steps; step < end; step++) {
		const struct alike *alike = alike_of(kinds, &count, step);
		struct process_text who = process_text(detail->job, process_of(step->endpoint));
		int64_t elapsed = previous ? step->time - previous->time : NO_TIME;
		bool crosses = previous && host_of(previous->endpoint) != host_of(step->endpoint);
		struct marked marked;

		if (alike->count > ALIKE_SHOWN && step != alike->first && step != alike->last)
			continue;
		describe(step, alike, &words);
		table_row(table,
			  (struct ctf_value[]){
				  value_signed(step->time),
				  mark(elapsed, crosses && elapsed < detail->message.clock_error,
				       &marked),
				  value_of_text(who.text), value_of_text(buffer_text(&words)) });
		previous = step;
	}
	table_close(table);
	buffer_free(&words);
	free(kinds);
}

static void print_stages(const struct message_detail *detail, enum format format)
{
	static const struct column columns[] = {
		{ "time_ns", COLUMN_TIME }, { "step_ns", COLUMN_DURATION },
		{ "host", COLUMN_TEXT },    { "pid", COLUMN_PLAIN },
		{ "rank", COLUMN_PLAIN },   { "step", COLUMN_TEXT },
		{ "type", COLUMN_TEXT },    { "bytes", COLUMN_PLAIN },
		{ "status", COLUMN_PLAIN },
	};
	static const char *const names[] = { "send_begin", "packet_send", "packet_recv",
					     "recv_begin", "recv_end",	  "send_end" };
	struct table *table = table_open(format, columns, COUNT_OF(columns));

	for_each(step, detail->steps, detail->count) {
		const struct process *process = process_of(step->endpoint);

		table_row(table,
			  (struct ctf_value[]){
				  value_signed(step->time),
				  value_of_time(step > detail->steps ? step->time - step[-1].time :
								       NO_TIME),
				  value_of_name(process->host->name), value_of_number(process->pid),
				  value_of_number(process->rank), value_of_text(names[step->kind]),
				  value_of_text(step->type), value_of_size(step->bytes),
				  value_of_number(step->status) });
	}
	table_close(table);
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

void messages_print_detail(const struct message_detail *detail, enum format format)
{
	const struct record_table *records = &record_tables[RECORD_MESSAGES];
	struct ctf_value cells[RECORD_CELLS_MAX];
	struct buffer out = { 0 }, line = { 0 };

	if (format == FORMAT_TEXT) {
		if (detail->is_joined) {
			print_for_people(detail->job, &detail->message, 1);
			print_remarks(&detail->message);
		} else {
			describe_op(detail->job, &detail->send, &out);
			escape_for_terminal(out.data, out.len, &line);
			printf("No receive could be joined to this %s.\n", buffer_text(&line));
			buffer_free(&line);
			buffer_free(&out);
		}
		putchar('\n');
		return print_stages_for_people(detail);
	}
	if (format == FORMAT_JSON) {
		buffer_put(&out, detail->is_joined ? "{\"message\":" : "{\"message\":null");
		if (detail->is_joined) {
			message_cells(&detail->message, cells);
			row_as_json(records->columns, cells, records->count, &out);
		}
		buffer_put(&out, ",\n\"steps\":");
		buffer_flush(&out);
		buffer_free(&out);
	}
	print_stages(detail, format);
	if (format == FORMAT_JSON)
		puts("}");
}
