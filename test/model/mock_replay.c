/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * An endpoint numbers its operations' events and its packets' events separately. So a gap in either
 * series is noticed only at the next event of that series, or for operations at the close.
 */

#include "config.h"

#include "mock_replay.h"

#include <sys/param.h>

struct mock_sender {
	bool has_unnoticed_gap;
	int64_t lost_at;
};

/* A receive that has been posted, and has no MATCH_RECV yet. */
struct listed_recv {
	bool is_listed, has_completed, has_passed_earlier;
	/* What it accepts, or once it has completed, what the completion says. */
	uint32_t src;
	uint64_t tag, ignore;
	int64_t end, idle;
};

struct mock_state {
	struct mock_job *mock;
	const struct history *history;
	const struct tracing *tracing;
	/* The time of the current step, on the clock of its host. */
	int64_t now;
	bool has_reported_loss[ENDPOINTS];

	struct mock_sender senders[ENDPOINTS];
	/* By send: the replay has seen it begin, and has no use for its completion. */
	bool ignores_completion[MESSAGES];

	/* The rest is the receiver's. */
	struct listed_recv recvs[MESSAGES];
	bool has_op_gap, has_packet_gap;
	/* By sender: packets were lost, so the next request packet is taken for a first one. */
	bool lacks_msg_id[ENDPOINTS];
	int64_t last_packet, last_completion;
};

static const uint8_t protocols[] = {
	[REF_EAGER] = PROTOCOL_EAGER,
	[REF_MEDIUM] = PROTOCOL_MEDIUM,
	[REF_LONG] = PROTOCOL_LONGCTS,
};

static enum traffic traffic_of(const struct ref_send *send)
{
	return send->is_tagged ? TRAFFIC_TAGGED : TRAFFIC_UNTAGGED;
}

/* The first packet type for the send's protocol. */
static uint8_t packet_type_of(const struct ref_send *send)
{
	uint8_t type = 0;

	while (packet_types[type].kind != OP_SEND || packet_types[type].tagged != send->is_tagged ||
	       packet_types[type].protocol != protocols[send->protocol])
		type++;
	return type;
}

static void report_host_loss(struct mock_state *state, uint32_t host)
{
	if (!state->has_reported_loss[host] && !state->mock->options.gaps)
		mock_job_add(state->mock, MATCH_HOST_LOSS, state->now, PEER_UNSPEC)->dst =
			PEER_UNSPEC;
	state->has_reported_loss[host] = true;
}

static void replay_send(struct mock_state *state, const struct ref_send *send,
			struct match_event *event, bool follows_gap)
{
	event->traffic = traffic_of(send);
	event->flags = send->has_data ? MATCH_HAS_DATA : 0;
	event->tag = send->tag;
	event->data = send->data;
	event->send.begin = send->begin + state->tracing->clock_offsets[send->sender];
	event->send.has_completion = !send->is_injected;
	if (!state->mock->options.has_headers)
		return;
	/* Its packet's event reveals a gap among the packets, which costs the send its header. */
	if (follows_gap) {
		event->flags |= MATCH_FAILED;
		event->cause = UNJOINED_LOST;
	} else {
		event->flags |= MATCH_HAS_MSG_ID;
		event->msg_id = send->msg_id;
		event->protocol = protocols[send->protocol];
		event->type = packet_type_of(send);
		event->packet_time = event->send.begin + TICK_NS;
	}
	state->ignores_completion[event->op - 1] =
		follows_gap ? send->len <= EAGER_MAX : send->protocol != REF_LONG;
}

static void replay_sender_step(struct mock_state *state, const struct step *step)
{
	const struct ref_send *send = step->send;
	struct mock_sender *sender = &state->senders[send->sender];
	size_t index = send - state->history->sends;
	bool follows_gap = sender->has_unnoticed_gap;
	struct match_event *event;

	if (follows_gap) {
		report_host_loss(state, send->sender);
		*sender = (struct mock_sender){ .lost_at = state->now };
	}
	if (state->ignores_completion[index])
		return;
	event = mock_job_add(state->mock, step->kind == STEP_SEND ? MATCH_SEND : MATCH_SEND_END,
			     state->now, send->sender);
	event->op = index + 1;
	event->len = send->len;
	event->send.lost_at = sender->lost_at;
	if (step->kind == STEP_SEND)
		replay_send(state, send, event, follows_gap);
}

static struct match_event *add_recv(struct mock_state *state, size_t index, uint8_t flags)
{
	const struct ref_recv *recv = &state->history->recvs[index];
	struct listed_recv *listed = &state->recvs[index];
	struct match_event *event = mock_job_add(state->mock, MATCH_RECV, state->now, listed->src);

	/* If only one endpoint has the receiver's address, every message is from there. */
	if (state->history->workload.senders == 1)
		event->src = 1;
	event->flags = flags | (recv->send->has_data ? MATCH_HAS_DATA : 0) |
		       (listed->has_passed_earlier ? MATCH_PASSED_EARLIER : 0);
	event->tag = recv->send->tag;
	event->len = recv->send->len;
	event->data = recv->send->data;
	event->receive.end = listed->end;
	listed->is_listed = false;
	if (flags & MATCH_FAILED)
		return event;
	event->op = index + 1;
	event->traffic = traffic_of(recv->send);
	event->receive.begin = event->receive.take_begin = recv->begin;
	event->receive.returned = recv->returned;
	event->receive.cq_empty_at = listed->idle;
	return event;
}

/* Whether an earlier receive that is still listed could have taken this one's message. */
static bool must_wait(struct mock_state *state, size_t index)
{
	const struct ref_recv *recvs = state->history->recvs;
	struct listed_recv *own = &state->recvs[index];
	bool passes = false;

	for (size_t i = 0; i < index; i++) {
		const struct listed_recv *earlier = &state->recvs[i];

		if (!earlier->is_listed || recvs[i].is_tagged != recvs[index].is_tagged ||
		    (earlier->tag ^ own->tag) & ~earlier->ignore)
			continue;
		if (earlier->src == PEER_UNSPEC || earlier->src == own->src)
			return true;
		if (own->src != PEER_UNSPEC)
			continue;
		/* With an eager message, the directed receive would have completed first. */
		if (earlier->has_completed || recvs[index].send->len > EAGER_MAX)
			return true;
		passes = true;
	}
	own->has_passed_earlier = passes;
	return false;
}

static void release_recvs(struct mock_state *state)
{
	for (size_t i = 0; i < MESSAGES; i++)
		if (state->recvs[i].is_listed && state->recvs[i].has_completed &&
		    !must_wait(state, i))
			add_recv(state, i, 0);
}

/* The completed receives that wait lose their place in the order, and the others are forgotten. */
static void forget_recvs(struct mock_state *state)
{
	for (size_t i = 0; i < MESSAGES; i++) {
		if (state->recvs[i].is_listed && state->recvs[i].has_completed)
			add_recv(state, i, MATCH_UNORDERED);
		state->recvs[i].is_listed = false;
	}
}

/* Returns whether there was a gap. */
static bool notice_gap(struct mock_state *state, bool *has_gap)
{
	if (!*has_gap)
		return false;
	*has_gap = false;
	report_host_loss(state, RECEIVER);
	mock_job_add(state->mock, MATCH_RX_LOSS, state->now, PEER_UNSPEC)->packet_time =
		state->last_packet;
	forget_recvs(state);
	return true;
}

static void replay_packet(struct mock_state *state, const struct step *step)
{
	const struct ref_send *send = step->send;
	struct match_event *event;
	bool is_first;

	if (notice_gap(state, &state->has_packet_gap))
		memset(state->lacks_msg_id, true, sizeof(state->lacks_msg_id));
	state->last_packet = state->now;
	if (step->kind == STEP_OTHER_PACKET)
		return;
	is_first = step->kind == STEP_FIRST_PACKET || state->lacks_msg_id[send->sender];
	state->lacks_msg_id[send->sender] = false;
	event = mock_job_add(state->mock, is_first ? MATCH_ARRIVAL : MATCH_FURTHER_PACKET,
			     state->now, send->sender);
	event->traffic = traffic_of(send);
	event->type = packet_type_of(send);
	event->protocol = protocols[send->protocol];
	event->msg_id = send->msg_id;
	event->tag = send->tag;
	event->packet_time = state->now;
}

static void replay_recv_completion(struct mock_state *state, const struct ref_recv *recv)
{
	size_t index = recv - state->history->recvs;
	struct listed_recv *listed = &state->recvs[index];
	bool knows_source = state->tracing->shows_source || recv->source != ANY_SENDER;

	listed->has_completed = true;
	listed->src = knows_source ? recv->send->sender : PEER_UNSPEC;
	listed->tag = recv->send->tag;
	listed->ignore = 0;
	listed->end = state->now;
	listed->idle = recv->is_after_idle ? MAX(state->last_completion, recv->returned) : NO_TIME;
	state->last_completion = state->now;
	if (!listed->is_listed)
		add_recv(state, index, MATCH_FAILED);
}

static void replay_recv_step(struct mock_state *state, const struct step *step)
{
	const struct ref_recv *recv = step->recv;
	struct listed_recv *listed = &state->recvs[recv - state->history->recvs];

	notice_gap(state, &state->has_op_gap);
	if (step->kind == STEP_POST) {
		*listed = (struct listed_recv){
			.is_listed = true,
			.src = recv->source == ANY_SENDER ? PEER_UNSPEC : recv->source,
			.tag = recv->tag,
			.ignore = recv->ignore,
		};
		return;
	}
	if (step->kind == STEP_CANCEL)
		listed->is_listed = false;
	else
		replay_recv_completion(state, recv);
	release_recvs(state);
}

bool tracing_loses(const struct tracing *tracing, uint32_t endpoint, int64_t time)
{
	for_each(gap, tracing->gaps[endpoint], GAPS)
		if (time >= gap->begin && time < gap->end)
			return true;
	return false;
}

static void replay_step(struct mock_state *state, const struct step *step)
{
	bool at_sender = step->kind == STEP_SEND || step->kind == STEP_SEND_COMPLETION;
	uint32_t endpoint = at_sender ? step->send->sender : RECEIVER;
	bool lost = tracing_loses(state->tracing, endpoint, step->time);

	state->now = step->time + state->tracing->clock_offsets[endpoint];
	if (at_sender) {
		if (lost)
			state->senders[endpoint].has_unnoticed_gap = true;
		else
			replay_sender_step(state, step);
	} else if (step->recv) {
		if (lost)
			state->has_op_gap = true;
		else
			replay_recv_step(state, step);
	} else if (state->mock->options.has_headers) {
		if (lost)
			state->has_packet_gap = true;
		else
			replay_packet(state, step);
	}
}

void mock_replay(struct mock_job *mock, const struct history *history,
		 const struct tracing *tracing)
{
	struct mock_state state = { .mock = mock, .history = history, .tracing = tracing };

	for_each(sender, state.senders, ENDPOINTS)
		sender->lost_at = NO_TIME;
	for_each(step, history->steps, history->step_count)
		replay_step(&state, step);
	state.now = history->end;
	notice_gap(&state, &state.has_op_gap);
	forget_recvs(&state);
	mock_job_add(mock, MATCH_CLOSED, state.now, PEER_UNSPEC);
}
