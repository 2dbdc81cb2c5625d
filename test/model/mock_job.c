/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Builds by hand the topology that the setup events would give, and keeps the matcher's output. */

#include "config.h"

#include "../unit.h"

#include "mock_job.h"

#include <rdma/fabric.h>
#include <stdlib.h>

#include "base/compare.h"
#include "model/match/matcher.h"
#include "model/pipeline/data_pairs.h"
#include "model/runtime/runtimes.h"
#include "model/topology/trace_gaps.h"

static struct topology_storage {
	struct ctf_trace trace;
	struct job job;
	struct host hosts[ENDPOINTS];
	struct span gaps[ENDPOINTS][GAPS];
	struct process_entry processes[ENDPOINTS];
	struct domain domains[ENDPOINTS];
	struct endpoint endpoints[ENDPOINTS];
	struct process *process_list[ENDPOINTS];
	struct endpoint *endpoint_list[ENDPOINTS];
} storage;

static void add_endpoint(uint32_t number, const struct mock_options *options)
{
	struct process *process = &storage.processes[number].process;

	storage.hosts[number] = (struct host){
		.number = number,
		.sync_error = number == RECEIVER ? 0 : options->clock_error,
	};
	if (options->gaps) {
		struct host *host = &storage.hosts[number];

		host->gaps = storage.gaps[number];
		for_each(gap, options->gaps[number], GAPS)
			if (gap->end)
				host->gaps[host->gap_count++] = *gap;
		host->gap_count = trace_gaps_merge(host->gaps, host->gap_count);
	}
	*process = (struct process){
		.host = &storage.hosts[number],
		.rank = number,
		.libfabric_version = options->libfabric,
		.rank_source = options->is_open_mpi ? "OMPI_COMM_WORLD_RANK" : "",
		.number = number + 1,
	};
	storage.domains[number] = (struct domain){ .process = process, .provider = "efa" };
	storage.endpoints[number] = (struct endpoint){
		.number = number,
		.domain = &storage.domains[number],
		.gid = number + 1,
		.caps = options->has_directed_recv ? FI_DIRECTED_RECV : 0,
		.is_direct = options->is_direct,
		.has_packets = options->has_headers,
		.has_headers = options->has_headers,
		.lacks_posts = options->lacks_posts,
	};
	storage.process_list[number] = process;
	storage.endpoint_list[number] = &storage.endpoints[number];
}

static const struct job *build_job(const struct mock_options *options)
{
	for (uint32_t number = 0; number < ENDPOINTS; number++)
		add_endpoint(number, options);
	storage.trace.comm = &comm_self;
	storage.job = (struct job){
		.trace = &storage.trace,
		.hosts = storage.hosts,
		.processes = storage.process_list,
		.endpoints = storage.endpoint_list,
		.host_count = ENDPOINTS,
		.process_count = ENDPOINTS,
		.endpoint_count = ENDPOINTS,
		.is_lossy = options->is_lossy,
		.has_losses_midway = options->is_lossy,
		.has_unplaced_losses = !options->gaps,
		.has_headerless_endpoint = !options->has_headers,
		.id_factor = 10,
	};
	runtimes_detect(&storage.job, 1);
	return &storage.job;
}

void mock_job_init(struct mock_job *mock, struct mock_options options)
{
	mock->options = options;
	mock->event_count = mock->message_count = mock->unjoined_count = 0;
	mock->unreceived_count = mock->packet_count = 0;
}

struct match_event *mock_job_add(struct mock_job *mock, enum match_kind kind, int64_t time,
				 uint32_t src)
{
	struct match_event *event = &mock->events[mock->event_count++];

	assert_true(mock->event_count <= EVENTS_MAX);
	memset(event, 0, sizeof(*event));
	event->time = time;
	event->dst = event->real_dst = RECEIVER;
	event->src = src;
	event->kind = kind;
	event->packet_time = NO_TIME;
	if (kind == MATCH_SEND || kind == MATCH_SEND_END)
		event->send.lost_at = NO_TIME;
	if (kind == MATCH_RECV)
		event->receive.cq_empty_at = NO_TIME;
	return event;
}

static void keep_message(void *part, const struct message *message)
{
	struct mock_job *mock = part;

	mock->messages[mock->message_count++] = *message;
}

static void keep_unjoined(void *part, const struct unjoined_op *unjoined)
{
	struct mock_job *mock = part;

	mock->unjoined[mock->unjoined_count++] = *unjoined;
}

static void keep_unreceived(void *part, const struct unreceived_msg *unreceived)
{
	struct mock_job *mock = part;

	mock->unreceived[mock->unreceived_count++] = *unreceived;
}

static void keep_packet(void *part, const struct packet *packet)
{
	struct mock_job *mock = part;

	mock->packets[mock->packet_count++] = *packet;
}

static int by_time(const void *left, const void *right)
{
	const struct match_event *a = *(struct match_event *const *)left,
				 *b = *(struct match_event *const *)right;

	return COMPARE(a->time, b->time) ?: COMPARE(a, b);
}

/* Opens the job's clocks, and returns its events in order of time. */
static const struct match_event *const *prepare_run(const struct mock_job *mock,
						    struct clocks *clocks)
{
	static const struct match_event *sorted[EVENTS_MAX];

	for (size_t i = 0; i < mock->event_count; i++)
		sorted[i] = &mock->events[i];
	qsort(sorted, mock->event_count, sizeof(void *), by_time);
	clocks_open(clocks, build_job(&mock->options));
	/* Each sender has inserted the receiver's address. */
	for (uint32_t sender = 1; sender < ENDPOINTS; sender++)
		sync_samples_get_pair(&clocks->addresses, RECEIVER, sender);
	return sorted;
}

void mock_job_pair_by_data(const struct mock_job *mock, struct sync_samples *samples)
{
	struct emitter emitter = emitter_for(NULL, (struct span){ INT64_MIN, INT64_MAX });
	struct clocks clocks;
	const struct match_event *const *sorted = prepare_run(mock, &clocks);
	struct data_pairs *pairs = data_pairs_open(&clocks, &emitter, samples);

	for (size_t i = 0; i < mock->event_count; i++)
		data_pairs_take(pairs, sorted[i]);
	data_pairs_close(pairs);
	clocks_close(&clocks);
}

void mock_job_run(struct mock_job *mock)
{
	static const struct sink sink = { .message = keep_message,
					  .unjoined = keep_unjoined,
					  .unreceived = keep_unreceived,
					  .packet = keep_packet };
	struct sink_list sinks = { .sink = &sink, .parts = mock };
	struct emitter emitter = emitter_for(&sinks, (struct span){ INT64_MIN, INT64_MAX });
	struct clocks clocks;
	const struct match_event *const *sorted = prepare_run(mock, &clocks);
	struct matcher *matcher = matcher_open(clocks.job, &clocks, &emitter);

	for (size_t i = 0; i < mock->event_count; i++)
		matcher_take(matcher, sorted[i]);
	matcher_close(matcher);
	clocks_close(&clocks);
}

static bool is_part_of(const struct match_event *event, const struct message *message)
{
	if (event->kind == MATCH_SEND)
		return message->send_op == event->op && message->src->number == event->src;
	/* The completion of a write belongs to no operation of the receiver. */
	if (event->traffic == TRAFFIC_WRITE)
		return message->recv_end == event->receive.end;
	return message->recv_op == event->op;
}

struct outcome mock_job_outcome(const struct mock_job *mock, const struct match_event *event)
{
	bool is_send = event->kind == MATCH_SEND;
	int64_t time = is_send ? event->send.begin : event->receive.end;
	struct outcome outcome = { .cause = UNJOINED_CAUSES };

	for_each(message, mock->messages, mock->message_count) {
		if (is_part_of(event, message)) {
			outcome.reports++;
			outcome.message = message;
		}
	}
	for_each(op, mock->unjoined, mock->unjoined_count) {
		if (op->time == time && op->kind == (is_send ? OP_SEND : OP_RECV)) {
			outcome.reports++;
			outcome.cause = op->cause;
		}
	}
	return outcome;
}
