/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * An agent has one endpoint on each rail, with a large pool of receives. It moves data by reads and
 * writes, and its sends are notifications. The target of a transfer posts nothing for it, so an
 * agent waits only for its own operations.
 */

#include "config.h"

#include "model/runtime/nixl.h"

/* The pool has 1,024 receives. A snapshot may list fewer. */
#define POOL_MIN 512
/* Its buffers have 8 KiB. Those of aws-ofi-nccl's GIN, whose endpoints are alike, are far shorter.
 */
#define RECV_LEN_MIN 4096

static bool may_be_nixl(const struct endpoint *endpoint, const struct ep_profile *profile)
{
	return endpoint_is_profiled(endpoint) && !endpoint->runtime &&
	       (endpoint->caps & (CAP_RMA | CAP_TAGGED)) == CAP_RMA &&
	       profile->pool_size >= POOL_MIN && profile->recv_len >= RECV_LEN_MIN;
}

/* Every send of NIXL has remote CQ data. */
static void recognise(struct job *job, const struct ep_profile *profiles, uint8_t number)
{
	for (size_t i = 0; i < job->endpoint_count; i++)
		if (may_be_nixl(job->endpoints[i], &profiles[i]) && profiles[i].plain_sends)
			return;
	for (size_t i = 0; i < job->endpoint_count; i++)
		if (may_be_nixl(job->endpoints[i], &profiles[i]))
			job->endpoints[i]->runtime = number;
}

static enum op_role role_of(const struct op *op)
{
	if (op->kind == OP_RECV)
		return ROLE_STANDING;
	return op->kind == OP_SEND ? ROLE_CONTROL : ROLE_DATA;
}

const struct runtime nixl_runtime = {
	.name = "NIXL",
	.recognise = recognise,
	.role_of = role_of,
	.advice[ADVICE_POLL] = "enable NIXL's progress thread, or have the agent ask for its "
			       "notifications and transfers more often",
	.advice[ADVICE_DEADLOCK] = "enable NIXL's progress thread in each agent",
	.advice[ADVICE_NEAR_MISS] = "see that all agents use the same release of NIXL",
	.user_tag_bits = UINT64_MAX,
};
