/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* nic_imbalance: how a host's traffic is spread over its NICs. */

#include "config.h"

#include <stdlib.h>

#include "analysis/doctor/details.h"
#include "analysis/doctor/findings.h"
#include "analysis/doctor/phrases.h"

/* A host has no more. */
#define CARDS_MAX 64

struct load {
	const char *nic;
	uint64_t bytes, operations, users;
	const struct rank_state *first, *latest;
	int64_t waited;
};

struct loads {
	struct load *each;
	size_t count;
};

/* More NICs shorten no other wait. */
static int64_t transfers_of(const struct rank_state *subject)
{
	int64_t total = 0;

	for_each(account, subject->accounts, subject->account_count)
		if ((*account)->kind == PAIR_TRANSFER)
			total = time_sum(total, (*account)->total);
	return total;
}

static void add(struct doctor *doctor, struct loads *loads, const struct rank_state *subject,
		const struct endpoint *endpoint)
{
	const struct ep_stats *doings = &doctor->evidence.doings[endpoint->number];
	struct load *load = NULL;

	for_each(each, loads->each, loads->count)
		load = strcmp(each->nic, endpoint->domain->nic) ? load : each;
	if (!load && loads->count == CARDS_MAX)
		return;
	load = load ?: arena_push(&doctor->arena, loads->each, loads->count);
	load->nic = endpoint->domain->nic;
	if (!doings->bytes)
		return;
	load->bytes += doings->bytes;
	load->operations += doings->ended;
	load->users += load->latest != subject;
	load->first = load->first ?: subject;
	load->latest = subject;
	load->waited = MAX(load->waited, MIN(subject->activity->waited_ns, transfers_of(subject)));
}

/* Further NICs help only processes that share one, and whose messages are long. */
static void examine(struct doctor *doctor, const struct host *host, const struct loads *loads)
{
	size_t cards = MAX(host->nic_count, loads->count), busy = 0;
	const struct load *most = loads->each;
	struct finding *finding;
	int64_t cost = NO_COST;
	uint64_t bytes = 0;

	for_each(load, loads->each, loads->count)
		most = load->bytes > most->bytes ? load : most;
	for_each(load, loads->each, loads->count) {
		busy += load->bytes >= most->bytes / REPEATS;
		bytes += load->bytes;
	}
	if (!most || busy == cards || most->operations < REPEATS)
		return;
	if (!doctor->is_counted && most->users > 1 && most->bytes / most->operations > LONG_MESSAGE)
		cost = most->waited - most->waited / (int64_t)MIN(most->users, cards - busy + 1);
	finding = finding_add(
		doctor,
		&(struct finding){ NIC_IMBALANCE, .stage = STAGE_QUEUE, .blame = CAUSE_ENVIRONMENT,
				   .is_problem = is_substantial(doctor, cost),
				   .process = most->first->process, .nic = most->nic,
				   .time = NO_TIME, .cost = cost, .interest = most->bytes / 2 });
	if (!finding)
		return;
	buffer_format(&finding->summary,
		      "%zu of the host's %zu NICs %s its traffic, and the rest idle.", busy, cards,
		      busy == 1 ? "carries" : "carry");
	buffer_format(&finding->evidence, "%.64s moved %s of %s, for %s.", most->nic,
		      text_size(most->bytes).text, text_size(bytes).text,
		      COUNT(most->users, "process"));
	if (cost != NO_COST)
		buffer_put(&finding->evidence, " The cost is an estimate.");
	finding->advice =
		"give each rank the NIC nearest to its CPU or GPU, or run a rank for each NIC";
	detail_command(finding, "report", "--by nic");
}

void examine_balance(struct doctor *doctor)
{
	const struct job *job = doctor->job;
	struct loads *loads = memory_zalloc(job->host_count + 1, sizeof(*loads));

	each_subject(subject, doctor)
		for_each(endpoint, subject->endpoints, subject->endpoint_count)
			if (is_efa(*endpoint) && *(*endpoint)->domain->nic)
				add(doctor, &loads[subject->process->host->number], subject,
				    *endpoint);
	for_each(host, job->hosts, job->host_count)
		examine(doctor, host, &loads[host->number]);
	free(loads);
}
