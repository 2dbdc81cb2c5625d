/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What a trace says about a job's MPI calls, apart from the calls one by one: the communicators,
 * each process's sites with their totals, and where each process was last seen. Traces of all
 * levels have this. model_open() reads it. Under efa-trace-mpi, only the root has that of all
 * hosts.
 */

#ifndef MPI_STATE_H
#define MPI_STATE_H

#include "model/mpi/call.h"

/* The ranks first, first + stride, ... in MPI_COMM_WORLD. */
struct rank_run {
	int32_t first, stride, count;
};

/* The members that made the same call, with the same root, as one collective. */
struct collective_variant {
	/* The site of the member with the lowest rank. It gives the call and that process. */
	const struct mpi_site *site;
	/* A rank in MPI_COMM_WORLD, or EFA_TP_MPI_NONE. */
	int32_t root;
	uint32_t rank_count;
};

/* Further variants of a collective are left out. */
#define COLLECTIVE_VARIANTS_MAX 4

struct collective_variants {
	/* Which collective on the communicator this is. */
	uint64_t number;
	/* When the first member began it. */
	int64_t time;
	struct collective_variant each[COLLECTIVE_VARIANTS_MAX];
	size_t count;
};

/* A communicator or a window. */
struct mpi_comm {
	uint64_t id, parent;
	/* The number of its members, and of those that `runs` lists. They differ after lost events.
	 */
	uint32_t size, listed;
	/* The members, in their order. None is negative, but one may exceed the job's ranks. */
	struct rank_run *runs;
	size_t run_count;
	/* The member with the lowest rank that the trace shows, and its site that created it. */
	const struct process *creator;
	uint16_t site;
	bool is_window;
	/*
	 * The first collective in which the members' calls or roots differ, returned or not, with
	 * the most frequent variant first. NULL if there is none. A model_run() whose sinks want
	 * waits sets it, on the root.
	 */
	struct collective_variants *mismatch;
	/* The number of its latest collective in which all members made the same call, or 0. */
	uint64_t last_agreed;
};

struct mpi_process {
	/* Sorted by number. */
	struct mpi_site **sites;
	size_t site_count;
	/*
	 * The latest complete reading of efa:record_call, in its order and without its end: each
	 * thread's call followed by its requests, the locks, and the latest collectives. `role`
	 * tells them apart.
	 */
	struct mpi_call *calls;
	size_t call_count;
	/* When that reading was taken, or NO_TIME if there is none. */
	int64_t read_at;
	/* The process had ended by then. A thread that is inside a call died there. */
	bool has_ended;
	/* The totals of its sites are those of its whole life. */
	bool has_final_totals;
};

struct mpi_state {
	const struct job *job;
	/* By process.number. NULL if the trace has no events of MPI calls. */
	struct mpi_process *processes;
	/* Of struct mpi_comm, by its identity and 0. */
	struct hash_table comms;
	/* By rank and 0: each process that has a site. */
	struct hash_table by_rank;
	/* Two processes that make calls have the same rank, as in a trace of several jobs. */
	bool has_repeated_ranks;
	/* efa:mpi_call was enabled. */
	bool has_call_events;
	/* The number of all processes' sites. */
	size_t site_count;
	struct names names;
	struct arena arena;
};

/* Returns NULL if the trace shows no MPI call of the process. */
static inline const struct mpi_process *mpi_process_of(const struct mpi_state *mpi,
						       const struct process *process)
{
	return mpi->processes && mpi->processes[process->number].site_count ?
		       &mpi->processes[process->number] :
		       NULL;
}

/* Returns NULL if the trace does not describe it. */
static inline const struct mpi_comm *mpi_comm_find(const struct mpi_state *mpi, uint64_t id)
{
	return hash_table_get(&mpi->comms, id, 0);
}

/* Returns NULL for a negative rank, for one that the trace lacks, and if ranks are repeated. */
static inline const struct process *mpi_process_with_rank(const struct mpi_state *mpi, int32_t rank)
{
	return rank < 0 || mpi->has_repeated_ranks ? NULL : hash_table_get(&mpi->by_rank, rank, 0);
}

/* Whether the trace has the event of every call that has one, from the job's start. */
bool mpi_has_all_calls(const struct mpi_state *mpi);

/* Returns NULL if the process has no site with that number. */
const struct mpi_site *mpi_site_find(const struct mpi_state *mpi, const struct process *process,
				     uint16_t number);

/* Whether a reading shows a thread inside the call, and no later totals show that it returned. */
static inline bool mpi_call_is_open(const struct mpi_call *call)
{
	const struct mpi_site *site = call->site;

	return call->role == EFA_TP_MPI_ROLE_INSIDE &&
	       !(site->count && site->latest.span.begin == call->args.span.begin);
}

/* `job` must outlive the state, which starts empty. */
void mpi_state_open(struct mpi_state *mpi, const struct job *job);
void mpi_state_close(struct mpi_state *mpi);

/* The rest is for building the state. Each returns the entry, and adds it if it is new. */

struct mpi_process *mpi_process_get(struct mpi_state *mpi, const struct process *process);
struct mpi_comm *mpi_comm_get(struct mpi_state *mpi, uint64_t id);

/* A new site is a copy of `site`. */
struct mpi_site *mpi_site_get(struct mpi_state *mpi, const struct mpi_site *site);

/* Keeps the creator with the lower rank. */
void mpi_comm_set_creator(struct mpi_comm *comm, const struct process *creator, uint16_t site);

#endif /* MPI_STATE_H */
