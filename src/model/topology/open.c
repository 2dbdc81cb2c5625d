/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The first pass over a trace, which reads only its setup events. */

#include "config.h"

#include "model/topology/open.h"

#include "model/topology/allgather.h"
#include "model/topology/exits.h"
#include "model/topology/hosts.h"
#include "model/topology/loaded_mpi.h"
#include "model/topology/peers.h"
#include "model/topology/ranks.h"
#include "model/topology/recording.h"
#include "model/topology/setup.h"
#include "model/topology/size_limit.h"
#include "model/topology/trace_gaps.h"

static void read_host(struct job *job, struct host *host, struct binder *binder,
		      struct qp_list *qps)
{
	struct setup_pass pass = { job, host, qps, .first_qp = qps->count };

	binder_read(binder, host_streams(host, NULL), 1, &pass);
	recording_finish_host(&pass);
	setup_finish_host(&pass);
	buffer_free(&pass.text);
}

static void read_hosts(struct job *job, struct binder *binder, struct qp_list *qps)
{
	for_each(host, job->hosts, job->host_count)
		if (job_reads_host(job, host))
			read_host(job, host, binder, qps);
	recording_finish(job);
}

static void read_setup(struct job *job)
{
	struct qp_list qps = { 0 };
	struct binder binder;

	binder_open(&binder, job->trace);
	if (job->is_upstream) {
		binder_add(&binder, &upstream_setup_source);
	} else {
		binder_add(&binder, &setup_source);
		binder_add(&binder, &loaded_mpi_source);
		binder_add(&binder, &recording_source);
		binder_add(&binder, &untraced_object_source);
		binder_add(&binder, &exit_source);
	}
	read_hosts(job, &binder, &qps);
	binder_close(&binder);
	loaded_mpi_set_ranks(job);
	size_limit_read_counters(job);
	topology_allgather(job, &qps);
	ranks_count(job);
	peers_resolve(job, &qps);
}

/* Sets what the metadata alone shows. */
static void start_job(struct job *job, struct ctf_trace *trace)
{
	*job = (struct job){ .trace = trace, .omissions.whole_until = INT64_MAX };
	for (size_t i = 0; i < trace->trace_class_count; i++)
		enabled_events_add(&job->enabled, trace->trace_classes[i]);
	job->is_upstream = !job->enabled.ours;
	hosts_find(job);
}

void job_read_omissions(struct omissions *omissions, struct ctf_trace *trace)
{
	struct binder binder;
	struct job job;

	*omissions = (struct omissions){ 0 };
	if (!source_is_in_trace(&recording_source, trace))
		return;
	start_job(&job, trace);
	binder_open(&binder, trace);
	binder_add(&binder, &recording_source);
	read_hosts(&job, &binder, &(struct qp_list){ 0 });
	binder_close(&binder);
	*omissions = job.omissions;
	job_close(&job);
}

bool job_open(struct job *job, struct ctf_trace *trace, struct errmsg *errmsg)
{
	start_job(job, trace);
	read_setup(job);
	for_each(host, job->hosts, job->host_count)
		job->is_limited |= host->limit_time;
	job->has_losses_midway |= trace_gaps_find(job) || (job->is_limited && !job->is_snapshot);
	job->is_lossy |= job->has_losses_midway || job->is_limited;
	if (!job->is_upstream || job->endpoint_count)
		return true;
	if (job->host_count)
		errmsg_set(
			errmsg,
			"the trace does not say which process made which call: record it after "
			"`lttng add-context --userspace --type vpid --type vtid`, with the events efa:* and efa_rdm:*");
	else
		errmsg_set(
			errmsg,
			"the trace has no events of libfabric's EFA provider: `efa-trace record` makes "
			"one that has, and `efa-trace info` says what this one holds");
	job_close(job);
	return false;
}

void job_close(struct job *job)
{
	for (size_t i = 0; i < job->host_count; i++)
		hash_table_free(&job->hosts[i].objects, NULL);
	hash_table_free(&job->by_address, NULL);
	hash_table_free(&job->queue_pairs, NULL);
	arena_free(&job->arena);
}
