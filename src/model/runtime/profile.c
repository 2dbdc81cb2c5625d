/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Most endpoints show within their first calls that no runtime here is theirs, and the pass leaves
 * a host once all of its endpoints are settled. A snapshot or a trace of counters has the pools of
 * receives only in its lists of pending operations, and is read to its end.
 */

#include "config.h"

#include "model/runtime/profile.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "model/topology/objects.h"

/* Fewer receives are no pool. */
#define POOL_MIN 8
/* After this many calls other than receives, an endpoint with a pool has shown its use. */
#define CALLS_MAX 4096

struct ep_progress {
	/* The length of the current run of receives. */
	int64_t run;
	uint64_t calls;
	bool is_settled;
};

struct profile_pass {
	const struct job *job;
	struct binder binder;
	unsigned int threads;
	/* Both are by endpoint number. */
	struct ep_profile *profiles;
	struct ep_progress *progress;
	/* By host number: how many of its profiled endpoints are not settled. */
	size_t *unsettled;
};

struct host_profiler {
	struct profile_pass *pass;
	const struct host *host;
};

static const struct endpoint *endpoint_of(const struct host_profiler *profiler,
					  const struct event *event)
{
	const struct endpoint *endpoint =
		host_object(profiler->host, OBJECT_ENDPOINT, field(event, F_ep), 0);

	return endpoint && endpoint_is_profiled(endpoint) ? endpoint : NULL;
}

static int64_t bounded_field(const struct event *event, enum efa_field which)
{
	return (int64_t)MIN(field(event, which), INT64_MAX);
}

static bool accepts_anything(const struct event *event)
{
	return !(field(event, F_flags) & (FLAG_TAGGED | FLAG_MULTI_RECV)) &&
	       (uint32_t)field(event, F_peer) == PEER_UNSPEC;
}

static void add_pool(struct ep_profile *profile, int64_t size, const struct event *event)
{
	if (size >= POOL_MIN)
		profile->pool_size = MAX(profile->pool_size, size);
	profile->recv_len = bounded_field(event, F_len);
}

static void add_tagged(struct ep_profile *profile, const struct event *event, enum op_kind kind)
{
	if (kind == OP_RECV)
		profile->plain_tagged_ops +=
			(uint32_t)field(event, F_peer) == PEER_UNSPEC && !field(event, F_ignore);
	else
		profile->plain_tagged_ops += !(field(event, F_flags) & FLAG_DATA);
}

static void add_untagged(struct ep_profile *profile, const struct event *event, enum op_kind kind)
{
	bool has_data = field(event, F_flags) & FLAG_DATA;

	if (kind == OP_SEND)
		(*(has_data ? &profile->sends_with_data : &profile->plain_sends))++;
	profile->reads += kind == OP_READ;
	if (kind != OP_WRITE)
		return;
	profile->writes++;
	profile->writes_with_data += has_data;
	profile->write_len_max = MAX(profile->write_len_max, bounded_field(event, F_len));
	profile->write_len_bits |= bounded_field(event, F_len);
}

/* Endpoints that share a CQ may change roles at any time, as communicators come and go. */
static bool is_settled(const struct profile_pass *pass, const struct endpoint *endpoint)
{
	uint64_t calls = pass->progress[endpoint->number].calls;

	if (pass->job->is_lossy || !endpoint->traced_from_start ||
	    (endpoint->shares_cq && !(endpoint->caps & CAP_TAGGED)))
		return false;
	return calls >= (pass->profiles[endpoint->number].pool_size ? CALLS_MAX : 1);
}

static void on_op(void *state, const struct event *event)
{
	const struct host_profiler *profiler = state;
	struct profile_pass *pass = profiler->pass;
	const struct endpoint *endpoint = endpoint_of(profiler, event);
	enum op_kind kind = event->binding->kind ?: field_op_kind(event);
	struct ep_progress *progress;
	struct ep_profile *profile;

	if (!endpoint)
		return;
	profile = &pass->profiles[endpoint->number];
	progress = &pass->progress[endpoint->number];
	if (kind == OP_RECV && accepts_anything(event))
		return add_pool(profile, ++progress->run, event);
	/* A list of pending operations has no order, so only a call ends a run. */
	if (event->binding->kind)
		progress->run = 0;
	progress->calls += kind != OP_RECV;
	if (field(event, F_flags) & FLAG_TAGGED)
		add_tagged(profile, event, kind);
	else
		add_untagged(profile, event, kind);
	if (!progress->is_settled && is_settled(pass, endpoint)) {
		progress->is_settled = true;
		pass->unsettled[profiler->host->number]--;
	}
}

static void on_count(void *state, const struct event *event)
{
	const struct host_profiler *profiler = state;
	const struct endpoint *endpoint = endpoint_of(profiler, event);
	enum op_kind kind = field_op_kind(event);
	int64_t count = bounded_field(event, F_count);
	struct ep_profile *profile;

	if (!endpoint)
		return;
	profile = &profiler->pass->profiles[endpoint->number];
	if (event->binding->detail) {
		if (kind == OP_RECV && accepts_anything(event))
			add_pool(profile, count, event);
	} else if (kind == OP_READ) {
		profile->reads = MAX(profile->reads, count);
	} else if (kind == OP_WRITE && count) {
		profile->writes = MAX(profile->writes, count);
		profile->write_len_max = MAX(profile->write_len_max, bounded_field(event, F_size));
		profile->write_len_bits |= bounded_field(event, F_bytes);
	}
}

/* `detail` marks the row of pending operations. */
static const struct event_rule rules[] = {
	{ "efa:op_send efa:op_send_inject", on_op, .kind = OP_SEND },
	{ "efa:op_recv", on_op, .kind = OP_RECV },
	{ "efa:op_read", on_op, .kind = OP_READ },
	{ "efa:op_write", on_op, .kind = OP_WRITE },
	{ "efa:record_pending", .handle = on_op },
	{ "efa:count_size", .handle = on_count },
	{ "efa:count_pending", on_count, .detail = true },
	{ 0 },
};

static const struct event_source profile_source = { rules, EFA_FIELDS };

static void read_host(void *arg, size_t number, unsigned int worker __attribute__((unused)))
{
	struct profile_pass *pass = arg;
	struct host_profiler profiler = { pass, &pass->job->hosts[number] };
	struct event_reader reader;
	const struct event *event;

	if (!pass->unsettled[number] || !job_reads_host(pass->job, profiler.host))
		return;
	event_reader_open(&reader, &pass->binder, host_streams(profiler.host, NULL), pass->threads);
	while (pass->unsettled[number] && (event = event_reader_next(&reader)))
		event_handle(&profiler, event);
	event_reader_close(&reader);
}

struct ep_profile *profiles_read(const struct job *job, unsigned int threads)
{
	struct profile_pass pass = {
		.job = job,
		.threads = threads,
		.profiles = memory_zalloc(job->endpoint_count, sizeof(*pass.profiles)),
		.progress = memory_zalloc(job->endpoint_count, sizeof(*pass.progress)),
		.unsettled = memory_zalloc(job->host_count, sizeof(*pass.unsettled)),
	};
	size_t profiled = 0;

	for_each(endpoint, job->endpoints, job->endpoint_count) {
		pass.unsettled[host_of(*endpoint)->number] += endpoint_is_profiled(*endpoint);
		profiled += endpoint_is_profiled(*endpoint);
	}
	if (profiled) {
		binder_open(&pass.binder, job->trace);
		binder_add(&pass.binder, &profile_source);
		parallel_run(threads, job->host_count, read_host, &pass);
		binder_close(&pass.binder);
		comm_allreduce_max(job->trace->comm, (int64_t *)pass.profiles,
				   job->endpoint_count * sizeof(*pass.profiles) / sizeof(int64_t));
	}
	free(pass.unsettled);
	free(pass.progress);
	return pass.profiles;
}
