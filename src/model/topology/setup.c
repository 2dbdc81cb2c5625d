/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads one host's setup events. They come in any order, and may come several times. */

#include "config.h"

#include "model/topology/setup.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "model/topology/peers.h"

/* A setup event that is written within this time of its call is the original, and not a repeat. */
#define PROMPT_DELAY_NS 1000000
/* Within this time it may still be the original, if its thread was preempted. */
#define PREEMPTED_DELAY_NS 50000000

static struct domain *get_domain(struct setup_pass *pass, uint32_t id)
{
	struct domain *domain = host_object(pass->host, OBJECT_DOMAIN, id, 0);

	if (!domain) {
		struct process_entry *unknown = arena_new(&pass->job->arena, struct process_entry);

		unknown->process = (struct process)UNKNOWN_PROCESS(pass->host);
		domain = arena_new(&pass->job->arena, struct domain);
		*domain = (struct domain)UNKNOWN_DOMAIN(id, &unknown->process);
		hash_table_put(&pass->host->objects, object_key(OBJECT_DOMAIN, id), 0, domain);
	}
	return domain;
}

static struct endpoint *add_endpoint(struct setup_pass *pass, uint32_t id,
				     const struct domain *domain, int64_t enable_time)
{
	struct job *job = pass->job;
	struct endpoint *endpoint = arena_new(&job->arena, struct endpoint);

	*endpoint = (struct endpoint)UNKNOWN_ENDPOINT(id, domain);
	endpoint->enable_time = enable_time;
	hash_table_put(&pass->host->objects, object_key(OBJECT_ENDPOINT, id), 0, endpoint);
	return *arena_push(&job->arena, job->endpoints, job->endpoint_count) = endpoint;
}

static void on_process(void *state, const struct event *event)
{
	struct setup_pass *pass = state;
	struct process *process = setup_process(pass, field(event, F_process));

	process->pid = field(event, F_pid);
	process->rank = field(event, F_rank);
	process->rank_count = field(event, F_ranks);
	process->command = setup_text_copy(pass, event, "command");
	process->libfabric_version =
		100 * field(event, F_libfabric_major) + field(event, F_libfabric_minor);
	process->rank_source = setup_text_copy(pass, event, "rank_source");
	hash_table_put(&pass->host->objects, object_key(OBJECT_PID, process->pid), 0, process);
	hash_table_put(&pass->host->objects, object_key(OBJECT_RANK, process->rank), 0, process);
}

static void on_domain(void *state, const struct event *event)
{
	struct setup_pass *pass = state;
	struct domain *domain = get_domain(pass, field(event, F_domain));
	struct process *process = setup_process(pass, field(event, F_process));
	/* A state dump repeats the event. */
	bool is_counted = !strcmp(domain->provider, "efa");

	domain->process = process;
	domain->recorded_at = domain->recorded_at ?: event->raw->time;
	domain->provider = setup_text_copy(pass, event, "provider");
	process->efa_domain_count += !is_counted && !strcmp(domain->provider, "efa");
	domain->fabric = setup_text_copy(pass, event, "fabric");
	domain->nic = setup_text_copy(pass, event, "nic");
	domain->software = field(event, F_software);
	pass->job->is_software |= domain->software;
}

/* Returns the hash of an EFA address's GID, and sets `*qpn`. Returns 0 for any other address. */
static uint64_t parse_address(const char *text, uint32_t *qpn)
{
	char gid[64];
	int end = 0;

	if (sscanf(text, "fi_addr_efa://[%63[^]]]:%n", gid, &end) != 1 || !end)
		return 0;
	*qpn = strtoul(text + end, NULL, 10);
	return gid_of_text(gid);
}

/*
 * Returns endpoint.node. The software device simulates many nodes on one host: the last byte of its
 * GID selects the NIC, and the other bytes the node.
 */
static uint64_t node_of(const struct endpoint *endpoint)
{
	char text[64], gid[sizeof(struct in6_addr)];

	if (endpoint->domain->software &&
	    sscanf(endpoint->address, "fi_addr_efa://[%63[^]]", text) == 1 &&
	    inet_pton(AF_INET6, text, gid) == 1)
		return hash_text(0, gid, sizeof(gid) - 1);
	return endpoint->gid ? host_of(endpoint)->number + 1 : 0;
}

static void on_endpoint(void *state, const struct event *event)
{
	struct setup_pass *pass = state;
	struct endpoint *endpoint = host_object(pass->host, OBJECT_ENDPOINT, field(event, F_ep), 0);
	uint64_t delay = (uint64_t)event->raw->time - field_host_time(event);
	uint32_t qpn;

	if (endpoint) {
		endpoint->setup_repeated = true;
		return;
	}
	endpoint = add_endpoint(pass, field(event, F_ep), get_domain(pass, field(event, F_domain)),
				field_host_time(event));
	endpoint->address = setup_text_copy(pass, event, "address");
	endpoint->gid = parse_address(endpoint->address, &qpn);
	endpoint->node = node_of(endpoint);
	endpoint->caps = field(event, F_caps);
	endpoint->av = field(event, F_table);
	endpoint->tx_cq = field(event, F_tx_queue);
	endpoint->rx_cq = field(event, F_rx_queue);
	endpoint->msg_prefix_size = field(event, F_prefix);
	endpoint->type = MIN(field(event, F_type), ENDPOINT_RDM);
	endpoint->packets = field(event, F_packets) <= PACKETS_DIRECT_NO_HEADERS ?
				    field(event, F_packets) :
				    PACKETS_UNTAPPED;
	endpoint->maybe_traced_from_start = delay < PREEMPTED_DELAY_NS;
	/* A state dump would have written the domain's event late too. */
	endpoint->traced_from_start =
		delay < PROMPT_DELAY_NS ||
		(endpoint->maybe_traced_from_start && endpoint->domain->recorded_at &&
		 endpoint->domain->recorded_at < endpoint->enable_time);
}

static void on_address(void *state, const struct event *event)
{
	struct setup_pass *pass = state;
	const char *text = setup_text(pass, event, "address");
	uint64_t hash = address_hash(text), gid;
	struct id_binding *address = id_binding_add(
		pass->job, &pass->host->objects, object_key(OBJECT_ADDRESS, field(event, F_table)),
		field(event, F_peer), field_host_time(event), hash);
	uint32_t qpn = 0;

	if (address) {
		gid = parse_address(text, &qpn);
		address->peer = untraced_peer_at(gid ?: hash, qpn);
	}
}

static struct nic *get_nic(struct setup_pass *pass, const struct event *event,
			   const char *name_field)
{
	uint64_t gid = gid_of_text(setup_text(pass, event, "gid"));
	struct nic *nic = host_object(pass->host, OBJECT_NIC_BY_GID, 0, gid);
	struct job *job = pass->job;

	if (!nic) {
		nic = arena_new(&job->arena, struct nic);
		*nic = (struct nic){ pass->host, setup_text_copy(pass, event, name_field),
				     setup_text_copy(pass, event, "gid"), .software = false };
		memset(nic->hw_deltas, -1, sizeof(nic->hw_deltas));
		hash_table_put(&pass->host->objects, object_key(OBJECT_NIC_BY_GID, 0), gid, nic);
		*arena_push(&job->arena, job->nics, job->nic_count) = nic;
	}
	return nic;
}

static void on_nic(void *state, const struct event *event)
{
	struct setup_pass *pass = state;
	struct nic *nic = get_nic(pass, event, "name");

	nic->software = field(event, F_software);
	hash_table_put(&pass->host->objects,
		       object_key(OBJECT_NIC_BY_NUMBER, field(event, F_process)),
		       field(event, F_card), nic);
}

static void on_hw_counter(void *state, const struct event *event)
{
	struct setup_pass *pass = state;
	struct nic *nic = get_nic(pass, event, "nic");
	const char *name = setup_text(pass, event, "name");
	int64_t increase = field(event, F_value) - field(event, F_first);

	for (enum hw_counter counter = 0; counter < HW_COUNTERS; counter++)
		if (!strcmp(name, hw_counter_names[counter]))
			nic->hw_deltas[counter] = MAX(nic->hw_deltas[counter], increase);
}

/* libfabric's own events identify only the process. So its pid is the ID of all its objects. */
static void on_upstream_call(void *state, const struct event *event)
{
	struct setup_pass *pass = state;
	uint32_t pid = event_pid(event);
	struct domain *domain;

	if (!pid || host_object(pass->host, OBJECT_ENDPOINT, pid, 0))
		return;
	domain = get_domain(pass, pid);
	domain->provider = "efa";
	domain->fabric = event->binding->detail ? "efa" : "efa-direct";
	domain->process = setup_process(pass, pid);
	setup_process(pass, pid)->pid = pid;
	setup_process(pass, pid)->command = setup_text_copy(pass, event, "procname");
	add_endpoint(pass, pid, domain, event->raw->time)->av = pid;
}

static void on_qp(void *state, const struct event *event)
{
	struct setup_pass *pass = state;

	*arena_push(&pass->job->arena, pass->qps->each, pass->qps->count) = (struct qp_info){
		.host = pass->host,
		.ep = field(event, F_ep),
		.qkey = field(event, F_qkey),
		.qpn = field(event, F_qpn),
		.nic_number = field(event, F_card),
		.time = field_host_time(event),
	};
}

static void on_address_handle(void *state, const struct event *event)
{
	struct setup_pass *pass = state;

	id_binding_add(pass->job, &pass->host->objects,
		       object_key(OBJECT_AH, field(event, F_process)),
		       field(event, F_card) << 16 | field(event, F_ah), field_host_time(event),
		       gid_of_text(setup_text(pass, event, "gid")));
}

static const struct event_rule setup_rules[] = {
	{ "efa:setup_process", .handle = on_process },
	{ "efa:setup_domain", .handle = on_domain },
	{ "efa:setup_endpoint", .handle = on_endpoint },
	{ "efa:setup_address", .handle = on_address },
	{ "efa:setup_card", .handle = on_nic },
	{ "efa:setup_qp", .handle = on_qp },
	{ "efa:setup_handle", .handle = on_address_handle },
	{ "efa:record_counter", .handle = on_hw_counter },
	{ 0 },
};

const struct event_source setup_source = { setup_rules, EFA_FIELDS };

#define CALLS_OF(provider)                                                               \
	provider ":send_begin_msg_context " provider ":recv_begin_msg_context " provider \
		 ":read_begin_msg_context " provider ":write_begin_msg_context"

/* `detail` is whether the call was on an RDM endpoint. */
static const struct event_rule upstream_rules[] = {
	{ CALLS_OF("efa"), on_upstream_call, .detail = false },
	{ CALLS_OF("efa_rdm"), on_upstream_call, .detail = true },
	{ 0 },
};

const struct event_source upstream_setup_source = { upstream_rules, EFA_FIELDS };

static void find_qp_gid(struct qp_info *qp)
{
	const struct endpoint *endpoint = host_object(qp->host, OBJECT_ENDPOINT, qp->ep, 0);
	const struct nic *nic =
		endpoint ? host_object(qp->host, OBJECT_NIC_BY_NUMBER,
				       process_id(process_of(endpoint)), qp->nic_number) :
			   NULL;

	qp->gid = nic ? gid_of_text(nic->gid) : 0;
}

void setup_finish_host(struct setup_pass *pass)
{
	for (size_t i = pass->first_qp; i < pass->qps->count; i++)
		find_qp_gid(&pass->qps->each[i]);
}
