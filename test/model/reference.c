/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The rules are those of fi_tagged(3), for an endpoint with FI_ORDER_SAS:
 *
 * - The messages of one sender arrive in the order of sending.
 * - An arriving message goes to the earliest posted receive that accepts it, or else to the end of
 *   the unexpected queue.
 * - A new receive takes the earliest unexpected message that it accepts, or else goes to the end of
 *   the posted queue. With `searches_by_peer`, "earliest" holds only within each sender.
 *
 * Progress is manual: the receiver handles packets only while it reads its CQ.
 */

#include "reference.h"

#include <string.h>
#include <sys/param.h>

#define US 1000
#define MS 1000000

struct simulation {
	struct history *history;
	uint64_t *seed;
	int64_t now;
	/* The number of calls made so far. */
	size_t sent, posted;
	struct {
		uint32_t next_msg_id;
		/* Its latest call returns then, and its latest packet arrives then. */
		int64_t busy_until, last_packet_at;
	} senders[SENDERS_MAX + 1];

	struct ref_recv *posted_queue[MESSAGES];
	struct ref_send *unexpected_queue[MESSAGES];
	size_t posted_count, unexpected_count;

	/* The application has read the completions before `cq_head`. */
	struct ref_recv *cq[MESSAGES];
	size_t cq_head, cq_tail;
	/* The value of `posted` when the CQ was last found empty, or 0 after a completion. */
	size_t posted_when_empty;
};

/* SplitMix64. */
uint32_t random_below(uint64_t *seed, uint32_t limit)
{
	uint64_t bits = *seed += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return (bits ^ bits >> 31) % limit;
}

static bool one_in(struct simulation *sim, uint32_t count)
{
	return !random_below(sim->seed, count);
}

static int64_t random_delay(struct simulation *sim, int64_t most)
{
	return TICK_NS * (1 + (int64_t)random_below(sim->seed, most / TICK_NS));
}

static int64_t tick(struct simulation *sim)
{
	return sim->now += TICK_NS;
}

static void add_step(struct simulation *sim, int64_t time, enum step_kind kind,
		     const struct ref_send *send, const struct ref_recv *recv)
{
	sim->history->steps[sim->history->step_count++] = (struct step){ time, kind, send, recv };
}

static void remove_at(void *queue, size_t *count, size_t index)
{
	char *slot = (char *)queue + index * sizeof(void *);

	memmove(slot, slot + sizeof(void *), (--*count - index) * sizeof(void *));
}

static bool accepts(const struct ref_recv *recv, const struct ref_send *send)
{
	return (recv->source == ANY_SENDER || recv->source == send->sender) &&
	       recv->is_tagged == send->is_tagged &&
	       (recv->tag | recv->ignore) == (send->tag | recv->ignore);
}

static void complete_if_ready(struct simulation *sim, const struct ref_send *send)
{
	if (send->recv && send->is_whole)
		sim->cq[sim->cq_tail++] = &sim->history->recvs[send->recv - sim->history->recvs];
}

static void match(struct simulation *sim, struct ref_send *send, struct ref_recv *recv)
{
	send->recv = recv;
	recv->send = send;
	if (send->protocol == REF_LONG) {
		add_step(sim, tick(sim), STEP_OTHER_PACKET, send, NULL);
		send->fetched_at = sim->now + random_delay(sim, 200 * US);
		send->done_at = sim->now + random_delay(sim, 200 * US);
	}
	complete_if_ready(sim, send);
}

static void arrive(struct simulation *sim, struct ref_send *send)
{
	add_step(sim, tick(sim), STEP_FIRST_PACKET, send, NULL);
	send->has_arrived = true;
	send->is_whole = send->protocol == REF_EAGER;
	for (size_t i = 0; i < sim->posted_count; i++) {
		struct ref_recv *recv = sim->posted_queue[i];

		if (accepts(recv, send)) {
			remove_at(sim->posted_queue, &sim->posted_count, i);
			match(sim, send, recv);
			return;
		}
	}
	sim->unexpected_queue[sim->unexpected_count++] = send;
}

/* Returns an index into the unexpected queue, or its length if the receive accepts no message. */
static size_t find_unexpected(const struct simulation *sim, const struct ref_recv *recv)
{
	struct ref_send *const *queue = sim->unexpected_queue;
	size_t found = sim->unexpected_count;

	for (size_t i = 0; i < sim->unexpected_count; i++) {
		if (!accepts(recv, queue[i]))
			continue;
		if (!sim->history->workload.searches_by_peer)
			return i;
		if (found == sim->unexpected_count || queue[i]->sender < queue[found]->sender)
			found = i;
	}
	return found;
}

static void post_recv(struct simulation *sim)
{
	struct ref_recv *recv = &sim->history->recvs[sim->posted++];
	size_t index = find_unexpected(sim, recv);

	recv->begin = tick(sim);
	if (index == sim->unexpected_count) {
		sim->posted_queue[sim->posted_count++] = recv;
	} else {
		struct ref_send *send = sim->unexpected_queue[index];

		remove_at(sim->unexpected_queue, &sim->unexpected_count, index);
		match(sim, send, recv);
		for (size_t i = 0; i < sim->unexpected_count; i++) {
			const struct ref_send *other = sim->unexpected_queue[i];

			recv->had_choice |= sim->history->workload.searches_by_peer &&
					    accepts(recv, other) && other->sender != send->sender &&
					    other->tag == send->tag && other->len == send->len;
		}
	}
	recv->returned = tick(sim);
	add_step(sim, recv->returned, STEP_POST, NULL, recv);
}

/* When the message's next packet reaches the receiver's NIC, or INT64_MAX if none is on its way. */
static int64_t next_packet_at(const struct ref_send *send)
{
	if (!send->has_arrived)
		return send->first_at;
	if (send->is_whole)
		return INT64_MAX;
	return send->protocol == REF_MEDIUM ? send->last_at : send->fetched_at ?: INT64_MAX;
}

/* Handles the earliest packet that the NIC has. Returns false if it has none. */
static bool poll_packet(struct simulation *sim)
{
	struct ref_send *send = NULL;
	int64_t earliest = sim->now + 1;

	for (size_t i = 0; i < sim->sent; i++) {
		if (next_packet_at(&sim->history->sends[i]) < earliest) {
			send = &sim->history->sends[i];
			earliest = next_packet_at(send);
		}
	}
	if (!send)
		return false;
	if (!send->has_arrived) {
		arrive(sim, send);
		return true;
	}
	add_step(sim, tick(sim),
		 send->protocol == REF_MEDIUM ? STEP_SECOND_PACKET : STEP_OTHER_PACKET, send, NULL);
	send->is_whole = true;
	complete_if_ready(sim, send);
	return true;
}

static void read_rx_cq(struct simulation *sim, size_t count)
{
	while (poll_packet(sim))
		;
	if (sim->cq_head == sim->cq_tail)
		sim->posted_when_empty = sim->posted;
	while (count-- && sim->cq_head < sim->cq_tail) {
		struct ref_recv *recv = sim->cq[sim->cq_head++];

		recv->is_after_idle = (size_t)(recv - sim->history->recvs) < sim->posted_when_empty;
		sim->posted_when_empty = 0;
		add_step(sim, tick(sim), STEP_RECV_COMPLETION, recv->send, recv);
	}
}

static void post_send(struct simulation *sim)
{
	struct ref_send *send = &sim->history->sends[sim->sent];
	__auto_type sender = &sim->senders[send->sender];

	if (sender->busy_until >= sim->now)
		return;
	sim->sent++;
	send->msg_id = sender->next_msg_id++;
	send->begin = tick(sim);
	/* A thread may be preempted, so that the receive completes before the call returns. */
	send->returned = send->begin + random_delay(sim, one_in(sim, 16) ? 300 * US : 2 * US);
	send->first_at = MAX(send->begin + TICK_NS, sender->last_packet_at);
	send->last_at = send->first_at += random_delay(sim, 30 * US);
	if (send->protocol == REF_MEDIUM)
		send->last_at += random_delay(sim, 30 * US);
	if (send->protocol != REF_LONG)
		send->done_at = send->last_at + random_delay(sim, 30 * US);
	sender->busy_until = send->returned;
	sender->last_packet_at = send->last_at;
	add_step(sim, send->returned, STEP_SEND, send, NULL);
}

static void read_tx_cq(struct simulation *sim, unsigned int sender)
{
	if (sim->senders[sender].busy_until >= sim->now)
		return;
	for (struct ref_send *send = sim->history->sends; send < sim->history->sends + sim->sent;
	     send++) {
		if (send->sender != sender || send->is_injected || send->has_completed ||
		    !send->done_at || send->done_at > sim->now)
			continue;
		send->has_completed = true;
		add_step(sim, tick(sim), STEP_SEND_COMPLETION, send, NULL);
	}
}

/* Few tags and few lengths make many messages alike, which is the hard case. */
static void plan_sends(struct simulation *sim)
{
	static const uint64_t lengths[] = { 8, 64, 1 << 20, 12000, 8, 2 << 20, 16000, 4000 };
	const struct workload *workload = &sim->history->workload;
	uint32_t tags = 1 + random_below(sim->seed, TAGS);
	uint32_t first_length = random_below(sim->seed, 4);
	uint32_t length_count = 1 + random_below(sim->seed, 5);
	bool has_untagged = one_in(sim, 4), has_data = one_in(sim, 4);

	for (struct ref_send *send = sim->history->sends; send < sim->history->sends + MESSAGES;
	     send++) {
		send->sender = 1 + random_below(sim->seed, workload->senders);
		send->is_tagged = !has_untagged || one_in(sim, 2);
		send->tag = send->is_tagged ? random_below(sim->seed, tags) : 0;
		send->len = lengths[first_length + random_below(sim->seed, length_count)];
		send->protocol = send->len <= 8192  ? REF_EAGER :
				 send->len <= 65536 ? REF_MEDIUM :
						      REF_LONG;
		send->is_injected = send->protocol == REF_EAGER && one_in(sim, 3);
		if (workload->sends_rank && send->is_tagged) {
			send->has_data = true;
			send->data = send->sender;
		} else if (has_data && one_in(sim, 2)) {
			send->has_data = true;
			send->data = random_below(sim->seed, 2);
		}
	}
}

/* Each receive is made for one of the sends, though it often ends up taking another. */
static void plan_recvs(struct simulation *sim)
{
	uint32_t any_source_in_4 = random_below(sim->seed, 5), shuffle = random_below(sim->seed, 4);
	bool has_wildcards = one_in(sim, 2);

	for (size_t i = 0; i < MESSAGES; i++) {
		const struct ref_send *send = &sim->history->sends[i ^ shuffle];
		struct ref_recv *recv = &sim->history->recvs[i];

		if (sim->history->workload.has_directed_recv &&
		    random_below(sim->seed, 4) >= any_source_in_4)
			recv->source = send->sender;
		recv->is_tagged = send->is_tagged;
		recv->tag = send->tag;
		if (send->is_tagged && has_wildcards && one_in(sim, 4))
			recv->ignore = random_below(sim->seed, TAGS);
	}
}

static void run_calls(struct simulation *sim)
{
	/* How far the sends may run ahead of the receives, and the other way round. */
	size_t send_lead = 1 + random_below(sim->seed, 6), recv_lead = random_below(sim->seed, 6);
	/* The more often the receiver reads its CQ, the more often it finds that empty. */
	uint32_t actions = 4 + random_below(sim->seed, 8);
	/* A few pauses are longer than the time for which the matcher defers a receive. */
	uint32_t pause_rarity = one_in(sim, 2) ? 16 : 256;

	while (sim->sent < MESSAGES || sim->posted < MESSAGES) {
		uint32_t action = random_below(sim->seed, actions);

		sim->now += random_delay(sim, !one_in(sim, pause_rarity) ? 20 * US :
					      !one_in(sim, 8)		 ? 30 * MS :
									   1500 * MS);
		if (action == 0 && sim->sent < MIN(sim->posted + send_lead, MESSAGES))
			post_send(sim);
		else if (action == 1 && sim->posted < MIN(sim->sent + recv_lead, MESSAGES))
			post_recv(sim);
		else if (action == 2)
			read_tx_cq(sim,
				   1 + random_below(sim->seed, sim->history->workload.senders));
		else if (action > 2)
			read_rx_cq(sim, 1 + random_below(sim->seed, 3));
	}
}

void reference_run(struct history *history, struct workload workload, uint64_t *seed)
{
	struct simulation sim = { .history = history, .seed = seed, .now = 1000 * MS };

	memset(history, 0, sizeof(*history));
	history->workload = workload;
	plan_sends(&sim);
	plan_recvs(&sim);
	run_calls(&sim);
	/* The first round matches the last long messages, and the second completes them. */
	for (int round = 0; round < 2; round++) {
		sim.now += 10 * MS;
		read_rx_cq(&sim, MESSAGES);
		for (unsigned int sender = 1; sender <= workload.senders; sender++)
			read_tx_cq(&sim, sender);
	}
	for (size_t i = 0; workload.cancels && i < sim.posted_count; i++)
		add_step(&sim, tick(&sim), STEP_CANCEL, NULL, sim.posted_queue[i]);
	history->end = tick(&sim);
}
