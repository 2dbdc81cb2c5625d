/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Protection domains. Peers check a key against the `handle` of its PD. */

#include "types.h"

SOFT_EXPORT struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	static _Atomic uint32_t last_handle;
	struct soft_pd *pd = calloc(1, sizeof(*pd));

	if (!pd)
		return NULL;
	pd->ibv = (struct ibv_pd){ .context = context, .handle = ++last_handle };
	return &pd->ibv;
}

/*
 * Takes no lock: libfabric's destructor calls this, possibly from a signal handler during a poll.
 */
SOFT_EXPORT int ibv_dealloc_pd(struct ibv_pd *pd)
{
	if (soft_pd(pd)->refcnt)
		return EBUSY;
	free(soft_pd(pd));
	return 0;
}
