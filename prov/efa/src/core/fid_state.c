/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Hands out ledgers, and IDs that are unique on the host. */

#include "core/fid_state.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/shared_memory.h"
#include "core/statedump.h"
#include "core/tracer.h"

static struct efa_tp_pool pool_of_states;

/*
 * Linux numbers the inodes of all sockets from one 32-bit counter. Unlike a pid
 * that is neither reused soon nor repeated in another container.
 */
uint32_t efa_tp_unique_id(void)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct stat st;
	uint32_t id = 0;

	if (fd >= 0) {
		if (!fstat(fd, &st))
			id = st.st_ino;
		close(fd);
	}
	/* Out of descriptors, chance has to do. */
	return id ? id : efa_tp_hash(efa_tp_now() ^ (uint64_t)getpid() << 40, 32) | 1U << 31;
}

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
