/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps the list of numbered endpoints, since several may share an address vector. */

#include "direct/msg_ids.h"

#include <errno.h>
#include <sys/mman.h>

#include "core/setup_lock.h"

/* Under the setup lock. */
static struct efa_tp_msg_ids *all;

struct efa_tp_msg_ids *efa_tp_msg_ids_open(const void *av)
{
	int saved_errno = errno;
	struct efa_tp_msg_ids *ids = mmap(NULL, sizeof(*ids), PROT_READ | PROT_WRITE,
					  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (ids != MAP_FAILED)
		madvise(ids, sizeof(*ids), MADV_NOHUGEPAGE);
	errno = saved_errno;
	if (ids == MAP_FAILED)
		return NULL;
	ids->av = av;
	efa_tp_setup_lock();
	ids->next = all;
	all = ids;
	efa_tp_setup_unlock();
	return ids;
}

void efa_tp_msg_ids_close(struct efa_tp_msg_ids *ids)
{
	struct efa_tp_msg_ids **link = &all;

	if (!ids)
		return;
	efa_tp_setup_lock();
	while (*link != ids)
		link = &(*link)->next;
	*link = ids->next;
	efa_tp_setup_unlock();
	munmap(ids, sizeof(*ids));
}

void efa_tp_msg_ids_forget_peer(const void *av, uint64_t peer)
{
	for (struct efa_tp_msg_ids *ids = all; ids && peer < EFA_TP_NUMBERED_PEERS; ids = ids->next)
		if (ids->av == av)
			ids->peers[peer] &= UINT32_MAX;
}
