/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The topology of a traced job: its hosts, processes, domains, endpoints and NICs.
 *
 * open.c builds it in a first pass over the trace. hosts.c divides the streams among hosts, and
 * setup.c, recording.c and exits.c handle each host's events. allgather.c shares the result among
 * the ranks of efa-trace-mpi, and peers.c then finds the endpoint behind each address and QP.
 *
 * An object's `id` is what its host's events call it. Its `number` is unique in the job. All times
 * here are in ns on the host's own clock, since the clocks are aligned later.
 */

#ifndef TOPOLOGY_JOB_H
#define TOPOLOGY_JOB_H

#include "base/hash_table.h"
#include "base/map.h"
#include "model/bind/efa_fields.h"
#include "model/topology/enabled.h"
#include "model/topology/omissions.h"

/*
 * A peer is a uint32_t: the number of an endpoint of the job, or else one of these. Each number
 * from PEER_UNTRACED on stands for one endpoint that is not in the trace.
 */
#define PEER_UNTRACED 0x80000000U
/* Any peer, or one that is not known, like FI_ADDR_UNSPEC. */
#define PEER_UNSPEC UINT32_MAX

/* A length that the trace does not show. */
#define NO_SIZE UINT64_MAX

/* One boot of one machine. Its CTF traces share a clock and a space of IDs. */
struct host {
	const char *name;
	/* Its index in job.hosts. */
	uint32_t number;
	/* When its clock read 0, in ns since the Unix epoch. */
	int64_t origin;
	/* The rank of efa-trace-mpi that reads it. Only that rank has its streams and addresses. */
	unsigned int reader_rank;
	const struct ctf_stream **streams;
	size_t stream_count;
	/* What the IDs in its events stand for. objects.h defines the keys. */
	struct hash_table objects;
	/* How many EFA NICs it has, used or not, or 0 if that is not known. */
	uint32_t nic_count;
	/* The kernel's bound on the error of the wall clock, or -1 if there is none. */
	int64_t sync_error;

	/* How it was recorded. */

	/* By `efa-trace record`, and not in an LTTng session of the user's own. */
	bool has_recorder;
	/* With --soft. */
	bool has_soft_device;
	/* The events of arriving packets were enabled. */
	bool has_packets;
	/* One of its CTF traces has no counter events. A flight recorder's is such a trace. */
	bool has_trace_without_counters;
	/* The value of --stall, or 0. */
	int64_t stall_timeout;
	/* The longest time between two samples of its counters, or 0 if none are periodic. */
	int64_t sample_interval;
	/* Its recording began with a full trace on disk, and not with a flight recorder. */
	bool has_full_trace;
	/* It reached a size limit, whatever was recorded after that. */
	bool has_reached_limit;

	/* When it was recorded. A time is 0 if there was no such moment. */

	/* When --delay ended and traffic began to be recorded, or INT64_MAX if it never did. */
	int64_t window_opened;
	/* When --duration or a size limit ended the recording of traffic. */
	int64_t window_closed;
	/* When a size limit replaced the full trace with counters and a flight recorder. */
	int64_t limit_time;
	/* With a size limit: the full trace has all events before this time. */
	int64_t complete_until;
	/* When its latest snapshot was saved. */
	int64_t snapshot_time;
	/* The end of the recording or the latest snapshot, whichever is later. */
	int64_t stop_time;
	/* When the trace may lack its traffic, in order of time: see trace_gaps.h. */
	struct span *gaps;
	size_t gap_count;

	/* How the recording ended. */

	/* The trace reaches the recording's end. */
	bool has_ended;
	/* A snapshot was saved because of --stall. */
	bool has_stalled;
	/* A snapshot was saved because of a signal. */
	bool was_signalled;
	/* A snapshot says that it may lack setup events. */
	bool lacks_setup;
	/* A recorded command that is none of its processes, such as their launcher, failed. */
	bool launcher_failed;
};

/* How a process ended. */
struct exit_info {
	/* When the end was first reported. */
	int64_t time;
	/* The trace shows the end. Otherwise all members are 0. */
	bool has_ended;
	/* The process did not run exit(): it was killed, crashed or called _exit(). */
	bool is_abrupt;
	/* The wait status is known, and is in the next two members. */
	bool has_status;
	/* The exit status, or 0 after a signal. */
	int32_t code;
	/* The signal that ended the process, or 0. */
	int32_t signal;
};

/* A libfabric or verbs call that failed during setup, from efa:setup_failed. */
struct setup_failure {
	/* The name of the call. */
	const char *what;
	int64_t time;
	/* The size or count that the call asked for. */
	uint64_t size;
	/* The error number, which is positive. */
	int32_t status;
};

/* The MPI library of a process, from efa:setup_mpi. */
struct loaded_mpi {
	/* The trace has the event. Otherwise nothing is known, and the other members are 0. */
	bool is_known;
	/* An enum efa_tp_mpi_library, and an enum efa_tp_mpi_tracing. */
	uint8_t library, calls;
	/* Such as 402 for MPICH 4.2. It is 0 for any other library, also one with MPICH's ABI. */
	uint16_t mpich_version;
	/* The process's rank in MPI_COMM_WORLD and the size of that, or both 0. */
	int32_t rank, size;
};

struct process {
	const struct host *host;
	/* -1 if it is not known. */
	int32_t pid;
	/* Its rank in the traced job, or -1. */
	int32_t rank;
	/* How many ranks its MPI or its launcher said that the job has, or -1. */
	int32_t rank_count;
	/* The environment variable in which its launcher gave a rank, or "". */
	const char *rank_source;
	/* The program's name, or "". */
	const char *command;
	/* The version of its libfabric, such as 117 for 1.17, or 0. */
	unsigned int libfabric_version;
	struct loaded_mpi mpi;
	/* Which runtime it uses: see runtime_of(). */
	uint8_t runtime;
	/* Its index in job.processes, plus 1. It is 0 for a process that the setup events lack. */
	uint32_t number;
	/* How many domains of the EFA provider it has opened. */
	uint32_t efa_domain_count;
	struct exit_info exit;
	struct setup_failure *failures;
	size_t failure_count;

	/* From the counters, and only if its host has a `limit_time`. */

	/* The receives that it posted in the whole run. */
	uint64_t counted_recvs;
	/* When it last polled, or 0. */
	int64_t counted_poll_time;
};

/* Each process of a job is allocated as one of these, which adds the keys that find it again. */
struct process_entry {
	struct process process;
	/* The field `process` of its setup events. */
	uint32_t id;
	/* The number of one of its endpoints, if it has any. */
	uint32_t endpoint;
};

static inline uint32_t process_id(const struct process *process)
{
	return ((const struct process_entry *)process)->id;
}

/* Orders processes by rank, then by host, then by pid. */
int process_compare(const struct process *a, const struct process *b);
void processes_sort(const struct process **each, size_t count);

/* The field `type` of efa:setup_endpoint. These stand for libfabric's FI_EP_*. */
enum endpoint_type {
	ENDPOINT_UNKNOWN,
	ENDPOINT_MSG,
	ENDPOINT_DGRAM,
	ENDPOINT_RDM,
};

/* What the plug-in saw of an endpoint's packets: the field `packets` of efa:setup_endpoint. */
enum packets_seen {
	PACKETS_NO_NIC,
	PACKETS_HEADERS,
	PACKETS_NO_HEADERS,
	PACKETS_DIRECT_HIDDEN,
	PACKETS_UNTAPPED,
	PACKETS_DIRECT,
	PACKETS_DIRECT_NO_HEADERS,
};

/* A struct fid_domain. No text is NULL, but any may be empty. */
struct domain {
	uint32_t id;
	const struct process *process;
	/* The provider that libfabric chose, such as "efa" or "shm". */
	const char *provider;
	/* The fabric's name, such as "efa" or "efa-direct". */
	const char *fabric;
	/* The NIC's name. */
	const char *nic;
	/* The NIC is the software device. */
	bool software;
	/* When its first setup event was written, or 0. */
	int64_t recorded_at;
};

/* libfabric's FI_* bits in endpoint.caps. */
#define CAP_RMA (UINT64_C(1) << 2)
#define CAP_TAGGED (UINT64_C(1) << 3)
#define CAP_ATOMIC (UINT64_C(1) << 4)
#define CAP_DIRECTED_RECV (UINT64_C(1) << 59)

/* A struct fid_ep. */
struct endpoint {
	/* Its index in job.endpoints, or PEER_UNSPEC for an endpoint that the setup events lack. */
	uint32_t number;
	uint32_t id;
	const struct domain *domain;
	/* As fi_av_straddr() gives it, or "". */
	const char *address;
	/* When fi_enable() was called. */
	int64_t enable_time;
	/* Its FI_* capabilities. */
	uint64_t caps;
	/* A hash of its NIC's GID, or 0 for a provider other than EFA. */
	uint64_t gid;
	/* Equal for endpoints whose NICs are in one machine. 0 for a provider other than EFA. */
	uint64_t node;
	/* The ID of its address vector. */
	uint32_t av;
	/* The IDs of its transmit and receive CQs, or 0. */
	uint32_t tx_cq, rx_cq;
	/* The bytes that FI_MSG_PREFIX reserves before each message, or 0. */
	uint32_t msg_prefix_size;
	/* An enum endpoint_type. */
	uint8_t type;
	/* It is DGRAM, or on the fabric efa-direct: each message is one plain packet. */
	bool is_direct;
	/* Its messages may overtake each other. */
	bool is_unordered;
	/* Its QPs. An RDM endpoint has a second one for zero-copy receives. */
	uint8_t qp_count;

	/* What the trace has of it. */

	/* An enum packets_seen. */
	uint8_t packets;
	/* The trace has the packets that it received, and its posts unless `lacks_posts` is set. */
	bool has_packets;
	/* Those packets have their RDM protocol headers. */
	bool has_headers;
	/* The trace has its completions but not its posts, because of data path direct. */
	bool lacks_posts;
	/* Recording was on when it was enabled. */
	bool traced_from_start;
	/* Its setup event came so soon after fi_enable() that recording may have been on. */
	bool maybe_traced_from_start;
	/* Its setup event came more than once, as it does when another session starts. */
	bool setup_repeated;

	/* What model/runtime has recognised from its traffic. All are 0 otherwise. */

	/* Which runtime uses it: see endpoint_runtime(). */
	uint8_t runtime;
	/* What that runtime uses it for. The runtime defines the values. */
	uint8_t use;
	/* The bytes that the runtime puts before the data of each send. */
	uint8_t header_size;

	/* How it relates to other endpoints. */

	/* Another endpoint is on its node, and so can send to it through shared memory. */
	bool has_local_peers;
	/* An endpoint that is not in the trace may send to it. */
	bool has_untraced_peers;
	/* Another endpoint has the same `rx_cq`. */
	bool shares_cq;
	/* The first endpoint with its `rx_cq`. A remote write's completion names only the CQ. */
	uint32_t first_on_cq;
	/* The only other endpoint whose address vector has its address, or else PEER_UNSPEC. */
	uint32_t only_sender;
	/* The next endpoint with the same `address`, in the list of job.by_address. */
	const struct endpoint *next_with_address;

	/* From the counters, and only if its host has a `limit_time`. */

	/* The trace has a sample of its counters. Otherwise the next two members are 0. */
	bool has_counters;
	/* The receives that it posted in the whole run. */
	uint64_t counted_recvs;
	/* When its latest completion was read, or 0. */
	int64_t counted_completion_time;
};

static inline const struct process *process_of(const struct endpoint *endpoint)
{
	return endpoint->domain->process;
}

static inline const struct host *host_of(const struct endpoint *endpoint)
{
	return endpoint->domain->process->host;
}

/* Returns the length of a send or a receive without the bytes that FI_MSG_PREFIX reserves. */
static inline uint64_t endpoint_payload(const struct endpoint *endpoint, enum op_kind kind,
					uint64_t len)
{
	return len != NO_SIZE && kind <= OP_RECV && len >= endpoint->msg_prefix_size ?
		       len - endpoint->msg_prefix_size :
		       len;
}

/*
 * Whether two endpoints may communicate through shared memory. Within a node, the EFA provider does
 * so even between different NICs, unless it is told not to. Either endpoint may be NULL.
 */
static inline bool may_use_shm(const struct endpoint *a, const struct endpoint *b)
{
	return a && b && !a->is_direct &&
	       (!strcmp(a->domain->provider, "shm") || (a->node && a->node == b->node));
}

/* The NIC's counters that the model reads. Their names are those in sysfs. */
enum hw_counter {
	HW_RETRANS_PKTS,
	HW_RETRANS_TIMEOUT_EVENTS,
	HW_UNRESPONSIVE_REMOTE_EVENTS,
	HW_IMPAIRED_REMOTE_CONN_EVENTS,
	HW_RX_DROPS,
	HW_TX_PKTS,
	HW_COUNTERS,
};

/* The first so many counters rise only when something goes wrong. */
#define HW_FAULT_COUNTERS HW_TX_PKTS

extern const char *const hw_counter_names[HW_COUNTERS];

struct nic {
	const struct host *host;
	/* The name of its verbs device. */
	const char *name;
	/* As the text of an IPv6 address. */
	const char *gid;
	/* It is the software device. */
	bool software;
	/* How much each hardware counter rose during the job, or -1 if it was not sampled. */
	int64_t hw_deltas[HW_COUNTERS];
};

struct job {
	/* Owns everything that the topology points to, except the trace and the hash tables. */
	struct arena arena;
	struct ctf_trace *trace;

	/* Sorted by name. */
	struct host *hosts;
	/* Sorted by host, and then in the order in which events first name them. */
	struct process **processes;
	/* Sorted by host, and then by `enable_time`. */
	struct endpoint **endpoints;
	/* Sorted by host, and then by name. */
	struct nic **nics;
	size_t host_count, process_count, endpoint_count, nic_count;
	/* From address_hash() to the last of the endpoints that have the address. */
	struct hash_table by_address;
	/* From a GID and a QP number to the latest struct id_binding of that QP. */
	struct hash_table queue_pairs;
	/* The least power of ten, from 10, that exceeds every endpoint's number. */
	uint64_t id_factor;

	/* How many ranks the launcher said that the job has, or 0. */
	size_t rank_count;
	/* How many different ranks the trace has. */
	size_t ranks_seen;
	/* The ranks that the trace lacks, such as "4,16-31", or "". */
	const char *missing_ranks;

	/* What the trace has, and what it lacks. */

	struct enabled_events enabled;
	/* It has only libfabric's own events, so each process counts as one endpoint. */
	bool is_upstream;
	/* Some domain is on the software device. */
	bool is_software;
	/* It includes a snapshot of a flight recorder. */
	bool is_snapshot;
	/* Some host has a `limit_time`. */
	bool is_limited;
	/* Events are known to be missing, even if the sequence numbers show no gap. */
	bool is_lossy;
	/* Events are missing in the course of the trace, and not only before its start. */
	bool has_losses_midway;
	/* If events are missing, that may be at other times than the hosts' `gaps`. */
	bool has_unplaced_losses;
	/* Some endpoint lacks `has_headers`. */
	bool has_headerless_endpoint;
	/* What `record` left out, or the plug-in could not trace. */
	struct omissions omissions;
	/* By trace class index: it is a snapshot that repeats a counters session's setup events. */
	bool *repeats_setup;

	/* The caller sets this for the final samples in a full trace to count as counters too. */
	bool uses_final_samples;
};

/* Whether this rank of efa-trace-mpi reads the host. It is always true in efa-trace. */
static inline bool job_reads_host(const struct job *job, const struct host *host)
{
	return host->reader_rank == job->trace->comm->rank;
}

/* Whether the trace was recording single operations. */
static inline bool job_shows_ops(const struct job *job)
{
	return job->is_upstream || job->enabled.ops;
}

/* Returns the host's streams for bind/event.h. `clock` is NULL before the clocks are aligned. */
static inline struct host_streams host_streams(const struct host *host,
					       const struct host_clock *clock)
{
	return (struct host_streams){ host->streams, host->stream_count, clock };
}

/*
 * Whether the trace has counters for analyses to use. A snapshot may have the counter events
 * enabled and contain none, so this goes by the recorder's options.
 */
bool job_has_counters(const struct job *job);

static inline bool job_has_only_counters(const struct job *job)
{
	return !job_shows_ops(job) && job->enabled.counters && !job->is_snapshot;
}

/*
 * Whether the trace has packets. With a provider other than EFA it has none, even though their
 * events are enabled.
 */
bool job_shows_packets(const struct job *job);

/* Returns NULL for an untraced peer, and for PEER_UNSPEC. */
static inline const struct endpoint *job_endpoint(const struct job *job, uint32_t peer)
{
	return peer < job->endpoint_count ? job->endpoints[peer] : NULL;
}

/* A message's ID is made of its sender's number and the number of its send operation. */
static inline uint64_t job_message_id(const struct job *job, uint32_t sender, uint64_t op)
{
	return op * job->id_factor + sender;
}

#endif /* TOPOLOGY_JOB_H */
