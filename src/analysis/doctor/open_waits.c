/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A rank's open wait is the edge that leads to the root of its chain. */

#include "config.h"

#include "analysis/doctor/open_waits.h"

#include "analysis/doctor/evidence/gather.h"
#include "analysis/doctor/state/call_messages.h"
#include "analysis/doctor/state/derive.h"
#include "analysis/doctor/state/flow_waits.h"
#include "model/sink/emitter.h"

static enum wait_reason reason_of(const struct wait_edge *edge)
{
	if (edge->flow)
		return flow_awaits_data(edge->flow) ? WAIT_FOR_DATA : WAIT_FOR_RECV;
	return edge->op->kind == OP_RECV && !edge->is_spin ? WAIT_FOR_DATA : WAIT_FOR_COMPLETION;
}

/* A root that waits itself, as in a cycle, is no cause. Nor is any rank for a network's fault. */
static const struct process *cause_of(const struct rank_state *rank)
{
	const struct rank_state *root = rank->chain.root;

	return root->is_waiting || rank->stop_cause == CAUSE_NETWORK ? NULL : root->process;
}

static struct wait open_wait(const struct rank_state *rank)
{
	const struct wait_edge *edge = rank->chain.edge;
	const struct op *op = edge->op;

	return (struct wait){
		.process = rank->process,
		.endpoint = op->endpoint,
		.waited_for = edge->is_peer_guessed ? NULL : rank_process(edge->peer),
		.caused_by = cause_of(rank),
		.span = { rank->end_time - rank->idle_ns, NO_TIME },
		.message = NO_MESSAGE,
		.call = op->flags & FLAG_TAGGED && !op->endpoint->runtime ?
				tag_info_of(rank->process, op->tag).collective :
				NULL,
		.reason = reason_of(edge),
		.is_inferred = edge->flow ? !edge->flow->is_certain :
					    edge->is_peer_guessed || edge->is_preposted ||
						    rank->polling == POLLING_UNKNOWN,
	};
}

/* A wait through the MPI library's own shared memory has no operation. */
static struct wait wait_in_call(const struct job_state *state, const struct rank_state *rank)
{
	const struct call_edge *edge = rank->calls.edge ?: rank->calls.edges;
	const struct mpi_call *part = edge ? edge->part : rank->position.parts;
	const struct rank_state *root = rank->calls.root;
	bool has_cause = state->do_calls_explain_hang && root != rank && !root->calls.is_in_cycle &&
			 root->calls.root_kind != ROOT_UNEXPLAINED;

	return (struct wait){
		.process = rank->process,
		.waited_for = edge && !edge->is_guessed ? edge->peer->process : NULL,
		.caused_by = has_cause ? root->process : NULL,
		.span = { rank->position.call->args.span.begin, NO_TIME },
		.message = NO_MESSAGE,
		.reason = site_receives(part->site) ? WAIT_FOR_DATA :
			  site_sends(part->site)    ? WAIT_FOR_RECV :
						      WAIT_FOR_COMPLETION,
		.is_inferred = rank->position.may_compute,
	};
}

static void emit_open_wait(const struct emitter *emitter, const struct job_state *state,
			   const struct rank_state *rank)
{
	const struct mpi_call *call = rank->position.call;
	struct wait wait;

	if (call && (state->do_calls_explain_hang || !rank->is_waiting))
		wait = wait_in_call(state, rank);
	else if (rank->is_waiting)
		wait = open_wait(rank);
	else
		return;
	if (call) {
		wait.site = call->site;
		wait.span.begin = MAX(wait.span.begin, call->args.span.begin);
	}
	emit_wait(emitter, &wait);
}

void model_run_with_open_waits(struct model *model, const struct sink_list *sinks)
{
	struct emitter emitter = emitter_for(sinks, (struct span){ 0 });
	struct evidence *evidence = evidence_gather(model, sinks);
	struct job_state state;

	if (!evidence)
		return;
	job_state_derive(&state, evidence);
	for_each(rank, state.ranks, state.rank_count)
		emit_open_wait(&emitter, &state, rank);
	job_state_free(&state);
	evidence_free(evidence);
}
