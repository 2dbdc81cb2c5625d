/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The plug-in's messages to the recorder. */

#include "core/recorder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "ipc/rank.h"

static char socket_name[sizeof(struct sockaddr_un)];

/* The pid that has joined. A forked child has another pid, and must join by itself. */
static _Atomic pid_t joined_pid;
/* The EFA_TP_JOINED_* bits of the recorder's reply, or 0 once a reply has timed out. */
static atomic_int join_flags;
static atomic_bool error_reported;

/* Reads the variable at load time, since the program may clear its environment later. */
__attribute__((constructor)) static void find_recorder(void)
{
	snprintf(socket_name, sizeof(socket_name), "%s",
		 secure_getenv(EFA_TP_RECORDER_VARIABLE) ?: "");
}

static bool send_message(struct efa_tp_message *message, bool wait_for_reply, int *fd)
{
	int saved_errno = errno;
	bool done = efa_tp_ipc_call(socket_name, message, wait_for_reply, fd);

	/* Give up after a timeout, so that a hung recorder delays the job only once. */
	if (!done && errno == ETIMEDOUT)
		join_flags = 0;
	errno = saved_errno;
	return done;
}

bool efa_tp_recorder_joined_with(int flags)
{
	return join_flags & flags && joined_pid == getpid();
}

void efa_tp_recorder_join(void)
{
	struct efa_tp_message message = { .type = EFA_TP_JOIN, .value = 1 };
	int saved_errno = errno;

	if (!*socket_name || joined_pid == getpid())
		return;
	message.rank = efa_tp_rank().rank;
	errno = saved_errno;
	join_flags = send_message(&message, true, NULL) ? message.value : 0;
	error_reported = false;
	joined_pid = getpid();
}

void efa_tp_recorder_report_domain(const struct efa_tp_domain_info *domain)
{
	struct efa_tp_message message = { .type = EFA_TP_DOMAIN };

	if (domain->software)
		message.value |= EFA_TP_DOMAIN_SOFTWARE;
	if (!efa_tracepoint_enabled(setup_process))
		message.value |= EFA_TP_DOMAIN_NO_SESSION;
	snprintf(message.name, sizeof(message.name), "%s", domain->provider);
	if (efa_tp_recorder_joined_with(EFA_TP_JOINED_RECORDED))
		send_message(&message, false, NULL);
}

void efa_tp_recorder_report_nic(const struct efa_tp_nic_info *nic)
{
	struct efa_tp_message message = { .type = EFA_TP_NIC };

	snprintf(message.name, sizeof(message.name), "%s", nic->name);
	snprintf(message.gid, sizeof(message.gid), "%s", nic->gid);
	snprintf(message.text, sizeof(message.text), "%s", nic->sysfs);
	if (efa_tp_recorder_joined_with(EFA_TP_JOINED_RECORDED))
		send_message(&message, true, NULL);
}

void efa_tp_recorder_report_data_path_direct(void)
{
	if (efa_tp_recorder_joined_with(EFA_TP_JOINED_RECORDED))
		send_message(&(struct efa_tp_message){ .type = EFA_TP_DATA_PATH_DIRECT }, false,
			     NULL);
}

void efa_tp_recorder_report_mpi_callers(void)
{
	if (efa_tp_recorder_joined_with(EFA_TP_JOINED_RECORDED))
		send_message(&(struct efa_tp_message){ .type = EFA_TP_MPI_CALLERS }, true, NULL);
}

void efa_tp_recorder_report_error(void)
{
	if (!error_reported && efa_tp_recorder_joined_with(EFA_TP_JOINED_FLIGHT) &&
	    !atomic_exchange(&error_reported, true))
		send_message(&(struct efa_tp_message){ .type = EFA_TP_ERROR }, false, NULL);
}

/*
 * The recorder is not this process's parent, so it needs this message to tell an exit from a crash.
 */
__attribute__((destructor)) static void report_exit(void)
{
	if (efa_tp_recorder_joined_with(EFA_TP_JOINED_RECORDED))
		send_message(&(struct efa_tp_message){ .type = EFA_TP_EXITING }, false, NULL);
}

/* The recorder creates and sizes the file, because RLIMIT_FSIZE could raise SIGXFSZ here. */
static int request_memory(struct efa_tp_message *message)
{
	int fd;

	return send_message(message, true, &fd) ? fd : -1;
}

int efa_tp_recorder_request_pending(void)
{
	return request_memory(&(struct efa_tp_message){ .type = EFA_TP_PENDING_TABLE });
}

int efa_tp_recorder_request_mpi(void)
{
	return request_memory(&(struct efa_tp_message){ .type = EFA_TP_MPI_TABLE });
}

int efa_tp_recorder_request_counters(uint32_t id, const struct efa_tp_domain_info *domain)
{
	struct efa_tp_message message = { .type = EFA_TP_COUNTERS, .value = id };

	snprintf(message.name, sizeof(message.name), "%s",
		 *domain->nic ? domain->nic : domain->name);
	snprintf(message.text, sizeof(message.text), "%s", program_invocation_short_name);
	return request_memory(&message);
}
