/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads the hosts side by side, and hands each event to its endpoint's ledger. */

#include "config.h"

#include "model/counters/reader.h"

#include "model/topology/objects.h"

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

static const struct endpoint *endpoint_in(const struct books *books, const struct event *event)
{
	const struct job *job = books->reader.job;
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
	if (!field || field->fc->kind != CTF_ARRAY || field->fc->element->kind != CTF_INTEGER)
		return NULL;
	hash_table_put(&books->fields, class->index, 0, (void *)field);
	return field;
}

static void on_sample_event(void *state, const struct event *event)
{
	struct books *books = state;
	struct counter_reader *reader = &books->reader;
	uint32_t id = field(event, F_ep);
	struct counter_delta *delta = hash_table_get(&books->open, id, 0);

	if (!delta && hash_table_get(&books->closed, id, 0))
		return;
	if (!delta) {
		delta = counter_delta_open(reader, endpoint_in(books, event));
		delta->outcome.is_of_cq = delta->outcome.endpoint->id != id;
		hash_table_put(&books->open, id, 0, delta);
	}
	reader->now = cycles_to_time(event, field(event, F_time));
	reader->counts = reader->now >= reader->range.begin && reader->now <= reader->range.end;
	counter_delta_take(
		delta, event,
		event->binding->detail <= COUNT_PEER ? buckets_in(books, event->raw->class) : NULL);
	if (delta->outcome.is_last) {
		counter_delta_close(hash_table_remove(&books->open, id, 0));
		hash_table_put(&books->closed, id, 0, books);
	}
}

static void close_ledger(void *delta)
{
	counter_delta_close(delta);
}

static const struct event_rule rules[] = {
	{ "efa:count_size", on_sample_event, .detail = COUNT_SIZE },
	{ "efa:count_peer", on_sample_event, .detail = COUNT_PEER },
	{ "efa:count_error", on_sample_event, .detail = COUNT_ERROR },
	{ "efa:count_busy", on_sample_event, .detail = COUNT_BUSY },
	{ "efa:count_pending", on_sample_event, .detail = COUNT_PENDING },
	{ "efa:count_endpoint", on_sample_event, .detail = COUNT_ENDPOINT },
	{ 0 },
};

const struct event_source counter_source = { rules, EFA_FIELDS };

void counters_read_host(const struct counter_reader *reader, struct binder *binder,
			size_t concurrent)
{
	struct books books = { .reader = *reader };

	binder_read(binder, host_streams(reader->host, reader->clock), concurrent, &books);
	hash_table_free(&books.open, close_ledger);
	hash_table_free(&books.closed, NULL);
	hash_table_free(&books.fields, NULL);
	if (reader->sink->host)
		reader->sink->host(reader->part);
}
