/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "mpi/comms.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "core/setup_error.h"
#include "core/setup_lock.h"
#include "core/spinlock.h"
#include "core/tracer.h"

#define RUNS_PER_EVENT 128
/* How many members are compared with a guess at a time. */
#define GUESS_CHUNK 64

struct efa_tp_map efa_tp_mpi_comms;

/* Under the setup lock. pool[i] has row i of the shared table. */
static struct efa_tp_mpi_comm pool[EFA_TP_MPI_COMMS], *free_list;
/* How often each group has been made a communicator by its members alone. Under the same lock. */
static struct efa_tp_map creations;

/* Held to clear an `id`, and to read the members of a communicator that may be freed meanwhile. */
static atomic_bool id_lock;

/* The finalizer of SplitMix64. */
static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash += value + 0x9e3779b97f4a7c15;
	hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
	hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
	return hash ^ hash >> 31;
}

/* Writes the triple of the run that starts at member `from`, and returns the run's length. */
static int find_run(const struct efa_tp_mpi_comm *comm, int from, int32_t *run)
{
	int first = efa_tp_mpi_peer_of(comm, from), count = 1;
	int stride = from + 1 < comm->size ? efa_tp_mpi_peer_of(comm, from + 1) - first : 1;

	while (from + count < comm->size &&
	       efa_tp_mpi_peer_of(comm, from + count) == first + count * stride)
		count++;
	run[0] = first;
	run[1] = stride;
	run[2] = count;
	return count;
}

static void emit_comm(struct efa_tp_statedump_entry *entry)
{
	const struct efa_tp_mpi_comm *comm =
		efa_tp_container_of(entry, struct efa_tp_mpi_comm, statedump);
	int32_t runs[3 * RUNS_PER_EVENT];
	struct efa_tp_comm_info info = { .runs = runs,
					 .time = comm->time,
					 .comm = comm->id,
					 .parent = comm->parent,
					 .process = efa_tp_mpi.table->process,
					 .size = comm->size,
					 .comm_rank = comm->rank,
					 .site = comm->site,
					 .window = comm->is_window };

	for (int listed = 0; listed < comm->size;) {
		info.offset = listed;
		for (info.run_values = 0;
		     listed < comm->size && info.run_values < efa_tp_array_size(runs);
		     info.run_values += 3)
			listed += find_run(comm, listed, &runs[info.run_values]);
		efa_tracepoint(setup_comm, &info);
	}
}

/* Under the setup lock. */
static struct efa_tp_mpi_comm *take_from_pool(void)
{
	struct efa_tp_mpi_table *table = efa_tp_mpi.table;
	struct efa_tp_mpi_comm *comm = free_list;

	if (comm) {
		free_list = comm->next_free;
	} else if (table->comms_used < EFA_TP_MPI_COMMS) {
		comm = &pool[table->comms_used];
		comm->row = &table->comms[table->comms_used++];
	}
	return comm;
}

static void report_untraced(void)
{
	static atomic_bool is_reported;

	if (!atomic_exchange(&is_reported, true))
		efa_tp_setup_untraced("the identity of a communicator", ENOMEM);
}

/* Takes over the members of `draft`. */
static void publish(efa_tp_word handle, const struct efa_tp_mpi_comm *draft)
{
	struct efa_tp_mpi_comm *comm;
	bool is_added = false;

	efa_tp_setup_lock();
	comm = take_from_pool();
	if (comm) {
		comm->size = draft->size;
		comm->rank = draft->rank;
		comm->first = draft->first;
		comm->stride = draft->stride;
		comm->members = draft->members;
		comm->time = efa_tp_now();
		comm->parent = draft->parent;
		comm->site = draft->site;
		comm->is_window = draft->is_window;
		comm->id = draft->id;
		efa_tp_statedump_add_locked(&comm->statedump, emit_comm);
		is_added = efa_tp_map_put(&efa_tp_mpi_comms, handle, comm);
	}
	efa_tp_setup_unlock();
	if (is_added)
		return;
	if (comm)
		efa_tp_mpi_comm_release(comm);
	else
		free(draft->members);
	report_untraced();
}

void efa_tp_mpi_comms_init(int rank, int ranks)
{
	publish(efa_tp_mpi_abi.comm_world,
		&(struct efa_tp_mpi_comm){
			.id = EFA_TP_MPI_COMM_WORLD, .size = ranks, .rank = rank, .stride = 1 });
	publish(efa_tp_mpi_abi.comm_self,
		&(struct efa_tp_mpi_comm){
			.id = mix(0, rank), .size = 1, .first = rank, .stride = 1 });
}

static bool copy_members(struct efa_tp_mpi_comm *draft, const struct efa_tp_mpi_comm *parent)
{
	size_t bytes = parent->size * sizeof(int);

	draft->size = parent->size;
	draft->rank = parent->rank;
	draft->first = parent->first;
	draft->stride = parent->stride;
	if (!parent->members)
		return true;
	draft->members = malloc(bytes);
	return draft->members && memcpy(draft->members, parent->members, bytes);
}

/* Whether the `count` members of `group` that `ranks` names have the world ranks in `guess`. */
static bool are_members(efa_tp_word group, efa_tp_word world, int count, const int *ranks,
			const int *guess)
{
	const struct efa_tp_mpi_abi *abi = &efa_tp_mpi_abi;
	efa_tp_word guessed = 0;
	int found[GUESS_CHUNK];
	bool is_right;

	if (abi->group_incl(world, count, guess, &guessed))
		return false;
	is_right = !abi->group_translate_ranks(group, count, ranks, guessed, found);
	abi->group_free(&guessed);
	for (int i = 0; is_right && i < count; i++)
		is_right = found[i] == i;
	return is_right;
}

/*
 * Open MPI searches the whole of the other group for each rank that it translates. Most
 * communicators have a constant stride, which can be checked against small groups instead.
 */
static bool guess_members(efa_tp_word group, efa_tp_word world, int size, const int *ranks,
			  int *members)
{
	const struct efa_tp_mpi_abi *abi = &efa_tp_mpi_abi;
	int64_t last;
	int world_size;

	if (size < 3 || abi->comm_size(abi->comm_world, &world_size) ||
	    abi->group_translate_ranks(group, 2, ranks, world, members) || members[0] < 0 ||
	    members[1] < 0)
		return false;
	last = members[0] + (int64_t)(size - 1) * (members[1] - members[0]);
	if (last < 0 || last >= world_size)
		return false;
	for (int i = 2; i < size; i++)
		members[i] = members[i - 1] + (members[1] - members[0]);
	for (int i = 2; i < size; i += GUESS_CHUNK)
		if (!are_members(group, world, size - i < GUESS_CHUNK ? size - i : GUESS_CHUNK,
				 ranks + i, members + i))
			return false;
	return true;
}

/* Both architectures are little-endian, so a word that starts as 0 can receive either handle. */
static bool translate_ranks(efa_tp_word handle, int size, int *members)
{
	const struct efa_tp_mpi_abi *abi = &efa_tp_mpi_abi;
	int *ranks = calloc(size, sizeof(*ranks));
	efa_tp_word group = 0, world = 0;
	bool is_translated = false;

	for (int i = 0; ranks && i < size; i++)
		ranks[i] = i;
	if (ranks && !abi->comm_group(handle, &group)) {
		if (!abi->comm_group(abi->comm_world, &world)) {
			is_translated =
				guess_members(group, world, size, ranks, members) ||
				!abi->group_translate_ranks(group, size, ranks, world, members);
			abi->group_free(&world);
		}
		abi->group_free(&group);
	}
	free(ranks);
	/* A process of another job has the rank MPI_UNDEFINED. */
	for (int i = 0; is_translated && i < size; i++)
		is_translated = members[i] >= 0;
	return is_translated;
}

static bool query_members(struct efa_tp_mpi_comm *draft, efa_tp_word handle)
{
	int32_t run[3];

	if (efa_tp_mpi_abi.comm_size(handle, &draft->size) || draft->size < 1 ||
	    efa_tp_mpi_abi.comm_rank(handle, &draft->rank))
		return false;
	draft->members = calloc(draft->size, sizeof(int));
	if (!draft->members || !translate_ranks(handle, draft->size, draft->members))
		return false;
	if (find_run(draft, 0, run) == draft->size) {
		free(draft->members);
		draft->members = NULL;
		draft->first = run[0];
		draft->stride = run[1];
	}
	return true;
}

/* Returns how often `key` has been counted, or 0 for lack of memory. */
static uintptr_t count_creation(uint64_t key)
{
	uintptr_t count;

	efa_tp_setup_lock();
	count = (uintptr_t)efa_tp_map_get(&creations, key) + 1;
	if (!efa_tp_map_put(&creations, key, (void *)count))
		count = 0;
	efa_tp_setup_unlock();
	return count;
}

/*
 * All members agree on the parent, on the number of the collective that created it, and on the
 * members, which tell apart the results of one split. Returns 0 on failure.
 */
static uint64_t identify(const struct efa_tp_mpi_comm *draft, const struct efa_tp_mpi_call *call)
{
	uint64_t id = mix(mix(mix(0, call->comm), call->number), call->tag);
	uintptr_t count;

	for (int i = 0; i < draft->size; i++)
		id = mix(id, efa_tp_mpi_peer_of(draft, i));
	if (call->number)
		return id;
	count = count_creation(id | 1);
	return count ? mix(id, count) : 0;
}

void efa_tp_mpi_comm_add(efa_tp_word handle, const struct efa_tp_mpi_function *function,
			 const struct efa_tp_mpi_call *call, const struct efa_tp_mpi_comm *parent)
{
	struct efa_tp_mpi_comm draft = { .parent = call->comm,
					 .site = call->site,
					 .is_window = function->at.new_window };
	int saved_errno = errno;
	bool has_members = false;
	uint64_t id;

	if (!handle || handle == efa_tp_mpi_abi.comm_null)
		return;
	/* The handle's former communicator may have been freed by a call that was not seen. */
	efa_tp_mpi_comm_release(efa_tp_mpi_comm_detach(handle));
	if (efa_tp_mpi.is_late)
		return;
	if (function->action == EFA_TP_ACTION_COPY)
		has_members = parent && copy_members(&draft, parent);
	else if (function->action == EFA_TP_ACTION_MERGE || (parent && function->action))
		has_members = query_members(&draft, handle);
	id = has_members ? identify(&draft, call) : EFA_TP_MPI_NO_COMM;
	draft.id = id;
	if (id > EFA_TP_MPI_COMM_WORLD)
		publish(handle, &draft);
	else
		free(draft.members);
	errno = saved_errno;
}

struct efa_tp_mpi_comm *efa_tp_mpi_comm_detach(efa_tp_word handle)
{
	struct efa_tp_mpi_comm *comm;

	/* To free a predefined communicator is an error, which the program may survive. */
	if (!efa_tp_mpi_comm_of(handle) || handle == efa_tp_mpi_abi.comm_world ||
	    handle == efa_tp_mpi_abi.comm_self)
		return NULL;
	efa_tp_setup_lock();
	comm = efa_tp_map_remove(&efa_tp_mpi_comms, handle);
	efa_tp_setup_unlock();
	return comm;
}

void efa_tp_mpi_comm_release(struct efa_tp_mpi_comm *comm)
{
	int *members;

	if (!comm)
		return;
	efa_tp_setup_lock();
	efa_tp_statedump_remove_locked(&comm->statedump);
	efa_tp_spin_lock(&id_lock);
	comm->id = 0;
	efa_tp_spin_unlock(&id_lock);
	members = comm->members;
	comm->row->collectives = 0;
	comm->next_free = free_list;
	free_list = comm;
	efa_tp_setup_unlock();
	free(members);
}

int efa_tp_mpi_late_peer_of(const struct efa_tp_mpi_comm *comm, uint64_t id, int rank)
{
	int peer;

	if (id == EFA_TP_MPI_COMM_WORLD)
		return efa_tp_mpi_peer_of(comm, rank);
	efa_tp_spin_lock(&id_lock);
	peer = efa_tp_mpi_peer_of(comm && comm->id == id ? comm : NULL, rank);
	efa_tp_spin_unlock(&id_lock);
	return peer;
}
