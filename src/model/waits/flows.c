/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps each flow's count of credits, and decides what each credit and each transfer has ended. */

#include "config.h"

#include "model/waits/flows.h"

#include <stdlib.h>

#include "base/compare.h"
#include "model/runtime/runtimes.h"
#include "model/waits/timeline.h"

/* A credit is assumed to arrive within this time, by any two clocks. */
#define CREDIT_DELAY_MAX_NS 10000000
/* A sender that was waiting for a credit uses it within this fraction of its wait. */
#define PROMPT_DIVISOR 4

struct flows {
	const struct job *job;
	const struct clocks *clocks;
	struct timeline_ctx ctx;
	struct arena arena;
	/* By process.number. An element is NULL until its process has a flow. */
	struct flow_process **processes;
	/* Of struct flow_state: see get_flow(). */
	struct hash_table each;
	/* Of struct balance, by the numbers of a process and of its peer. */
	struct hash_table balances;
};

struct flows *flows_open(const struct clocks *clocks, const struct emitter *emitter,
			 struct blame *blame)
{
	struct flows *flows = memory_zalloc(1, sizeof(*flows));

	flows->job = clocks->job;
	flows->clocks = clocks;
	flows->ctx = (struct timeline_ctx){ emitter, blame };
	flows->processes = memory_zalloc(flows->job->process_count + 1, sizeof(void *));
	return flows;
}

static struct flow_process *get_process(struct flows *flows, const struct endpoint *endpoint)
{
	const struct process *process = endpoint ? process_of(endpoint) : NULL;
	struct flow_process **state = process ? &flows->processes[process->number] : NULL;

	if (state && !*state) {
		*state = arena_new(&flows->arena, struct flow_process);
		**state = (struct flow_process){
			.timeline = { process, endpoint, NO_TIME, NO_TIME, .first = NO_TIME },
			.progress = { .last_transfer = NO_TIME, .resumed_at = NO_TIME },
			.lost_at = NO_TIME,
		};
	}
	return state ? *state : NULL;
}

static uint64_t process_number(const struct endpoint *endpoint)
{
	return endpoint ? process_of(endpoint)->number : 0;
}

static struct balance *get_balance(struct flows *flows, const struct flow_process *own,
				   const struct flow_process *peer)
{
	uint64_t a = own->timeline.process->number, b = peer->timeline.process->number;
	struct balance *balance = hash_table_get(&flows->balances, a, b);

	if (!balance) {
		balance = arena_new(&flows->arena, struct balance);
		hash_table_put(&flows->balances, a, b, balance);
	}
	return balance;
}

/* The key is the two processes, or with tagged credits the receiving endpoint and the tag. */
static struct flow_state *get_flow(struct flows *flows, const struct endpoint *src,
				   const struct endpoint *dst, const struct wait_event *event)
{
	bool is_tagged = dst && endpoint_runtime(src ?: dst)->credits == CREDITS_TAGGED;
	uint64_t a = is_tagged ? UINT64_C(1) << 32 | dst->number : process_number(dst);
	uint64_t b = is_tagged ? event->call.data : process_number(src);
	struct flow_state *state = hash_table_get(&flows->each, a, b);

	if (!state) {
		state = arena_new(&flows->arena, struct flow_state);
		*state = (struct flow_state){
			.flow = { .dst = dst,
				  .tag = is_tagged ? b : 0,
				  .is_tagged = is_tagged,
				  .last_transfer = NO_TIME },
			.receiver = get_process(flows, dst),
			.credited_at = NO_TIME,
			.last_transfer = event->time,
			.last_end = NO_TIME,
			.counted_from = NO_TIME,
			.deficit_since = NO_TIME,
		};
		hash_table_put(&flows->each, a, b, state);
		if (dst && dst->has_untraced_peers)
			state->receiver->timeline.unseen_senders++;
	}
	if (src && !state->sender) {
		state->flow.src = src;
		state->sender = get_process(flows, src);
		if (dst) {
			state->receiver->timeline.unseen_senders -=
				state->flow.dst->has_untraced_peers;
			state->sender_balance = get_balance(flows, state->sender, state->receiver);
			state->receiver_balance =
				get_balance(flows, state->receiver, state->sender);
		}
	}
	return state;
}

static bool has_all_transfers(const struct flow_state *state)
{
	return state->sender && state->receiver && state->sender->lost_at == NO_TIME &&
	       state->receiver->lost_at == NO_TIME;
}

/* Whether the receiver has begun a step for which the sender has sent nothing yet. */
static bool is_receiver_ahead(const struct flow_state *state)
{
	const struct progress *progress = &state->receiver->progress;

	if (progress->resumed_at > state->last_transfer)
		return true;
	return has_all_transfers(state) &&
	       balance_is_ahead(progress->has_other_peers ? state->receiver_balance :
							    &progress->balance);
}

static int64_t unposted_until(const struct flow_process *process, int64_t time)
{
	return process->unposted_ns +
	       (process->open_flows ? 0 : MAX(time - process->open_changed_at, 0));
}

static void mark_sender(struct flow_state *state, int64_t time)
{
	if (!state->sender)
		return;
	state->marked_at = time;
	state->marked_unposted_ns = unposted_until(state->sender, time);
}

static void set_credits(struct flow_state *state, int64_t credits, int64_t time)
{
	struct flow_process *receiver = state->receiver;
	int64_t before = state->flow.credits;

	state->flow.credits = credits;
	if (COMPARE(credits, 0) != COMPARE(before, 0))
		state->flow.since = time;
	if (credits >= 0)
		state->deficit_since = NO_TIME;
	if (!receiver || (credits > 0) == (before > 0))
		return;
	if (receiver->open_flows == (credits <= 0)) {
		receiver->unposted_ns = unposted_until(receiver, time);
		receiver->open_changed_at = MAX(receiver->open_changed_at, time);
	}
	receiver->open_flows += credits > 0 ? 1 : -1;
}

/* How far a write may seem to be ahead of its credit. */
static int64_t order_error(const struct flows *flows, const struct flow *flow)
{
	struct clock_bound bound;

	if (!flow->src || !flow->dst)
		return CREDIT_DELAY_MAX_NS;
	bound = clocks_bound(flows->clocks, host_of(flow->src)->number, host_of(flow->dst)->number);
	return MIN(clocks_error(flows->clocks, &bound, flow->since), CREDIT_DELAY_MAX_NS);
}

/*
 * After a loss the count restarts from 0. A write for which it then has no credit used one from
 * before, unless the clocks have put the write just ahead of its credit.
 */
static void allow_for_loss(const struct flows *flows, struct flow_state *state, int64_t time)
{
	int64_t lost_at = MAX(state->sender ? state->sender->lost_at : NO_TIME,
			      state->receiver ? state->receiver->lost_at : NO_TIME);

	if (lost_at > state->counted_from) {
		state->counted_from = state->last_transfer = lost_at;
		set_credits(state, 0, lost_at);
	} else if (state->deficit_since != NO_TIME &&
		   time - state->deficit_since > order_error(flows, &state->flow)) {
		set_credits(state, 0, state->flow.since);
	}
}

/* Whenever the peer neither waited nor moved data, it paused. */
static struct raw_wait new_wait(const struct endpoint *endpoint, const struct flow_process *peer,
				enum wait_reason reason, struct span span)
{
	return (struct raw_wait){
		.endpoint = endpoint,
		.peer = peer->timeline.process,
		.span = span,
		.ready = span.end,
		.pause = span,
		.message = NO_MESSAGE,
		.reason = reason,
		.is_startup = peer->timeline.first > span.begin,
	};
}

/* An eager send is finished only when its credit comes. A tagged one shows by its completion. */
static void end_wait_of_eager_sender(struct flows *flows, struct flow_state *state, int64_t time)
{
	struct timeline *timeline = &state->sender->timeline;
	struct raw_wait wait = new_wait(state->flow.src, state->receiver, WAIT_FOR_RECV,
					(struct span){ state->flow.since, time });

	if (state->deficit_since != NO_TIME ||
	    (state->flow.is_tagged && state->last_end != NO_TIME && state->last_end < time))
		return;
	timeline_wait(&flows->ctx, timeline, &wait);
	if (!state->flow.is_tagged || state->last_end == NO_TIME)
		return;
	timeline->busy_until = MAX(timeline->busy_until, state->last_end);
	state->receiver->timeline.busy_until =
		MAX(state->receiver->timeline.busy_until, state->last_end);
}

void flows_credit(struct flows *flows, const struct wait_event *event)
{
	const struct endpoint *dst = flows->job->endpoints[event->endpoint];
	const struct runtime *runtime = endpoint_runtime(dst);
	struct flow_state *state =
		get_flow(flows, job_endpoint(flows->job, event->peer), dst, event);
	uint64_t count = !runtime->count_credits ?
				 1 :
				 MIN(runtime->count_credits(event->op_kind, 1, event->call.bytes),
				     UINT8_MAX);

	allow_for_loss(flows, state, event->time);
	state->pending += event->is_pending;
	state->receiver->is_receiver = true;
	timeline_pause(&flows->ctx, &state->receiver->timeline, event->time);
	if (state->flow.credits < 0 && state->sender)
		end_wait_of_eager_sender(flows, state, event->time);
	if (state->flow.credits <= 0) {
		state->credited_at = event->time;
		state->credit_end = event->call.end;
		mark_sender(state, event->time);
	}
	/* Nothing shows when a sender that is not in the trace uses its credits. */
	if (state->sender || state->flow.is_tagged)
		set_credits(state, state->flow.credits + (int64_t)count, event->time);
	else
		state->flow.since = event->time;
}

/* Returns when the credit for a write came, or NO_TIME if that is not known. */
static int64_t credit_time(const struct flow_state *state, int64_t time)
{
	if (state->flow.credits > 0)
		return MAX(state->credited_at, MIN(state->credit_end, time));
	/* Only the clocks' error can put a write ahead of its credit. */
	return state->counted_from == NO_TIME ? time : NO_TIME;
}

/*
 * A sender without a credit makes no call, just as if it computed. It surely waited only if it had
 * receives of its own posted all the time.
 */
static void end_wait_for_credit(struct flows *flows, struct flow_state *state, int64_t time)
{
	struct flow_process *sender = state->sender;
	struct span span = { timeline_free_since(&sender->timeline), time };
	int64_t arrived = credit_time(state, time);
	struct raw_wait wait = { state->flow.src, .span = span, .message = NO_MESSAGE,
				 .reason = WAIT_FOR_RECV, .basis = BASIS_BLOCKED };

	if (span.begin == NO_TIME)
		return;
	if (state->receiver) {
		if (arrived <= span.begin ||
		    time - arrived > (arrived - span.begin) / PROMPT_DIVISOR)
			return;
		wait = new_wait(state->flow.src, state->receiver, WAIT_FOR_RECV, span);
		wait.ready = state->flow.credits > 0 ? state->credited_at : time;
		if (!sender->open_flows || sender->open_changed_at > span.begin)
			wait.basis = BASIS_BLOCKED;
	}
	timeline_wait(&flows->ctx, &sender->timeline, &wait);
}

/*
 * Receives are often posted before the computing that precedes their data. So the receiver counts
 * as waiting only if it has got further than the sender.
 */
static enum wait_basis basis_of_receiver(const struct flow_state *state, int64_t time)
{
	const struct flow_process *sender = state->sender;

	if (is_receiver_ahead(state))
		return BASIS_MEASURED;
	if (!state->marked_at || unposted_until(sender, time) - state->marked_unposted_ns <
					 (time - state->marked_at) / 2)
		return BASIS_POSTED;
	/* That a pure sender has no receive posted says nothing about it. */
	return sender->is_receiver || state->credited_at - state->last_transfer >= STEP_GAP_NS ?
		       BASIS_MEASURED :
		       BASIS_BLOCKED;
}

static void end_wait_of_receiver(struct flows *flows, struct flow_state *state, int64_t time)
{
	struct timeline *timeline = &state->receiver->timeline;
	struct span span = { MAX(state->credited_at, timeline_free_since(timeline)), time };
	struct raw_wait wait = new_wait(state->flow.dst, state->sender, WAIT_FOR_DATA, span);

	wait.basis = basis_of_receiver(state, time);
	timeline_wait(&flows->ctx, timeline, &wait);
}

/* Returns the flow between the same processes in the other direction, or NULL. */
static const struct flow_state *opposite_of(const struct flows *flows, const struct flow *flow)
{
	return flow->is_tagged ? NULL :
				 hash_table_get(&flows->each, process_number(flow->src),
						process_number(flow->dst));
}

/* Whether the opposite flow has begun a step that this one has not. */
static bool is_behind(const struct flow_state *state, const struct flow_state *opposite)
{
	return opposite->flow.last_transfer >= state->last_transfer + STEP_GAP_NS;
}

static void count_step(const struct flows *flows, struct flow_state *state, int64_t time)
{
	const struct flow_state *opposite;

	if (time - state->last_transfer < STEP_GAP_NS)
		return;
	opposite = opposite_of(flows, &state->flow);
	if (opposite && is_behind(state, opposite))
		state->steps_followed++;
	else
		state->steps_led++;
}

static void count_transfer(struct flow_state *state, const struct wait_event *event)
{
	struct flow *flow = &state->flow;
	int64_t gap = event->time - state->last_transfer;
	bool is_write = event->op_kind == OP_WRITE;

	flow->usual_gap = MAX(flow->usual_gap, MIN(gap, flow->longest_gap));
	flow->longest_gap = flow->longest_gap_max = MAX(flow->longest_gap, gap);
	flow->last_transfer = event->time;
	state->has_eager_sends |= !is_write;
	flow->transfers++;
	flow->needs_polling = !is_write || event->has_data;
	/* A send is eager only if there is no credit, so those that the count has are spurious. */
	if (state->counted_from != NO_TIME && !is_write && !flow->is_tagged && flow->credits > 0 &&
	    event->time - state->credited_at > CREDIT_DELAY_MAX_NS)
		set_credits(state, 0, event->time);
	set_credits(state, flow->credits - 1, event->time);
	/* Without remote CQ data, a stripe that was posted late passes for a transfer. */
	if (is_write && flow->credits < 0 && state->deficit_since == NO_TIME &&
	    (state->counted_from != NO_TIME || !event->has_data))
		state->deficit_since = event->time;
	flow->since = state->last_transfer = event->time;
	mark_sender(state, event->time);
	state->pending -= event->is_pending;
	progress_add(&state->sender->progress,
		     state->receiver ? state->receiver->timeline.process : NULL, true, event->time);
	if (!state->receiver)
		return;
	progress_add(&state->receiver->progress, state->sender->timeline.process, false,
		     event->time);
	balance_add(state->sender_balance, true);
	balance_add(state->receiver_balance, false);
}

void flows_data(struct flows *flows, const struct wait_event *event, bool is_first)
{
	struct flow_state *state = get_flow(flows, flows->job->endpoints[event->endpoint],
					    job_endpoint(flows->job, event->peer), event);
	struct timeline *sender = &state->sender->timeline;
	bool has_credit;

	allow_for_loss(flows, state, event->time);
	has_credit = state->flow.credits > 0 || event->op_kind == OP_WRITE;
	if (is_first) {
		if (event->op_kind == OP_WRITE)
			end_wait_for_credit(flows, state, event->time);
		timeline_pause(&flows->ctx, sender, event->time);
		if (state->flow.credits > 0)
			end_wait_of_receiver(flows, state, event->time);
		/* The clocks' error can put a write ahead of its credit. */
		else if (has_credit && state->receiver)
			timeline_pause(&flows->ctx, &state->receiver->timeline, event->time);
		count_step(flows, state, event->time);
		count_transfer(state, event);
	}
	state->last_end = event->call.end;
	/* Without its receive, a tagged send is not in transit but waits. */
	if (has_credit || !state->flow.is_tagged)
		sender->busy_until = MAX(sender->busy_until, event->call.end);
	if (has_credit && state->receiver)
		state->receiver->timeline.busy_until =
			MAX(state->receiver->timeline.busy_until, event->call.end);
}

void flows_other_wait(struct flows *flows, const struct process *process, struct span span)
{
	struct flow_process *state = flows->processes[process->number];

	if (!state)
		return;
	timeline_pause(&flows->ctx, &state->timeline, span.begin);
	if (span.end > state->timeline.until && emitter_in_range(flows->ctx.emitter, span.begin))
		state->timeline.totals.waited_ns += span.end - state->timeline.until;
	state->timeline.until = MAX(state->timeline.until, span.end);
}

void flows_loss(struct flows *flows, const struct endpoint *endpoint, int64_t time)
{
	struct flow_process *state = get_process(flows, endpoint);

	state->lost_at = state->timeline.until = time;
	state->progress = (struct progress){ .last_transfer = time, .resumed_at = NO_TIME };
}

static bool is_overdue(const struct flows *flows, const struct flow_state *state)
{
	const struct flow_state *opposite = opposite_of(flows, &state->flow);

	if (!state->sender->open_flows)
		return true;
	/* In a tree, a parent sends to a child only in answer to it. */
	if (opposite && state->steps_followed && !state->steps_led && !is_behind(state, opposite))
		return false;
	return is_receiver_ahead(state) || progress_is_ahead(&state->receiver->progress);
}

static int by_endpoints(const void *left, const void *right, void *unused __attribute__((unused)))
{
	const struct flow *a = *(struct flow *const *)left, *b = *(struct flow *const *)right;

	return COMPARE(process_number(a->dst), process_number(b->dst))	       ?:
		       COMPARE(process_number(a->src), process_number(b->src)) ?:
		       COMPARE(a->tag, b->tag);
}

static void emit_flows(struct flows *flows)
{
	struct flow_state **sorted = hash_table_sorted(&flows->each, by_endpoints, NULL);

	for_each(state, sorted, flows->each.count) {
		allow_for_loss(flows, *state, TIME_MAX);
		/* Pending operations are known exactly, even in a snapshot. */
		if ((*state)->flow.is_tagged)
			set_credits(*state, (*state)->pending, (*state)->last_transfer);
		/* No write goes ahead of its credit, whatever stripes were taken for transfers. */
		else if (!(*state)->has_eager_sends && (*state)->flow.credits < 0)
			set_credits(*state, 0, (*state)->last_transfer);
	}
	for_each(each, sorted, flows->each.count) {
		struct flow_state *state = *each;

		state->flow.is_overdue =
			state->flow.credits > 0 && state->sender && is_overdue(flows, state);
		state->flow.is_next =
			has_all_transfers(state) && balance_is_due(state->sender_balance);
		emit_flow(flows->ctx.emitter, &state->flow);
	}
	free(sorted);
}

void flows_close(struct flows *flows, struct activity *activities)
{
	emit_flows(flows);
	for (size_t i = 1; i <= flows->job->process_count; i++)
		if (flows->processes[i])
			activity_copy_times(&activities[i], &flows->processes[i]->timeline.totals);
	hash_table_free(&flows->each, NULL);
	hash_table_free(&flows->balances, NULL);
	arena_free(&flows->arena);
	free(flows->processes);
	free(flows);
}
