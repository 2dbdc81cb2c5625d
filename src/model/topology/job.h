/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The directory of a job: its hosts, processes, NICs and endpoints, and who is who. */

#ifndef TOPOLOGY_JOB_H
#define TOPOLOGY_JOB_H

#include "base/hash_table.h"
#include "base/map.h"
#include "model/bind/efa_fields.h"
#include "model/topology/enabled.h"

/* A peer is an endpoint's number. From PEER_UNTRACED on, it is one that the trace lacks. */
#define PEER_UNTRACED 0x80000000U
#define PEER_UNSPEC UINT32_MAX

#define NO_SIZE UINT64_MAX

/* The traces of one machine, which share a clock and a space of IDs. */
struct host {
	const char *name;
	uint32_t number;
	int64_t origin;
	/* The member of the team that has its streams, and the numbers in its `objects`. */
	unsigned int reader_rank;
	const struct ctf_stream **streams;
	size_t stream_count;
	bool has_packets;
	/* With --delay: when its traffic began to be recorded. */
	int64_t window_opened;
	/*
	 * When its full trace gave way to counters and a flight recorder, at a size limit; or 0.
	 * The full trace lacks nothing before `whole_until`.
	 */
	int64_t limit_time, complete_until;
	/* One of its traces has no counters, as that of a flight recorder. */
	bool has_trace_without_counters;
	/* When --duration or a size ended that; the recording's end or latest snapshot. Or 0. */
	int64_t window_closed, stop_time;
	/* Its latest snapshot, or 0. */
	int64_t snapshot_time;
	/* The kernel's bound on the error of the wall clock, or -1. */
	int64_t sync_error;
	/* The value of --stall, or 0. */
	int64_t stall_timeout;
	/* The most time between two readings of its counters, or 0 if it keeps none. */
	int64_t sample_interval;
	/* It was recorded by `efa-trace record`; with --soft; to the recording's end. */
	bool has_recorder, has_soft_device, has_ended;
	/* Why a snapshot was saved; one says that it may lack setup events. */
	bool has_stalled, was_signalled, lacks_setup;
	/* A command that is none of its processes, such as their launcher, has ended badly. */
	bool launcher_failed;
	/* Its EFA NICs, used or not, or 0 if that is not known. */
	uint32_t nic_count;
	/* Its part of job.left_out. */
	const char **left_out;
	size_t left_out_count;
	/* What the setup events define; see enum object. */
	struct hash_table objects;
};

/* How a process ended. Here and in the next, the time is on its host's clock. */
struct exit_info {
	int64_t time;
	/* With `is_abrupt`, it did not run exit(). */
	bool has_ended, is_abrupt, has_status;
	int32_t code, signal;
};

struct setup_failure {
	const char *what;
	int64_t time;
	uint64_t size;
	int32_t status;
};

struct process {
	const struct host *host;
	/* -1 for the unknown. */
	int32_t pid, rank, ranks;
	const char *command;
	/* Such as 117 for 1.17, or 0. */
	unsigned int libfabric;
	/* The environment variable that gave the rank, or "". */
	const char *rank_source;
	/* Which runtime it uses: see runtime_of(). */
	uint8_t runtime;
	/* Its place in job.processes, from 1. 0 if the setup lacks it. */
	uint32_t number;
	struct exit_info exit;
	/* On a host that is `limited`, from the counters: its receives, and its latest poll or 0.
	 */
	uint64_t counted_recvs;
	int64_t counted_poll_time;
	struct setup_failure *failures;
	size_t failure_count;
};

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

/* By rank, and then by host and pid. */
int process_compare(const struct process *a, const struct process *b);
void processes_sort(const struct process **each, size_t count);

enum endpoint_type {
	ENDPOINT_UNKNOWN,
	ENDPOINT_MSG,
	ENDPOINT_DGRAM,
	ENDPOINT_RDM,
};

/* The values of setup_endpoint.packets. */
enum packets_seen {
	PACKETS_NO_NIC,
	PACKETS_HEADERS,
	PACKETS_NO_HEADERS,
	PACKETS_DATA_PATH_DIRECT,
	PACKETS_UNTAPPED,
};

/* No text is NULL, but any may be empty. */
struct domain {
	uint32_t id;
	const struct process *process;
	const char *provider, *fabric, *nic;
	bool software;
};

struct endpoint {
	/* In the job, by host and then by time; on its host. */
	uint32_t number, id;
	const struct domain *domain;
	const char *address;
	/* On its host's clock. */
	int64_t enable_time;
	/* On a host that is `limited`: its receives, and its latest completion or 0; if
	 * `is_counted`. */
	uint64_t counted_recvs;
	int64_t counted_completion_time;
	bool has_counters;
	uint64_t gid, caps;
	/* Stands for the machine that has its NIC, or is 0 for another provider. */
	uint64_t node;
	uint32_t av, tx_cq, rx_cq, msg_prefix_size;
	uint8_t type, packets;
	/* Recording was on when it was enabled; so soon after that, that it may have been; its
	 * setup came again. */
	bool traced_from_start, maybe_traced_from_start, setup_repeated;
	/* The trace has its packets; they have headers. */
	bool has_packets, has_headers;
	/* It is not RDM on the fabric efa: each message is one packet. */
	bool is_direct;
	/* Its messages may overtake each other. */
	bool is_unordered;
	/* Another endpoint is on its node, and so can send through shared memory. */
	bool has_local_peers;
	/* One that the trace lacks may send to it. */
	bool has_untraced_peers;
	/* The only other one that knows its address, or PEER_UNSPEC. */
	uint32_t only_sender;
	/* A peer's write names just the queue. This is the first endpoint on it, which others may
	 * share. */
	uint32_t first_on_cq;
	bool shares_cq;
	/* The next with the same address. */
	const struct endpoint *next_with_address;
};

static inline const struct process *process_of(const struct endpoint *endpoint)
{
	return endpoint->domain->process;
}

static inline const struct host *host_of(const struct endpoint *endpoint)
{
	return endpoint->domain->process->host;
}

/* The room that FI_MSG_PREFIX asks for is no part of a message. */
static inline uint64_t endpoint_payload(const struct endpoint *endpoint, enum op_kind kind,
					uint64_t len)
{
	return len != NO_SIZE && kind <= OP_RECV && len >= endpoint->msg_prefix_size ?
		       len - endpoint->msg_prefix_size :
		       len;
}

/* On one node, whatever their NICs, the provider uses shared memory unless it is told not to. */
static inline bool may_use_shm(const struct endpoint *a, const struct endpoint *b)
{
	return a && b && !a->is_direct &&
	       (!strcmp(a->domain->provider, "shm") || (a->node && a->node == b->node));
}

enum hw_counter {
	HW_RETRANS_PKTS,
	HW_RETRANS_TIMEOUT_EVENTS,
	HW_UNRESPONSIVE_REMOTE_EVENTS,
	HW_IMPAIRED_REMOTE_CONN_EVENTS,
	HW_RX_DROPS,
	HW_COUNTERS,
};

extern const char *const hw_counter_names[HW_COUNTERS];

struct nic {
	const struct host *host;
	const char *name, *gid;
	bool software;
	/* How much each rose during the job, or -1 if it was not sampled. */
	int64_t hw_deltas[HW_COUNTERS];
};

struct job {
	struct arena arena;
	struct ctf_trace *trace;
	/* By name. */
	struct host *hosts;
	struct process **processes;
	struct endpoint **endpoints;
	struct nic **nics;
	size_t host_count, process_count, endpoint_count, nic_count;
	/* Those that the trace has, and those that the launcher spoke of. */
	size_t ranks_seen, ranks;
	/* The others, such as "4,16-31". */
	const char *missing_ranks;

	/* It has only libfabric's own events, so each process counts as one endpoint. */
	bool is_upstream;
	/* Events are known to be missing, whatever the sequence numbers say. */
	bool is_lossy;
	/* Not just at the start. */
	bool has_losses_midway;
	bool is_software, is_snapshot;
	/* Some host is `limited`. */
	bool is_limited;
	/* Set by the caller: the last readings of a full trace count as counters too. */
	bool uses_final_samples;
	struct enabled_events enabled;
	/* By layout index: a snapshot whose setup events repeat those of a session of counters. */
	bool *repeats_setup;
	/* Some endpoint shows no headers. */
	bool has_headerless_endpoint;
	/* What `record` was told to leave out, and what the plug-in could not trace, in words. */
	struct names left_out;
	/* A message's ID is its send's number times this, plus its endpoint's. */
	uint64_t id_factor;

	/* By address; by GID and number. */
	struct hash_table by_address, queue_pairs;
};

static inline bool job_reads(const struct job *job, const struct host *host)
{
	return host->reader_rank == job->trace->comm->rank;
}

static inline bool job_shows_ops(const struct job *job)
{
	return job->is_upstream || job->enabled.ops;
}

/* `clock` is NULL before the clocks are aligned. */
static inline struct host_streams host_streams(const struct host *host,
					       const struct host_clock *clock)
{
	return (struct host_streams){ host->streams, host->stream_count, clock };
}

/* A snapshot may have these events enabled without any, so the recorder's options decide. */
bool job_has_counters(const struct job *job);

static inline bool job_has_only_counters(const struct job *job)
{
	return !job_shows_ops(job) && job->enabled.counters && !job->is_snapshot;
}

/* Data path direct and other providers have none, though the events are on. */
bool job_shows_packets(const struct job *job);

/* Returns NULL for a stranger, and for anyone. */
static inline const struct endpoint *job_endpoint(const struct job *job, uint32_t peer)
{
	return peer < job->endpoint_count ? job->endpoints[peer] : NULL;
}

static inline uint64_t job_message_id(const struct job *job, uint32_t sender, uint64_t op)
{
	return op * job->id_factor + sender;
}

#endif /* TOPOLOGY_JOB_H */
