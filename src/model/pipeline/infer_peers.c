/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * libfabric's own events name a peer by an index that only its process understands. Two such
 * indexes are taken for the ends of one connection if they alone agree, in both directions, on the
 * length of each msg_id, with no message received before it was sent.
 */

#include "config.h"

#include "model/pipeline/infer_peers.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "model/match/event.h"
#include "model/pipeline/rounds.h"
#include "model/topology/peers.h"

/* Of each end, the first so many messages in each direction. Each end is tried with each other. */
#define SAMPLES 256
#define ENDS_MAX 4096

enum {
	SENT,
	RECEIVED
};

struct end {
	uint32_t endpoint, address;
	struct series {
		uint32_t first;
		bool begun;
		struct sample {
			int64_t time;
			uint64_t len;
		} samples[SAMPLES];
	} series[2];
	/* The ends that agree with it, and the one that it is given. */
	struct end **agreeing, *other;
	size_t agreeing_count;
};

struct survey {
	struct model *model;
	struct arena arena;
	struct hash_table by_address;
	struct end **ends;
	size_t count;
	bool is_too_large;
};

static void *open_survey(void *survey, const struct emitter *emitter __attribute__((unused)))
{
	return survey;
}

static struct end *end_of(struct survey *survey, uint32_t endpoint, uint32_t address)
{
	struct end *end = hash_table_get(&survey->by_address, endpoint, address);

	survey->is_too_large |= !end && survey->count == ENDS_MAX;
	if (end || survey->is_too_large)
		return end;
	end = arena_new(&survey->arena, struct end);
	end->endpoint = endpoint;
	end->address = address;
	hash_table_put(&survey->by_address, endpoint, address, end);
	return *arena_push(&survey->arena, survey->ends, survey->count) = end;
}

static void take(void *state, const void *item)
{
	const struct match_event *match_event = item;
	bool is_send = match_event->kind == MATCH_SEND;
	uint32_t own = is_send ? match_event->src : match_event->dst,
		 peer = is_send ? match_event->dst : match_event->src;
	struct series *series;
	struct end *end;

	if ((!is_send && match_event->kind != MATCH_RECV) || own == PEER_UNSPEC ||
	    peer == PEER_UNSPEC)
		return;
	end = end_of(state, own, peer & ~PEER_UNTRACED);
	if (!end || !(match_event->flags & MATCH_HAS_MSG_ID))
		return;
	series = &end->series[is_send ? SENT : RECEIVED];
	series->first = series->begun ? series->first : match_event->msg_id;
	series->begun = true;
	if (match_event->msg_id - series->first < SAMPLES)
		series->samples[match_event->msg_id - series->first] =
			(struct sample){ is_send ? match_event->send.begin :
					 match_event->packet_time == NO_TIME ?
						   match_event->receive.end :
						   match_event->packet_time,
					 match_event->len };
}

/* Sets `*least` to the shortest time that a message seems to take, or CLOCK_UNKNOWN if they share
 * none. */
static bool agree_one_way(const struct end *from, const struct end *to, int64_t *least)
{
	const struct series *sent = &from->series[SENT], *received = &to->series[RECEIVED];

	*least = CLOCK_UNKNOWN;
	for (uint32_t i = 0; i < SAMPLES && received->begun; i++) {
		uint32_t place = received->first + i - sent->first;

		if (!received->samples[i].time || place >= SAMPLES || !sent->samples[place].time)
			continue;
		if (received->samples[i].len != sent->samples[place].len)
			return false;
		*least = MIN(*least, MAX(received->samples[i].time - sent->samples[place].time,
					 -CLOCK_UNKNOWN));
	}
	return !received->begun || *least != CLOCK_UNKNOWN;
}

/* Between hosts, it is enough that some offset of their clocks would do. */
static bool agree(const struct job *job, const struct end *a, const struct end *b)
{
	int64_t there, back;

	if (a->endpoint == b->endpoint || !agree_one_way(a, b, &there) ||
	    !agree_one_way(b, a, &back))
		return false;
	if (there == CLOCK_UNKNOWN && back == CLOCK_UNKNOWN)
		return job->endpoint_count == 2;
	return host_of(job->endpoints[a->endpoint]) == host_of(job->endpoints[b->endpoint]) ?
		       there >= 0 && back >= 0 :
		       there + back >= 0;
}

static bool are_connected(const struct survey *survey, const struct end *a, const struct end *b)
{
	return hash_table_get(&survey->by_address, (uint64_t)1 << 32 | a->endpoint, b->endpoint);
}

/* Returns the only end that is still free for it, or NULL. Two processes have one connection. */
static struct end *only_choice(const struct survey *survey, const struct end *end)
{
	struct end *only = NULL;

	for (size_t i = 0; !end->other && i < end->agreeing_count; i++) {
		struct end *other = end->agreeing[i];

		if (other->other || are_connected(survey, end, other))
			continue;
		if (only)
			return NULL;
		only = other;
	}
	return only;
}

static void give(struct survey *survey, struct end *end, struct end *other)
{
	struct job *job = &survey->model->job;
	struct endpoint *endpoint = job->endpoints[end->endpoint];
	struct id_binding *address =
		id_binding_add(job, &job->hosts[host_of(endpoint)->number].objects,
			       object_key(OBJECT_ADDRESS, endpoint->av), end->address, 0, 0);

	end->other = other;
	hash_table_put(&survey->by_address, (uint64_t)1 << 32 | end->endpoint, other->endpoint,
		       end);
	address->peer = other->endpoint;
	if (job->endpoint_count == 2)
		endpoint->only_sender = other->endpoint;
}

static void pair_ends(struct survey *survey)
{
	struct end **ends = survey->ends;

	for (size_t i = 0; i < survey->count; i++) {
		for (size_t j = 0; j < i; j++) {
			if (agree(&survey->model->job, ends[i], ends[j])) {
				*arena_push(&survey->arena, ends[i]->agreeing,
					    ends[i]->agreeing_count) = ends[j];
				*arena_push(&survey->arena, ends[j]->agreeing,
					    ends[j]->agreeing_count) = ends[i];
			}
		}
	}
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t i = 0; i < survey->count; i++) {
			struct end *other = only_choice(survey, ends[i]);

			if (other) {
				give(survey, ends[i], other);
				give(survey, other, ends[i]);
				changed = true;
			}
		}
	}
}

static void pack_ends(struct packer *packer, void *arg)
{
	struct survey *survey = arg;

	survey->is_too_large |= pack_number(packer, survey->is_too_large);
	for (size_t i = 0, count = pack_number(packer, survey->count); i < count; i++) {
		struct end *end = is_unpacking(packer) ? arena_new(&survey->arena, struct end) :
							 survey->ends[i];

		pack_value(packer, *end);
		if (is_unpacking(packer))
			*arena_push(&survey->arena, survey->ends, survey->count) = end;
	}
}

static int by_owner(const void *left, const void *right)
{
	const struct end *a = *(struct end *const *)left, *b = *(struct end *const *)right;

	return COMPARE(a->endpoint, b->endpoint) ?: COMPARE(a->address, b->address);
}

void infer_peers(struct model *model)
{
	struct survey survey = { .model = model };

	rounds_run(model, &(struct consumer_class){ open_survey, take, .arg = &survey }, NULL, 1);
	if (comm_sum(model->job.trace->comm, survey.count) <= ENDS_MAX)
		comm_allgather(model->job.trace->comm, NULL, pack_ends, &survey);
	else
		survey.is_too_large = true;
	if (!survey.is_too_large && survey.count) {
		qsort(survey.ends, survey.count, sizeof(void *), by_owner);
		pair_ends(&survey);
	}
	hash_table_free(&survey.by_address, NULL);
	arena_free(&survey.arena);
}
