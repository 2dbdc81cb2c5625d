/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The sink's callbacks only drop what is too small to matter. All other judgement is the rules'. */

#include "config.h"

#include "analysis/doctor/evidence/from_events.h"

#include <rdma/fi_errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "analysis/doctor/evidence/from_waits.h"
#include "analysis/doctor/evidence/latency_events.h"
#include "base/parallel.h"

/* When a process has registered this many different buffers, they are all forgotten. */
#define BUFFERS_MAX 4096

/* By enum pair_kind: up to when one receiver's delays are recorded. No time then counts twice. */
struct recorded_until {
	int64_t times[PAIR_KINDS];
	char padding[CACHE_LINE];
};

/* What all threads share during the pass. Only one thread at a time uses each element. */
struct events_pass {
	struct evidence *evidence;
	/* By the number of the receiving endpoint. */
	struct recorded_until *recv_delays;
	/* By the number of the sending endpoint: the end of its latest PAIR_UNPOLLED_SEND. */
	int64_t *send_pause_ends;
	/* By process.number: how often the process has registered each buffer, as a uint64_t. */
	struct hash_table *registered;
};

/* One thread's results. */
struct events_part {
	struct events_pass pass;
	struct hash_table pairs, latencies;
	struct arena *arena;
	char padding[CACHE_LINE];
};

static struct ep_stats *stats_of(const struct events_part *part, const struct endpoint *endpoint)
{
	return &part->pass.evidence->endpoints[endpoint->number];
}

static const struct activity *activity_of(const struct events_part *part,
					  const struct endpoint *endpoint)
{
	return &part->pass.evidence->activities[process_of(endpoint)->number];
}

static void record_post(struct ep_stats *stats, const struct op *op)
{
	struct last_post *last = &stats->last_posts[op->kind == OP_RECV];

	if (op->number <= last->number || op->begin == NO_TIME)
		return;
	last->number = op->number;
	last->leaves_batch_open = op->flags & FLAG_MORE && !op->maybe_ended &&
				  (op->end == NO_TIME || op->flags & FLAG_SILENT);
	if (last->leaves_batch_open)
		last->op = *op;
}

/*
 * Returns the entry for the pattern of `op`. A new pattern replaces an entry whose peeks ended
 * before `last_op`, if there is one.
 */
static struct op *get_peek_entry(struct ep_stats *stats, const struct op *op, int64_t last_op)
{
	size_t index = stats->peek_count;

	for (size_t i = 0; i < stats->peek_count; i++) {
		struct op *peek = &stats->peeks[i];

		if (peek->tag == op->tag && peek->ignore == op->ignore && peek->peer == op->peer)
			return peek;
		if (peek->end < last_op)
			index = i;
	}
	if (index == PEEK_PATTERNS_MAX) {
		struct op *shared = &stats->peeks[PEEK_PATTERNS_MAX - 1];

		shared->peer = shared->peer == op->peer ? op->peer : NULL;
		return shared;
	}
	stats->peek_count += index == stats->peek_count;
	stats->peeks[index] = *op;
	return &stats->peeks[index];
}

/* A loop may probe for several patterns in turn. It ends when a peek finds a message. */
static void record_peek(struct events_part *part, const struct op *op)
{
	struct ep_stats *stats = stats_of(part, op->endpoint);
	struct op *peek;

	if (op->status != FI_ENOMSG) {
		stats->peek_count = 0;
		return;
	}
	if (!stats->peeks)
		stats->peeks = arena_alloc(part->arena, PEEK_PATTERNS_MAX * sizeof(*op));
	peek = get_peek_entry(stats, op, activity_of(part, op->endpoint)->last_op);
	if (peek->begin == NO_TIME || op->begin < peek->begin)
		*peek = *op;
	else
		peek->end = op->end;
}

static void record_peek_summary(struct events_part *part, const struct incident *incident)
{
	struct op peek = *incident->peek;

	if (peek.endpoint->number == PEER_UNSPEC)
		return;
	/* The loop may have continued until its next report was due. */
	if (incident->is_ongoing)
		peek.end += activity_report_step(peek.end - peek.begin);
	stats_of(part, peek.endpoint)->has_peek_summaries = true;
	record_peek(part, &peek);
}

/* The model calls the sink before it adds the send's completion to the process's activity. */
static void record_pause_in_send(struct events_part *part, const struct op *op)
{
	struct span pause = activity_of(part, op->endpoint)->last_pause;
	int64_t *recorded = &part->pass.send_pause_ends[op->endpoint->number];

	if (op->begin == NO_TIME || pause.begin < op->begin || pause.end <= *recorded)
		return;
	*recorded = pause.end;
	pair_stats_record(&part->pairs, PAIR_UNPOLLED_SEND, 0, process_of(op->endpoint), NULL,
			  &(struct pair_event){ .time = pause.begin,
						.duration = pause.end - pause.begin,
						.bytes = op->bytes });
}

static void record_failure(struct events_part *part, const struct op *op)
{
	bool is_timed = op->begin != NO_TIME && op->kind != OP_RECV;
	struct pair_event event = {
		.time = op->end,
		.duration = is_timed ? op->end - op->begin : 0,
		.bytes = op->bytes,
		.status = op->status,
		.op_kind = op->kind,
		.is_app_traffic = true,
		.nic = nic_or_null(op->endpoint),
		.peer_nic = nic_or_null(op->peer),
	};

	pair_stats_record(&part->pairs, PAIR_OP_FAILED, op->vendor, process_of(op->endpoint),
			  process_or_null(op->peer), &event);
}

static void record_success(struct events_part *part, struct ep_stats *stats, const struct op *op)
{
	stats->completed_ops++;
	if (op->kind == OP_RECV) {
		if (!has_rounds_since(&stats->rounds, 1, op->begin))
			stats->rounds.starts[stats->rounds.count++ % REPEATS] = op->end;
		stats->last_progress = MAX(stats->last_progress, op->begin);
	}
	if (op->bytes == NO_SIZE)
		return;
	if (!may_use_shm(op->endpoint, op->peer))
		stats->nic_bytes += op->bytes;
	if (op->kind == OP_SEND && op->bytes > LONG_MESSAGE &&
	    !endpoint_runtime(op->endpoint)->credits)
		record_pause_in_send(part, op);
}

static void on_op(void *arg, const struct op *op)
{
	struct events_part *part = arg;
	struct ep_stats *stats;

	if (op->endpoint->number == PEER_UNSPEC)
		return;
	if (op->flags & FLAG_PEEK && op->end != NO_TIME)
		return record_peek(part, op);
	stats = stats_of(part, op->endpoint);
	record_post(stats, op);
	if (op->end == NO_TIME) {
		if (!op->maybe_ended)
			*arena_push(part->arena, stats->pending, stats->pending_count) = *op;
	} else if (op_has_failed(op)) {
		record_failure(part, op);
	} else if (op->status <= 0) {
		record_success(part, stats, op);
		latency_events_add_op(&part->latencies, part->pass.evidence, op);
	}
}

/* A time for which a message, or its receiver, waited. */
struct delay {
	struct span span;
	/* Before this time, the clocks' error leaves open whether the delay had begun. */
	int64_t certain_from;
};

/* Records the part of `delay` that this receiver has not yet recorded, if it is long enough. */
static void record_delay(struct events_part *part, const struct message *message,
			 enum pair_kind kind, int32_t code, struct delay delay, int64_t min_ns)
{
	int64_t *recorded = &part->pass.recv_delays[message->dst->number].times[kind];
	bool is_senders = kind == PAIR_LONG_TRANSFER;
	int64_t begin = MAX(delay.span.begin, *recorded), end = delay.span.end;

	if (end <= begin || end - begin < min_ns)
		return;
	*recorded = end;
	pair_stats_record(
		&part->pairs, kind, code, process_of(is_senders ? message->src : message->dst),
		process_of(is_senders ? message->dst : message->src),
		&(struct pair_event){ .time = begin,
				      .duration = end - begin,
				      .uncertain_ns = MAX(delay.certain_from, begin) - begin,
				      .bytes = message->bytes,
				      .detail = kind == PAIR_FLOOD ? message->unmatched_count :
								     message->id });
}

/* Records the part of the receiver's `pause` that came after `since`, when the sender was ready. */
static void record_pause(struct events_part *part, const struct message *message,
			 enum pair_kind kind, struct span pause, int64_t since)
{
	const struct endpoint *late = message->dst;
	bool is_startup = pause.begin == NO_TIME;

	if (pause.end <= since)
		return;
	if (is_startup)
		pause.begin = aligned_time(part->pass.evidence, host_of(late), late->enable_time);
	pause.begin = MAX(pause.begin, since);
	record_delay(part, message, kind, is_startup ? CODE_STARTUP : 0,
		     (struct delay){ pause, since + message->clock_error },
		     is_startup ? STUCK_NS : PAUSE_NS);
}

/* Returns a time on the receiver's clock by which the message had certainly been sent. */
static int64_t certainly_sent_by(const struct message *message)
{
	int64_t time = message->send_begin + message->clock_error;

	return message->packet_arrived == NO_TIME ? time : MIN(time, message->packet_arrived);
}

static void record_receiver_pauses(struct events_part *part, const struct message *message)
{
	/* A short pause after the post must not hide a long pause before the post. */
	record_pause(part, message, PAIR_LATE_RECV, message->post_pause, message->send_begin);
	record_pause(part, message,
		     message->receiver_pause.end <= message->recv_begin ? PAIR_LATE_RECV :
									  PAIR_UNPOLLED_RECV,
		     message->receiver_pause, message->send_begin);
}

static void on_message(void *arg, const struct message *message)
{
	struct events_part *part = arg;
	int64_t ready = MAX(message->recv_begin, message->waiting_since);
	int64_t sent = message->send_begin;

	if (message->clock_error == CLOCK_UNKNOWN || sent == NO_TIME)
		return;
	if (!has_standing_buffers(message->dst))
		record_receiver_pauses(part, message);
	if (message->bytes > LONG_MESSAGE)
		record_delay(part, message, PAIR_LONG_TRANSFER, 0,
			     (struct delay){ { MAX(ready, sent), message->recv_end },
					     certainly_sent_by(message) },
			     0);
	if (message->unmatched_count >= FLOOD &&
	    message->recv_begin > MAX(certainly_sent_by(message), message->packet_arrived))
		record_delay(
			part, message, PAIR_FLOOD, 0,
			(struct delay){ { sent, message->recv_begin }, certainly_sent_by(message) },
			0);
	latency_events_add_message(&part->latencies, part->pass.evidence, message);
}

static void on_packet_time(void *arg, const struct packet_time *packet)
{
	latency_events_add_packet(&((struct events_part *)arg)->latencies, packet);
}

static void on_unreceived(void *arg, const struct unreceived_msg *msg)
{
	struct events_part *part = arg;
	struct ep_stats *stats = stats_of(part, msg->dst);

	*arena_push(part->arena, stats->unreceived, stats->unreceived_count) = *msg;
}

/*
 * Records the registration only if it repeats an earlier one. Each domain, and so each NIC, needs
 * its own registration of a buffer. The application's `event->detail` includes the domain. The
 * provider's event names none, so the provider may register a buffer once for every domain.
 */
static void record_registration(struct events_part *part, const struct process *process,
				bool is_by_provider, const struct pair_event *event)
{
	struct hash_table *buffers = &part->pass.registered[process->number];
	uint64_t needed = is_by_provider ? MAX(process->efa_domain_count, 1) : 1;
	uint64_t key = 2 * event->bytes + is_by_provider, *count;

	if (!process->number)
		return;
	if (buffers->count == BUFFERS_MAX)
		hash_table_free(buffers, free);
	count = hash_table_get(buffers, event->detail, key);
	if (!count) {
		count = memory_zalloc(1, sizeof(*count));
		hash_table_put(buffers, event->detail, key, count);
	}
	if (++*count > needed)
		pair_stats_record(&part->pairs, PAIR_REREGISTERED,
				  is_by_provider ? CODE_BY_PROVIDER : 0, process, NULL, event);
}

static void record_mr_usage(struct evidence *evidence, const struct process *process,
			    const struct region *region)
{
	struct mr_usage *usage = &evidence->mr_usage[process->number];
	int64_t failed = aligned_time(evidence, process->host, process->failures->time);

	if (region->begin > failed || (region->closed != NO_TIME && region->closed < failed))
		return;
	usage->regions++;
	usage->bytes += region->bytes;
}

static void on_region(void *arg, const struct region *region)
{
	const struct process *process = region->domain->process;
	struct events_part *part = arg;
	struct pair_event event = {
		.time = region->begin,
		.duration = region->duration,
		.bytes = region->bytes,
		.detail = region->address ^ region->domain->id,
	};

	if (process->failure_count)
		record_mr_usage(part->pass.evidence, process, region);
	/* A region that stays open is no churn: a buffer may be registered once for each NIC. */
	if (region->begin != NO_TIME && region->closed != NO_TIME)
		record_registration(part, process, false, &event);
}

static void on_incident(void *arg, const struct incident *incident)
{
	static const enum pair_kind kinds[] = {
		[INCIDENT_EAGAIN] = PAIR_EAGAIN,
		[INCIDENT_RNR] = PAIR_RNR,
		[INCIDENT_PACKET_FAILED] = PAIR_PACKET_FAILED,
		[INCIDENT_NOT_POSTED] = PAIR_NOT_POSTED,
		[INCIDENT_REFUSED] = PAIR_REFUSED,
	};
	struct events_part *part = arg;
	const struct packet_type *type = &packet_types[incident->type];
	int32_t code = incident->vendor ?: incident->status;
	struct pair_event event = {
		.time = incident->span.begin,
		.duration = incident->span.end - incident->span.begin,
		.count = incident->count,
		.bytes = incident->bytes,
		.detail = incident->address,
		.status = incident->status,
		.op_kind = incident->op_kind,
		.is_unresolved = incident->is_unresolved,
		.is_ongoing = incident->is_ongoing,
		.is_app_traffic = !type->name || type->kind,
		.nic = nic_or_null(incident->endpoint),
		.peer_nic = nic_or_null(incident->peer),
	};

	if (incident->kind == INCIDENT_PEEKS)
		return record_peek_summary(part, incident);
	if (incident->kind == INCIDENT_DEVICE_MR)
		return record_registration(part, incident->process, true, &event);
	if (incident->kind == INCIDENT_NOT_POSTED)
		event.detail = incident->span.begin;
	/* A sender at full rate gets -FI_EAGAIN all the time, but never for long. */
	if (incident->kind == INCIDENT_EAGAIN &&
	    (event.duration < LONG_PAUSE_NS || event.count < REPEATS))
		return;
	if (incident->is_first_contact && event.duration < STUCK_NS)
		return;
	if (incident->kind == INCIDENT_EAGAIN || incident->kind == INCIDENT_RNR)
		code = incident->is_first_contact ? CODE_BEFORE_HANDSHAKE : 0;
	pair_stats_record(&part->pairs, kinds[incident->kind], code, incident->process,
			  process_or_null(incident->peer), &event);
}

static unsigned int kinds_of(const struct job *job)
{
	unsigned int kinds = EVIDENCE_SETUP | EVIDENCE_FINAL_STATE | EVIDENCE_MESSAGES |
			     EVIDENCE_ERRORS | EVIDENCE_TRAFFIC | EVIDENCE_LATENCIES;

	if (!job->is_snapshot && !job->is_limited)
		kinds |= EVIDENCE_WHOLE_RUN;
	if (job_shows_ops(job))
		kinds |= EVIDENCE_OPS;
	if (job_shows_packets(job))
		kinds |= EVIDENCE_PACKETS;
	if (job->enabled.idle_polls)
		kinds |= EVIDENCE_POLLING;
	if (job->enabled.hw_counters)
		kinds |= EVIDENCE_HW_COUNTERS;
	/* Only the recorder notes exits, and it always notes its options. */
	if (job->enabled.options)
		kinds |= EVIDENCE_EXITS;
	return kinds;
}

struct evidence *evidence_from_events(struct model *model, const struct sink_list *others)
{
	static const struct sink sink = {
		.op = on_op,
		.packet_time = on_packet_time,
		.message = on_message,
		.region = on_region,
		.unreceived = on_unreceived,
		.incident = on_incident,
	};
	const struct job *job = &model->job;
	unsigned int threads = model->reading->threads;
	struct evidence *evidence = evidence_new(model, kinds_of(job));
	struct events_part *parts = memory_zalloc(threads, sizeof(*parts));
	struct sink_list waits = evidence_waits_sink(evidence, others);
	struct events_pass pass = {
		.evidence = evidence,
		.recv_delays = memory_zalloc(job->endpoint_count, sizeof(*pass.recv_delays)),
		.send_pause_ends = memory_zalloc(job->endpoint_count, sizeof(int64_t)),
		.registered = memory_zalloc(job->process_count + 1, sizeof(*pass.registered)),
	};

	evidence->activities = model->activities;
	for (unsigned int i = 0; i < threads; i++)
		parts[i] = (struct events_part){ .pass = pass, .arena = &evidence->arenas[i] };
	model_run(model, &(struct sink_list){ &sink, parts, sizeof(*parts), &waits }, threads);
	/* Under data path direct, an RNR error does not say which receiver was not ready. */
	if (model->counts.peerless_rnr_packets)
		evidence->kinds &= ~EVIDENCE_PACKETS;
	for_each(part, parts, threads) {
		pair_stats_merge(&evidence->pairs, &part->pairs);
		latency_stats_merge(&evidence->latencies, &part->latencies);
	}
	for_each(buffers, pass.registered, job->process_count + 1)
		hash_table_free(buffers, free);
	free(pass.registered);
	free(pass.send_pause_ends);
	free(pass.recv_delays);
	free(parts);
	return evidence;
}
