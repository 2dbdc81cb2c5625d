/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: list-offsets DIRECTORY
 *
 * Lists where each packet and field lies in a trace's files, for the tests that damage them. Each
 * line has the file, the offset, the size in bytes, the kind, the event and the field, separated by
 * tabs. The kind is `integer`, `text`, `packet`, or `head` for a packet's header and context.
 */

#include "config.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "ctf/cursor.h"
#include "ctf/open.h"

#define READ_SIZE 65536

static void print_range(const struct ctf_file *file, uint64_t byte, uint64_t bytes,
			const char *what, const char *event, const char *field)
{
	printf("%s\t%" PRIu64 "\t%" PRIu64 "\t%s\t%s\t%s\n", file->path, byte, bytes, what, event,
	       field);
}

static void print_value(const struct ctf_event *event, const char *name,
			struct ctf_decoder *decoder, const struct ctf_field_class *type)
{
	uint64_t start = ctf_align(decoder->position, type->align);
	bool is_text = type->kind == CTF_STRING || type->kind == CTF_SIZED_STRING;

	if (type->kind == CTF_ARRAY) {
		for (uint64_t left = ctf_begin_compound(decoder, type); left; left--)
			print_value(event, name, decoder, type->element);
		return;
	}
	ctf_skip(decoder, type);
	if ((is_text || type->kind == CTF_INTEGER) && start % 8 == 0 && decoder->position % 8 == 0)
		print_range(event->file, event->buffer.offset + start / 8,
			    (decoder->position - start) / 8, is_text ? "text" : "integer",
			    event->class->name, name);
}

static void print_stream(struct ctf_reading *reading, const struct ctf_stream *stream)
{
	struct ctf_packet_iter iter = { .reading = reading, .stream = stream };
	struct ctf_cursor cursor = { .reading = reading, .read_size = READ_SIZE };
	const struct ctf_event *event = &cursor.event;
	struct ctf_packet packet;

	while (ctf_packet_iter_next(&iter, &packet)) {
		ctf_cursor_set_packet(&cursor, &packet);
		print_range(packet.file, packet.offset, iter.offset - packet.offset, "packet", "",
			    "");
		print_range(packet.file, packet.offset, event->packet_context.end / 8, "head", "",
			    "");
		while (ctf_cursor_next(&cursor)) {
			const struct ctf_program *program = &event->class->program;

			for (size_t i = 0; i < program->field_count; i++) {
				const struct ctf_field *field = &program->fields[i];
				struct ctf_decoder decoder = ctf_field_decoder(event, field);

				print_value(event, field->name, &decoder, field->fc);
			}
		}
	}
	ctf_packet_buffer_free(&iter.buffer);
	ctf_cursor_free(&cursor);
}

static void print_warning(const char *path, const char *text)
{
	warnx("%s: %s", path, text);
}

int main(int argc, char **argv)
{
	struct ctf_reading reading = CTF_READ_ALL(NULL);
	struct errmsg errmsg;

	if (argc != 2)
		errx(EXIT_FAILURE, "usage: list-offsets DIRECTORY");
	reading.trace = ctf_trace_open(argv[1], &comm_self, print_warning, &errmsg);
	if (!reading.trace)
		errx(EXIT_FAILURE, "%s", errmsg.text);
	for (size_t i = 0; i < reading.trace->stream_count; i++)
		print_stream(&reading, &reading.trace->streams[i]);
	ctf_trace_close(reading.trace);
	return EXIT_SUCCESS;
}
