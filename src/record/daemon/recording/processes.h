/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The job's processes on this node, from when they announce themselves. */

#ifndef RECORD_DAEMON_RECORDING_PROCESSES_H
#define RECORD_DAEMON_RECORDING_PROCESSES_H

#include "record/daemon/recording/lifecycle.h"
#include "record/daemon/tables/ep_counters.h"

struct job_process {
	struct job_process *next;
	/* As it sees itself, and as we see it: they differ across a pid namespace. */
	pid_t pid, outer_pid;
	int rank, pidfd;
	/* It is in the session; has loaded the plug-in; has opened a domain; is in exit(). */
	bool is_tracked, has_plugin, has_domain, has_called_exit;
	/* It should be recorded and is not, which has been noted. */
	bool is_reported_untraced;
	/* It has been admitted, and may not have connected to LTTng's daemon yet. */
	bool is_loading;
	enum {
		PROCESS_ALIVE,
		PROCESS_TERMINATED,
		PROCESS_RELEASED
	} state;
	struct pending_tables pending;
	struct process_counters counters;
	/* Since when it has had operations pending and none finishing, or 0. */
	uint64_t waiting_since;
};

struct process_list {
	struct recording *recording;
	/* Newest first. The dead stay only if they left operations pending. */
	struct job_process *first;
	/* Recorded ones that ended without exit(), and are no longer in that list. */
	unsigned int crashed_and_removed;
	/* Readable when one has ended. */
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

/* Deals with an EFA_TP_LOADING, and returns NULL unless the process may go on. */
struct job_process *processes_admit(struct process_list *processes, pid_t outer_pid, pid_t pid,
				    int rank);

/* Deals with an EFA_TP_JOIN, and returns the value of its answer. */
int processes_on_join(struct process_list *processes, pid_t outer_pid,
		      const struct join_request *join);

/* Says in the trace, and in the last line, that a process cannot be recorded. */
void processes_report_untraced(struct process_list *processes, pid_t pid, int rank,
			       const char *reason);

#define FD_LIMIT_TOO_LOW "the limit on open files is too low (see `ulimit -Hn`)"

/* Returns NULL unless it has joined. */
struct job_process *processes_find(const struct process_list *processes, pid_t outer_pid);

/* Deals with an EFA_TP_DOMAIN. */
void processes_on_domain(struct process_list *processes, struct job_process *process,
			 const struct efa_tp_message *domain);

/*
 * Ends are taken in two steps, so that a process's last messages can be read in between.
 * The first returns whether there is any, and the second whether one was killed, or crashed,
 * with a queue open.
 */
bool processes_mark_terminated(struct process_list *processes);
bool processes_release_terminated(struct process_list *processes);

/* Whether it is alive, and not halted by a signal or a debugger. */
bool process_is_responsive(const struct job_process *process);

/*
 * Whether one that is recorded is halted by a signal or a debugger. A change of session would then
 * have LTTng's daemon, and so the recorder, wait 5 s for each such process.
 */
bool processes_any_stopped(const struct process_list *processes);

/* How many of those that opened a domain are alive. */
unsigned int processes_count_running(const struct process_list *processes);

#endif /* RECORD_DAEMON_RECORDING_PROCESSES_H */
