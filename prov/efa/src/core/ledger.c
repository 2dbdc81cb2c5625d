/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Hands out ledgers, and IDs that are unique on the host. */

#include "core/ledger.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/shared.h"
#include "core/setup.h"
#include "core/tracer.h"

static struct efa_tp_pool ledgers;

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

struct efa_tp_ledger *efa_tp_ledger_open(void)
{
	struct efa_tp_ledger *ledger;

	efa_tp_lock();
	ledger = efa_tp_pool_get(&ledgers, sizeof(*ledger));
	efa_tp_unlock();
	if (ledger)
		*ledger = (struct efa_tp_ledger){ .id = efa_tp_unique_id() };
	return ledger;
}

void efa_tp_ledger_close(struct efa_tp_ledger *ledger)
{
	struct efa_tp_counters *tally = atomic_exchange(&ledger->tally, NULL);

	if (tally)
		efa_tp_shared_tally_close(tally);
	efa_tracepoint(setup_closed, ledger->id, efa_tp_load(&ledger->op_seq),
		       efa_tp_load(&ledger->packet_seq));
	efa_tp_lock();
	efa_tp_pool_put(&ledgers, &ledger->pool);
	efa_tp_unlock();
}
