/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds up efa:record_limit and efa:record_untraced, and looks for the end of each recording. */

#include "config.h"

#include "analysis/omissions.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/map.h"
#include "ctf/merge.h"
#include "ctf/value.h"
#include "model/bind/efa_fields.h"

struct search {
	struct omissions *omissions;
	/* The names of the hosts that each count of `struct omissions` is about. */
	struct names hosts, with_totals, with_flight, disks;
	/* Those with the start of a trace on disk; with the end of a recording. */
	struct names started, ended;
	struct buffer text;
};

static void on_limit(void *state, const struct event *event)
{
	struct search *search = state;
	struct omissions *omissions = search->omissions;
	const struct ctf_stream_class *stream = event->raw->class->stream_class;
	const char *host = ctf_host_name(stream->trace_class);

	names_add(&search->hosts, host);
	if (field(event, F_interval))
		names_add(&search->with_totals, host);
	if (field(event, F_interval) && field(event, F_flight))
		names_add(&search->with_flight, host);
	if (!strcmp(field_text(event, "reason", &search->text), "disk"))
		names_add(&search->disks, host);
	omissions->whole_until = MIN(omissions->whole_until, field_host_time(event));
	omissions->size = MAX(omissions->size, (int64_t)field(event, F_size));
}

static void on_options(void *state, const struct event *event)
{
	struct search *search = state;

	if (!field(event, F_flight))
		names_add(&search->started,
			  ctf_host_name(event->raw->class->stream_class->trace_class));
}

static void on_clock(void *state, const struct event *event)
{
	struct search *search = state;

	if (!strcmp(field_text(event, "moment", &search->text), "end"))
		names_add(&search->ended,
			  ctf_host_name(event->raw->class->stream_class->trace_class));
}

static void on_untraced(void *state, const struct event *event __attribute__((unused)))
{
	((struct search *)state)->omissions->untraced++;
}

static const struct event_rule rules[] = {
	{ "efa:record_limit", .handle = on_limit },
	{ "efa:record_options", .handle = on_options },
	{ "efa:record_clock", .handle = on_clock },
	{ "efa:record_untraced", .handle = on_untraced },
	{ 0 },
};

static uint64_t count_unfinished(struct search *search)
{
	uint64_t ended = names_count(&search->ended), count;

	for (size_t i = 0; i < names_count(&search->started); i++)
		names_add(&search->ended, search->started.each[i]);
	count = names_count(&search->ended) - ended;
	names_free(&search->started);
	names_free(&search->ended);
	return count;
}

static void read_notes(struct search *search, struct ctf_trace *trace)
{
	const struct ctf_stream **streams =
		memory_resize(NULL, trace->stream_count, sizeof(void *));
	struct binder binder;

	for (size_t i = 0; i < trace->stream_count; i++)
		streams[i] = &trace->streams[i];
	binder_open(&binder, trace);
	binder_add(&binder, &(struct event_source){ rules, EFA_FIELDS });
	binder_read(&binder, (struct host_streams){ streams, .count = trace->stream_count }, 1,
		    search);
	binder_close(&binder);
	free(streams);
}

/* One member of the team has all of a host's streams. */
static uint64_t count_hosts(const struct comm *comm, struct names *hosts)
{
	uint64_t count = names_count(hosts);

	names_free(hosts);
	return comm_sum(comm, count);
}

void omissions_find(struct omissions *omissions, struct ctf_trace *trace)
{
	struct search search = { .omissions = omissions };
	const struct comm *comm = trace->comm;

	*omissions = (struct omissions){ .whole_until = INT64_MAX };
	read_notes(&search, trace);
	omissions->hosts = count_hosts(comm, &search.hosts);
	omissions->with_totals = count_hosts(comm, &search.with_totals);
	omissions->with_flight = count_hosts(comm, &search.with_flight);
	omissions->disks = count_hosts(comm, &search.disks);
	omissions->unfinished = comm_sum(comm, count_unfinished(&search));
	omissions->untraced = comm_sum(comm, omissions->untraced);
	omissions->whole_until = comm_min(comm, omissions->whole_until);
	comm_allreduce_max(comm, &omissions->size, 1);
	buffer_free(&search.text);
}
