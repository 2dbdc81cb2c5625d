/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Each rank is a process. Slices on one track must nest, which messages do not, so a message is two
 * marks of 1 ns with a flow between them. Operations overlap, and are asynchronous slices.
 */

#include "config.h"

#include "export/perfetto.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/atomic_file.h"
#include "model/runtime/describe.h"
#include "output/format/json.h"
#include "output/tables/cells.h"
#include "output/tables/fabric.h"
#include "output/tables/messages.h"

struct perfetto_writer {
	struct model *model;
	const struct selection *selection;
	FILE *file;
	struct buffer out, scratch;
	/* It writes to `out`. */
	struct json json;
	/* Times are relative to this, since a time from 1970 has too many digits for a double. */
	int64_t origin;
	/* The processes' addresses. A process's track is its index here, plus 1. */
	struct map tracks;
	/* How many of each have been written. */
	uint64_t messages, ops;
};

static void flush(struct perfetto_writer *writer)
{
	fwrite(writer->out.data, 1, writer->out.len, writer->file);
	writer->out.len = 0;
}

static void put_text(struct json *json, const char *key, const char *text)
{
	json_member(json, key, value_of_text(text));
}

/* Writes a time in microseconds, which are the format's unit. */
static void put_microseconds(struct perfetto_writer *writer, const char *key, uint64_t ns)
{
	writer->scratch.len = 0;
	buffer_format(&writer->scratch, "%" PRIu64 ".%03u", ns / 1000, (unsigned int)(ns % 1000));
	json_key(&writer->json, key);
	json_raw(&writer->json, writer->scratch.data, writer->scratch.len);
}

static void begin_object_on_track(struct json *json, const char *phase, size_t track)
{
	json_new_line(json);
	json_begin_object(json);
	put_text(json, "ph", phase);
	json_member(json, "pid", value_unsigned(track));
	json_member(json, "tid", value_unsigned(track));
}

/* `what` is process_name or thread_name. */
static void put_track_name(struct json *json, size_t track, const char *what, const char *name)
{
	begin_object_on_track(json, "M", track);
	put_text(json, "name", what);
	json_key(json, "args");
	json_begin_object(json);
	put_text(json, "name", name);
	json_end_object(json);
	json_end_object(json);
}

/* Returns the process's track, and writes its names when it is first used. */
static size_t track_of(struct perfetto_writer *writer, const struct process *process)
{
	const struct job *job = &writer->model->job;
	size_t known = writer->tracks.count,
	       track = 1 + map_add(&writer->tracks, (uintptr_t)process);

	if (track <= known)
		return track;
	put_track_name(&writer->json, track, "process_name", process_text(job, process).text);
	/* Perfetto shows no other place where the device could be named. */
	put_track_name(&writer->json, track, "thread_name",
		       job->is_software ? "messages (software device)" : "messages");
	return track;
}

/* The caller ends the event's object. */
static void begin_event(struct perfetto_writer *writer, const char *phase,
			const struct endpoint *endpoint, int64_t time, const char *name,
			const char *category)
{
	begin_object_on_track(&writer->json, phase, track_of(writer, process_of(endpoint)));
	put_microseconds(writer, "ts", MAX(time, writer->origin) - writer->origin);
	put_text(&writer->json, "name", name);
	put_text(&writer->json, "cat", category);
}

/* Writes the named columns of a row as members, and leaves out those that have no value. */
static void put_columns(struct perfetto_writer *writer, const struct table *table,
			const char *names, const void *row)
{
	for (const struct column *column; (column = table_next_column(table, &names));) {
		struct ctf_value value = table_get(table, column, row, &writer->scratch);

		if (value.kind != VALUE_NONE)
			json_member(&writer->json, column->heading ?: column->name, value);
	}
}

/* Writes the mark at one end of a message, and that end of the arrow. */
static void put_message_end(struct perfetto_writer *writer, const struct message *message,
			    bool is_end)
{
	const struct endpoint *endpoint = is_end ? message->dst : message->src;
	int64_t time = is_end ? message->recv_end : message->send_begin;
	struct json *json = &writer->json;

	begin_event(writer, "X", endpoint, time, is_end ? "received" : "sent", "message");
	put_microseconds(writer, "dur", 1);
	json_key(json, "args");
	json_begin_object(json);
	put_columns(writer, &messages_table,
		    "id bytes tag_text protocol basis latency_ns queued_ns wire_ns unmatched_ns "
		    "transfer_ns",
		    &(struct message_row){ message, &writer->model->job });
	json_end_object(json);
	json_end_object(json);

	begin_event(writer, is_end ? "f" : "s", endpoint, time, "message", "message");
	json_member(json, "id", value_unsigned(message->id));
	if (is_end)
		put_text(json, "bp", "e");
	json_end_object(json);
}

static void on_message(void *part, const struct message *message)
{
	struct perfetto_writer *writer = part;

	if (!selection_keeps(writer->selection, message))
		return;
	put_message_end(writer, message, false);
	put_message_end(writer, message, true);
	writer->messages++;
	flush(writer);
}

/* Writes the beginning or the end of an operation's slice. */
static void put_op_end(struct perfetto_writer *writer, const struct op *op, bool is_end)
{
	struct op_row row = { writer->model, op };
	struct json *json = &writer->json;

	begin_event(writer, is_end ? "e" : "b", op->endpoint,
		    is_end ? MAX(op->end, op->begin) : op->begin, op_kind_names[op->kind], "op");
	json_key(json, "id2");
	json_begin_object(json);
	writer->scratch.len = 0;
	json_member(json, "local", value_printf(&writer->scratch, "0x%" PRIx64, writer->ops));
	json_end_object(json);
	json_key(json, "args");
	json_begin_object(json);
	if (is_end) {
		put_columns(writer, &ops_table, "status", &row);
	} else {
		put_columns(writer, &ops_table, "bytes", &row);
		if (op->flags & FLAG_TAGGED)
			put_text(json, "tag", tag_text(op->tag, (struct tag_info){ 0 }).text);
		put_columns(writer, &ops_table, "peer_rank", &row);
	}
	json_end_object(json);
	json_end_object(json);
}

/* An unfinished operation has a slice without an end, which Perfetto shows as such. */
static void on_op(void *part, const struct op *op)
{
	struct perfetto_writer *writer = part;

	if (op->begin == NO_TIME || op->kind == OP_UNKNOWN || op->maybe_ended)
		return;
	writer->ops++;
	put_op_end(writer, op, false);
	if (op->end != NO_TIME)
		put_op_end(writer, op, true);
	flush(writer);
}

/* Writes all that comes before the first event. */
static void put_header(struct perfetto_writer *writer)
{
	struct json *json = &writer->json;

	json_begin_object(json);
	put_text(json, "displayTimeUnit", "ns");
	json_key(json, "otherData");
	json_begin_object(json);
	json_member(json, "origin_ns", value_printf(&writer->scratch, "%" PRId64, writer->origin));
	if (writer->model->job.is_software)
		put_text(json, "device", SOFTWARE_DEVICE);
	json_end_object(json);
	json_key(json, "traceEvents");
	json_begin_array(json);
}

static void put_start(struct perfetto_writer *writer)
{
	const struct job *job = &writer->model->job;
	const struct process **processes = memory_resize(NULL, job->process_count, sizeof(void *));

	writer->origin = job->endpoint_count ? INT64_MAX : time_clamp(job->hosts->origin);
	for (size_t i = 0; i < job->endpoint_count; i++)
		writer->origin = MIN(
			writer->origin,
			clock_align(&writer->model->clocks.each[host_of(job->endpoints[i])->number],
				    job->endpoints[i]->enable_time));
	put_header(writer);
	for (size_t i = 0; i < job->process_count; i++)
		processes[i] = job->processes[i];
	processes_sort(processes, job->process_count);
	for (size_t i = 0; i < job->process_count; i++)
		track_of(writer, processes[i]);
	free(processes);
}

static bool write_file(const char *path, void *arg, struct errmsg *errmsg)
{
	struct perfetto_writer *writer = arg;
	bool failed;

	writer->file = fopen(path, "we");
	if (!writer->file)
		return errmsg_set(errmsg, "%m");
	put_start(writer);
	model_run(
		writer->model,
		&(struct sink_list){ &(struct sink){ .op = writer->selection->keeps ? NULL : on_op,
						     .message = on_message },
				     .parts = writer },
		1);
	json_end_array_on_new_line(&writer->json);
	json_end_object(&writer->json);
	buffer_char(&writer->out, '\n');
	flush(writer);
	failed = ferror(writer->file);
	return (!fclose(writer->file) && !failed) || errmsg_set(errmsg, "%m");
}

bool perfetto_export(struct model *model, const struct selection *selection, const char *path,
		     uint64_t *messages, struct errmsg *errmsg)
{
	struct perfetto_writer writer = { .model = model,
					  .selection = selection,
					  .json.out = &writer.out };
	bool done = atomic_file_write(path, write_file, &writer, errmsg);

	*messages = writer.messages;
	buffer_free(&writer.out);
	buffer_free(&writer.scratch);
	map_free(&writer.tracks);
	return done;
}
