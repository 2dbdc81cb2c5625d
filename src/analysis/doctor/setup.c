/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How a process was set up: setup_failed, not_efa and registration_churn. */

#include "config.h"

#include <errno.h>

#include "analysis/doctor/details.h"
#include "analysis/doctor/findings.h"
#include "analysis/doctor/phrases.h"

enum resource {
	RESOURCE_MEMORY,
	RESOURCE_QUEUE_PAIR,
	RESOURCE_QUEUE,
	RESOURCE_ADDRESS,
	RESOURCE_OTHER,
};

static const struct {
	const char *calls, *limit, *advice;
} resources[] = {
	[RESOURCE_MEMORY] = { "fi_mr_reg ibv_reg_mr ibv_reg_dmabuf_mr",
			      "the limit on locked memory, or the NIC's on registrations",
			      "set ulimit -l unlimited for the job, and register fewer or smaller buffers" },
	[RESOURCE_QUEUE_PAIR] = { "fi_endpoint fi_enable",
				  "the NIC's limit on queue pairs, or the one on locked memory",
				  "open fewer endpoints on each NIC (ibv_devinfo -v gives max_qp), and set ulimit -l unlimited" },
	[RESOURCE_QUEUE] = { "fi_cq_open", "the NIC's limit on the size or number of CQs",
			     "ask for fewer or shorter CQs (ibv_devinfo -v gives max_cq and max_cqe)" },
	[RESOURCE_ADDRESS] = { "fi_av_insert ibv_create_ah",
			       "the NIC's limit on address handles, unless the address was not valid",
			       "check that each peer's address is of EFA, and of a host in the same subnet" },
	[RESOURCE_OTHER] = { "", NULL, "run with FI_LOG_LEVEL=warn for libfabric's own account" },
};

static enum resource resource_of(const struct setup_failure *failure)
{
	enum resource resource = 0;

	while (resource < RESOURCE_OTHER &&
	       !text_list_has(resources[resource].calls, " ", failure->what))
		resource++;
	return resource;
}

/* The provider has ways round what fails inside it, and a failure to close stops no work. */
static bool stops_work(const struct setup_failure *failure)
{
	return !strncmp(failure->what, "fi_", 3) &&
	       !text_list_has("fi_close fi_av_remove", " ", failure->what);
}

static void put_holdings(struct doctor *doctor, const struct rank_state *subject,
			 const struct setup_failure *failure, struct buffer *out)
{
	const struct mr_usage *holding = &doctor->evidence.holdings[subject->process->number];
	size_t endpoints = 0;

	for_each(endpoint, subject->endpoints, subject->endpoint_count)
		endpoints += (*endpoint)->enable_time < failure->time;
	buffer_format(out, "By then it had opened %s, and held %s of %s in all.",
		      COUNT(endpoints, "endpoint"), COUNT(holding->regions, "registration"),
		      text_size(holding->bytes).text);
}

static void tell_of_failure(struct doctor *doctor, struct rank_state *subject,
			    const struct setup_failure *failure)
{
	enum resource resource = resource_of(failure);
	int64_t time = aligned(doctor, subject->process->host, failure->time);
	bool is_limit = resources[resource].limit &&
			(resource != RESOURCE_MEMORY || failure->status != EFAULT);
	struct finding *finding = finding_add(
		doctor,
		&(struct finding){ SETUP_FAILED, .symptom = resource, .stage = STAGE_SETUP,
				   .blame = is_limit ? CAUSE_ENVIRONMENT : CAUSE_APPLICATION,
				   .is_fatal = stops_work(failure), .process = subject->process,
				   .origin = subject->process, .time = time, .cost = NO_COST,
				   .interest = -time });

	if (stops_work(failure) && !has_gone_on(doctor, subject, time))
		subject->blame = is_limit ? CAUSE_ENVIRONMENT : CAUSE_APPLICATION;
	if (!finding)
		return;
	buffer_format(&finding->summary, "%.40s failed in %s", failure->what,
		      NAME(subject->process));
	if (failure->size != NO_SIZE)
		buffer_format(&finding->summary, ", for %s",
			      resource == RESOURCE_MEMORY ? text_size(failure->size).text :
							    COUNT(failure->size, "item"));
	buffer_format(&finding->summary, ": %s.", status_phrase(failure->status).text);
	if (is_limit)
		buffer_format(&finding->evidence, "It probably met %s. ",
			      resources[resource].limit);
	put_holdings(doctor, subject, failure, &finding->evidence);
	finding->advice = resources[is_limit ? resource : RESOURCE_OTHER].advice;
	detail_command(finding, "dump", "--event efa:setup_failed");
}

static void examine_failed_calls(struct doctor *doctor, struct rank_state *subject)
{
	const struct process *process = subject->process;
	bool has_stopped = false;

	for_each(failure, process->failures, process->failure_count)
		has_stopped |= stops_work(failure);
	for_each(failure, process->failures, process->failure_count)
		if (stops_work(failure) == has_stopped)
			tell_of_failure(doctor, subject, failure);
}

static bool is_shm(const struct endpoint *endpoint)
{
	return !strcmp(endpoint->domain->provider, "shm");
}

/* Shared memory is the right choice for a job on one host. */
static void examine_provider(struct doctor *doctor, const struct rank_state *subject, size_t on_efa)
{
	const struct host *host = subject->process->host;
	const struct endpoint *other = NULL;
	uint64_t operations = 0;
	struct finding *finding;

	for_each(endpoint, subject->endpoints, subject->endpoint_count) {
		if (is_efa(*endpoint))
			return;
		other = other && !is_shm(other) ? other : *endpoint;
		operations += doctor->evidence.doings[(*endpoint)->number].ended;
	}
	if (!other || !*other->domain->provider)
		return;
	finding = finding_add(
		doctor,
		&(struct finding){
			NOT_EFA, .stage = STAGE_SETUP, .blame = CAUSE_ENVIRONMENT,
			.is_problem = !is_shm(other) && (on_efa || host->has_soft_device ||
							 doctor->job->host_count > 1),
			.process = subject->process,
			.time = aligned(doctor, host, other->enable_time), .cost = NO_COST });
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s uses the provider %.40s, and not EFA.",
		      NAME(subject->process), other->domain->provider);
	buffer_format(&finding->evidence, "It finished %s there. %zu of the job's %s use%s EFA.",
		      COUNT(operations, "operation"), on_efa, COUNT(doctor->count, "process"),
		      on_efa == 1 ? "s" : "");
	finding->advice =
		"run `efa-trace check` on its host, and set FI_PROVIDER=efa so that no fallback is silent";
	detail_query(finding, "* FROM endpoints", NULL, NULL);
}

/* The provider's pins lie within the application's calls, or are those of its own. */
static void examine_churn(struct doctor *doctor, const struct rank_state *subject)
{
	const struct pair_stats *worst = NULL;
	struct finding *finding;

	for_each(account, subject->accounts, subject->account_count)
		if ((*account)->kind == PAIR_REGISTERED && (*account)->count >= REPEATS &&
		    (!worst || (*account)->total > worst->total))
			worst = *account;
	if (!worst)
		return;
	finding = finding_add(doctor,
			      &(struct finding){ REGISTRATION_CHURN, .stage = STAGE_QUEUE,
						 .blame = CAUSE_APPLICATION,
						 .is_problem = is_substantial(doctor, worst->total),
						 .process = subject->process,
						 .time = worst->worst.time, .cost = worst->total });
	if (!finding)
		return;
	buffer_format(&finding->summary, "%s%s registered the same memory again %s.",
		      worst->code ? "The provider of " : "", NAME(subject->process),
		      COUNT(worst->count, "time"));
	buffer_format(&finding->evidence,
		      "That took %s in all. The slowest was for %s, and took %s.",
		      LONG(worst->total), text_size(worst->worst.bytes).text,
		      LONG(worst->worst.duration));
	finding->advice =
		worst->code ?
			"pass registered buffers, or turn on libfabric's cache: FI_EFA_MR_CACHE_ENABLE=1" :
			"register each buffer once, and keep it";
	if (worst->code)
		detail_command(finding, "dump", "--event efa:setup_pin");
	else
		detail_query(finding, "* FROM regions", NULL, subject->process);
}

void examine_setup(struct doctor *doctor)
{
	size_t on_efa = 0;

	each_subject(subject, doctor) {
		bool has_efa = false;

		for_each(endpoint, subject->endpoints, subject->endpoint_count)
			has_efa |= is_efa(*endpoint);
		on_efa += has_efa;
	}
	each_subject(subject, doctor) {
		examine_failed_calls(doctor, subject);
		examine_provider(doctor, subject, on_efa);
		examine_churn(doctor, subject);
	}
}
