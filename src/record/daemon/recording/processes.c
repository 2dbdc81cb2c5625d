/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps LTTng's pid tracker equal to the job's processes. LTTng does not follow children itself. */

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

/* The most released processes to keep. A job that runs for days may lose any number. */
#define RELEASED_MAX 1024

void processes_init(struct process_list *processes, struct recording *recording)
{
	*processes = (struct process_list){ .recording = recording,
					    .symbols.recording = recording,
					    .epoll_fd = epoll_create1(EPOLL_CLOEXEC) };
}

struct job_process *processes_find(const struct process_list *processes, pid_t outer_pid)
{
	struct job_process *process = processes->first;

	while (process && (process->outer_pid != outer_pid || process->state == PROCESS_RELEASED))
		process = process->next;
	return process;
}

static long count_loading(const struct process_list *processes)
{
	long count = 0;

	for (const struct job_process *process = processes->first; process; process = process->next)
		count += process->is_loading && process->state == PROCESS_ALIVE;
	return count;
}

/* Returns NULL if the recorder or the session daemon has no descriptors for the process. */
static struct job_process *add_process(struct process_list *processes, pid_t outer_pid, pid_t pid)
{
	bool has_fds = fd_limit_sessiond_can_accept(processes->recording->sessiond.pid,
						    count_loading(processes) + 1);
	int pidfd = pidfd_of(outer_pid);
	struct job_process *process;

	if (!has_fds || (pidfd < 0 ? errno == EMFILE : !fd_limit_can_keep(pidfd))) {
		if (pidfd >= 0)
			close(pidfd);
		return NULL;
	}
	process = memory_resize(NULL, 1, sizeof(*process));
	*process =
		(struct job_process){ .next = processes->first,
				      .pid = pid,
				      .outer_pid = outer_pid,
				      .pidfd = pidfd,
				      .code = process_code_add(&processes->symbols, pid, outer_pid),
				      .is_loading = true };
	epoll_ctl(processes->epoll_fd, EPOLL_CTL_ADD, process->pidfd,
		  &(struct epoll_event){ EPOLLIN | EPOLLONESHOT, { .ptr = process } });
	return processes->first = process;
}

void processes_report_untraced(struct process_list *processes, pid_t pid, int rank,
			       const char *reason)
{
	struct recording *recording = processes->recording;

	recording->node.result.untraced_processes++;
	text_copy(recording->node.result.untraced_reason, reason);
	recording->emitter->record_untraced(pid, rank, reason);
}

static void report_untraced_once(struct process_list *processes, struct job_process *process,
				 const char *reason)
{
	if (!process->is_reported_untraced)
		processes_report_untraced(processes, process->pid, process->rank, reason);
	process->is_reported_untraced = true;
}

struct job_process *processes_admit(struct process_list *processes, pid_t outer_pid, pid_t pid,
				    int rank)
{
	struct job_process *process =
		processes_find(processes, outer_pid) ?: add_process(processes, outer_pid, pid);

	if (!process && rank_list_has(processes->recording->config.settings.ranks, rank))
		processes_report_untraced(processes, pid, rank, FD_LIMIT_TOO_LOW);
	return process;
}

/* A process can join again after exec, with another rank. A launcher's child does so. */
int processes_on_join(struct process_list *processes, pid_t outer_pid,
		      const struct join_request *join)
{
	struct recording *recording = processes->recording;
	const struct record_settings *settings = &recording->config.settings;
	struct node_result *result = &recording->node.result;
	bool wanted = rank_list_has(settings->ranks, join->rank);
	struct job_process *process = processes_admit(processes, outer_pid, join->pid, join->rank);

	if (!process)
		return 0;
	process->is_loading = false;
	process->rank = join->rank;
	if (wanted && !process->is_tracked)
		process->is_tracked = recording_track_pid(recording, process->pid);
	else if (!wanted && process->is_tracked)
		recording_untrack_pid(recording, process->pid);
	if (wanted && !process->is_tracked)
		report_untraced_once(processes, process,
				     "LTTng's daemon did not add it to the session");
	process->is_tracked &= wanted;
	if (join->is_from_plugin && !process->has_plugin) {
		process->has_plugin = true;
		result->plugin_processes++;
		result->excluded_processes += !wanted;
	}
	if (!process->is_tracked)
		return 0;
	/* A full trace needs EFA_TP_JOINED_FLIGHT too: it gets a flight recorder at its limit. */
	return EFA_TP_JOINED_RECORDED |
	       (settings->flight ||
				(settings_have_ops(settings) && settings_have_counters(settings)) ?
			EFA_TP_JOINED_FLIGHT :
			0) |
	       (settings_have_counters(settings) ? EFA_TP_JOINED_COUNTED : 0);
}

void processes_on_domain(struct process_list *processes, struct job_process *process,
			 const struct efa_tp_message *domain)
{
	struct node_result *result = &processes->recording->node.result;

	if (domain->value & EFA_TP_DOMAIN_NO_SESSION) {
		report_untraced_once(
			processes, process,
			"LTTng's session did not reach it, as when `ulimit -n` is too low");
	} else {
		result->traced_processes += !process->has_domain;
		process->has_domain = true;
	}
	if (domain->value & EFA_TP_DOMAIN_SOFTWARE)
		result->flags |= RESULT_USED_SOFT_DEVICE;
	if (!strcmp(domain->name, "efa"))
		result->flags |= RESULT_USED_EFA;
	else
		text_copy(result->other_provider, domain->name);
}

bool processes_mark_terminated(struct process_list *processes)
{
	struct epoll_event event;
	bool is_any = false;

	while (epoll_wait(processes->epoll_fd, &event, 1, 0) > 0) {
		((struct job_process *)event.data.ptr)->state = PROCESS_TERMINATED;
		is_any = true;
	}
	return is_any;
}

/* Processes in different pid namespaces can have the same pid. */
static bool is_pid_in_use(const struct process_list *processes, pid_t pid)
{
	for (const struct job_process *process = processes->first; process; process = process->next)
		if (process->pid == pid && process->is_tracked && process->state == PROCESS_ALIVE)
			return true;
	return false;
}

/* Returns whether the process ended without exit() while it had a CQ open. */
static bool release_process(const struct process_list *processes, struct job_process *process)
{
	struct recording *recording = processes->recording;
	bool crashed;

	/* The pid may be reused by another job. */
	if (process->is_tracked && !is_pid_in_use(processes, process->pid))
		recording_untrack_pid(recording, process->pid);
	if (process->has_domain)
		recording->emitter->record_exit(process->pid, process->rank,
						process->has_called_exit);
	close(process->pidfd);
	process->state = PROCESS_RELEASED;
	pending_tables_release(&process->pending, false);
	crashed = process->pending.count && !process->has_called_exit;
	pending_tables_release(&process->pending, !pending_tables_have_ops(&process->pending));
	return crashed;
}

bool processes_release_terminated(struct process_list *processes)
{
	unsigned int released = 0;
	bool crashed = false;

	for (struct job_process **link = &processes->first, *process; (process = *link);) {
		if (process->state == PROCESS_TERMINATED)
			crashed |= release_process(processes, process);
		if (process->state == PROCESS_RELEASED &&
		    (!process->pending.count || ++released > RELEASED_MAX)) {
			*link = process->next;
			processes->crashed_and_removed += process->is_tracked &&
							  process->has_domain &&
							  !process->has_called_exit;
			pending_tables_release(&process->pending, true);
			process_code_end(process->code);
			free(process);
		} else {
			link = &process->next;
		}
	}
	return crashed;
}

uint64_t process_progress(struct job_process *process)
{
	process->completions_seen += pending_tables_saw_completion(&process->pending);
	return process->completions_seen + mpi_table_progress(&process->mpi);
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

/* Polls the pidfd too, since the process may have died after processes_mark_terminated(). */
bool process_is_responsive(const struct job_process *process)
{
	return process->state == PROCESS_ALIVE && !is_stopped(process->outer_pid) &&
	       !poll(&(struct pollfd){ .fd = process->pidfd, .events = POLLIN }, 1, 0);
}

bool processes_any_stopped(const struct process_list *processes)
{
	for (const struct job_process *process = processes->first; process; process = process->next)
		if (process->is_tracked && process->state == PROCESS_ALIVE &&
		    is_stopped(process->outer_pid))
			return true;
	return false;
}

unsigned int processes_count_running(const struct process_list *processes)
{
	unsigned int count = 0;

	for (const struct job_process *process = processes->first; process; process = process->next)
		count += process->has_domain && !process->has_called_exit &&
			 process->state == PROCESS_ALIVE;
	return count;
}
