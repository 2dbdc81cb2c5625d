/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Every variant of the atomics, on three 64-bit numbers. */

#include "client.h"

#define COUNT 3

enum {
	PLAIN,
	FETCH,
	COMPARE
};

static ssize_t try_call(struct resources *res, int fetch, int variant, struct op *op)
{
	uint64_t *operand = (uint64_t *)res->buffer, *expected = operand + COUNT;
	uint64_t *got = expected + COUNT;
	struct fi_ioc in = { operand, COUNT }, compare = { expected, COUNT }, out = { got, COUNT };
	struct fi_rma_ioc target = { res->addr, COUNT, res->key };
	enum fi_op what = fetch == COMPARE ? FI_CSWAP : FI_SUM;
	struct fi_msg_atomic msg = { &in, &res->desc, 1,    res->peer, &target,
				     1,	  FI_UINT64,  what, op,	       0 };
	void *d = res->desc;

#define TARGET res->peer, res->addr, res->key, FI_UINT64, what
	switch (fetch * 4 + variant) {
	case 0:
		return fi_atomic(res->ep, operand, COUNT, d, TARGET, op);
	case 1:
		return fi_atomicv(res->ep, &in, &d, 1, TARGET, op);
	case 2:
		return fi_atomicmsg(res->ep, &msg, FI_COMPLETION);
	case 3:
		return fi_inject_atomic(res->ep, operand, COUNT, TARGET);
	case 4:
		return fi_fetch_atomic(res->ep, operand, COUNT, d, got, d, TARGET, op);
	case 5:
		return fi_fetch_atomicv(res->ep, &in, &d, 1, &out, &d, 1, TARGET, op);
	case 6:
		return fi_fetch_atomicmsg(res->ep, &msg, &out, &d, 1, FI_COMPLETION);
	case 8:
		return fi_compare_atomic(res->ep, operand, COUNT, d, expected, d, got, d, TARGET,
					 op);
	case 9:
		return fi_compare_atomicv(res->ep, &in, &d, 1, &compare, &d, 1, &out, &d, 1, TARGET,
					  op);
	default:
		return fi_compare_atomicmsg(res->ep, &msg, &compare, &d, 1, &out, &d, 1,
					    FI_COMPLETION);
	}
}

/* Increments the target from `before`, with the given variant of the call. */
static void increment_target(struct resources *res, int fetch, int variant, uint64_t before)
{
	uint64_t *numbers = (uint64_t *)res->buffer;
	struct op *op = variant < 3 ? new_op(false) : NULL;
	char more[32];

	for (int i = 0; i < COUNT; i++) {
		numbers[i] = fetch == COMPARE ? before + 1 : 1;
		numbers[COUNT + i] = before;
	}
	post(res, try_call(res, fetch, variant, op));
	snprintf(more, sizeof(more), " 0x0 %d %d %d", FI_UINT64,
		 fetch == COMPARE ? FI_CSWAP : FI_SUM, fetch);
	log_rma("atomic", res, op, 0, COUNT * sizeof(uint64_t), 0, more);
	if (op)
		await_success(res, op);
	require(fetch == PLAIN || numbers[2 * COUNT] == before);
}

void run_atomics(void)
{
	struct resources res = { .caps = FI_MSG | FI_ATOMIC };
	uint64_t value = 0;

	resources_open(&res);
	for (int fetch = PLAIN; fetch <= COMPARE; fetch++) {
		for (int variant = 0; variant < (fetch == PLAIN ? 4 : 3); variant++, value++) {
			if (!rank)
				increment_target(&res, fetch, variant, value);
			while (rank && ((uint64_t *)res.buffer)[COUNT - 1] != value + 1)
				progress(&res);
			barrier(&res);
		}
	}
	result("%" PRIu64 " atomics", value);
	resources_close(&res);
}
