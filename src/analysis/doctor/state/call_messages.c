/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A short call has no event, and a message through MPI's own shared memory has no operation. What
 * is known of them is the latest call of each site.
 */

#include "config.h"

#include "analysis/doctor/state/call_messages.h"

#include "analysis/doctor/state/positions.h"
#include "analysis/doctor/state/unreceived.h"

struct envelope envelope_of(const struct mpi_site *site, const struct mpi_args *args, bool is_send)
{
	int32_t own = site->process->rank;

	if (!is_send)
		return (struct envelope){ args->comm, args->peer, own, args->tag };
	if (site->kind == EFA_TP_MPI_SENDRECV)
		return (struct envelope){ args->comm, own, args->dest, args->send_tag };
	return (struct envelope){ args->comm, own, args->peer, args->tag };
}

static bool matches(struct envelope send, struct envelope recv)
{
	return send.comm == recv.comm && send.dest == recv.dest &&
	       (recv.source == EFA_TP_MPI_ANY || recv.source == send.source) &&
	       (recv.tag == EFA_TP_MPI_ANY || recv.tag == send.tag);
}

/* Whether the call is the other side of `envelope`, which is a send's if `is_send` is set. */
static bool is_counterpart(const struct mpi_site *site, const struct mpi_args *args,
			   struct envelope envelope, bool is_send)
{
	if (is_send)
		return site_receives(site) && site->kind != EFA_TP_MPI_PROBE &&
		       matches(envelope, envelope_of(site, args, false));
	return site_sends(site) && matches(envelope_of(site, args, true), envelope);
}

/* Returns when the rank last completed a call that may have been one side of the message. */
static int64_t last_completion(const struct rank_state *rank, struct envelope envelope,
			       bool is_send)
{
	const struct mpi_process *mpi = rank->position.mpi;
	int64_t last = NO_TIME;

	for_each(each, mpi->sites, mpi->site_count) {
		const struct mpi_site *site = *each;
		bool is_same_side = is_send ? site_sends(site) : site_receives(site);

		if (site->count &&
		    (site->kind == EFA_TP_MPI_WAIT ||
		     (is_same_side && site->is_blocking &&
		      (site->count > 1 || is_counterpart(site, &site->latest, envelope, !is_send) ||
		       site->latest.peer == (is_send ? envelope.dest : envelope.source)))) &&
		    (!rank->position.call || site != rank->position.call->site ||
		     site->is_blocking))
			last = MAX(last, site->latest.span.end);
	}
	return last;
}

bool has_done_its_part(const struct rank_state *peer, const struct rank_state *rank,
		       const struct mpi_call *part, bool is_send)
{
	struct envelope envelope = envelope_of(part->site, &part->args, is_send);
	const struct mpi_process *mpi = peer->position.mpi;
	int64_t since = last_completion(rank, envelope, is_send);

	/* A rank outside MPI may have to make progress, whatever it has posted. */
	if (peer->position.is_outside && rank->position.part_count == 1 &&
	    part->site->kind != EFA_TP_MPI_SENDRECV)
		return false;
	for_each(other, peer->position.parts, peer->position.part_count)
		if (is_counterpart(other->site, &other->args, envelope, is_send))
			return true;
	/* A blocking receive that has returned took an earlier message. */
	for_each(site, mpi->sites, mpi->site_count)
		if ((*site)->count && !(is_send && (*site)->is_blocking) &&
		    (*site)->latest.span.begin > since &&
		    is_counterpart(*site, &(*site)->latest, envelope, is_send))
			return true;
	return false;
}

const struct mpi_args *missed_send_args(const struct job_state *state, const struct mpi_site *site)
{
	const struct mpi_call *open = rank_of(state, site->process)->position.call;

	return open && open->site == site ? &open->args : &site->latest;
}

/* Returns the message that the operations show to have missed the rank's receive, or NULL. */
static const struct unreceived *find_near_miss(const struct rank_state *rank)
{
	for_each(queue, rank->unreceived, rank->unreceived_count)
		for_each(unreceived, queue->unmatched, queue->unmatched_count)
			if (unreceived->is_near_miss)
				return unreceived;
	return NULL;
}

/* Without operations, a message is surely unreceived only if nothing was received after it. */
static bool is_unreceived(const struct job_state *state, const struct rank_state *rank,
			  const struct mpi_site *site, const struct mpi_args *args)
{
	struct envelope send = envelope_of(site, args, true);
	const struct unreceived *near_miss = find_near_miss(rank);
	const struct mpi_process *mpi = rank->position.mpi;
	int64_t error =
		host_clock_error(state, rank->process->host, site->process->host, args->span.begin);

	if (near_miss)
		return near_miss->sender && near_miss->sender->process == site->process &&
		       tag_info_of(site->process, near_miss->msg->tag).mpi_tag == send.tag;
	for_each(other, mpi->sites, mpi->site_count)
		if ((*other)->count && !(*other)->is_blocking &&
		    is_counterpart(*other, &(*other)->latest, send, true))
			return false;
	return last_completion(rank, send, false) < args->span.begin - error;
}

static const struct mpi_site *find_among_sites(const struct job_state *state,
					       const struct rank_state *rank,
					       const struct rank_state *sender,
					       struct envelope recv)
{
	const struct mpi_process *mpi = sender->position.mpi;
	const struct mpi_site *missed = NULL;

	for_each(each, mpi->sites, mpi->site_count) {
		const struct mpi_site *site = *each;
		const struct mpi_args *args = missed_send_args(state, site);
		struct envelope send = envelope_of(site, args, true);

		if (!site_sends(site) || (!site->count && args == &site->latest) ||
		    send.dest != recv.dest || matches(send, recv) || !send.comm || !recv.comm ||
		    !is_unreceived(state, rank, site, args))
			continue;
		if (!missed || args->span.begin > missed_send_args(state, missed)->span.begin)
			missed = site;
	}
	return missed;
}

const struct mpi_site *find_missed_send(const struct job_state *state,
					const struct rank_state *rank, const struct mpi_call *recv)
{
	struct envelope envelope = envelope_of(recv->site, &recv->args, false);
	const struct unreceived *near_miss = find_near_miss(rank);
	const struct rank_state *sender =
		near_miss ? near_miss->sender : world_rank(state, envelope.source);

	/* A sender that is outside MPI may still send the message that the rank waits for. */
	if (!sender || !sender->position.mpi || (!sender->position.call && !near_miss) ||
	    (envelope.source != EFA_TP_MPI_ANY && envelope.source != sender->process->rank))
		return NULL;
	return find_among_sites(state, rank, sender, envelope);
}
