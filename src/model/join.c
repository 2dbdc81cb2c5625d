/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sorts halves by receiver. Each one's receives are decided in the order in which they come. */

#include "config.h"

#include "model/join.h"

/* For each receiver. Beyond the first, the oldest receive waits no longer. Beyond the second, all
 * is given up. */
#define RECEIVES_MAX 65536
#define PARCELS_MAX (1 << 19)
/* The same where the receiver has lost events, and so may have taken them all. */
#define DOUBTFUL_MAX 4096

/* After this, no more is to come for a receiver that has closed. */
#define AFTERMATH_NS 1000000000

void join_stray(const struct joiner *joiner, enum op_kind kind, enum stray_cause cause,
		int64_t time)
{
	const struct outlet *outlet = joiner->outlet;

	if (outlet->sink->stray && outlet_wants(outlet, time))
		outlet->sink->stray(outlet->part, &(struct stray){ kind, cause, time });
}

static void *open_joiner(const struct model *model, struct outlet *outlet)
{
	struct joiner *joiner = memory_zalloc(1, sizeof(*joiner));

	*joiner = (struct joiner){ &model->job, &model->clocks, outlet, .lossy = model->job.lossy,
				   .inboxes = memory_zalloc(model->job.endpoint_count,
							    sizeof(void *)) };
	return joiner;
}

static struct inbox *open_inbox(struct joiner *joiner, uint32_t number)
{
	struct inbox *inbox = arena_new(&joiner->arena, struct inbox);

	inbox->joiner = joiner;
	inbox->endpoint = joiner->job->endpoints[number];
	inbox->lost_at = inbox->hidden[SHORT] = inbox->hidden[LONG] = NO_TIME;
	inbox->closed_at = TIME_MAX;
	STAILQ_INIT(&inbox->receives);
	STAILQ_INIT(&inbox->labels);
	return joiner->inboxes[number] = inbox;
}

static struct route *open_route(struct inbox *inbox, uint32_t from)
{
	struct joiner *joiner = inbox->joiner;
	struct route *route = arena_new(&joiner->arena, struct route);

	route->inbox = inbox;
	route->from = from;
	route->sender = job_endpoint(joiner->job, from);
	if (route->sender)
		route->bound = clocks_bound(joiner->clocks, host_of(route->sender)->number,
					    host_of(inbox->endpoint)->number);
	route->sender_lost_at = route->hidden[SHORT] = route->hidden[LONG] = NO_TIME;
	TAILQ_INIT(&route->unarrived);
	TAILQ_INIT(&route->requests);
	LIST_INSERT_HEAD(&inbox->routes, route, link);
	hash_table_put(&joiner->routes, inbox->endpoint->number, from, route);
	return route;
}

struct route *route_from(struct inbox *inbox, uint32_t from)
{
	if (!inbox->latest_route || inbox->latest_route->from != from)
		inbox->latest_route =
			hash_table_get(&inbox->joiner->routes, inbox->endpoint->number, from) ?:
				open_route(inbox, from);
	return inbox->latest_route;
}

static void decide(struct inbox *inbox, bool all)
{
	struct waiting_receive *first;

	while ((first = STAILQ_FIRST(&inbox->receives)) &&
	       choice_make(inbox, &first->half, all || inbox->receive_count > RECEIVES_MAX)) {
		STAILQ_REMOVE_HEAD(&inbox->receives, link);
		inbox->receive_count--;
		free(first);
	}
}

static void take_receive(struct inbox *inbox, const struct half *half)
{
	struct waiting_receive *receive;

	if (half->flags & HALF_FAILED) {
		join_stray(inbox->joiner, OP_RECV, STRAY_LOST, half->receive.end);
		leftovers_doubt(inbox, half->tag);
		return;
	}
	if (!inbox->receive_count && choice_make(inbox, half, false))
		return;
	receive = memory_resize(NULL, 1, sizeof(*receive));
	receive->half = *half;
	STAILQ_INSERT_TAIL(&inbox->receives, receive, link);
	inbox->receive_count++;
}

static void empty(struct inbox *inbox)
{
	struct route *route;

	decide(inbox, true);
	LIST_FOREACH(route, &inbox->routes, link) {
		leftovers_tell(route);
		lanes_drop_all(route,
			       inbox->joiner->job->has_holes ? STRAY_LOST : STRAY_UNRECEIVED);
		lanes_free_empty(route);
		requests_free(route);
	}
	while (!LIST_EMPTY(&inbox->ghosts))
		ghosts_remove(inbox, LIST_FIRST(&inbox->ghosts));
}

static void take_loss(struct inbox *inbox, const struct half *half)
{
	struct route *route = half->from == ANYONE ? NULL : route_from(inbox, half->from);

	if (!route) {
		inbox->whole_until = half->packet;
		decide(inbox, false);
		inbox_doubt(inbox);
		if (inbox->parcel_count > DOUBTFUL_MAX)
			empty(inbox);
		return;
	}
	route_doubt(route);
	route_hide(route, SHORT, half->at);
	route_hide(route, LONG, half->at);
}

static void take_for(struct inbox *inbox, const struct half *half)
{
	switch (half->kind) {
	case HALF_SEND:
		return lanes_take_send(route_from(inbox, half->from), half);
	case HALF_SEND_END:
		return lanes_take_send_end(route_from(inbox, half->from), half);
	case HALF_ARRIVAL:
		return lanes_take_arrival(route_from(inbox, half->from), half);
	case HALF_MORE:
		return lanes_take_more(route_from(inbox, half->from), half);
	case HALF_RECEIVE:
		return take_receive(inbox, half);
	case HALF_LOSS:
		return take_loss(inbox, half);
	default:
		inbox->closed_at = half->at;
	}
}

static void take(void *state, const struct half *half)
{
	struct joiner *joiner = state;
	struct inbox *inbox;

	joiner->now = half->at;
	if (half->to >= joiner->job->endpoint_count) {
		joiner->lossy |= half->kind == HALF_LOSSY;
		if (half->kind == HALF_SEND)
			join_stray(joiner, OP_SEND, STRAY_UNTRACED, half->send.begin);
		else if (half->kind == HALF_RECEIVE)
			join_stray(joiner, OP_RECV, STRAY_UNTRACED, half->receive.end);
		return;
	}
	inbox = joiner->inboxes[half->to] ?: open_inbox(joiner, half->to);
	/* Whether packets are wanted must not change when anything is decided. */
	if (half->kind == HALF_PACKET)
		return labels_take(route_from(inbox, half->from), half);
	take_for(inbox, half);
	if (inbox->receive_count)
		decide(inbox, false);
	if (inbox->parcel_count > PARCELS_MAX)
		inbox_doubt(inbox);
	if (inbox->parcel_count > PARCELS_MAX ||
	    (inbox->parcel_count && half->at - inbox->closed_at > AFTERMATH_NS))
		empty(inbox);
}

static void close_joiner(void *state, void *arg)
{
	struct joiner *joiner = state;

	(void)arg;
	for (size_t i = 0; i < joiner->job->endpoint_count; i++) {
		if (joiner->inboxes[i]) {
			empty(joiner->inboxes[i]);
			labels_finish(joiner->inboxes[i]);
		}
	}
	hash_table_free(&joiner->routes, NULL);
	hash_table_free(&joiner->lanes, NULL);
	hash_table_free(&joiner->parcels, NULL);
	hash_table_free(&joiner->ghosts, NULL);
	hash_table_free(&joiner->labels, NULL);
	arena_free(&joiner->arena);
	free(joiner->candidates);
	free(joiner->inboxes);
	free(joiner);
}

const struct meeting joining = { .open = open_joiner, .take = take, .close = close_joiner };
