/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads the hosts side by side, and hands each event to its endpoint's ledger. */

#include "config.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/parallel.h"
#include "ctf/merge.h"
#include "model/topology/objects.h"
#include "model/counters/delta.h"

struct pass {
	const struct model *model;
	const struct counter_sink *sink;
	struct ctf_reading reading;
	char *parts;
	size_t part_size;
	unsigned int threads;
};

/* Of one host. */
struct books {
	struct counter_reader reader;
	/* By the ID of an endpoint or a queue: its ledger; whether its last reading has come. */
	struct hash_table open, closed;
	/* The field `buckets`, by class. */
	struct hash_table fields;
};

static const struct process nobody = UNKNOWN_PROCESS(NULL);
static const struct domain nobodys_domain = UNKNOWN_DOMAIN(0, &nobody);
static const struct endpoint nobodys_endpoint = UNKNOWN_ENDPOINT(0, &nobodys_domain);

const char *counted_kind_name(unsigned int kind)
{
	return kind == COUNTED_REMOTE_WRITE ? "remote_write" : op_kind_names[kind] ?: "unknown";
}

static const struct endpoint *endpoint_in(const struct books *books, const struct event *event)
{
	const struct job *job = &books->reader.model->job;
	const struct host *host = books->reader.host;
	const struct endpoint *endpoint =
		host_object(host, OBJECT_ENDPOINT, field(event, F_ep), 0) ?:
			host_object(host, OBJECT_CQ, field(event, F_ep), 0);
	const struct known_process *known = host_object(host, OBJECT_PID, field(event, F_pid), 0);

	if (endpoint)
		return endpoint;
	endpoint = known ? job_endpoint(job, known->endpoint) : NULL;
	return endpoint && process_of(endpoint) == &known->process ? endpoint : &nobodys_endpoint;
}

static const struct ctf_field *buckets_in(struct books *books, const struct ctf_event_class *class)
{
	const struct ctf_field *field = hash_table_get(&books->fields, class->index, 0);

	if (field)
		return field;
	field = ctf_find_field(class, "buckets", false);
	if (!field || field->type->kind != CTF_ARRAY || field->type->element->kind != CTF_INTEGER)
		return NULL;
	hash_table_put(&books->fields, class->index, 0, (void *)field);
	return field;
}

static void take(struct books *books, const struct event *event)
{
	struct counter_reader *reader = &books->reader;
	const struct model *model = reader->model;
	uint32_t id = field(event, F_ep);
	struct counter_delta *delta = hash_table_get(&books->open, id, 0);

	if (!delta && hash_table_get(&books->closed, id, 0))
		return;
	if (!delta) {
		delta = counter_delta_open(reader, endpoint_in(books, event));
		delta->outcome.is_of_cq = delta->outcome.endpoint->id != id;
		hash_table_put(&books->open, id, 0, delta);
	}
	reader->now = clock_align(&model->clocks.each[reader->host->number], event_time(event));
	reader->counts = reader->now >= model->reading->begin && reader->now <= model->reading->end;
	counter_delta_take(
		delta, event,
		event->shape->detail <= COUNT_PEER ? buckets_in(books, event->raw->class) : NULL);
	if (delta->outcome.is_last) {
		counter_delta_close(hash_table_remove(&books->open, id, 0));
		hash_table_put(&books->closed, id, 0, books);
	}
}

static void close_ledger(void *delta)
{
	counter_delta_close(delta);
}

static void read_host(void *arg, size_t number, unsigned int worker)
{
	struct pass *pass = arg;
	const struct job *job = &pass->model->job;
	const struct host *host = &job->hosts[number];
	struct books books = { .reader = { pass->model, host, pass->sink,
					   .part = pass->parts + worker * pass->part_size } };
	struct ctf_merge *merge;
	struct event event;

	if (!job_reads(job, host))
		return;
	merge = ctf_merge_some(&pass->reading, host->streams, host->stream_count, pass->threads);
	for (const struct ctf_event *raw; (raw = ctf_merge_next(merge));) {
		event_set(&event, job->shapes, raw);
		take(&books, &event);
	}
	ctf_merge_close(merge);
	hash_table_free(&books.open, close_ledger);
	hash_table_free(&books.closed, NULL);
	hash_table_free(&books.fields, NULL);
	if (pass->sink->host)
		pass->sink->host(books.reader.part);
	pass->model->reading->bytes_done = pass->reading.bytes_done;
}

void model_run_counters(struct model *model, const struct counter_sink *sink, void *parts,
			size_t part_size, unsigned int threads)
{
	const struct job *job = &model->job;
	bool *wanted = memory_zalloc(job->trace->class_count, sizeof(bool));
	struct pass pass = { model, sink, CTF_WHOLE(job->trace), parts, part_size, threads };

	for (size_t i = 0; i < job->trace->class_count; i++)
		wanted[i] = job->shapes[i] && job->shapes[i]->kind == EV_COUNT;
	pass.reading.wanted = wanted;
	parallel_run(threads, job->host_count, read_host, &pass);
	ctf_pool_losses(&pass.reading);
	free(wanted);
}
