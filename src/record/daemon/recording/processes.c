/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps LTTng's pid tracker equal to the job, since it does not follow children itself. */

#include "config.h"

#include "record/daemon/recording/processes.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

#include "base/pidfd.h"
#include "record/daemon/recording/fd_limit.h"
#include "record/daemon/recording/recording_sessions.h"
#include "record/protocol/rank_list.h"

/* A job that runs for days may start and lose any number. */
#define DEAD_MAX 1024

void processes_init(struct processes *processes, struct recording *recording)
{
	*processes =
		(struct processes){ .recording = recording, .exits = epoll_create1(EPOLL_CLOEXEC) };
}

struct process *processes_find(const struct processes *processes, pid_t outer_pid)
{
	struct process *process = processes->first;

	while (process && (process->outer_pid != outer_pid || process->state == PROCESS_DEAD))
		process = process->next;
	return process;
}

static long count_loading(const struct processes *processes)
{
	long count = 0;

	for (const struct process *process = processes->first; process; process = process->next)
		count += process->is_loading && process->state == PROCESS_ALIVE;
	return count;
}

/* Returns NULL if we, or the daemon, have no descriptors for it. */
static struct process *add(struct processes *processes, pid_t outer_pid, pid_t pid)
{
	bool has_room = descriptors_daemon_can_take(processes->recording->daemon.pid,
						    count_loading(processes) + 1);
	int pidfd = pidfd_of(outer_pid);
	struct process *process;

	if (!has_room || (pidfd < 0 ? errno == EMFILE : !descriptors_can_keep(pidfd))) {
		if (pidfd >= 0)
			close(pidfd);
		return NULL;
	}
	process = memory_resize(NULL, 1, sizeof(*process));
	*process = (struct process){ .next = processes->first,
				     .pid = pid,
				     .outer_pid = outer_pid,
				     .pidfd = pidfd,
				     .is_loading = true };
	epoll_ctl(processes->exits, EPOLL_CTL_ADD, process->pidfd,
		  &(struct epoll_event){ EPOLLIN | EPOLLONESHOT, { .ptr = process } });
	return processes->first = process;
}

void processes_note_untraced(struct processes *processes, pid_t pid, int rank, const char *reason)
{
	struct recording *recording = processes->recording;

	recording->node.outcome.untraced++;
	text_copy(recording->node.outcome.why_untraced, reason);
	recording->notes->untraced(pid, rank, reason);
}

static void note_once(struct processes *processes, struct process *process, const char *reason)
{
	if (!process->untraced)
		processes_note_untraced(processes, process->pid, process->rank, reason);
	process->untraced = true;
}

struct process *processes_admit(struct processes *processes, pid_t outer_pid, pid_t pid, int rank)
{
	struct process *process =
		processes_find(processes, outer_pid) ?: add(processes, outer_pid, pid);

	if (!process && ranks_have(processes->recording->order.settings.ranks, rank))
		processes_note_untraced(processes, pid, rank, TOO_FEW_FILES);
	return process;
}

/* A process can join again after exec, and then have another rank: a launcher's child does. */
int processes_join(struct processes *processes, pid_t outer_pid, const struct join *join)
{
	struct recording *recording = processes->recording;
	const struct settings *settings = &recording->order.settings;
	struct outcome *outcome = &recording->node.outcome;
	bool wanted = ranks_have(settings->ranks, join->rank);
	struct process *process = processes_admit(processes, outer_pid, join->pid, join->rank);

	if (!process)
		return 0;
	process->is_loading = false;
	process->rank = join->rank;
	if (wanted && !process->recorded)
		process->recorded = sessions_track(recording, process->pid);
	else if (!wanted && process->recorded)
		sessions_untrack(recording, process->pid);
	if (wanted && !process->recorded)
		note_once(processes, process, "LTTng's daemon did not add it to the session");
	process->recorded &= wanted;
	if (join->is_loaded && !process->loaded) {
		process->loaded = true;
		outcome->loaded++;
		outcome->left_out += !wanted;
	}
	if (!process->recorded)
		return 0;
	/* At its size limit, a full trace becomes a flight recorder. */
	return EFA_TP_JOINED_RECORDED |
	       (settings->flight ||
				(settings_have_ops(settings) && settings_have_counters(settings)) ?
			EFA_TP_JOINED_FLIGHT :
			0) |
	       (settings_have_counters(settings) ? EFA_TP_JOINED_COUNTED : 0);
}

void processes_opened(struct processes *processes, struct process *process,
		      const struct efa_tp_message *domain)
{
	struct outcome *outcome = &processes->recording->node.outcome;

	if (domain->value & EFA_TP_DOMAIN_NO_SESSION) {
		note_once(processes, process,
			  "LTTng's session did not reach it, as when `ulimit -n` is too low");
	} else {
		outcome->traced += !process->traced;
		process->traced = true;
	}
	if (domain->value & EFA_TP_DOMAIN_SOFTWARE)
		outcome->saw |= SAW_SOFTWARE;
	if (!strcmp(domain->name, "efa"))
		outcome->saw |= SAW_EFA;
	else
		text_copy(outcome->provider, domain->name);
}

bool processes_notice_ends(struct processes *processes)
{
	struct epoll_event event;
	bool is_any = false;

	while (epoll_wait(processes->exits, &event, 1, 0) > 0) {
		((struct process *)event.data.ptr)->state = PROCESS_ENDING;
		is_any = true;
	}
	return is_any;
}

/* Processes in different pid namespaces can have the same. */
static bool is_in_use(const struct processes *processes, pid_t pid)
{
	for (const struct process *process = processes->first; process; process = process->next)
		if (process->pid == pid && process->recorded && process->state == PROCESS_ALIVE)
			return true;
	return false;
}

/* Returns whether it crashed. */
static bool bury(const struct processes *processes, struct process *process)
{
	struct recording *recording = processes->recording;
	bool crashed;

	/* Its pid may go to another job. */
	if (process->recorded && !is_in_use(processes, process->pid))
		sessions_untrack(recording, process->pid);
	if (process->traced)
		recording->notes->exit(process->pid, process->rank, process->leaving);
	close(process->pidfd);
	process->state = PROCESS_DEAD;
	tables_release(&process->tables, false);
	crashed = process->tables.count && !process->leaving;
	tables_release(&process->tables, !tables_any_pending(&process->tables));
	return crashed;
}

bool processes_settle_ends(struct processes *processes)
{
	unsigned int dead = 0;
	bool crashed = false;

	for (struct process **link = &processes->first, *process; (process = *link);) {
		if (process->state == PROCESS_ENDING)
			crashed |= bury(processes, process);
		if (process->state == PROCESS_DEAD &&
		    (!process->tables.count || ++dead > DEAD_MAX)) {
			*link = process->next;
			processes->crashed_and_gone +=
				process->recorded && process->traced && !process->leaving;
			tables_release(&process->tables, true);
			free(process);
		} else {
			link = &process->next;
		}
	}
	return crashed;
}

static bool is_stopped(pid_t pid)
{
	char *path = text_format("/proc/%d/status", pid);
	FILE *status = fopen(path, "re");
	char line[256], state = 0;

	free(path);
	if (!status)
		return false;
	while (fgets(line, sizeof(line), status) && sscanf(line, "State: %c", &state) != 1)
		;
	fclose(status);
	return state == 'T' || state == 't';
}

/* It may have died since the ends were last noticed. */
bool process_can_answer(const struct process *process)
{
	return process->state == PROCESS_ALIVE && !is_stopped(process->outer_pid) &&
	       !poll(&(struct pollfd){ .fd = process->pidfd, .events = POLLIN }, 1, 0);
}

bool processes_any_stopped(const struct processes *processes)
{
	for (const struct process *process = processes->first; process; process = process->next)
		if (process->recorded && process->state == PROCESS_ALIVE &&
		    is_stopped(process->outer_pid))
			return true;
	return false;
}

unsigned int processes_running(const struct processes *processes)
{
	unsigned int count = 0;

	for (const struct process *process = processes->first; process; process = process->next)
		count += process->traced && !process->leaving && process->state == PROCESS_ALIVE;
	return count;
}
