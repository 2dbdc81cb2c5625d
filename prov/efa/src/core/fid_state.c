/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Allocates and closes the tracing state of libfabric objects. */

#include "core/fid_state.h"

#include "core/id.h"
#include "core/setup_lock.h"
#include "core/shared_memory.h"
#include "ipc/counters.h"

static struct efa_tp_pool pool_of_states;

struct efa_tp_fid_state *efa_tp_fid_state_open(void)
{
	struct efa_tp_fid_state *state;

	efa_tp_setup_lock();
	state = efa_tp_pool_get(&pool_of_states, sizeof(*state));
	efa_tp_setup_unlock();
	if (state)
		*state = (struct efa_tp_fid_state){ .id = efa_tp_unique_id() };
	return state;
}

void efa_tp_fid_state_close(struct efa_tp_fid_state *state)
{
	struct efa_tp_counters *counters = atomic_exchange(&state->counters, NULL);

	if (counters)
		efa_tp_shared_counters_close(counters);
	efa_tracepoint(setup_closed, state->id, efa_tp_load(&state->op_seq),
		       efa_tp_load(&state->packet_seq));
	efa_tp_setup_lock();
	efa_tp_pool_put(&pool_of_states, &state->pool);
	efa_tp_setup_unlock();
}
