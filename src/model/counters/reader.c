/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Passes each event to the struct counter_delta of its endpoint. */

#include "config.h"

#include "model/counters/reader.h"

#include "model/topology/objects.h"

/* The state of the handlers while one host is read. */
struct host_counters {
	struct counter_reader reader;
	/* Of struct counter_delta, by the ID of an endpoint or a CQ. */
	struct hash_table open;
	/* The set of IDs whose last sample has come. Later events for them are repeats. */
	struct hash_table closed;
	/* A cache of the field `buckets`, by event class index. */
	struct hash_table buckets_fields;
};

static const struct process unknown_process = UNKNOWN_PROCESS(NULL);
static const struct domain unknown_domain = UNKNOWN_DOMAIN(0, &unknown_process);
static const struct endpoint unknown_endpoint = UNKNOWN_ENDPOINT(0, &unknown_domain);

/* The field `ep` may name a CQ, whose counters go to one of its process's endpoints. */
static const struct endpoint *endpoint_of_event(const struct host_counters *counters,
						const struct event *event)
{
	const struct job *job = counters->reader.job;
	const struct host *host = counters->reader.host;
	const struct endpoint *endpoint =
		host_object(host, OBJECT_ENDPOINT, field(event, F_ep), 0) ?:
			host_object(host, OBJECT_CQ, field(event, F_ep), 0);
	const struct process_entry *entry = host_object(host, OBJECT_PID, field(event, F_pid), 0);

	if (endpoint)
		return endpoint;
	endpoint = entry ? job_endpoint(job, entry->endpoint) : NULL;
	return endpoint && process_of(endpoint) == &entry->process ? endpoint : &unknown_endpoint;
}

static const struct ctf_field *find_buckets_field(struct host_counters *counters,
						  const struct ctf_event_class *class)
{
	const struct ctf_field *field = hash_table_get(&counters->buckets_fields, class->index, 0);

	if (field)
		return field;
	field = ctf_find_field(class, "buckets", false);
	if (!field || field->fc->kind != CTF_ARRAY || field->fc->element->kind != CTF_INTEGER)
		return NULL;
	hash_table_put(&counters->buckets_fields, class->index, 0, (void *)field);
	return field;
}

static void on_sample_event(void *state, const struct event *event)
{
	struct host_counters *counters = state;
	struct counter_reader *reader = &counters->reader;
	uint32_t id = field(event, F_ep);
	struct counter_delta *delta = hash_table_get(&counters->open, id, 0);

	if (!delta && hash_table_get(&counters->closed, id, 0))
		return;
	if (!delta) {
		delta = counter_delta_open(reader, endpoint_of_event(counters, event));
		delta->final.is_of_cq = delta->final.endpoint->id != id;
		hash_table_put(&counters->open, id, 0, delta);
	}
	reader->sample_time = cycles_to_time(event, field(event, F_time));
	reader->is_in_range = reader->sample_time >= reader->range.begin &&
			      reader->sample_time <= reader->range.end;
	counter_delta_handle(delta, event,
			     event->binding->detail <= COUNT_PEER ?
				     find_buckets_field(counters, event->raw->class) :
				     NULL);
	if (delta->final.is_last) {
		counter_delta_close(hash_table_remove(&counters->open, id, 0));
		hash_table_put(&counters->closed, id, 0, counters);
	}
}

static void close_delta(void *delta)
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
	struct host_counters counters = { .reader = *reader };

	binder_read(binder, host_streams(reader->host, reader->clock), concurrent, &counters);
	hash_table_free(&counters.open, close_delta);
	hash_table_free(&counters.closed, NULL);
	hash_table_free(&counters.buckets_fields, NULL);
	if (reader->sink->host)
		reader->sink->host(reader->part);
}
