/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * libfabric's own events name a peer only by its fi_addr_t, an index into an address vector that
 * the trace does not have. So this compares the traffic of the entries of all address vectors. Two
 * entries are consistent if, in both directions, each msg_id has the same length at both, and no
 * message is received before it was sent. If an entry is consistent with only one other, the two
 * are the ends of one connection.
 */

#include "config.h"

#include "model/pipeline/infer_peers.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/compare.h"
#include "model/match/event.h"
#include "model/pipeline/rounds.h"
#include "model/topology/peers.h"

/* How many messages are compared, from the first one, for each entry and direction. */
#define SAMPLES_MAX 256
/* Every entry is compared with every other. With more entries than this, no peer is inferred. */
#define ENTRIES_MAX 4096

enum {
	SENT,
	RECEIVED
};

/* The first messages of one entry, in one direction. */
struct msg_series {
	uint32_t first_msg_id;
	/* There has been a message, so `first_msg_id` is set. */
	bool begun;
	/* By msg_id, from `first_msg_id` on. `time` is 0 for a message that the trace lacks. */
	struct msg_sample {
		int64_t time;
		uint64_t len;
	} samples[SAMPLES_MAX];
};

/* One entry of one endpoint's address vector. */
struct av_entry {
	/* The number of the endpoint that has the entry. */
	uint32_t endpoint;
	/* The entry's fi_addr_t. */
	uint32_t address;
	/* By SENT and RECEIVED. */
	struct msg_series series[2];
	/* The entries that are consistent with this one. */
	struct av_entry **candidates;
	size_t candidate_count;
	/* The candidate that was chosen, or NULL. */
	struct av_entry *partner;
};

struct peer_inference {
	struct model *model;
	struct arena arena;
	/* The entries, by endpoint and fi_addr_t. With bit 32 set: by endpoint and its peer. */
	struct hash_table by_address;
	struct av_entry **entries;
	size_t count;
	/* There are more than ENTRIES_MAX entries. */
	bool is_too_large;
};

static void *open_inference(void *inference, const struct emitter *emitter __attribute__((unused)))
{
	return inference;
}

static struct av_entry *get_entry(struct peer_inference *inference, uint32_t endpoint,
				  uint32_t address)
{
	struct av_entry *entry = hash_table_get(&inference->by_address, endpoint, address);

	inference->is_too_large |= !entry && inference->count == ENTRIES_MAX;
	if (entry || inference->is_too_large)
		return entry;
	entry = arena_new(&inference->arena, struct av_entry);
	entry->endpoint = endpoint;
	entry->address = address;
	hash_table_put(&inference->by_address, endpoint, address, entry);
	return *arena_push(&inference->arena, inference->entries, inference->count) = entry;
}

static void on_match_event(void *state, const void *item)
{
	const struct match_event *match_event = item;
	bool is_send = match_event->kind == MATCH_SEND;
	uint32_t own = is_send ? match_event->src : match_event->dst,
		 peer = is_send ? match_event->dst : match_event->src;
	struct msg_series *series;
	struct av_entry *entry;

	if ((!is_send && match_event->kind != MATCH_RECV) || own == PEER_UNSPEC ||
	    peer == PEER_UNSPEC)
		return;
	entry = get_entry(state, own, peer & ~PEER_UNTRACED);
	if (!entry || !(match_event->flags & MATCH_HAS_MSG_ID))
		return;
	series = &entry->series[is_send ? SENT : RECEIVED];
	series->first_msg_id = series->begun ? series->first_msg_id : match_event->msg_id;
	series->begun = true;
	if (match_event->msg_id - series->first_msg_id < SAMPLES_MAX)
		series->samples[match_event->msg_id - series->first_msg_id] =
			(struct msg_sample){ is_send ? match_event->send.begin :
					     match_event->packet_time == NO_TIME ?
						       match_event->receive.end :
						       match_event->packet_time,
					     match_event->len };
}

/*
 * Compares what `from` sent with what `to` received. Sets `*min_delay` to the least apparent delay,
 * or to CLOCK_UNKNOWN if they have no msg_id in common.
 */
static bool are_consistent_one_way(const struct av_entry *from, const struct av_entry *to,
				   int64_t *min_delay)
{
	const struct msg_series *sent = &from->series[SENT], *received = &to->series[RECEIVED];

	*min_delay = CLOCK_UNKNOWN;
	for (uint32_t i = 0; i < SAMPLES_MAX && received->begun; i++) {
		uint32_t sent_index = received->first_msg_id + i - sent->first_msg_id;

		if (!received->samples[i].time || sent_index >= SAMPLES_MAX ||
		    !sent->samples[sent_index].time)
			continue;
		if (received->samples[i].len != sent->samples[sent_index].len)
			return false;
		*min_delay = MIN(*min_delay,
				 MAX(received->samples[i].time - sent->samples[sent_index].time,
				     -CLOCK_UNKNOWN));
	}
	return !received->begun || *min_delay != CLOCK_UNKNOWN;
}

/*
 * The clocks are not aligned yet. Between hosts, the delays need only be possible with some offset.
 */
static bool are_consistent(const struct job *job, const struct av_entry *a,
			   const struct av_entry *b)
{
	int64_t a_to_b, b_to_a;

	if (a->endpoint == b->endpoint || !are_consistent_one_way(a, b, &a_to_b) ||
	    !are_consistent_one_way(b, a, &b_to_a))
		return false;
	if (a_to_b == CLOCK_UNKNOWN && b_to_a == CLOCK_UNKNOWN)
		return job->endpoint_count == 2;
	return host_of(job->endpoints[a->endpoint]) == host_of(job->endpoints[b->endpoint]) ?
		       a_to_b >= 0 && b_to_a >= 0 :
		       a_to_b + b_to_a >= 0;
}

static bool are_connected(const struct peer_inference *inference, const struct av_entry *a,
			  const struct av_entry *b)
{
	return hash_table_get(&inference->by_address, (uint64_t)1 << 32 | a->endpoint, b->endpoint);
}

/*
 * Returns the entry's only candidate that is still free, or NULL. Two processes have only one
 * connection, so a candidate is not free if its process is already connected to the entry's.
 */
static struct av_entry *only_candidate(const struct peer_inference *inference,
				       const struct av_entry *entry)
{
	struct av_entry *only = NULL;

	for (size_t i = 0; !entry->partner && i < entry->candidate_count; i++) {
		struct av_entry *other = entry->candidates[i];

		if (other->partner || are_connected(inference, entry, other))
			continue;
		if (only)
			return NULL;
		only = other;
	}
	return only;
}

/* Binds the entry's fi_addr_t to the endpoint that has `other`. */
static void bind_entry(struct peer_inference *inference, struct av_entry *entry,
		       struct av_entry *other)
{
	struct job *job = &inference->model->job;
	struct endpoint *endpoint = job->endpoints[entry->endpoint];
	struct id_binding *address =
		id_binding_add(job, &job->hosts[host_of(endpoint)->number].objects,
			       object_key(OBJECT_ADDRESS, endpoint->av), entry->address, 0, 0);

	entry->partner = other;
	hash_table_put(&inference->by_address, (uint64_t)1 << 32 | entry->endpoint, other->endpoint,
		       entry);
	address->peer = other->endpoint;
	if (job->endpoint_count == 2)
		endpoint->only_sender = other->endpoint;
}

static void pair_entries(struct peer_inference *inference)
{
	struct av_entry **entries = inference->entries;

	for (size_t i = 0; i < inference->count; i++) {
		for (size_t j = 0; j < i; j++) {
			if (are_consistent(&inference->model->job, entries[i], entries[j])) {
				*arena_push(&inference->arena, entries[i]->candidates,
					    entries[i]->candidate_count) = entries[j];
				*arena_push(&inference->arena, entries[j]->candidates,
					    entries[j]->candidate_count) = entries[i];
			}
		}
	}
	/* Each pair that is bound may leave another entry with a single candidate. */
	for (bool changed = true; changed;) {
		changed = false;
		for (size_t i = 0; i < inference->count; i++) {
			struct av_entry *other = only_candidate(inference, entries[i]);

			if (other) {
				bind_entry(inference, entries[i], other);
				bind_entry(inference, other, entries[i]);
				changed = true;
			}
		}
	}
}

static void pack_entries(struct packer *packer, void *arg)
{
	struct peer_inference *inference = arg;

	inference->is_too_large |= pack_number(packer, inference->is_too_large);
	for (size_t i = 0, count = pack_number(packer, inference->count); i < count; i++) {
		struct av_entry *entry = is_unpacking(packer) ?
						 arena_new(&inference->arena, struct av_entry) :
						 inference->entries[i];

		pack_value(packer, *entry);
		if (is_unpacking(packer))
			*arena_push(&inference->arena, inference->entries, inference->count) =
				entry;
	}
}

static int by_owner(const void *left, const void *right)
{
	const struct av_entry *a = *(struct av_entry *const *)left,
			      *b = *(struct av_entry *const *)right;

	return COMPARE(a->endpoint, b->endpoint) ?: COMPARE(a->address, b->address);
}

void infer_peers(struct model *model)
{
	struct peer_inference inference = { .model = model };

	rounds_run(model,
		   &(struct consumer_class){ open_inference, on_match_event, .arg = &inference },
		   NULL, 1);
	if (comm_sum(model->job.trace->comm, inference.count) <= ENTRIES_MAX)
		comm_allgather(model->job.trace->comm, NULL, pack_entries, &inference);
	else
		inference.is_too_large = true;
	if (!inference.is_too_large && inference.count) {
		qsort(inference.entries, inference.count, sizeof(void *), by_owner);
		pair_entries(&inference);
	}
	hash_table_free(&inference.by_address, NULL);
	arena_free(&inference.arena);
}
