/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Gives every rank the hosts, processes, endpoints and NICs that the other ranks have read. Address
 * vectors can grow with the square of the job's size, so they stay with the rank that reads their
 * host.
 */

#include "config.h"

#include "model/topology/allgather.h"

#include <stdlib.h>

#include "base/compare.h"
#include "model/topology/pack.h"

struct gather_state {
	struct job *job;
	struct qp_list *qps;
};

static struct host *pack_host(struct packer *packer, const struct job *job, const struct host *host)
{
	return &job->hosts[pack_number(packer, is_unpacking(packer) ? 0 : host->number)];
}

static void pack_hosts(struct packer *packer, struct job *job)
{
	unsigned int rank = pack_number(packer, job->trace->comm->rank);

	for_each(host, job->hosts, job->host_count) {
		struct host before = *host;

		if (host->reader_rank != rank)
			continue;
		pack_value(packer, *host);
		host->name = before.name;
		host->streams = before.streams;
		host->stream_count = before.stream_count;
		host->objects = before.objects;
	}
}

static struct process *pack_whole_process(struct packer *packer, struct job *job,
					  const struct process *process)
{
	struct process_entry *entry = is_unpacking(packer) ?
					      arena_new(&job->arena, struct process_entry) :
					      (struct process_entry *)process;

	pack_value(packer, *entry);
	pack_process_pointers(packer, job, &entry->process);
	return &entry->process;
}

static void pack_processes(struct packer *packer, struct job *job)
{
	for (size_t i = 0, count = pack_number(packer, job->process_count); i < count; i++) {
		struct process *process = pack_whole_process(
			packer, job, is_unpacking(packer) ? NULL : job->processes[i]);

		if (!is_unpacking(packer))
			continue;
		*arena_push(&job->arena, job->processes, job->process_count) = process;
		hash_table_put(&job->hosts[process->host->number].objects,
			       object_key(OBJECT_PROCESS, process_id(process)), 0, process);
	}
}

/* A domain is packed with each of its endpoints. The first copy to be unpacked is kept. */
static const struct domain *pack_domain(struct packer *packer, struct job *job, struct host *host,
					const struct domain *sent)
{
	struct domain domain = sent ? *sent : (struct domain){ 0 }, *kept;

	pack_value(packer, domain);
	pack_string(packer, &domain.provider);
	pack_string(packer, &domain.fabric);
	pack_string(packer, &domain.nic);
	if (pack_number(packer, sent && sent->process->number))
		domain.process =
			host_object(host, OBJECT_PROCESS,
				    pack_number(packer, sent ? process_id(sent->process) : 0), 0);
	else
		domain.process = pack_whole_process(packer, job, domain.process);
	kept = host_object(host, OBJECT_DOMAIN, domain.id, 0);
	if (!kept) {
		kept = arena_new(&job->arena, struct domain);
		*kept = domain;
		hash_table_put(&host->objects, object_key(OBJECT_DOMAIN, domain.id), 0, kept);
	}
	return kept;
}

static void pack_endpoints(struct packer *packer, struct job *job)
{
	for (size_t i = 0, count = pack_number(packer, job->endpoint_count); i < count; i++) {
		bool unpacking = is_unpacking(packer);
		struct endpoint *endpoint =
			unpacking ? arena_new(&job->arena, struct endpoint) : job->endpoints[i];
		struct host *host = pack_host(packer, job, unpacking ? NULL : host_of(endpoint));

		pack_value(packer, *endpoint);
		pack_string(packer, &endpoint->address);
		endpoint->domain =
			pack_domain(packer, job, host, unpacking ? NULL : endpoint->domain);
		if (!unpacking)
			continue;
		*arena_push(&job->arena, job->endpoints, job->endpoint_count) = endpoint;
		hash_table_put(&host->objects, object_key(OBJECT_ENDPOINT, endpoint->id), 0,
			       endpoint);
	}
}

static void pack_nics(struct packer *packer, struct job *job)
{
	for (size_t i = 0, count = pack_number(packer, job->nic_count); i < count; i++) {
		struct nic *nic =
			is_unpacking(packer) ? arena_new(&job->arena, struct nic) : job->nics[i];

		pack_value(packer, *nic);
		nic->host = pack_host(packer, job, nic->host);
		pack_string(packer, &nic->name);
		pack_string(packer, &nic->gid);
		if (is_unpacking(packer))
			*arena_push(&job->arena, job->nics, job->nic_count) = nic;
	}
}

static void pack_queue_pairs(struct packer *packer, struct job *job, struct qp_list *qps)
{
	for (size_t i = 0, count = pack_number(packer, qps->count); i < count; i++) {
		struct qp_info *qp = is_unpacking(packer) ?
					     arena_push(&job->arena, qps->each, qps->count) :
					     &qps->each[i];

		pack_value(packer, *qp);
		qp->host = pack_host(packer, job, qp->host);
	}
}

static void pack_topology(struct packer *packer, void *arg)
{
	const struct gather_state *state = arg;
	struct job *job = state->job;

	job->is_software |= pack_number(packer, job->is_software);
	job->is_snapshot |= pack_number(packer, job->is_snapshot);
	job->is_lossy |= pack_number(packer, job->is_lossy);
	job->has_losses_midway |= pack_number(packer, job->has_losses_midway);
	pack_hosts(packer, job);
	pack_processes(packer, job);
	pack_endpoints(packer, job);
	pack_nics(packer, job);
	pack_queue_pairs(packer, job, state->qps);
}

/* Until they are sorted, processes have the numbers that their host's reader gave them. */
static int by_appearance(const void *left, const void *right)
{
	const struct process *a = *(struct process *const *)left,
			     *b = *(struct process *const *)right;

	return COMPARE(a->host->number, b->host->number) ?: COMPARE(a->number, b->number);
}

static int by_name(const void *left, const void *right)
{
	const struct nic *a = *(struct nic *const *)left, *b = *(struct nic *const *)right;

	return COMPARE(a->host->number, b->host->number) ?:
		       strverscmp(a->name, b->name)	 ?:
							   strcmp(a->gid, b->gid);
}

void topology_allgather(struct job *job, struct qp_list *qps)
{
	comm_allgather(job->trace->comm, &job->arena, pack_topology,
		       &(struct gather_state){ job, qps });
	if (job->process_count)
		qsort(job->processes, job->process_count, sizeof(void *), by_appearance);
	for (size_t i = 0; i < job->process_count; i++)
		job->processes[i]->number = i + 1;
	if (job->nic_count)
		qsort(job->nics, job->nic_count, sizeof(void *), by_name);
}
