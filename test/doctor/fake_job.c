/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Fills in only those members of the model that the doctor reads. */

#include "fake_job.h"

struct fake_job fake;

static void add_rank(int rank)
{
	struct activity *activity = fake_activity(rank);

	fake.hosts[rank] = (struct host){
		.name = "node", .number = rank, .has_recorder = true, .stop_time = JOB_END
	};
	fake.slack[rank].group = rank;
	fake.known[rank].process = (struct process){
		.host = &fake.hosts[rank], .pid = 100 + rank, .rank = rank, .number = rank + 1
	};
	fake.processes[rank] = &fake.known[rank].process;
	fake.domains[rank] = (struct domain){
		.process = fake.processes[rank], .provider = "efa", .fabric = "efa", .nic = "efa_0"
	};
	fake.endpoint_storage[rank] = (struct endpoint){
		.number = rank,
		.domain = &fake.domains[rank],
		.enable_time = JOB_BEGIN,
		.gid = rank + 1,
		.node = rank + 1,
		.has_packets = true,
		.only_sender = PEER_UNSPEC,
	};
	fake.endpoints[rank] = &fake.endpoint_storage[rank];
	activity_start(activity);
	activity->first_call = JOB_BEGIN;
	activity->last_op = activity->last_event = JOB_END;
	activity->calls = 1000;
}

void fake_job_start(int ranks, unsigned int kinds)
{
	fake_job_free();
	fake.reading = (struct ctf_reading)CTF_READ_ALL(&fake.trace);
	fake.model.reading = &fake.reading;
	fake.model.clocks =
		(struct clocks){ .job = &fake.model.job, .each = fake.clocks, .slack = fake.slack };
	fake.model.job = (struct job){
		.trace = &fake.trace,
		.hosts = fake.hosts,
		.processes = fake.processes,
		.endpoints = fake.endpoints,
		.host_count = ranks,
		.process_count = ranks,
		.endpoint_count = ranks,
		.ranks_seen = ranks,
		.rank_count = ranks,
	};
	mpi_state_open(&fake.model.mpi, &fake.model.job);
	for (int rank = 0; rank < ranks; rank++)
		add_rank(rank);
	fake.evidence = evidence_new(&fake.model, kinds);
	fake.evidence->activities = fake.activities;
}

void fake_job_free(void)
{
	mpi_state_close(&fake.model.mpi);
	evidence_free(fake.evidence);
	memset(&fake, 0, sizeof(fake));
}

struct activity *fake_activity(int rank)
{
	return &fake.activities[rank + 1];
}

struct ep_stats *fake_ep_stats(int rank)
{
	return &fake.evidence->endpoints[rank];
}

void fake_polls_in_vain(int rank, int64_t duration)
{
	struct activity *activity = fake_activity(rank);

	activity->last_op = JOB_END - duration;
	activity->last_poll = activity->may_poll_until = JOB_END;
}

void fake_stops_polling(int rank, int64_t duration)
{
	struct activity *activity = fake_activity(rank);

	activity->last_op = activity->last_poll = activity->may_poll_until = JOB_END - duration;
}

void fake_exit(int rank, int64_t age, int signal)
{
	fake_stops_polling(rank, age);
	fake.processes[rank]->exit = (struct exit_info){
		.time = JOB_END - age,
		.has_ended = true,
		.is_abrupt = signal,
		.has_status = true,
		.signal = signal,
	};
}

struct op *fake_pending(int rank, enum op_kind kind, int peer, uint64_t tag, int64_t age)
{
	struct ep_stats *stats = fake_ep_stats(rank);
	struct op *op = arena_push(fake.evidence->arenas, stats->pending, stats->pending_count);

	*op = (struct op){
		.endpoint = fake.endpoints[rank],
		.peer = fake.endpoints[peer],
		.number = ++stats->samples.calls,
		.tag = tag,
		.bytes = 64,
		.begin = JOB_END - age,
		.end = NO_TIME,
		.status = NO_STATUS,
		.flags = FLAG_TAGGED,
		.kind = kind,
	};
	return op;
}

void fake_waits_for(int rank, int peer, uint64_t tag, int64_t duration)
{
	fake_pending(rank, OP_RECV, peer, tag, duration);
	fake_polls_in_vain(rank, duration);
}

struct unreceived_msg *fake_unreceived(int src, int dst, uint64_t tag, int64_t age)
{
	struct ep_stats *stats = fake_ep_stats(dst);
	struct unreceived_msg *msg =
		arena_push(fake.evidence->arenas, stats->unreceived, stats->unreceived_count);

	*msg = (struct unreceived_msg){
		.src = fake.endpoints[src],
		.dst = fake.endpoints[dst],
		.send_op = stats->unreceived_count,
		.tag = tag,
		.bytes = 64,
		.send_begin = JOB_END - age,
		.packet_posted = JOB_END - age,
		.packet_arrived = JOB_END - age,
		.tagged = true,
	};
	return msg;
}

void fake_pair_events(enum pair_kind kind, int32_t code, int rank, int peer,
		      struct pair_event event, int times)
{
	event.time = event.time ?: JOB_BEGIN + SECOND;
	for (int i = 0; i < times; i++)
		pair_stats_record(&fake.evidence->pairs, kind, code, fake.processes[rank],
				  peer < 0 ? NULL : fake.processes[peer], &event);
}

void fake_transfers(int rank, int peer, struct latency_stats stats)
{
	stats.key.size_class = stats.key.size_class ?: latency_size_class(64);
	stats.count = stats.timed_count = 1000;
	stats.upper_ns = stats.upper_ns ?: stats.apparent_ns;
	stats.lower_ns = MAX(2 * stats.apparent_ns - stats.upper_ns, 0);
	stats.busy_ns = stats.busy_ns ?: 1000 * stats.apparent_ns;
	latency_stats_add_path(&fake.evidence->latencies, &stats, fake.endpoints[rank],
			       fake.endpoints[peer]);
	fake_ep_stats(rank)->completed_ops += stats.count;
}

void fake_latencies(int rank, int64_t fastest, int64_t mean)
{
	fake_transfers(rank, (rank + 1) % (int)fake.model.job.host_count,
		       (struct latency_stats){ .apparent_ns = fastest, .total_ns = 1000 * mean });
}

struct mpi_call *fake_mpi_call(int rank, enum efa_tp_mpi_role role, enum efa_tp_mpi_kind kind,
			       struct mpi_args args, int64_t age)
{
	struct mpi_state *mpi = &fake.model.mpi;
	struct mpi_process *process = mpi_process_get(mpi, fake.processes[rank]);
	struct mpi_site *site =
		mpi_site_get(mpi, &(struct mpi_site){ fake.processes[rank], "MPI_Call",
						      .number = process->site_count + 1,
						      .kind = kind, .is_blocking = true });
	bool has_returned = role != EFA_TP_MPI_ROLE_INSIDE;

	args.comm = args.comm ?: EFA_TP_MPI_COMM_WORLD;
	args.span = (struct span){ JOB_END - age, has_returned ? JOB_END - age + 1 : NO_TIME };
	site->count = has_returned;
	site->latest = args;
	process->read_at = JOB_END;
	process->calls =
		memory_resize(process->calls, ++process->call_count, sizeof(*process->calls));
	process->calls[process->call_count - 1] =
		(struct mpi_call){ site, args, .tid = fake.processes[rank]->pid, .role = role };
	return &process->calls[process->call_count - 1];
}

struct mpi_comm *fake_comm(uint64_t id, int size)
{
	struct mpi_comm *comm = mpi_comm_get(&fake.model.mpi, id);

	comm->size = comm->listed = size;
	*arena_push(&fake.model.mpi.arena, comm->runs, comm->run_count) =
		(struct rank_run){ 0, 1, size };
	return comm;
}
