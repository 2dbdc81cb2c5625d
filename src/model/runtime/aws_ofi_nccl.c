/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The RDMA protocol has a data endpoint and a control endpoint on each rail, which share a CQ. One
 * rail has a third for setting up connections. Each receive of NCCL sends a credit from the control
 * endpoint: a plain write into the sender's mailbox, or before v1.17 a send. The sender then writes
 * the data, in up to one stripe for each rail. Without a credit, it sends a small transfer eagerly,
 * and the receiver copies that by a read from itself. A flush is such a read too.
 *
 * The SENDRECV protocol has tagged sends and receives, with one tag for each communicator.
 *
 * Nothing here decodes the remote CQ data, whose layout differs between releases.
 */

#include "config.h"

#include "model/runtime/aws_ofi_nccl.h"

#include <stdlib.h>

/* A credit has one entry for each receive of a group. */
#define CREDIT_ENTRY_SIZE 64
#define GROUP_MAX 8
/* Newer releases have this header on eager sends, and their eager buffers are that much longer. */
#define EAGER_HEADER_SIZE 8
/* A request has one context for each of up to 4 rails, in an array. They span less than this. */
#define CONTEXTS_SPAN 256
/* By default, a transfer of over 128 KiB is divided. */
#define STRIPE_FLOOR 65536
/* The setup of connections keeps this many receives posted. */
#define SETUP_POOL_SIZE 32
/* The RDMA protocol's messages for that have had 520 to 648 bytes. SENDRECV's are shorter. */
#define SETUP_LEN_MIN 256
#define SETUP_LEN_MAX 1024
/* The least number of short sends that marks an endpoint as sending credits. */
#define CREDIT_SENDS_MIN 16

/* The values of endpoint.use. */
enum {
	/* Its writes are data, and so are its sends with a tag or with remote CQ data. */
	USE_DATA,
	/* It has only the messages that set up connections, or no traffic. */
	USE_SETUP,
	USE_CREDIT_WRITES,
	/* Its short sends are credits. */
	USE_CREDIT_SENDS,
};

static bool may_be_rdma(const struct endpoint *endpoint)
{
	return endpoint_is_profiled(endpoint) && !endpoint->runtime && endpoint->shares_cq &&
	       (endpoint->caps & (CAP_RMA | CAP_TAGGED)) == CAP_RMA;
}

static bool writes_like_credits(const struct ep_profile *profile)
{
	return profile->writes && !profile->writes_with_data && !profile->sends_with_data &&
	       !profile->reads &&
	       profile->write_len_max <= (int64_t)GROUP_MAX * CREDIT_ENTRY_SIZE &&
	       profile->write_len_bits % CREDIT_ENTRY_SIZE == 0;
}

static bool has_only_short_sends(const struct ep_profile *profile)
{
	return !profile->writes && !profile->reads && !profile->sends_with_data &&
	       profile->recv_len <= SETUP_LEN_MAX;
}

/*
 * Small data can look like credits. But a control endpoint's buffers have the length of a message
 * that sets up a connection, and on its CQ it follows its data endpoint. `next` is the profile of
 * the next endpoint there, or NULL.
 */
static bool writes_credits(const struct ep_profile *profile, const struct ep_profile *next)
{
	if (!writes_like_credits(profile))
		return false;
	if (profile->pool_size)
		return profile->recv_len >= SETUP_LEN_MIN && profile->recv_len <= SETUP_LEN_MAX;
	return !next || !writes_like_credits(next);
}

static bool has_eager_header(const struct ep_profile *profile)
{
	return profile->recv_len % 16 == EAGER_HEADER_SIZE &&
	       (profile->recv_len > SETUP_LEN_MAX || profile->sends_with_data || profile->reads);
}

/* Returns, by endpoint number, the profile of the next such endpoint on the same CQ, or NULL. */
static const struct ep_profile **find_next_on_cq(const struct job *job,
						 const struct ep_profile *profiles)
{
	const struct ep_profile **next = memory_zalloc(job->endpoint_count, sizeof(void *));
	const struct ep_profile **latest = memory_zalloc(job->endpoint_count, sizeof(void *));

	for (size_t i = job->endpoint_count; i--;) {
		if (!may_be_rdma(job->endpoints[i]))
			continue;
		next[i] = latest[job->endpoints[i]->first_on_cq];
		latest[job->endpoints[i]->first_on_cq] = &profiles[i];
	}
	free(latest);
	return next;
}

/* A stopped rank may show no traffic at all, so the evidence of the whole job counts for each. */
static void recognise_rdma(struct job *job, const struct ep_profile *profiles, uint8_t number)
{
	const struct ep_profile **next = find_next_on_cq(job, profiles);
	bool has_credits = false, may_send_credits = false, has_data = false, has_two_pools = false,
	     has_header = false;

	for (size_t i = 0; i < job->endpoint_count; i++) {
		const struct ep_profile *profile = &profiles[i];

		if (!may_be_rdma(job->endpoints[i]))
			continue;
		if (writes_credits(profile, next[i]))
			has_credits = true;
		else
			has_data |= profile->writes || profile->sends_with_data;
		may_send_credits |=
			has_only_short_sends(profile) && profile->plain_sends >= CREDIT_SENDS_MIN;
		has_two_pools |= profile->pool_size && next[i] && next[i]->pool_size &&
				 next[i]->recv_len != profile->recv_len;
		has_header |= has_eager_header(profile);
	}
	for (size_t i = 0; i < job->endpoint_count; i++) {
		struct endpoint *endpoint = job->endpoints[i];

		if (!may_be_rdma(endpoint) ||
		    !(has_two_pools || ((has_credits || may_send_credits) && has_data)))
			continue;
		endpoint->runtime = number;
		endpoint->header_size = has_header ? EAGER_HEADER_SIZE : 0;
		if (writes_credits(&profiles[i], next[i]))
			endpoint->use = USE_CREDIT_WRITES;
		else if (has_only_short_sends(&profiles[i]))
			endpoint->use = has_credits ? USE_SETUP : USE_CREDIT_SENDS;
	}
	free(next);
}

static enum op_role rdma_role_of(const struct op *op)
{
	if (op->kind == OP_RECV)
		return ROLE_STANDING;
	if (op->kind == OP_WRITE)
		return op->endpoint->use == USE_CREDIT_WRITES ? ROLE_CREDIT : ROLE_DATA;
	if (op->kind != OP_SEND)
		return ROLE_CONTROL;
	if (op->flags & FLAG_DATA && op->endpoint->use == USE_DATA)
		return ROLE_DATA;
	return op->endpoint->use == USE_CREDIT_SENDS && op->bytes <= CREDIT_ENTRY_SIZE ?
		       ROLE_CREDIT :
		       ROLE_CONTROL;
}

static uint64_t count_credits(enum op_kind kind, uint64_t count, uint64_t bytes)
{
	return kind == OP_WRITE ? bytes / CREDIT_ENTRY_SIZE : count;
}

/*
 * All stripes of a transfer have the same remote CQ data. With early completion they have none, and
 * the next transfer too may start where one ends. Then only the contexts tell: those of one request
 * are adjacent, and the request is reused only when it has completed.
 */
static bool is_next_stripe(const struct stripe *last, const struct stripe *next)
{
	if (last->has_data != next->has_data || next->address != last->address + last->bytes)
		return false;
	if (last->has_data)
		return next->data == last->data;
	return next->context - last->context + CONTEXTS_SPAN < 2 * (uint64_t)CONTEXTS_SPAN &&
	       (last->span.end == NO_TIME || last->span.end > next->span.begin);
}

static bool may_be_sendrecv(const struct endpoint *endpoint)
{
	return endpoint_is_profiled(endpoint) && !endpoint->runtime && endpoint->caps & CAP_TAGGED;
}

static bool has_setup_pool(const struct ep_profile *profile)
{
	return profile->pool_size >= SETUP_POOL_SIZE && profile->recv_len <= SETUP_LEN_MAX &&
	       !profile->writes;
}

/* Connections are set up on an endpoint of their own, or in some releases on that of the data. */
static void recognise_sendrecv(struct job *job, const struct ep_profile *profiles, uint8_t number)
{
	const struct endpoint *found = NULL;
	bool has_tagged = false, is_setup_apart = false;

	for (size_t i = 0; i < job->endpoint_count && !found; i++)
		if (may_be_sendrecv(job->endpoints[i]) && has_setup_pool(&profiles[i]))
			found = job->endpoints[i];
	for (size_t i = 0; found && i < job->endpoint_count; i++) {
		if (job->endpoints[i]->caps != found->caps)
			continue;
		has_tagged |= profiles[i].plain_tagged_ops || job_has_only_counters(job);
		is_setup_apart |= !profiles[i].pool_size;
	}
	for (size_t i = 0; has_tagged && i < job->endpoint_count; i++) {
		struct endpoint *endpoint = job->endpoints[i];

		if (!may_be_sendrecv(endpoint) || endpoint->caps != found->caps)
			continue;
		endpoint->runtime = number;
		if (is_setup_apart && has_setup_pool(&profiles[i]) && !profiles[i].plain_tagged_ops)
			endpoint->use = USE_SETUP;
	}
}

static enum op_role sendrecv_role_of(const struct op *op)
{
	if (op->flags & FLAG_TAGGED && op->kind <= OP_RECV && op->endpoint->use != USE_SETUP)
		return op->kind == OP_RECV ? ROLE_CREDIT : ROLE_DATA;
	return op->kind == OP_RECV ? ROLE_STANDING : ROLE_CONTROL;
}

#define SAME_ORDER \
	"have all ranks call the same NCCL operations, in the same order and with the same sizes"

/* clang-format off */
#define NCCL_ADVICE { \
	[ADVICE_POLL] = "see that NCCL's proxy thread runs, and has a CPU core to itself", \
	[ADVICE_DEADLOCK] = SAME_ORDER, \
	[ADVICE_NEAR_MISS] = SAME_ORDER, \
	[ADVICE_ABSENT_PEER] = ("find why it takes no part in the NCCL operation that the others are " \
				"in, such as a data loader, a checkpoint or a GPU kernel that hangs"), \
	[ADVICE_SLOW_RANK] = ("it comes late to NCCL's operations: compare its GPU's clocks and " \
			      "errors, its data loader and its share of the work with the others'"), \
	[ADVICE_LATE_SEND] = "profile what it does before its NCCL operations, on the CPU and the GPU", \
	[ADVICE_LATE_RECV] = "profile what it does before its NCCL operations, on the CPU and the GPU", \
	[ADVICE_STANDSTILL] = ("see whether the GPUs are busy with other kernels than NCCL's; if not, " \
			       SAME_ORDER), \
}
/* clang-format on */

const struct runtime nccl_rdma_runtime = {
	.name = "aws-ofi-nccl (RDMA)",
	.recognise = recognise_rdma,
	.role_of = rdma_role_of,
	.count_credits = count_credits,
	.is_next_stripe = is_next_stripe,
	.stripe_floor = STRIPE_FLOOR,
	.credits = CREDITS_SENT,
	.advice = NCCL_ADVICE,
	.user_tag_bits = UINT64_MAX,
};

const struct runtime nccl_sendrecv_runtime = {
	.name = "aws-ofi-nccl (SENDRECV)",
	.recognise = recognise_sendrecv,
	.role_of = sendrecv_role_of,
	.credits = CREDITS_TAGGED,
	.advice = NCCL_ADVICE,
	.separates_traffic = true,
	.user_tag_bits = UINT64_MAX,
};
