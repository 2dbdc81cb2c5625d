/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The inside of a job's directory: what numbers in events stand for, and since when. */

#ifndef TOPOLOGY_OBJECTS_H
#define TOPOLOGY_OBJECTS_H

#include "model/topology/job.h"

/* Texts from a trace, which a report lists. */
#define LEFT_OUT_MAX 16

/* The first word of a key of host.objects, with the object's or its owner's ID below it. */
enum object {
	OBJECT_PROCESS,
	OBJECT_DOMAIN,
	OBJECT_ENDPOINT,
	/* The first endpoint that receives on it. */
	OBJECT_CQ,
	OBJECT_AV,
	/* The latest process that has it. */
	OBJECT_PID,
	OBJECT_RANK,
	/* These have a second word: the peer; the NIC; the NIC and the handle; the GID. */
	OBJECT_ADDRESS,
	OBJECT_NIC_BY_NUMBER,
	OBJECT_AH,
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

/* What the setup events of a host leave to be settled once all are read. */
struct qp_list {
	struct qp_info {
		const struct host *host;
		uint32_t ep, qkey;
		uint16_t qpn;
		uint8_t nic_number;
		int64_t time;
		/* Of the NIC, once its host has been read; or 0. */
		uint64_t gid;
	} * each;
	size_t count;
};

/* What stands in for things that the setup lacks. */
#define UNKNOWN_PROCESS(host)                                        \
	{                                                            \
		(host), -1, -1, -1, .command = "", .rank_source = "" \
	}
#define UNKNOWN_DOMAIN(id, process)                \
	{                                          \
		(id), (process), "", "", "", false \
	}
#define UNKNOWN_ENDPOINT(id, domain)                                        \
	{                                                                   \
		PEER_UNSPEC, (id), (domain), "", .only_sender = PEER_UNSPEC \
	}

#endif /* TOPOLOGY_OBJECTS_H */
