/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A place comes from the rank's MPI call if it is in one, and otherwise from its stack. */

#include "config.h"

#include "analysis/doctor/rules/places.h"

#include <stdlib.h>

#include "analysis/call_totals.h"
#include "analysis/doctor/rules/findings.h"
#include "analysis/doctor/state/call_messages.h"
#include "analysis/doctor/state/positions.h"

static struct place place_of_address(const struct job_state *state, const struct mpi_site *site)
{
	const struct code_location *location = site_location(state->evidence->model, site);

	return (struct place){ site->name, { *location }, location->function || location->binary };
}

/* The symbols are such as __GI___libc_read and PMPI_Barrier. */
static const char *public_name(const char *function)
{
	static const char *const prefixes[] = { "_", "GI_", "libc_" };

	for (size_t i = 0; function && i < COUNT_OF(prefixes);) {
		size_t len = strlen(prefixes[i]);

		if (strncmp(function, prefixes[i++], len) == 0 && function[len]) {
			function += len;
			i = 0;
		}
	}
	return function && !strncmp(function, "PMPI_", strlen("PMPI_")) ? function + 1 : function;
}

static struct place place_of_stack(const struct job_state *state, const struct thread_stack *stack)
{
	size_t count;
	struct code_location *frames =
		stack_locations(stack, state->evidence->model->locations, &count);
	struct place place = { 0 };

	for_each(frame, frames, count) {
		if (frame->is_user_code && place.frame_count < FRAMES_SHOWN)
			place.frames[place.frame_count++] = *frame;
		else if (!place.frame_count)
			place.call = public_name(frame->function);
	}
	if (!place.frame_count) {
		place = (struct place){ .frame_count = MIN(count, FRAMES_SHOWN) };
		for (size_t i = 0; i < place.frame_count; i++)
			place.frames[i] = frames[i];
	}
	free(frames);
	return place;
}

struct place place_of_rank(const struct job_state *state, const struct rank_state *rank)
{
	const struct position *position = &rank->position;
	struct place place = { 0 }, in_stack;

	if (position->call)
		place = place_of_address(state, position->call->site);
	if (place.frames->is_user_code || !position->stack)
		return place;
	/* A library, such as mpi4py, has made the call for the user. */
	in_stack = place_of_stack(state, position->stack);
	if (position->call && (!in_stack.frames->is_user_code || position->may_compute))
		return place;
	in_stack.call = place.call ?: in_stack.call;
	return in_stack;
}

struct place place_of_site(const struct job_state *state, const struct mpi_site *site)
{
	const struct rank_state *rank = rank_of(state, site->process);

	return rank->position.call && rank->position.call->site == site ?
		       place_of_rank(state, rank) :
		       place_of_address(state, site);
}

/* Appends such as "main, heat.c:42". */
static void put_frame(const struct code_location *frame, struct buffer *out)
{
	const char *separator = frame->function ? ", " : "";

	buffer_format(out, "%.80s", frame->function ?: "");
	if (frame->file && frame->line)
		buffer_format(out, "%s%.64s:%u", separator, basename(frame->file), frame->line);
	else if (frame->binary)
		buffer_format(out, "%s%.64s+0x%" PRIx64, separator, basename(frame->binary),
			      frame->offset);
	else if (!frame->function)
		buffer_put(out, "unknown code");
}

void put_place(const struct place *place, struct buffer *out)
{
	bool has_both = place->call && place->frame_count;

	buffer_format(out, "%.80s%s", place->call ?: "", has_both ? " (" : "");
	for_each(frame, place->frames, place->frame_count) {
		buffer_put(out, frame == place->frames ? "" : "; from ");
		put_frame(frame, out);
	}
	buffer_put(out, has_both ? ")" : "");
}

const char *place_site_text(const struct place *place, struct arena *arena)
{
	const struct code_location *frame = place->frames;
	const char *copy;
	char *text;

	if (!frame->file || !frame->line)
		return NULL;
	text = text_format("%s:%u", basename(frame->file), frame->line);
	copy = arena_strdup(arena, text);
	free(text);
	return copy;
}

struct phrase site_phrase(const struct rule_ctx *ctx, const struct mpi_site *site)
{
	struct place place = place_of_site(ctx->state, site);
	struct buffer text = { 0 };
	struct phrase phrase;

	place.frame_count = MIN(place.frame_count, 1);
	put_place(&place, &text);
	phrase = phrase_of("%s", buffer_text(&text));
	buffer_free(&text);
	return phrase;
}

struct phrase comm_phrase(const struct rule_ctx *ctx, uint64_t id)
{
	const struct mpi_state *mpi = mpi_of(ctx->state);
	const struct mpi_comm *comm = mpi_comm_find(mpi, id);
	const struct mpi_site *site =
		comm && comm->creator ? mpi_site_find(mpi, comm->creator, comm->site) : NULL;

	if (id == EFA_TP_MPI_COMM_WORLD)
		return phrase_of("MPI_COMM_WORLD");
	if (!comm)
		return phrase_of("another communicator");
	return phrase_of("a %s of %s%s%s", comm->is_window ? "window" : "communicator",
			 COUNT(comm->size, "rank"), site ? " from " : "",
			 site ? SITE(ctx, site) : "");
}

struct phrase mpi_tag_phrase(int32_t tag)
{
	return tag < 0 ? phrase_of("any tag") : phrase_of("MPI tag %d", tag);
}

struct phrase call_wait_phrase(const struct rule_ctx *ctx, const struct call_edge *edge)
{
	const struct mpi_call *part = edge->part;
	struct phrase peer = name_phrase(ctx, edge->peer->process);
	bool is_send = site_sends(part->site) &&
		       (!site_receives(part->site) || part->args.peer != edge->peer->process->rank);

	switch (edge->kind) {
	case EDGE_COLLECTIVE:
		return edge->absent_count > 1 ? phrase_of("%s and %s", peer.text,
							  COUNT(edge->absent_count - 1, "other")) :
						peer;
	case EDGE_LOCK:
		return phrase_of("%s to release its lock", peer.text);
	case EDGE_TARGET:
		return phrase_of("its target, %s", peer.text);
	default:
		return phrase_of(
			"%s to %s %s", peer.text, is_send ? "receive" : "send",
			mpi_tag_phrase(envelope_of(part->site, &part->args, is_send).tag).text);
	}
}

void finding_set_place(const struct rule_ctx *ctx, struct finding *finding,
		       const struct place *place)
{
	finding->call = place->call ? arena_strdup(ctx->findings->arena, place->call) : NULL;
	finding->site = place_site_text(place, ctx->findings->arena);
	finding->has_place = true;
}

void findings_add_places(const struct rule_ctx *ctx)
{
	enum finding_stage first_stage = STAGE_SIDE_EFFECT;

	for_each(each, ctx->findings->each, ctx->findings->count)
		if ((*each)->is_fatal)
			first_stage = MIN(first_stage, (*each)->stage);
	for_each(each, ctx->findings->each, ctx->findings->count) {
		struct finding *finding = *each;
		const struct rank_state *rank = rank_of(ctx->state, finding->process);
		struct place place;

		if (!rank || !finding->is_fatal || finding->has_place)
			continue;
		place = place_of_rank(ctx->state, rank);
		if (!place.call && !place.frame_count)
			continue;
		finding_set_place(ctx, finding, &place);
		if (finding->stage > first_stage)
			continue;
		buffer_format(&finding->evidence, " %s was in ", NAME(ctx, rank->process));
		put_place(&place, &finding->evidence);
		buffer_char(&finding->evidence, '.');
	}
}
