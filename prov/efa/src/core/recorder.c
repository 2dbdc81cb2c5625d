/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The plug-in's messages to the recorder. */

#include "core/recorder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "ipc/rank.h"

static char recorder[sizeof(struct sockaddr_un)];

/* The pid that has joined, and the recorder's answer: 0 once it has stopped answering. */
static _Atomic pid_t joined;
static atomic_int role;
static atomic_bool failed;

/* The program may clear its environment later. */
__attribute__((constructor)) static void find_recorder(void)
{
	snprintf(recorder, sizeof(recorder), "%s", secure_getenv(EFA_TP_RECORDER_VARIABLE) ?: "");
}

static bool call(struct efa_tp_message *message, bool answered, int *fd)
{
	int saved_errno = errno;
	bool done = efa_tp_ipc_call(recorder, message, answered, fd);

	/* A recorder that hangs holds the job up only once. */
	if (!done && errno == ETIMEDOUT)
		role = 0;
	errno = saved_errno;
	return done;
}

bool efa_tp_recorder_has_role(int wanted)
{
	return role & wanted && joined == getpid();
}

void efa_tp_recorder_join(void)
{
	struct efa_tp_message message = { .type = EFA_TP_JOIN, .value = 1 };
	int saved_errno = errno;

	if (!*recorder || joined == getpid())
		return;
	message.rank = efa_tp_rank().rank;
	errno = saved_errno;
	role = call(&message, true, NULL) ? message.value : 0;
	failed = false;
	joined = getpid();
}

void efa_tp_recorder_domain(const struct efa_tp_domain_info *domain)
{
	struct efa_tp_message message = { .type = EFA_TP_DOMAIN };

	if (domain->software)
		message.value |= EFA_TP_DOMAIN_SOFTWARE;
	if (!efa_tracepoint_enabled(setup_process))
		message.value |= EFA_TP_DOMAIN_NO_SESSION;
	snprintf(message.name, sizeof(message.name), "%s", domain->provider);
	if (efa_tp_recorder_has_role(EFA_TP_JOINED_RECORDED))
		call(&message, false, NULL);
}

void efa_tp_recorder_card(const struct efa_tp_card_info *card)
{
	struct efa_tp_message message = { .type = EFA_TP_NIC };

	snprintf(message.name, sizeof(message.name), "%s", card->name);
	snprintf(message.gid, sizeof(message.gid), "%s", card->gid);
	snprintf(message.text, sizeof(message.text), "%s", card->sysfs);
	if (efa_tp_recorder_has_role(EFA_TP_JOINED_RECORDED))
		call(&message, true, NULL);
}

void efa_tp_recorder_packets_hidden(void)
{
	if (efa_tp_recorder_has_role(EFA_TP_JOINED_RECORDED))
		call(&(struct efa_tp_message){ .type = EFA_TP_DATA_PATH_DIRECT }, false, NULL);
}

void efa_tp_recorder_error(void)
{
	if (!failed && efa_tp_recorder_has_role(EFA_TP_JOINED_FLIGHT) &&
	    !atomic_exchange(&failed, true))
		call(&(struct efa_tp_message){ .type = EFA_TP_ERROR }, false, NULL);
}

/* The recorder is not the parent, so this is how it tells an exit from a crash. */
__attribute__((destructor)) static void leave(void)
{
	if (efa_tp_recorder_has_role(EFA_TP_JOINED_RECORDED))
		call(&(struct efa_tp_message){ .type = EFA_TP_EXITING }, false, NULL);
}

/* The recorder sizes the file: here, a limit on file sizes would raise a signal. */
static int ask_for_memory(struct efa_tp_message *message)
{
	int fd;

	return call(message, true, &fd) ? fd : -1;
}

int efa_tp_recorder_table(void)
{
	return ask_for_memory(&(struct efa_tp_message){ .type = EFA_TP_PENDING_TABLE });
}

int efa_tp_recorder_tally(uint32_t id, const struct efa_tp_domain_info *domain)
{
	struct efa_tp_message message = { .type = EFA_TP_COUNTERS, .value = id };

	snprintf(message.name, sizeof(message.name), "%s",
		 *domain->nic ? domain->nic : domain->name);
	snprintf(message.text, sizeof(message.text), "%s", program_invocation_short_name);
	return ask_for_memory(&message);
}
