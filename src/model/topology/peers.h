/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the endpoint behind each address and each QP, across hosts. */

#ifndef TOPOLOGY_PEERS_H
#define TOPOLOGY_PEERS_H

#include "model/topology/id_binding.h"
#include "model/topology/objects.h"

uint64_t address_hash(const char *text);

/* The same number for a stranger, whether its address or its packets name it. */
uint32_t untraced_peer_at(uint64_t gid, uint32_t qpn);

/* Numbers the endpoints, and finds the one behind each address and queue pair. */
void peers_resolve(struct job *job, const struct qp_list *qps);

/* Calls `visit` for each address in a table, with the host that has the table. */
void peers_each_address(const struct job *job,
			void (*visit)(void *arg, const struct host *host, uint32_t av,
				      struct id_binding *address),
			void *arg);

#define NO_KEY UINT32_MAX

/* Who has that queue pair at about `time`. With NO_KEY, the time alone decides. */
uint32_t peer_at_queue_pair(const struct job *job, uint64_t gid, uint32_t qpn, uint32_t qkey,
			    int64_t time, int64_t *until);

#endif /* TOPOLOGY_PEERS_H */
