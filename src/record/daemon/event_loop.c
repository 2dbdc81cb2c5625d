/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One thread handles messages (see ipc/message.h), terminations of processes, and timers. */

#include "config.h"

#include "record/daemon/event_loop.h"

#include <signal.h>
#include <sys/param.h>
#include <unistd.h>

#include "record/daemon/control/session_replace.h"
#include "record/daemon/control/stalled_buffers.h"
#include "record/daemon/control/window.h"
#include "record/daemon/counters/stats_collector.h"
#include "record/daemon/flight/flight.h"
#include "record/daemon/recording/fd_limit.h"
#include "record/daemon/recording/lifecycle.h"

#define TICK_INTERVAL (100 * MILLISECOND)
/* Reading a hardware counter sends a command to the NIC, so it is done less often. */
#define HW_SAMPLE_INTERVAL SECOND

/*
 * After a termination signal, how long the wrappers that have ended wait for the others. mpirun
 * follows SIGTERM with SIGKILL as soon as one rank is gone. If all wrappers exit together, the
 * summary line is printed before that.
 */
#define WRAPPER_HOLD_TIME (2 * SECOND)

struct event_loop {
	struct recording *recording;
	struct client_list *clients;
	struct process_list processes;
	struct hw_counters hw_counters;
	struct ep_sampler sampler;
	struct traffic_window window;
	struct limit_actions limit_actions;
	struct size_limit limit;
	struct stack_watch stacks;
	struct flight_recorder flight;
	struct stalled_buffers disk_stalls, flight_stalls;
	/* Replies to EFA_TP_JOIN must wait until the terminations of others have been handled. */
	bool defers_joins;
	bool has_warned_of_direct;
	/* These three times are by clock_now(). */
	uint64_t next_tick;
	uint64_t next_hw_sample;
	/* Wrappers whose command has ended are not released before this time. */
	uint64_t hold_until;
	/* A command has failed, or has been sent a termination signal. */
	bool has_abnormal_end;
};

static void reply(const struct client *client, uint32_t type, int value, int fd)
{
	efa_tp_ipc_send(client->fd, &(struct efa_tp_message){ .type = type, .value = value }, fd);
}

static void reply_with_fd(const struct client *client, uint32_t type, int fd)
{
	reply(client, type, 0, fd);
	if (fd >= 0)
		close(fd);
}

/* Asks a wrapper to print the warning, since only wrappers have the job's stderr. */
static void warn_of_data_path_direct(struct event_loop *loop)
{
	const struct client *wrapper = clients_find(loop->clients, CLIENT_WRAPPER_RUNNING) ?:
					       clients_find(loop->clients, CLIENT_WRAPPER_ENDED);

	if (!wrapper || loop->has_warned_of_direct ||
	    !settings_have_packets(&loop->recording->config.settings))
		return;
	reply(wrapper, EFA_TP_DATA_PATH_DIRECT, 0, -1);
	loop->has_warned_of_direct = true;
}

static void handle_process_message(struct event_loop *loop, const struct client *client,
				   const struct efa_tp_message *message)
{
	struct job_process *process = processes_find(&loop->processes, client->pid);

	if (message->type == EFA_TP_LOADING)
		reply(client, EFA_TP_LOADING,
		      !processes_admit(&loop->processes, client->pid, message->pid, message->rank),
		      -1);
	if (!process)
		return;
	switch (message->type) {
	case EFA_TP_DOMAIN:
		processes_on_domain(&loop->processes, process, message);
		break;
	case EFA_TP_NIC:
		hw_counters_add_nic(&loop->hw_counters, message, process->outer_pid);
		reply(client, EFA_TP_NIC, 0, -1);
		break;
	case EFA_TP_DATA_PATH_DIRECT:
		warn_of_data_path_direct(loop);
		break;
	case EFA_TP_PENDING_TABLE:
		reply_with_fd(client, EFA_TP_PENDING_TABLE, pending_tables_add(&process->pending));
		break;
	case EFA_TP_COUNTERS:
		reply_with_fd(client, EFA_TP_COUNTERS,
			      process_counters_add(&process->counters, message, process->pid,
						   process->rank));
		break;
	case EFA_TP_MPI_TABLE:
		reply_with_fd(client, EFA_TP_MPI_TABLE,
			      mpi_table_create(&process->mpi, process->pid));
		break;
	case EFA_TP_MPI_CALLERS:
		process_code_save_mappings(process->code);
		reply(client, EFA_TP_MPI_CALLERS, 0, -1);
		break;
	case EFA_TP_ERROR:
		flight_trigger(&loop->flight, REASON_ERROR);
		break;
	case EFA_TP_EXITING:
		process->has_called_exit = true;
		break;
	default:
		break;
	}
}

static void reply_to_join(const struct client *client, void *arg)
{
	struct event_loop *loop = arg;

	reply(client, EFA_TP_JOIN, processes_on_join(&loop->processes, client->pid, &client->join),
	      -1);
}

/* Returns whether the reply is deferred, and so the connection stays open. */
static bool handle_join(struct event_loop *loop, struct client *client,
			const struct efa_tp_message *message)
{
	client->join = (struct join_request){ message->pid, message->rank, message->value };
	client->role = CLIENT_JOINING;
	if (!loop->defers_joins)
		reply_to_join(client, loop);
	return loop->defers_joins;
}

/* Returns whether the wrapper's command will be recorded. */
static bool handle_hello(struct event_loop *loop, struct client *client,
			 const struct efa_tp_message *hello)
{
	/* The wrapper's command will need a descriptor too. */
	bool has_fds = fd_limit_can_keep(client->fd + 1);
	struct efa_tp_message message = { .type = EFA_TP_HELLO, .value = has_fds };

	text_copy(message.text, has_fds ? loop->recording->sessiond.lttng_home : FD_LIMIT_TOO_LOW);
	efa_tp_ipc_send(client->fd, &message, -1);
	if (has_fds)
		client->role = CLIENT_WRAPPER_RUNNING;
	else
		processes_report_untraced(&loop->processes, client->pid, hello->rank,
					  FD_LIMIT_TOO_LOW);
	return has_fds;
}

/* Returns whether the connection stays open. */
static bool handle_message(struct client *client, const struct efa_tp_message *message, void *arg)
{
	struct event_loop *loop = arg;

	if (message->type == EFA_TP_HELLO)
		return handle_hello(loop, client, message);
	if (message->type == EFA_TP_JOIN)
		return handle_join(loop, client, message);
	if (message->type == EFA_TP_LIVE_STATS) {
		reply_with_fd(client, EFA_TP_LIVE_STATS, stats_export(&loop->processes));
		return false;
	} else if (client->role == CLIENT_ONE_SHOT) {
		handle_process_message(loop, client, message);
		return false;
	} else if (message->type == EFA_TP_SIGNALLED) {
		flight_trigger(&loop->flight, REASON_SIGNAL);
		loop->hold_until = clock_now() + WRAPPER_HOLD_TIME;
		loop->has_abnormal_end = true;
	} else if (message->type == EFA_TP_ENDED) {
		loop->recording->emitter->record_status(message->pid, message->rank,
							message->value);
		client->role = CLIENT_WRAPPER_ENDED;
		client->wait_status = message->value;
		loop->has_abnormal_end |= message->value != 0;
	}
	return true;
}

static bool is_due(uint64_t *next, uint64_t period, uint64_t now)
{
	if (now < *next)
		return false;
	*next = now + period;
	return true;
}

static uint64_t next_deadline(const struct event_loop *loop)
{
	return MIN(MIN(loop->next_tick, loop->limit.next_check),
		   MIN(loop->window.change_at, loop->sampler.next_sample));
}

static void run_timers(struct event_loop *loop)
{
	uint64_t now = clock_now();

	if (now < next_deadline(loop))
		return;
	loop->next_tick = now + TICK_INTERVAL;
	window_tick(&loop->window, now);
	size_limit_check(&loop->limit);
	session_flush_metadata(&loop->recording->sessions.disk);
	ep_sampler_tick(&loop->sampler, now);
	stack_watch_tick(&loop->stacks, now);
	flight_tick(&loop->flight, now);
	if (is_due(&loop->next_hw_sample, HW_SAMPLE_INTERVAL, now))
		hw_counters_sample(&loop->hw_counters, false);
}

static void replace_session(struct event_loop *loop, struct ust_session *session)
{
	if (!session_replace_begin(&loop->processes, &loop->hw_counters, session) &&
	    !session_exists(session))
		loop->recording->node.result.flags |= RESULT_LTTNG_ENDED;
	session_replace_finish(loop->recording);
}

/*
 * The session on disk is checked first, so that the events about a terminated process do not go
 * into a buffer that the process has stalled.
 */
static void handle_terminations(struct event_loop *loop)
{
	struct process_list *processes = &loop->processes;
	struct recording *recording = loop->recording;
	bool is_joining = clients_find(loop->clients, CLIENT_JOINING);
	bool has_crashed, is_flight_stalled;

	stalled_buffers_on_termination(&loop->disk_stalls, processes);
	stalled_buffers_on_termination(&loop->flight_stalls, processes);
	if (stalled_buffers_check(&loop->disk_stalls, processes, &recording->sessions.disk,
				  is_joining))
		replace_session(loop, &recording->sessions.disk);
	size_limit_check(&loop->limit);
	for (const struct job_process *process = processes->first; process; process = process->next)
		if (process->state == PROCESS_TERMINATED)
			hw_counters_release(&loop->hw_counters, process->outer_pid);
	ep_sampler_write_final(&loop->sampler, false);
	stack_watch_note_progress(&loop->stacks);
	mpi_sampler_write_final(&loop->sampler.mpi, false);
	has_crashed = processes_release_terminated(processes);
	is_flight_stalled = stalled_buffers_check(&loop->flight_stalls, processes,
						  &recording->sessions.flight, is_joining);
	if (has_crashed || is_flight_stalled)
		flight_trigger(&loop->flight, REASON_CRASH);
	if (is_flight_stalled)
		replace_session(loop, &recording->sessions.flight);
}

/* One iteration of the loop. Returns whether a command is still running under a wrapper. */
static bool run_once(struct event_loop *loop, bool may_wait)
{
	uint64_t now = clock_now(), until = next_deadline(loop);
	struct client_list *clients = loop->clients;
	bool has_terminations;

	clients_wait(clients, loop->processes.epoll_fd,
		     may_wait && until > now ? (until - now) / MILLISECOND + 1 : 0);
	has_terminations = processes_mark_terminated(&loop->processes);
	loop->defers_joins = has_terminations || loop->disk_stalls.is_deferred ||
			     loop->flight_stalls.is_deferred;
	clients_read(clients, handle_message, loop);
	if (has_terminations || clients_find(clients, CLIENT_JOINING) ||
	    stalled_buffers_check_is_due(&loop->disk_stalls) ||
	    stalled_buffers_check_is_due(&loop->flight_stalls))
		handle_terminations(loop);
	clients_reply_to_joins(clients, reply_to_join, loop);
	for (size_t i = 0; i < clients->count; i++) {
		flight_on_command_end(&loop->flight, clients->items[i].wait_status);
		clients->items[i].wait_status = 0;
	}
	if (clients->wrapper_was_killed)
		flight_on_command_end(&loop->flight, SIGKILL);
	clients->wrapper_was_killed = false;
	run_timers(loop);
	flight_await_other_nodes(&loop->flight);
	return clients_find(clients, CLIENT_WRAPPER_RUNNING);
}

void event_loop_run(struct recording *recording, struct client_list *clients)
{
	struct event_loop loop = { .recording = recording,
				   .clients = clients,
				   .hw_counters.emitter = recording->emitter };

	processes_init(&loop.processes, recording);
	loop.stacks.processes = &loop.processes;
	loop.stacks.mpi_sampler = &loop.sampler.mpi;
	loop.flight = (struct flight_recorder){ .processes = &loop.processes,
						.hw_counters = &loop.hw_counters,
						.sampler = &loop.sampler,
						.limit = &loop.limit,
						.stacks = &loop.stacks };
	loop.limit_actions = (struct limit_actions){ .recording = recording,
						     .sampler = &loop.sampler,
						     .hw_counters = &loop.hw_counters,
						     .window = &loop.window };
	size_limit_start(&loop.limit, recording, &loop.limit_actions);
	ep_sampler_start(&loop.sampler, &loop.processes, clock_now());
	window_start(&loop.window, recording, clock_now());

	/* The second call reads what the last command's processes sent as they ended. */
	while (run_once(&loop, true) || run_once(&loop, false))
		if (clock_now() > loop.hold_until)
			clients_release_wrappers(clients, false);

	size_limit_check(&loop.limit);
	flight_serve_requests(&loop.flight);
	flight_save_at_end(&loop.flight);
	stack_watch_stop(&loop.stacks);
	ep_sampler_write_final(&loop.sampler, true);
	mpi_sampler_write_final(&loop.sampler.mpi, true);
	hw_counters_sample(&loop.hw_counters, true);
	recording_emit_clocks(recording, "end");
	recording->node.result.finished_recorders = 1;
	recording->node.result.surviving_processes =
		loop.has_abnormal_end ? 0 : processes_count_running(&loop.processes);
	recording_close(recording);
	clients_release_wrappers(clients, true);
}
