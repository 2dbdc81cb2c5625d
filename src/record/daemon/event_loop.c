/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One loop, in one thread: messages, the ends of processes, and the passing of time. */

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

#define TICK (100 * MILLISECOND)
/* Each reading is a command to the NIC. */
#define SAMPLE SECOND

/*
 * mpirun follows SIGTERM with SIGKILL as soon as one rank is gone. If all wrappers
 * leave together, the last line is printed before that.
 */
#define HOLD (2 * SECOND)

struct keeper {
	struct recording *recording;
	struct clients *clients;
	struct processes processes;
	struct counters counters;
	struct counting counting;
	struct window window;
	struct limit limit;
	struct flight flight;
	struct stalls disk_stalls, flight_stalls;
	/* Processes must wait to join, until the ends of others have been dealt with. */
	bool holds_joins;
	bool told_of_hidden;
	uint64_t next_tick, next_sample;
	/* Ranks that have ended wait for the others until then. */
	uint64_t hold_until;
	/* A command has failed, or been told to end. */
	bool troubled;
};

static void answer(const struct client *client, uint32_t type, int value, int fd)
{
	efa_tp_ipc_send(client->link, &(struct efa_tp_message){ .type = type, .value = value }, fd);
}

static void give(const struct client *client, uint32_t type, int fd)
{
	answer(client, type, 0, fd);
	if (fd >= 0)
		close(fd);
}

/* Only a wrapper has the job's stderr. */
static void tell_of_hidden(struct keeper *keeper)
{
	const struct client *wrapper = clients_find(keeper->clients, CLIENT_RUNNING) ?:
					       clients_find(keeper->clients, CLIENT_ENDED);

	if (!wrapper || keeper->told_of_hidden ||
	    !settings_have_packets(&keeper->recording->order.settings))
		return;
	answer(wrapper, EFA_TP_DATA_PATH_DIRECT, 0, -1);
	keeper->told_of_hidden = true;
}

static void hear_process(struct keeper *keeper, const struct client *client,
			 const struct efa_tp_message *message)
{
	struct process *process = processes_find(&keeper->processes, client->pid);

	if (message->type == EFA_TP_LOADING)
		answer(client, EFA_TP_LOADING,
		       !processes_admit(&keeper->processes, client->pid, message->pid,
					message->rank),
		       -1);
	if (!process)
		return;
	switch (message->type) {
	case EFA_TP_DOMAIN:
		processes_opened(&keeper->processes, process, message);
		break;
	case EFA_TP_NIC:
		counters_add_card(&keeper->counters, message, process->outer_pid);
		answer(client, EFA_TP_NIC, 0, -1);
		break;
	case EFA_TP_DATA_PATH_DIRECT:
		tell_of_hidden(keeper);
		break;
	case EFA_TP_PENDING_TABLE:
		give(client, EFA_TP_PENDING_TABLE, tables_add(&process->tables));
		break;
	case EFA_TP_COUNTERS:
		give(client, EFA_TP_COUNTERS,
		     tallies_add(&process->tallies, message, process->pid, process->rank));
		break;
	case EFA_TP_ERROR:
		flight_alarm(&keeper->flight, REASON_ERROR);
		break;
	case EFA_TP_EXITING:
		process->leaving = true;
		break;
	default:
		break;
	}
}

static void admit(const struct client *client, void *arg)
{
	struct keeper *keeper = arg;

	answer(client, EFA_TP_JOIN, processes_join(&keeper->processes, client->pid, &client->join),
	       -1);
}

/* Returns whether the answer is put off. */
static bool hear_join(struct keeper *keeper, struct client *client,
		      const struct efa_tp_message *message)
{
	client->join = (struct join){ message->pid, message->rank, message->value };
	client->role = CLIENT_JOINING;
	if (!keeper->holds_joins)
		admit(client, keeper);
	return keeper->holds_joins;
}

/* Returns whether the wrapper's command will be recorded. */
static bool welcome(struct keeper *keeper, struct client *client,
		    const struct efa_tp_message *hello)
{
	/* Its command needs a descriptor too. */
	bool has_room = descriptors_can_keep(client->link + 1);
	struct efa_tp_message message = { .type = EFA_TP_HELLO, .value = has_room };

	text_copy(message.text, has_room ? keeper->recording->daemon.home : TOO_FEW_FILES);
	efa_tp_ipc_send(client->link, &message, -1);
	if (has_room)
		client->role = CLIENT_RUNNING;
	else
		processes_note_untraced(&keeper->processes, client->pid, hello->rank,
					TOO_FEW_FILES);
	return has_room;
}

static bool hear(struct client *client, const struct efa_tp_message *message, void *arg)
{
	struct keeper *keeper = arg;

	if (message->type == EFA_TP_HELLO)
		return welcome(keeper, client, message);
	if (message->type == EFA_TP_JOIN)
		return hear_join(keeper, client, message);
	if (message->type == EFA_TP_LIVE_STATS) {
		give(client, EFA_TP_LIVE_STATS, gauges_read(&keeper->processes));
		return false;
	} else if (client->role == CLIENT_CALLER) {
		hear_process(keeper, client, message);
		return false;
	} else if (message->type == EFA_TP_SIGNALLED) {
		flight_alarm(&keeper->flight, REASON_SIGNAL);
		keeper->hold_until = clock_now() + HOLD;
		keeper->troubled = true;
	} else if (message->type == EFA_TP_ENDED) {
		keeper->recording->notes->status(message->pid, message->rank, message->value);
		client->role = CLIENT_ENDED;
		client->status = message->value;
		keeper->troubled |= message->value != 0;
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

static uint64_t next_duty(const struct keeper *keeper)
{
	return MIN(MIN(keeper->next_tick, keeper->limit.next_check),
		   MIN(keeper->window.change_at, keeper->counting.next_reading));
}

static void keep_time(struct keeper *keeper)
{
	uint64_t now = clock_now();

	if (now < next_duty(keeper))
		return;
	keeper->next_tick = now + TICK;
	window_tick(&keeper->window, now);
	limit_check(&keeper->limit);
	session_flush_metadata(&keeper->recording->disk);
	counting_tick(&keeper->counting, now);
	flight_tick(&keeper->flight, now);
	if (is_due(&keeper->next_sample, SAMPLE, now))
		counters_sample(&keeper->counters, false);
}

static void replace(struct keeper *keeper, struct session *session)
{
	if (!replacement_start(&keeper->processes, &keeper->counters, session) &&
	    !session_exists(session))
		keeper->recording->node.outcome.saw |= SAW_LTTNG_END;
	replacement_finish(keeper->recording);
}

/* What is noted about the end of a process must not go into a buffer that it has stalled. */
static void settle_ends(struct keeper *keeper)
{
	struct processes *processes = &keeper->processes;
	struct recording *recording = keeper->recording;
	bool is_joining = clients_find(keeper->clients, CLIENT_JOINING);
	bool has_crashed, is_flight_stalled;

	stalls_suspect(&keeper->disk_stalls, processes);
	stalls_suspect(&keeper->flight_stalls, processes);
	if (stalls_find(&keeper->disk_stalls, processes, &recording->disk, is_joining))
		replace(keeper, &recording->disk);
	limit_check(&keeper->limit);
	for (const struct process *process = processes->first; process; process = process->next)
		if (process->state == PROCESS_ENDING)
			counters_release(&keeper->counters, process->outer_pid);
	counting_see_out(&keeper->counting, false);
	has_crashed = processes_settle_ends(processes);
	is_flight_stalled =
		stalls_find(&keeper->flight_stalls, processes, &recording->flight, is_joining);
	if (has_crashed || is_flight_stalled)
		flight_alarm(&keeper->flight, REASON_CRASH);
	if (is_flight_stalled)
		replace(keeper, &recording->flight);
}

/* Returns whether a command is still running under a wrapper. */
static bool take_round(struct keeper *keeper, bool may_wait)
{
	uint64_t now = clock_now(), until = next_duty(keeper);
	struct clients *clients = keeper->clients;
	bool has_ends;

	clients_wait(clients, keeper->processes.exits,
		     may_wait && until > now ? (until - now) / MILLISECOND + 1 : 0);
	has_ends = processes_notice_ends(&keeper->processes);
	keeper->holds_joins =
		has_ends || keeper->disk_stalls.is_put_off || keeper->flight_stalls.is_put_off;
	clients_read(clients, hear, keeper);
	if (has_ends || clients_find(clients, CLIENT_JOINING) ||
	    stalls_are_open(&keeper->disk_stalls) || stalls_are_open(&keeper->flight_stalls))
		settle_ends(keeper);
	clients_admit(clients, admit, keeper);
	for (size_t i = 0; i < clients->count; i++) {
		flight_command_ended(&keeper->flight, clients->each[i].status);
		clients->each[i].status = 0;
	}
	if (clients->lost_wrapper)
		flight_command_ended(&keeper->flight, SIGKILL);
	clients->lost_wrapper = false;
	keep_time(keeper);
	flight_await_others(&keeper->flight);
	return clients_find(clients, CLIENT_RUNNING);
}

void keeper_run(struct recording *recording, struct clients *clients)
{
	struct keeper keeper = { .recording = recording,
				 .clients = clients,
				 .counters.notes = recording->notes };

	processes_init(&keeper.processes, recording);
	keeper.flight = (struct flight){ .processes = &keeper.processes,
					 .counters = &keeper.counters,
					 .counting = &keeper.counting,
					 .limit = &keeper.limit };
	keeper.limit = (struct limit){ .recording = recording,
				       .counting = &keeper.counting,
				       .counters = &keeper.counters,
				       .window = &keeper.window };
	limit_start(&keeper.limit);
	counting_start(&keeper.counting, &keeper.processes, clock_now());
	window_start(&keeper.window, recording, clock_now());

	/* The second round takes what the last command's processes said as they ended. */
	while (take_round(&keeper, true) || take_round(&keeper, false))
		if (clock_now() > keeper.hold_until)
			clients_dismiss(clients, false);

	limit_check(&keeper.limit);
	flight_serve_requests(&keeper.flight);
	flight_end(&keeper.flight);
	counting_see_out(&keeper.counting, true);
	counters_sample(&keeper.counters, true);
	recording_note_clocks(recording, "end");
	recording->node.outcome.finished = 1;
	recording->node.outcome.running =
		keeper.troubled ? 0 : processes_running(&keeper.processes);
	recording_close(recording);
	clients_dismiss(clients, true);
}
