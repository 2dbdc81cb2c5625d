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
#include "output/format/escape.h"
#include "output/format/json.h"
#include "output/tables/records.h"

struct perfetto_writer {
	struct model *model;
	const struct selection *selection;
	FILE *file;
	struct buffer out;
	/* A time since 1970 has more digits than a reader's double. */
	int64_t origin;
	/* A process's track is its number here, plus 1. */
	struct map tracks;
	uint64_t messages, ops;
};

static void flush(struct perfetto_writer *writer)
{
	fwrite(writer->out.data, 1, writer->out.len, writer->file);
	writer->out.len = 0;
}

static size_t track_of(struct perfetto_writer *writer, const struct process *process)
{
	size_t before = writer->tracks.count,
	       track = 1 + map_add(&writer->tracks, (uintptr_t)process);
	struct buffer *out = &writer->out;
	struct process_text name;

	if (track <= before)
		return track;
	name = process_text(&writer->model->job, process);
	for (int is_thread = 0; is_thread < 2; is_thread++) {
		buffer_format(
			out,
			"%s{\"ph\":\"M\",\"pid\":%zu,\"tid\":%zu,\"name\":\"%s_name\",\"args\":{\"name\":",
			before || is_thread ? ",\n" : "\n", track, track,
			is_thread ? "thread" : "process");
		/* Perfetto shows nothing else that could say so. */
		if (is_thread && writer->model->job.is_software)
			buffer_put(out, "\"messages (software device)\"");
		else if (is_thread)
			buffer_put(out, "\"messages\"");
		else
			escape_for_json(name.text, strlen(name.text), out);
		buffer_put(out, "}}");
	}
	return track;
}

/* Leaves the object open. */
static void begin_event(struct perfetto_writer *writer, const char *phase,
			const struct endpoint *endpoint, int64_t time, const char *name)
{
	size_t track = track_of(writer, process_of(endpoint));
	uint64_t ns = MAX(time, writer->origin) - writer->origin;

	buffer_format(&writer->out,
		      ",\n{\"ph\":\"%s\",\"pid\":%zu,\"tid\":%zu,\"ts\":%" PRIu64
		      ".%03u,\"name\":\"%s\"",
		      phase, track, track, ns / 1000, (unsigned int)(ns % 1000), name);
}

static void put_argument(struct buffer *out, const char *name, struct ctf_value value)
{
	if (value.kind)
		json_member(out, name, value);
}

static void put_arguments(struct buffer *out, const struct message *message)
{
	struct tag_text tag = tag_text(message->tag, message_tag_info(message));
	static const char *const phases[PHASES] = { "queued_ns", "wire_ns", "unmatched_ns",
						    "transfer_ns" };

	buffer_put(out, ",\"args\":{");
	put_argument(out, "id", value_unsigned(message->id));
	put_argument(out, "bytes", value_of_size(message->bytes));
	put_argument(out, "tag", value_if(message->tagged, value_of_text(tag.text)));
	put_argument(out, "protocol", value_of_text(protocol_names[message->protocol]));
	put_argument(out, "basis", value_of_text(basis_names[message->exact]));
	put_argument(out, "latency_ns", value_signed(message->recv_end - message->send_begin));
	for (enum phase phase = 0; phase < PHASES; phase++)
		put_argument(out, phases[phase], value_of_time(message_phase(message, phase)));
	buffer_char(out, '}');
}

static void on_message(void *part, const struct message *message)
{
	struct perfetto_writer *writer = part;
	struct buffer *out = &writer->out;

	if (!selection_keeps(writer->selection, message))
		return;
	for (int is_end = 0; is_end < 2; is_end++) {
		const struct endpoint *endpoint = is_end ? message->dst : message->src;
		int64_t time = is_end ? message->recv_end : message->send_begin;

		begin_event(writer, "X", endpoint, time, is_end ? "received" : "sent");
		buffer_put(out, ",\"cat\":\"message\",\"dur\":0.001");
		put_arguments(out, message);
		buffer_char(out, '}');
		begin_event(writer, is_end ? "f" : "s", endpoint, time, "message");
		buffer_format(out, ",\"cat\":\"message\",\"id\":%" PRIu64 "%s}", message->id,
			      is_end ? ",\"bp\":\"e\"" : "");
	}
	writer->messages++;
	flush(writer);
}

/* One that is unfinished has no end, which Perfetto shows as such. */
static void on_op(void *part, const struct op *op)
{
	struct perfetto_writer *writer = part;

	if (op->begin == NO_TIME || op->kind == OP_UNKNOWN || op->maybe_ended)
		return;
	writer->ops++;
	for (int is_end = 0; is_end < 1 + (op->end != NO_TIME); is_end++) {
		begin_event(writer, is_end ? "e" : "b", op->endpoint,
			    is_end ? MAX(op->end, op->begin) : op->begin, op_kind_names[op->kind]);
		buffer_format(&writer->out,
			      ",\"cat\":\"op\",\"id2\":{\"local\":\"0x%" PRIx64 "\"},\"args\":{",
			      writer->ops);
		put_argument(&writer->out, is_end ? "status" : "bytes",
			     is_end ? value_of_number(op->status) : value_of_size(op->bytes));
		if (!is_end) {
			struct tag_text tag = tag_text(op->tag, (struct tag_info){ 0 });

			put_argument(&writer->out, "tag",
				     value_if(op->flags & FLAG_TAGGED, value_of_text(tag.text)));
			put_argument(&writer->out, "peer_rank",
				     value_of_number(op->peer ? process_of(op->peer)->rank : -1));
		}
		buffer_put(&writer->out, "}}");
	}
	flush(writer);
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
	buffer_format(&writer->out,
		      "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"origin_ns\":\"%" PRId64
		      "\"%s},\"traceEvents\":[",
		      writer->origin,
		      job->is_software ? ",\"device\":\"" SOFTWARE_DEVICE "\"" : "");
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
	buffer_put(&writer->out, "\n]}\n");
	flush(writer);
	failed = ferror(writer->file);
	return (!fclose(writer->file) && !failed) || errmsg_set(errmsg, "%m");
}

bool perfetto_export(struct model *model, const struct selection *selection, const char *path,
		     uint64_t *messages, struct errmsg *errmsg)
{
	struct perfetto_writer writer = { .model = model, .selection = selection };
	bool done = atomic_file_write(path, write_file, &writer, errmsg);

	*messages = writer.messages;
	buffer_free(&writer.out);
	map_free(&writer.tracks);
	return done;
}
