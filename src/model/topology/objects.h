/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The inside of a job's directory: what numbers in events stand for, and since when. */

#ifndef TOPOLOGY_OBJECTS_H
#define TOPOLOGY_OBJECTS_H

#include "model/clock/clocks.h"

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

/*
 * One meaning of a number that may be reused. Times are on the clock of the host that told of it.
 */
struct id_binding {
	int64_t since;
	/* Of an address: a hash of its text. Of a handle: the GID. Of a queue pair: its key. */
	uint64_t value;
	uint32_t peer;
	struct id_binding *earlier;
};

/* Returns NULL if it is there already. */
struct id_binding *id_binding_add(struct job *job, struct hash_table *index, uint64_t a, uint64_t b,
				  int64_t since, uint64_t value);

/* The one at `time`, or else the first, or NULL. Lowers `*until` to when the next begins. */
const struct id_binding *id_binding_at(const struct id_binding *latest, int64_t time,
				       int64_t *until);

uint64_t address_hash(const char *text);

/* The same number for a stranger, whether its address or its packets name it. */
uint32_t untraced_peer_at(uint64_t gid, uint32_t qpn);

/* What the setup events of a host leave to be settled once all are read. */
struct qp_list {
	struct qp {
		const struct host *host;
		uint32_t ep, qkey;
		uint16_t qpn;
		uint8_t card;
		int64_t time;
		/* Of the NIC, once its host has been read; or 0. */
		uint64_t gid;
	} * qps;
	size_t qp_count;
};

/* What stands in for things that the setup lacks. */
#define UNKNOWN_PROCESS(host)                     \
	{                                         \
		(host), -1, -1, -1, .command = "" \
	}
#define UNKNOWN_DOMAIN(id, process)                \
	{                                          \
		(id), (process), "", "", "", false \
	}
#define UNKNOWN_ENDPOINT(id, domain)                                        \
	{                                                                   \
		PEER_UNSPEC, (id), (domain), "", .only_sender = PEER_UNSPEC \
	}

/* A process, as its setup events identify it. */
struct known_process {
	struct process process;
	uint32_t id;
	/* The number of one of its endpoints, if it has any. */
	uint32_t endpoint;
};

static inline uint32_t process_id(const struct process *process)
{
	return ((const struct known_process *)process)->id;
}

/* fates.c */
void fates_take_failure(struct job *job, struct process *process, const struct event *event,
			const char *what);
void fates_take_end(struct host *host, const struct event *event);
void fates_take_snapshot(struct host *host, const struct event *event, const char *reason);

/* setup.c */
void setup_read(struct job *job, struct host *host, struct ctf_reading *reading,
		struct qp_list *ends);

/* roster.c: adds what the other members of the team have read, and puts all in order. */
void roster_complete(struct job *job, struct qp_list *ends);

/* ranks.c */
void ranks_count(struct job *job);

/* peers.c: numbers the endpoints, and finds the one behind each address and queue pair. */
void peers_settle(struct job *job, const struct qp_list *ends);

/* Calls `visit` for each address in a table, with the host that has the table. */
void peers_each(const struct job *job,
		void (*visit)(void *arg, const struct host *host, uint32_t table,
			      struct id_binding *address),
		void *arg);

#define NO_KEY UINT32_MAX

/* Who has that queue pair at about `time`. With NO_KEY, the time alone decides. */
uint32_t peer_at_queue_pair(const struct job *job, uint64_t gid, uint32_t qpn, uint32_t qkey,
			    int64_t time, int64_t *until);

#endif /* TOPOLOGY_OBJECTS_H */
