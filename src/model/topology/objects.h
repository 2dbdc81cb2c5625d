/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the object that an ID in a host's events stands for. Only the model includes this. */

#ifndef TOPOLOGY_OBJECTS_H
#define TOPOLOGY_OBJECTS_H

#include "model/topology/job.h"

/*
 * The kinds of entry in host.objects. A key has two words. The first is object_key() of the kind
 * and an ID. The second, `part`, is 0 unless it is given here.
 */
enum object {
	/* Each is found by its own ID. */
	OBJECT_PROCESS,
	OBJECT_DOMAIN,
	OBJECT_ENDPOINT,
	/* By a CQ's ID: the first endpoint that receives on it. */
	OBJECT_CQ,
	/* By an address vector's ID: an entry that is private to peers.c. */
	OBJECT_AV,
	/* By pid: the latest process that has it. */
	OBJECT_PID,
	/* By the rank that its launcher gave: the latest process that has it. */
	OBJECT_RANK,
	/* By an address vector's ID, with an fi_addr_t as `part`: the latest struct id_binding. */
	OBJECT_ADDRESS,
	/* By a process's ID, with its number for a NIC, the field `card`, as `part`: the NIC. */
	OBJECT_NIC_BY_NUMBER,
	/* By a process's ID, with `card` << 16 | `ah` as `part`: the latest struct id_binding. */
	OBJECT_AH,
	/* By the ID 0, with the hash of a GID as `part`: the NIC. */
	OBJECT_NIC_BY_GID,
};

static inline uint64_t object_key(enum object kind, uint32_t id)
{
	return (uint64_t)kind << 32 | id;
}

static inline void *host_object(const struct host *host, enum object kind, uint32_t id,
				uint64_t part)
{
	return hash_table_get(&host->objects, object_key(kind, id), part);
}

/* A queue pair, from efa:setup_qp. */
struct qp_info {
	const struct host *host;
	/* The ID of its endpoint. */
	uint32_t ep;
	uint32_t qkey;
	uint16_t qpn;
	/* Its process's number for its NIC. */
	uint8_t nic_number;
	/* When it was created. */
	int64_t time;
	/* The hash of its NIC's GID, or 0. It is set after the host's last setup event. */
	uint64_t gid;
};

/* QPs are kept here until the endpoints of all hosts have their numbers. */
struct qp_list {
	struct qp_info *each;
	size_t count;
};

/* Initialisers for placeholders of objects that the setup events lack. */
#define UNKNOWN_PROCESS(host)                                        \
	{                                                            \
		(host), -1, -1, -1, .command = "", .rank_source = "" \
	}
#define UNKNOWN_DOMAIN(id, process)                   \
	{                                             \
		(id), (process), "", "", "", false, 0 \
	}
#define UNKNOWN_ENDPOINT(id, domain)                                        \
	{                                                                   \
		PEER_UNSPEC, (id), (domain), "", .only_sender = PEER_UNSPEC \
	}

#endif /* TOPOLOGY_OBJECTS_H */
