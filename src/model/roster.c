/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Gives every member of a team the hosts, processes, endpoints and NICs that the others have read.
 * Address tables, which can grow with the square of the ranks, stay with their host's reader.
 */

#include "config.h"

#include <stdlib.h>

#include "base/order.h"
#include "model/carry.h"
#include "model/directory.h"

struct roster {
	struct job *job;
	struct loose_ends *ends;
};

static struct host *carry_host(struct wire *wire, const struct job *job, const struct host *host)
{
	return &job->hosts[wire_number(wire, wire_reads(wire) ? 0 : host->number)];
}

static void carry_hosts(struct wire *wire, struct job *job)
{
	unsigned int member = wire_number(wire, job->trace->team->self);

	for_each(host, job->hosts, job->host_count) {
		struct host before = *host;

		if (host->reader != member)
			continue;
		wire_copy(wire, *host);
		host->name = before.name;
		host->streams = before.streams;
		host->stream_count = before.stream_count;
		host->objects = before.objects;
		wire_array(wire, host->left_out, host->left_out_count);
		for_each(text, host->left_out, host->left_out_count)
			wire_text(wire, text);
	}
}

static struct process *carry_whole_process(struct wire *wire, struct job *job,
					   const struct process *process)
{
	struct known_process *known = wire_reads(wire) ?
					      arena_new(&job->arena, struct known_process) :
					      (struct known_process *)process;

	wire_copy(wire, *known);
	carry_within_process(wire, job, &known->process);
	return &known->process;
}

static void carry_processes(struct wire *wire, struct job *job)
{
	for (size_t i = 0, count = wire_number(wire, job->process_count); i < count; i++) {
		struct process *process =
			carry_whole_process(wire, job, wire_reads(wire) ? NULL : job->processes[i]);

		if (!wire_reads(wire))
			continue;
		*arena_push(&job->arena, job->processes, job->process_count) = process;
		index_put(&job->hosts[process->host->number].objects,
			  object_key(OBJECT_PROCESS, process_id(process)), 0, process);
	}
}

/* It comes once with each of its endpoints, and the first copy is kept. */
static const struct domain *carry_domain(struct wire *wire, struct job *job, struct host *host,
					 const struct domain *sent)
{
	struct domain domain = sent ? *sent : (struct domain){ 0 }, *kept;

	wire_copy(wire, domain);
	wire_text(wire, &domain.provider);
	wire_text(wire, &domain.fabric);
	wire_text(wire, &domain.nic);
	if (wire_number(wire, sent && sent->process->number))
		domain.process =
			host_object(host, OBJECT_PROCESS,
				    wire_number(wire, sent ? process_id(sent->process) : 0), 0);
	else
		domain.process = carry_whole_process(wire, job, domain.process);
	kept = host_object(host, OBJECT_DOMAIN, domain.id, 0);
	if (!kept) {
		kept = arena_new(&job->arena, struct domain);
		*kept = domain;
		index_put(&host->objects, object_key(OBJECT_DOMAIN, domain.id), 0, kept);
	}
	return kept;
}

static void carry_endpoints(struct wire *wire, struct job *job)
{
	for (size_t i = 0, count = wire_number(wire, job->endpoint_count); i < count; i++) {
		bool reads = wire_reads(wire);
		struct endpoint *endpoint =
			reads ? arena_new(&job->arena, struct endpoint) : job->endpoints[i];
		struct host *host = carry_host(wire, job, reads ? NULL : host_of(endpoint));

		wire_copy(wire, *endpoint);
		wire_text(wire, &endpoint->address);
		endpoint->domain = carry_domain(wire, job, host, reads ? NULL : endpoint->domain);
		if (!reads)
			continue;
		*arena_push(&job->arena, job->endpoints, job->endpoint_count) = endpoint;
		index_put(&host->objects, object_key(OBJECT_ENDPOINT, endpoint->id), 0, endpoint);
	}
}

static void carry_nics(struct wire *wire, struct job *job)
{
	for (size_t i = 0, count = wire_number(wire, job->nic_count); i < count; i++) {
		struct nic *nic =
			wire_reads(wire) ? arena_new(&job->arena, struct nic) : job->nics[i];

		wire_copy(wire, *nic);
		nic->host = carry_host(wire, job, nic->host);
		wire_text(wire, &nic->name);
		wire_text(wire, &nic->gid);
		if (wire_reads(wire))
			*arena_push(&job->arena, job->nics, job->nic_count) = nic;
	}
}

static void carry_queue_pairs(struct wire *wire, struct job *job, struct loose_ends *ends)
{
	for (size_t i = 0, count = wire_number(wire, ends->qp_count); i < count; i++) {
		struct qp *qp = wire_reads(wire) ?
					arena_push(&job->arena, ends->qps, ends->qp_count) :
					&ends->qps[i];

		wire_copy(wire, *qp);
		qp->host = carry_host(wire, job, qp->host);
	}
}

static void carry_roster(struct wire *wire, void *arg)
{
	const struct roster *roster = arg;
	struct job *job = roster->job;

	job->software |= wire_number(wire, job->software);
	job->snapshot |= wire_number(wire, job->snapshot);
	job->lossy |= wire_number(wire, job->lossy);
	job->has_holes |= wire_number(wire, job->has_holes);
	carry_hosts(wire, job);
	carry_processes(wire, job);
	carry_endpoints(wire, job);
	carry_nics(wire, job);
	carry_queue_pairs(wire, job, roster->ends);
}

/* So far, each has the number that its host's reader gave it. */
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

void roster_complete(struct job *job, struct loose_ends *ends)
{
	team_pool(job->trace->team, &job->arena, carry_roster, &(struct roster){ job, ends });
	if (job->process_count)
		qsort(job->processes, job->process_count, sizeof(void *), by_appearance);
	for (size_t i = 0; i < job->process_count; i++)
		job->processes[i]->number = i + 1;
	if (job->nic_count)
		qsort(job->nics, job->nic_count, sizeof(void *), by_name);
	for_each(host, job->hosts, job->host_count)
		for_each(text, host->left_out, host->left_out_count)
			if (names_count(&job->left_out) < LEFT_OUT_MAX)
				names_add(&job->left_out, *text);
}
