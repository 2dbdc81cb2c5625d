/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads one host's setup events. They come in any order, and may come several times. */

#include "config.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "ctf/merge.h"
#include "model/topology/objects.h"

/* An event that is written later than this after its moment is a repeat, unless its thread was
 * preempted. */
#define AT_ONCE 1000000
#define TIME_SLICES 50000000

const char *const hw_counter_names[HW_COUNTERS] = { "retrans_pkts", "retrans_timeout_events",
						    "unresponsive_remote_events",
						    "impaired_remote_conn_events", "rx_drops" };

struct setup {
	struct job *job;
	struct host *host;
	struct qp_list *ends;
	struct event event;
	struct buffer text;
	/* When traffic was turned off at a limit, until efa:record_limit says what goes on; or 0.
	 */
	int64_t cut_off;
};

static const char *text_of(struct setup *setup, const char *name)
{
	return field_text(&setup->event, name, &setup->text);
}

static const char *kept_text(struct setup *setup, const char *name)
{
	return arena_strdup(&setup->job->arena, text_of(setup, name));
}

static struct process *process_with(struct setup *setup, uint32_t id)
{
	struct known_process *known = host_object(setup->host, OBJECT_PROCESS, id, 0);
	struct job *job = setup->job;

	if (!known) {
		known = arena_new(&job->arena, struct known_process);
		*known = (struct known_process){ UNKNOWN_PROCESS(setup->host), .id = id };
		hash_table_put(&setup->host->objects, object_key(OBJECT_PROCESS, id), 0, known);
		*arena_push(&job->arena, job->processes, job->process_count) = &known->process;
		known->process.number = job->process_count;
	}
	return &known->process;
}

static struct domain *domain_with(struct setup *setup, uint32_t id)
{
	struct domain *domain = host_object(setup->host, OBJECT_DOMAIN, id, 0);

	if (!domain) {
		struct known_process *nobody = arena_new(&setup->job->arena, struct known_process);

		nobody->process = (struct process)UNKNOWN_PROCESS(setup->host);
		domain = arena_new(&setup->job->arena, struct domain);
		*domain = (struct domain)UNKNOWN_DOMAIN(id, &nobody->process);
		hash_table_put(&setup->host->objects, object_key(OBJECT_DOMAIN, id), 0, domain);
	}
	return domain;
}

static struct endpoint *add_endpoint(struct setup *setup, uint32_t id, const struct domain *domain,
				     int64_t born)
{
	struct job *job = setup->job;
	struct endpoint *endpoint = arena_new(&job->arena, struct endpoint);

	*endpoint = (struct endpoint)UNKNOWN_ENDPOINT(id, domain);
	endpoint->enable_time = born;
	hash_table_put(&setup->host->objects, object_key(OBJECT_ENDPOINT, id), 0, endpoint);
	return *arena_push(&job->arena, job->endpoints, job->endpoint_count) = endpoint;
}

static void take_process(struct setup *setup, const struct event *event)
{
	struct process *process = process_with(setup, field(event, F_process));

	process->pid = field(event, F_pid);
	process->rank = field(event, F_rank);
	process->ranks = field(event, F_ranks);
	process->command = kept_text(setup, "command");
	process->libfabric =
		100 * field(event, F_libfabric_major) + field(event, F_libfabric_minor);
	process->open_mpi = !strncmp(text_of(setup, "rank_source"), "OMPI_", strlen("OMPI_"));
	hash_table_put(&setup->host->objects, object_key(OBJECT_PID, process->pid), 0, process);
	hash_table_put(&setup->host->objects, object_key(OBJECT_RANK, process->rank), 0, process);
}

static void take_domain(struct setup *setup, const struct event *event)
{
	struct domain *domain = domain_with(setup, field(event, F_domain));

	domain->process = process_with(setup, field(event, F_process));
	domain->provider = kept_text(setup, "provider");
	domain->fabric = kept_text(setup, "fabric");
	domain->nic = kept_text(setup, "nic");
	domain->software = field(event, F_software);
	setup->job->is_software |= domain->software;
}

/* Returns 0 for the address of another provider. */
static uint64_t parse_address(const char *text, uint32_t *qpn)
{
	char gid[64];
	int end = 0;

	if (sscanf(text, "fi_addr_efa://[%63[^]]]:%n", gid, &end) != 1 || !end)
		return 0;
	*qpn = strtoul(text + end, NULL, 10);
	return gid_of_text(gid);
}

/* The software device has many nodes on one host. The last byte of its GID is the NIC. */
static uint64_t node_of(const struct endpoint *endpoint)
{
	char text[64], gid[sizeof(struct in6_addr)];

	if (endpoint->domain->software &&
	    sscanf(endpoint->address, "fi_addr_efa://[%63[^]]", text) == 1 &&
	    inet_pton(AF_INET6, text, gid) == 1)
		return hash_text(0, gid, sizeof(gid) - 1);
	return endpoint->gid ? host_of(endpoint)->number + 1 : 0;
}

static void take_endpoint(struct setup *setup, const struct event *event)
{
	struct endpoint *endpoint =
		host_object(setup->host, OBJECT_ENDPOINT, field(event, F_ep), 0);
	uint64_t lateness = (uint64_t)event->raw->time - event_time(event);
	uint32_t qpn;

	if (endpoint) {
		endpoint->setup_repeated = true;
		return;
	}
	endpoint = add_endpoint(setup, field(event, F_ep),
				domain_with(setup, field(event, F_domain)), event_time(event));
	endpoint->address = kept_text(setup, "address");
	endpoint->gid = parse_address(endpoint->address, &qpn);
	endpoint->node = node_of(endpoint);
	endpoint->caps = field(event, F_caps);
	endpoint->av = field(event, F_table);
	endpoint->tx_cq = field(event, F_tx_queue);
	endpoint->rx_cq = field(event, F_rx_queue);
	endpoint->msg_prefix_size = field(event, F_prefix);
	endpoint->type = MIN(field(event, F_type), ENDPOINT_RDM);
	endpoint->packets = MIN(field(event, F_packets), PACKETS_UNTAPPED);
	endpoint->traced_from_start = lateness < AT_ONCE;
	endpoint->maybe_traced_from_start = lateness < TIME_SLICES;
}

static void take_address(struct setup *setup, const struct event *event)
{
	const char *text = text_of(setup, "address");
	uint64_t hash = address_hash(text), gid;
	struct id_binding *address =
		id_binding_add(setup->job, &setup->host->objects,
			       object_key(OBJECT_ADDRESS, field(event, F_table)),
			       field(event, F_peer), event_time(event), hash);
	uint32_t qpn = 0;

	if (address) {
		gid = parse_address(text, &qpn);
		address->peer = untraced_peer_at(gid ?: hash, qpn);
	}
}

static struct nic *nic_with(struct setup *setup, const char *name_field)
{
	uint64_t gid = gid_of_text(text_of(setup, "gid"));
	struct nic *nic = host_object(setup->host, OBJECT_NIC_BY_GID, 0, gid);
	struct job *job = setup->job;

	if (!nic) {
		nic = arena_new(&job->arena, struct nic);
		*nic = (struct nic){ setup->host, kept_text(setup, name_field),
				     kept_text(setup, "gid"), .software = false };
		memset(nic->hw_deltas, -1, sizeof(nic->hw_deltas));
		hash_table_put(&setup->host->objects, object_key(OBJECT_NIC_BY_GID, 0), gid, nic);
		*arena_push(&job->arena, job->nics, job->nic_count) = nic;
	}
	return nic;
}

static void take_card(struct setup *setup, const struct event *event)
{
	struct nic *nic = nic_with(setup, "name");

	nic->software = field(event, F_software);
	hash_table_put(&setup->host->objects,
		       object_key(OBJECT_NIC_BY_NUMBER, field(event, F_process)),
		       field(event, F_card), nic);
}

static void take_counter(struct setup *setup, const struct event *event)
{
	struct nic *nic = nic_with(setup, "nic");
	const char *name = text_of(setup, "name");
	int64_t rise = field(event, F_value) - field(event, F_first);

	for (enum hw_counter counter = 0; counter < HW_COUNTERS; counter++)
		if (!strcmp(name, hw_counter_names[counter]))
			nic->hw_deltas[counter] = MAX(nic->hw_deltas[counter], rise);
}

static void note_left_out(struct setup *setup, const char *words)
{
	struct arena *arena = &setup->job->arena;
	struct host *host = setup->host;

	for_each(text, host->left_out, host->left_out_count)
		if (!strcmp(*text, words))
			return;
	if (host->left_out_count < LEFT_OUT_MAX)
		*arena_push(arena, host->left_out, host->left_out_count) =
			arena_strdup(arena, words);
}

/* Returns whether the event has such a text. */
static bool leave_out(struct setup *setup, const char *before, const char *name, const char *after)
{
	const char *text = text_of(setup, name);
	char *words = text_format("%s%.200s%s", before, text, after);

	if (*text)
		note_left_out(setup, words);
	free(words);
	return *text;
}

/* What limits the events of traffic does not apply to counters. */
static bool is_whole_run(const struct setup *setup)
{
	return setup->host->sample_interval && !job_shows_ops(setup->job);
}

static void take_options(struct setup *setup, const struct event *event)
{
	setup->host->has_recorder = true;
	setup->host->has_soft_device = field(event, F_software);
	setup->host->stall_timeout = time_clamp(field(event, F_stall));
	/* A flight recorder that was recovered from /dev/shm has no efa:record_snapshot. */
	if (field(event, F_flight) && setup->host->has_trace_without_counters)
		setup->job->is_snapshot = setup->job->is_lossy = true;
	if (!strcmp(text_of(setup, "level"), "counters"))
		setup->host->sample_interval = MAX(time_clamp(field(event, F_interval)), 1);
	if (!is_whole_run(setup))
		setup->job->has_losses_midway |=
			leave_out(setup, "events that fail --filter '", "filter", "'");
	leave_out(setup, "ranks outside --ranks ", "ranks", "");
	if (!field(event, F_delay) || is_whole_run(setup))
		return;
	note_left_out(setup, "the traffic during --delay");
	setup->job->is_lossy = true;
	setup->host->window_opened = setup->host->window_opened ?: INT64_MAX;
}

static void take_window(struct setup *setup, const struct event *event)
{
	if (is_whole_run(setup))
		return;
	if (field(event, F_open)) {
		setup->host->window_opened = event->raw->time;
		return;
	}
	/* Where there is such an event, efa:record_limit follows and says what goes on. */
	if (job_shows(setup->job, EV_LIMIT) && strcmp(text_of(setup, "reason"), "duration") != 0) {
		setup->cut_off = time_clamp(event->raw->time);
		return;
	}
	leave_out(setup, "the traffic after recording stopped, for ", "reason", "");
	setup->host->window_closed = setup->host->window_closed ?: time_clamp(event->raw->time);
}

static void take_limit(struct setup *setup, const struct event *event)
{
	struct host *host = setup->host;
	const char *cause = strcmp(text_of(setup, "reason"), "disk") ?
				    "the trace reached its size limit" :
				    "the disk was nearly full";
	char *words;

	setup->cut_off = 0;
	if (!host->complete_until || time_clamp(event_time(event)) < host->complete_until)
		host->complete_until = time_clamp(event_time(event));
	if (field(event, F_interval)) {
		host->sample_interval =
			host->sample_interval ?: MAX(time_clamp(field(event, F_interval)), 1);
		if (job_shows_ops(setup->job))
			host->limit_time = host->limit_time ?: time_clamp(event->raw->time);
		words = text_format("the traffic after %s, but for its totals%s", cause,
				    field(event, F_flight) ? " and its last moments" : "");
	} else if (host->sample_interval) {
		words = text_format("the counters' readings at intervals, some time after %s",
				    cause);
	} else {
		host->window_closed = host->window_closed ?: time_clamp(event_time(event));
		words = text_format("the traffic after %s", cause);
	}
	note_left_out(setup, words);
	free(words);
	if (!strcmp(text_of(setup, "without"), "addresses"))
		note_left_out(setup, "the latest addresses, for which the trace had no room");
	else if (!strcmp(text_of(setup, "without"), "all"))
		note_left_out(setup,
			      "the latest setup and totals, for which the trace had no room");
}

static void take_clock(struct setup *setup, const struct event *event)
{
	struct host *host = setup->host;

	host->sync_error =
		MAX(host->sync_error, MIN((int64_t)field(event, F_sync_error), INT64_C(1) << 50));
	if (!strcmp(text_of(setup, "moment"), "end")) {
		host->has_ended = true;
		host->stop_time = MAX(host->stop_time, time_clamp(event->raw->time));
	}
}

/* libfabric's own events know only the process. */
static void take_call(struct setup *setup, const struct event *event)
{
	uint32_t pid = event_pid(event);
	struct domain *domain;

	if (!pid || host_object(setup->host, OBJECT_ENDPOINT, pid, 0))
		return;
	domain = domain_with(setup, pid);
	domain->provider = "efa";
	domain->fabric = event->shape->kind == EV_RDM_CALL ? "efa" : "efa-direct";
	domain->process = process_with(setup, pid);
	process_with(setup, pid)->pid = pid;
	process_with(setup, pid)->command = kept_text(setup, "procname");
	add_endpoint(setup, pid, domain, event->raw->time)->av = pid;
}

static void take(struct setup *setup, const struct event *event)
{
	struct job *job = setup->job;
	struct host *host = setup->host;

	switch (event->shape->kind) {
	case EV_PROCESS:
		return take_process(setup, event);
	case EV_DOMAIN:
		return take_domain(setup, event);
	case EV_ENDPOINT:
		return take_endpoint(setup, event);
	case EV_ADDRESS:
		return take_address(setup, event);
	case EV_CARD:
		return take_card(setup, event);
	case EV_COUNTER:
		return take_counter(setup, event);
	case EV_OPTIONS:
		return take_options(setup, event);
	case EV_QP:
		*arena_push(&job->arena, setup->ends->qps, setup->ends->qp_count) =
			(struct qp){ host,
				     field(event, F_ep),
				     field(event, F_qkey),
				     field(event, F_qpn),
				     field(event, F_card),
				     .time = event_time(event) };
		break;
	case EV_HANDLE:
		id_binding_add(job, &host->objects, object_key(OBJECT_AH, field(event, F_process)),
			       field(event, F_card) << 16 | field(event, F_ah), event_time(event),
			       gid_of_text(text_of(setup, "gid")));
		break;
	case EV_UNTRACED:
		leave_out(setup, "", "what", "");
		break;
	case EV_PROCESS_UNTRACED:
		leave_out(setup, "processes that could not be recorded: ", "reason", "");
		break;
	case EV_LIMIT:
		return take_limit(setup, event);
	case EV_WINDOW:
		return take_window(setup, event);
	case EV_CLOCK:
		return take_clock(setup, event);
	case EV_SNAPSHOT:
		job->is_snapshot = job->is_lossy = true;
		return fates_take_snapshot(host, event, text_of(setup, "reason"));
	case EV_SETUP_FAILED:
		return fates_take_failure(job, process_with(setup, field(event, F_process)), event,
					  text_of(setup, "what"));
	case EV_EXIT:
	case EV_STATUS:
		return fates_take_end(host, event);
	case EV_CARDS:
		host->nic_count = MAX(host->nic_count, field(event, F_cards));
		break;
	default:
		take_call(setup, event);
	}
}

static void find_card(struct qp *qp)
{
	const struct endpoint *endpoint = host_object(qp->host, OBJECT_ENDPOINT, qp->ep, 0);
	const struct nic *card = endpoint ?
					 host_object(qp->host, OBJECT_NIC_BY_NUMBER,
						     process_id(process_of(endpoint)), qp->card) :
					 NULL;

	qp->gid = card ? gid_of_text(card->gid) : 0;
}

void setup_read(struct job *job, struct host *host, struct ctf_reading *reading,
		struct qp_list *ends)
{
	struct ctf_merge *merge = ctf_merge_some(reading, host->streams, host->stream_count, 1);
	struct setup setup = { .job = job, .host = host, .ends = ends };
	size_t first_qp = ends->qp_count;

	for (const struct ctf_event *raw; (raw = ctf_merge_next(merge));) {
		event_set(&setup.event, job->shapes, raw);
		take(&setup, &setup.event);
	}
	if (setup.cut_off) {
		note_left_out(&setup, "the traffic after the trace reached its size limit");
		host->window_closed = host->window_closed ?: setup.cut_off;
	}
	for (size_t i = first_qp; i < ends->qp_count; i++)
		find_card(&ends->qps[i]);
	ctf_merge_close(merge);
	buffer_free(&setup.text);
}
