/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The job's processes on this node, from their first message until they end. */

#ifndef RECORD_DAEMON_RECORDING_PROCESSES_H
#define RECORD_DAEMON_RECORDING_PROCESSES_H

#include "record/daemon/recording/code_symbols.h"
#include "record/daemon/tables/ep_counters.h"
#include "record/daemon/tables/mpi_table.h"

/* For stacks/watch.c. */
struct stall_state {
	/* The latest process_progress(), and when it was first seen, in the trace's clock. */
	uint64_t progress, progress_time;
	/* The next stacks are due `delay` after `delay_start`, which is by clock_now(). */
	uint64_t delay, delay_start;
	/* Where the main thread was at the latest stacks, and at the latest check. */
	uint64_t taken_position, position;
	/* For how many checks it has been there, and how many stacks its moves have caused. */
	unsigned int settled_checks, moves;
	/* How many earlier stalls got stacks. */
	unsigned int ended_stalls;
	/* Stacks have been taken for a stall since its latest progress. */
	bool has_stalled;
	/* A snapshot waits for its stacks. */
	bool is_wanted;
};

struct job_process {
	struct job_process *next;
	/* The pid as the process and LTTng see it. */
	pid_t pid;
	/* The pid as the recorder sees it, which differs across a pid namespace. */
	pid_t outer_pid;
	int rank, pidfd;
	/* The process is in the sessions' pid trackers, and so is recorded. */
	bool is_tracked;
	/* It has loaded the plug-in. */
	bool has_plugin;
	/* It has opened a libfabric domain while LTTng was tracing it. */
	bool has_domain;
	/* It has sent EFA_TP_EXITING. */
	bool has_called_exit;
	/* It should be recorded but is not, and that has been reported. */
	bool is_reported_untraced;
	/* It has been admitted, and may not have connected to the session daemon yet. */
	bool is_loading;
	enum {
		PROCESS_ALIVE,
		/* Its pidfd has signalled the end, which is yet to be handled. */
		PROCESS_TERMINATED,
		/* The end has been handled. */
		PROCESS_RELEASED
	} state;
	/* Owned by `symbols` of the list. */
	struct process_code *code;
	struct pending_tables pending;
	struct process_counters counters;
	struct mpi_table mpi;
	/*
	 * For --stall: since when it has been waiting without a completion, by clock_now(); or 0.
	 */
	uint64_t waiting_since;
	/* For --stall: process_progress() at the latest check. */
	uint64_t checked_progress;
	/* How often process_progress() has found a new completion. */
	uint64_t completions_seen;
	struct stall_state watch;
};

struct process_list {
	struct recording *recording;
	/* Newest first. A released process stays only if it left operations pending. */
	struct job_process *first;
	/* How many recorded processes ended without exit(), and are no longer in the list. */
	unsigned int crashed_and_removed;
	struct code_symbols symbols;
	/* Readable when a process has terminated. */
	int epoll_fd;
};

/* The content of an EFA_TP_JOIN. */
struct join_request {
	/* As the process sees it. */
	int32_t pid;
	/* -1 if it is not known. */
	int32_t rank;
	/* The plug-in sent it, and not the library that --event preloads. */
	bool is_from_plugin;
};

void processes_init(struct process_list *processes, struct recording *recording);

/* Handles an EFA_TP_LOADING. Returns NULL if there are no descriptors for the process. */
struct job_process *processes_admit(struct process_list *processes, pid_t outer_pid, pid_t pid,
				    int rank);

/* Handles an EFA_TP_JOIN. Returns the EFA_TP_JOINED_* flags for the reply. */
int processes_on_join(struct process_list *processes, pid_t outer_pid,
		      const struct join_request *join);

/* Reports in the trace, and in the summary line, that a process cannot be recorded. */
void processes_report_untraced(struct process_list *processes, pid_t pid, int rank,
			       const char *reason);

#define FD_LIMIT_TOO_LOW "the limit on open files is too low (see `ulimit -Hn`)"

/* Returns NULL unless the process has been admitted and not yet released. */
struct job_process *processes_find(const struct process_list *processes, pid_t outer_pid);

/* Handles an EFA_TP_DOMAIN. */
void processes_on_domain(struct process_list *processes, struct job_process *process,
			 const struct efa_tp_message *domain);

/*
 * The first of two steps, between which a process's last messages can be read. Moves the processes
 * that have ended to PROCESS_TERMINATED, and returns whether there were any.
 */
bool processes_mark_terminated(struct process_list *processes);

/* The second step. Returns whether any of them was killed or crashed with a CQ open. */
bool processes_release_terminated(struct process_list *processes);

/* Returns a number that changes whenever the process has finished an operation. */
uint64_t process_progress(struct job_process *process);

/* Whether the process is alive, and not stopped by a signal or a debugger. */
bool process_is_responsive(const struct job_process *process);

/*
 * Whether a recorded process is stopped by a signal or a debugger. A change of session would then
 * make the session daemon, and so the recorder, wait 5 s for each such process.
 */
bool processes_any_stopped(const struct process_list *processes);

/* Returns how many of the processes that opened a domain are alive and not in exit(). */
unsigned int processes_count_running(const struct process_list *processes);

#endif /* RECORD_DAEMON_RECORDING_PROCESSES_H */
