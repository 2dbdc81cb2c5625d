/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the endpoint behind each address and each QP, across hosts. */

#ifndef TOPOLOGY_PEERS_H
#define TOPOLOGY_PEERS_H

#include "model/topology/id_binding.h"
#include "model/topology/objects.h"

/* Returns the key of an address's text in job.by_address. */
uint64_t address_hash(const char *text);

/*
 * Returns the peer number of an untraced QP. It is the same from its address as from its packets.
 */
uint32_t untraced_peer_at(uint64_t gid, uint32_t qpn);

/* Collective. Numbers the endpoints, and finds the endpoint behind each address and QP. */
void peers_resolve(struct job *job, const struct qp_list *qps);

/* Calls `visit` for each binding in each address vector of the hosts that this rank reads. */
void peers_each_address(const struct job *job,
			void (*visit)(void *arg, const struct host *host, uint32_t av,
				      struct id_binding *address),
			void *arg);

/* A qkey that is not known. */
#define NO_QKEY UINT32_MAX

/*
 * Returns the peer that has the QP with this GID, number and qkey. If `qkey` is NO_QKEY, `time`
 * decides among the QPs that have had the number, and `*until` is lowered as by id_binding_at().
 */
uint32_t peer_at_qp(const struct job *job, uint64_t gid, uint32_t qpn, uint32_t qkey, int64_t time,
		    int64_t *until);

#endif /* TOPOLOGY_PEERS_H */
