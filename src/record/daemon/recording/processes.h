/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The job's processes on this node, from when they announce themselves. */

#ifndef RECORD_DAEMON_RECORDING_PROCESSES_H
#define RECORD_DAEMON_RECORDING_PROCESSES_H

#include "record/daemon/clients.h"
#include "record/daemon/recording/lifecycle.h"
#include "record/daemon/tables/ep_counters.h"

struct process {
	struct process *next;
	/* As it sees itself, and as we see it: they differ across a pid namespace. */
	pid_t pid, outer_pid;
	int rank, pidfd;
	/* It is in the session; has loaded the plug-in; has opened a domain; is in exit(). */
	bool recorded, loaded, traced, leaving;
	/* It should be recorded and is not, which has been noted. */
	bool untraced;
	/* It has been admitted, and may not have connected to LTTng's daemon yet. */
	bool is_loading;
	enum {
		PROCESS_ALIVE,
		PROCESS_ENDING,
		PROCESS_DEAD
	} state;
	struct tables tables;
	struct tallies tallies;
	/* Since when it has had operations pending and none finishing, or 0. */
	uint64_t waiting_since;
};

struct processes {
	struct recording *recording;
	/* Newest first. The dead stay only if they left operations pending. */
	struct process *first;
	/* Recorded ones that ended without exit(), and are no longer in that list. */
	unsigned int crashed_and_gone;
	/* Readable when one has ended. */
	int exits;
};

void processes_init(struct processes *processes, struct recording *recording);

/* Deals with an EFA_TP_LOADING, and returns NULL unless the process may go on. */
struct process *processes_admit(struct processes *processes, pid_t outer_pid, pid_t pid, int rank);

/* Deals with an EFA_TP_JOIN, and returns the value of its answer. */
int processes_join(struct processes *processes, pid_t outer_pid, const struct join *join);

/* Says in the trace, and in the last line, that a process cannot be recorded. */
void processes_note_untraced(struct processes *processes, pid_t pid, int rank, const char *reason);

#define TOO_FEW_FILES "the limit on open files is too low (see `ulimit -Hn`)"

/* Returns NULL unless it has joined. */
struct process *processes_find(const struct processes *processes, pid_t outer_pid);

/* Deals with an EFA_TP_DOMAIN. */
void processes_opened(struct processes *processes, struct process *process,
		      const struct efa_tp_message *domain);

/*
 * Ends are taken in two steps, so that a process's last messages can be read in between.
 * The first returns whether there is any, and the second whether one was killed, or crashed,
 * with a queue open.
 */
bool processes_notice_ends(struct processes *processes);
bool processes_settle_ends(struct processes *processes);

/* Whether it is alive, and not halted by a signal or a debugger. */
bool process_can_answer(const struct process *process);

/*
 * Whether one that is recorded is halted by a signal or a debugger. A change of session would then
 * have LTTng's daemon, and so the recorder, wait 5 s for each such process.
 */
bool processes_any_stopped(const struct processes *processes);

/* How many of those that opened a domain are alive. */
unsigned int processes_running(const struct processes *processes);

#endif /* RECORD_DAEMON_RECORDING_PROCESSES_H */
