/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The call site of efa:mpi_call. Before the real function runs, the call is described from its
 * arguments, and shown to the recorder. Afterwards, it is counted, and its results are noted.
 */

#include "mpi/trace.h"

#include <pthread.h>
#include <string.h>

#include "core/statedump.h"
#include "core/tracer.h"
#include "mpi/bytes.h"
#include "mpi/comms.h"
#include "mpi/intercept.h"
#include "mpi/locks.h"
#include "mpi/requests.h"
#include "mpi/sites.h"
#include "mpi/threads.h"

/* A call that is no collective has an event if it takes at least this long, in ns. */
#define LONG_CALL 10000

/* What is kept on the stack while the real function runs. */
struct open_call {
	struct efa_tp_mpi_call call;
	/* NULL if it is unknown. */
	struct efa_tp_mpi_comm *comm;
	/* The status that will name the message of a wildcard, or NULL. */
	const int *status;
	struct efa_tp_mpi_status own_status;
	struct efa_tp_mpi_wait wait;
};

/* Returns whether calls are traced from now on. A library may make calls inside MPI_Init(). */
static EFA_TP_NOINLINE bool activate(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	const struct efa_tp_mpi_abi *abi = &efa_tp_mpi_abi;
	int is_initialized, is_finalized, rank, ranks, level;

	if (efa_tp_mpi.phase == EFA_TP_MPI_IDLE || abi->initialized(&is_initialized) ||
	    !is_initialized || abi->finalized(&is_finalized) || is_finalized)
		return false;
	pthread_mutex_lock(&lock);
	if (efa_tp_mpi.phase == EFA_TP_MPI_STARTING && !abi->query_thread(&level) &&
	    !abi->comm_rank(abi->comm_world, &rank) && !abi->comm_size(abi->comm_world, &ranks)) {
		efa_tp_mpi.has_concurrent_calls = level == EFA_TP_MPI_ABI_THREAD_MULTIPLE;
		efa_tp_mpi_report_rank(rank, ranks);
		efa_tp_mpi_sites_init();
		efa_tp_mpi_comms_init(rank, ranks);
		efa_tp_mpi.phase = EFA_TP_MPI_ACTIVE;
	}
	pthread_mutex_unlock(&lock);
	return efa_tp_mpi.phase == EFA_TP_MPI_ACTIVE;
}

/* Returns NULL if the call is not to be traced. */
EFA_TP_INLINE struct efa_tp_mpi_thread *tracing_thread(const struct efa_tp_mpi_function *function)
{
	if (efa_tp_unlikely(atomic_load_explicit(&efa_tp_mpi.phase, memory_order_acquire) !=
			    EFA_TP_MPI_ACTIVE) &&
	    !activate())
		return NULL;
	return function->action == EFA_TP_ACTION_QUERY ? NULL : efa_tp_mpi_thread();
}

static int tag_of(efa_tp_word argument)
{
	int tag = (int)argument;

	return tag >= 0 ? tag : tag == EFA_TP_MPI_ABI_ANY_TAG ? EFA_TP_MPI_ANY : EFA_TP_MPI_NONE;
}

static struct efa_tp_mpi_comm *detach_freed(const struct efa_tp_mpi_function *function,
					    const efa_tp_word *args)
{
	efa_tp_word pointer = args[function->at.freed];

	return pointer ? efa_tp_mpi_comm_detach(efa_tp_mpi_handle_at(pointer, 0)) : NULL;
}

EFA_TP_INLINE bool is_collective(const struct efa_tp_mpi_function *function)
{
	return function->kind == EFA_TP_MPI_COLLECTIVE || function->kind == EFA_TP_MPI_FINALIZE;
}

EFA_TP_INLINE void describe_requests(const struct efa_tp_mpi_function *function,
				     struct open_call *open, const efa_tp_word *args)
{
	const struct efa_tp_mpi_positions *at = &function->at;
	struct efa_tp_mpi_wait *wait = &open->wait;

	wait->array = args[at->requests];
	wait->length = !wait->array ? 0 : at->request_count ? (int)args[at->request_count] : 1;
	efa_tp_mpi_wait_begin(wait, &open->call);
	if (function->bytes == EFA_TP_BYTES_REQUESTS)
		open->call.bytes = efa_tp_mpi_wait_bytes(wait);
}

EFA_TP_INLINE void describe_arguments(const struct efa_tp_mpi_function *function,
				      struct open_call *open,
				      const struct efa_tp_mpi_binding *binding,
				      const efa_tp_word *args)
{
	const struct efa_tp_mpi_positions *at = &function->at;
	struct efa_tp_mpi_call *call = &open->call;

	if (at->comm)
		open->comm = efa_tp_mpi_comm_of(args[at->comm] & efa_tp_mpi_abi.handle_mask);
	else if (at->freed)
		open->comm = detach_freed(binding->function, args);
	else if (function->kind == EFA_TP_MPI_FINALIZE)
		open->comm = efa_tp_mpi_comm_of(efa_tp_mpi_abi.comm_world);
	if (open->comm)
		call->comm = efa_tp_load(&open->comm->id);

	if (at->peer)
		call->peer = efa_tp_mpi_peer_of(open->comm, (int)args[at->peer]);
	else if (function->kind == EFA_TP_MPI_LOCK || function->action == EFA_TP_ACTION_UNLOCK)
		call->peer = EFA_TP_MPI_ANY;
	if (at->tag)
		call->tag = tag_of(args[at->tag]);
	else if (function->kind == EFA_TP_MPI_LOCK)
		call->tag =
			at->lock_type && (int)args[at->lock_type] == efa_tp_mpi_abi.lock_exclusive ?
				EFA_TP_MPI_LOCK_EXCLUSIVE :
				EFA_TP_MPI_LOCK_SHARED;
	if (at->dest) {
		call->dest = efa_tp_mpi_peer_of(open->comm, (int)args[at->dest]);
		call->send_tag = tag_of(args[at->send_tag]);
	}
	if (function->bytes && function->kind == EFA_TP_MPI_COLLECTIVE)
		call->bytes = efa_tp_mpi_collective_bytes(binding, args, open->comm);
	else if (function->bytes)
		call->bytes = efa_tp_mpi_transfer_bytes(binding, at, args, call);
}

/* To learn the message of a wildcard, this passes a status in place of MPI_STATUS_IGNORE. */
EFA_TP_INLINE void ask_for_status(const struct efa_tp_mpi_function *function,
				  struct open_call *open, efa_tp_word *args)
{
	const struct efa_tp_mpi_positions *at = &function->at;

	if (!(at->requests ? open->wait.has_wildcard :
			     open->call.peer == EFA_TP_MPI_ANY || open->call.tag == EFA_TP_MPI_ANY))
		return;
	if (args[at->status] == efa_tp_mpi_abi.status_ignore) {
		open->own_status = (struct efa_tp_mpi_status){ 0 };
		args[at->status] = (efa_tp_word)&open->own_status;
	}
	open->status = (const int *)args[at->status];
}

static void read_status(struct open_call *open, bool is_request)
{
	const int *source = open->status + efa_tp_mpi_abi.status_source;
	struct efa_tp_mpi_call *call = &open->call;
	int is_cancelled = 0;

	if (is_request &&
	    (efa_tp_mpi_abi.test_cancelled(open->status, &is_cancelled) || is_cancelled))
		return;
	if (call->peer == EFA_TP_MPI_ANY && source[0] >= 0)
		call->peer = efa_tp_mpi_late_peer_of(open->comm, call->comm, source[0]);
	if (call->tag == EFA_TP_MPI_ANY && source[1] >= 0)
		call->tag = source[1];
}

/* MPI has the threads of a process make their collectives on a communicator one after another. */
static void begin_collective(struct open_call *open)
{
	struct efa_tp_mpi_comm_row *row = open->comm->row;

	open->call.number = efa_tp_load(&row->collectives) + 1;
	row->latest[open->call.number % EFA_TP_MPI_HISTORY] = open->call;
	atomic_store_explicit(&row->collectives, open->call.number, memory_order_release);
}

static void end_collective(const struct open_call *open)
{
	if (efa_tp_load(&open->comm->id) == open->call.comm)
		open->comm->row->latest[open->call.number % EFA_TP_MPI_HISTORY].end =
			open->call.end;
}

/* Notes what a successful call has created, taken or released. */
EFA_TP_INLINE void note_results(const struct efa_tp_mpi_function *function, struct open_call *open,
				const efa_tp_word *args)
{
	const struct efa_tp_mpi_positions *at = &function->at;
	struct efa_tp_mpi_call *call = &open->call;
	bool has_one_message = true;

	if (at->requests) {
		has_one_message = efa_tp_mpi_wait_end(&open->wait, call,
						      function->action == EFA_TP_ACTION_WAIT_ANY);
		open->comm = open->wait.comm;
	}
	if (open->status && has_one_message)
		read_status(open, at->requests);
	if (at->new_request)
		efa_tp_mpi_request_add(efa_tp_mpi_handle_at(args[at->new_request], 0), call,
				       open->comm);
	if (at->new_comm | at->new_window)
		efa_tp_mpi_comm_add(efa_tp_mpi_handle_at(args[at->new_comm | at->new_window], 0),
				    efa_tp_mpi.table->sites[call->site].function, call, open->comm);
	else if (function->action == EFA_TP_ACTION_PERSISTENT)
		call->bytes = 0;
	else if (function->action == EFA_TP_ACTION_UNLOCK)
		efa_tp_mpi_lock_remove(call);
	else if (function->kind == EFA_TP_MPI_LOCK && call->comm &&
		 call->peer != EFA_TP_MPI_PROC_NULL)
		efa_tp_mpi_lock_add(call);
}

/* A test or probe continues the thread's loop, if it is in one. A loop may try several peers. */
EFA_TP_INLINE void show_begin(const struct efa_tp_mpi_function *function,
			      struct efa_tp_mpi_thread_row *row, const struct open_call *open)
{
	uint64_t loop_begin = row->call.begin, loop_end = row->call.end;
	int32_t loop_peer = row->call.peer, loop_tag = row->call.tag;

	efa_tp_mpi_row_open(row);
	row->call = open->call;
	for (uint32_t i = 0; i < open->call.requests && i < EFA_TP_MPI_AWAITED; i++)
		row->awaited[i] = open->wait.handles[i];
	if (function->at.flag && row->role == EFA_TP_MPI_ROLE_POLLING) {
		row->call.begin = loop_begin;
		row->call.end = loop_end;
		row->call.peer = loop_peer == open->call.peer ? loop_peer : EFA_TP_MPI_ANY;
		row->call.tag = loop_tag == open->call.tag ? loop_tag : EFA_TP_MPI_ANY;
	} else {
		row->role = EFA_TP_MPI_ROLE_INSIDE;
		row->polls = row->busy = 0;
	}
	efa_tp_mpi_row_close(row);
}

EFA_TP_INLINE void show_end(struct efa_tp_mpi_thread_row *row, const struct efa_tp_mpi_call *call,
			    bool found_nothing)
{
	efa_tp_mpi_row_open(row);
	row->call.end = call->end;
	if (found_nothing || row->polls) {
		row->polls++;
		row->busy += call->end - call->begin;
	}
	if (found_nothing) {
		row->role = EFA_TP_MPI_ROLE_POLLING;
	} else {
		row->role = EFA_TP_MPI_ROLE_RETURNED;
		row->call.comm = call->comm;
		row->call.number = call->number;
		row->call.bytes = call->bytes;
		row->call.peer = call->peer;
		row->call.tag = call->tag;
		row->call.awaits = call->awaits;
		efa_tp_store(&row->finished, efa_tp_load(&row->finished) + 1);
	}
	efa_tp_mpi_row_close(row);
}

static EFA_TP_NOINLINE void emit_call(const struct efa_tp_mpi_thread_row *row)
{
	const struct efa_tp_mpi_table *table = efa_tp_mpi.table;
	const struct efa_tp_call_info info = {
		EFA_TP_MPI_CALL_INFO(&table->sites[row->call.site], &row->call),
		.process = table->process,
		.tid = efa_tp_load(&row->tid),
		.polls = row->polls,
		.busy = row->busy,
	};

	efa_tp_statedump_check();
	efa_tracepoint(mpi_call, &info);
}

/*
 * A tool's or a callback's call is part of the outer one. But if it frees a communicator, the
 * handle may come back for another.
 */
static EFA_TP_NOINLINE efa_tp_word pass_through(const struct efa_tp_mpi_binding *binding,
						const efa_tp_word *args, bool is_nested)
{
	if (is_nested && binding->function->at.freed)
		efa_tp_mpi_comm_release(detach_freed(binding->function, args));
	return efa_tp_mpi_call_real(binding, args);
}

EFA_TP_INLINE void begin_call(const struct efa_tp_mpi_function *function, struct open_call *open,
			      const struct efa_tp_mpi_binding *binding, efa_tp_word *args,
			      uintptr_t caller)
{
	open->comm = NULL;
	open->status = NULL;
	open->call = EFA_TP_MPI_EMPTY_CALL;
	open->call.site = efa_tp_mpi_site_of(binding->function, caller);
	if (function->at.requests)
		describe_requests(function, open, args);
	else
		describe_arguments(function, open, binding, args);
	if (function->at.status)
		ask_for_status(function, open, args);
	if (is_collective(function))
		efa_tp_mpi_intercept_update();
	open->call.begin = efa_tp_now();
	if (is_collective(function) && open->comm && !efa_tp_mpi.is_late)
		begin_collective(open);
}

/* Returns whether it was a test or a probe that found nothing. */
EFA_TP_INLINE bool end_call(const struct efa_tp_mpi_function *function, struct open_call *open,
			    const efa_tp_word *args, int error)
{
	bool found_nothing = !error && function->at.flag && !*(const int *)args[function->at.flag];

	open->call.end = efa_tp_now();
	if (is_collective(function) && open->comm && !efa_tp_mpi.is_late)
		end_collective(open);
	if (error)
		open->call.bytes = 0;
	else if (!found_nothing)
		note_results(function, open, args);
	if (function->at.freed)
		efa_tp_mpi_comm_release(open->comm);
	efa_tp_mpi_site_count(&open->call);
	return found_nothing;
}

/* `function` is the binding's, or a copy of it with some members constant. */
EFA_TP_INLINE efa_tp_word trace(const struct efa_tp_mpi_function *function,
				const struct efa_tp_mpi_binding *binding, efa_tp_word *args,
				uintptr_t caller)
{
	struct efa_tp_mpi_thread *thread = tracing_thread(function);
	uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
	struct efa_tp_mpi_thread_row *row;
	bool is_shown, found_nothing;
	struct open_call open;
	efa_tp_word result;

	/* A flag would stay set for good if an error handler left a call by an exception. */
	if (!thread || frame < thread->frame)
		return pass_through(binding, args, thread);
	/* A call within this one has its frame below this one's variables. */
	thread->frame = frame - sizeof(open);
	row = thread->row;
	begin_call(function, &open, binding, args, thread->fortran_caller ?: caller);
	/* A test of null requests succeeds, but must not end the loop around it. */
	is_shown = !(function->at.flag && function->at.requests) || open.call.requests;
	if (is_shown)
		show_begin(function, row, &open);
	efa_tp_call.mpi_site = open.call.site;

	result = efa_tp_mpi_call_real(binding, args);

	efa_tp_call.mpi_site = 0;
	found_nothing = end_call(function, &open, args, (int)result);
	if (is_shown) {
		show_end(row, &open.call, found_nothing);
		if (!found_nothing &&
		    (is_collective(function) || row->call.end - row->call.begin >= LONG_CALL))
			emit_call(row);
	}
	if (function->kind == EFA_TP_MPI_FINALIZE)
		efa_tp_mpi.phase = EFA_TP_MPI_IDLE;
	thread->frame = 0;
	return result;
}

static efa_tp_word trace_any(const struct efa_tp_mpi_binding *binding, efa_tp_word *args,
			     uintptr_t caller)
{
	return trace(binding->function, binding, args, caller);
}

/* Sends, receives and waits are the short calls. The compiler leaves out what they cannot need. */
static efa_tp_word trace_message(const struct efa_tp_mpi_binding *binding, efa_tp_word *args,
				 uintptr_t caller)
{
	const struct efa_tp_mpi_positions *at = &binding->function->at;
	const struct efa_tp_mpi_function function = {
		.bytes = EFA_TP_BYTES_COUNT,
		.at = { .count = 2,
			.type = 3,
			.peer = 4,
			.tag = 5,
			.comm = 6,
			.status = at->status,
			.new_request = at->new_request },
	};

	return trace(&function, binding, args, caller);
}

static efa_tp_word trace_wait(const struct efa_tp_mpi_binding *binding, efa_tp_word *args,
			      uintptr_t caller)
{
	const struct efa_tp_mpi_positions *at = &binding->function->at;
	const struct efa_tp_mpi_function function = {
		.action = binding->function->action == EFA_TP_ACTION_WAIT_ANY ?
				  EFA_TP_ACTION_WAIT_ANY :
				  EFA_TP_ACTION_NONE,
		.at = { .request_count = at->request_count,
			.requests = at->request_count ? 2 : 1,
			.status = at->status,
			.flag = at->flag },
	};

	return trace(&function, binding, args, caller);
}

/* Only notes the caller. The binding converts its arguments, and then calls the C function. */
static efa_tp_word trace_fortran(const struct efa_tp_mpi_binding *binding, efa_tp_word *args,
				 uintptr_t caller)
{
	struct efa_tp_mpi_thread *thread = tracing_thread(binding->function);
	efa_tp_word result;

	/* One binding may call another. */
	if (!thread || thread->fortran_caller)
		return pass_through(binding, args, false);
	thread->fortran_caller = caller;
	result = efa_tp_mpi_call_real(binding, args);
	thread->fortran_caller = 0;
	return result;
}

efa_tp_mpi_handler *efa_tp_mpi_handler_for(const struct efa_tp_mpi_function *function,
					   bool is_fortran)
{
	if (is_fortran)
		return trace_fortran;
	if (function->kind == EFA_TP_MPI_WAIT)
		return trace_wait;
	if (!strncmp(function->signature, "-ntpgc", strlen("-ntpgc")) && !function->action)
		return trace_message;
	return trace_any;
}
