/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * libefa_join.so, which `efa-trace record --event` preloads to add each process to the session as
 * it starts. Events of other tracepoint providers can fire before libfabric loads the plug-in, or
 * in a process that never loads it.
 */

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "ipc/message.h"
#include "ipc/rank.h"

static char socket_name[sizeof(struct sockaddr_un)];
static int rank;

static void join(void)
{
	struct efa_tp_message message = { .type = EFA_TP_JOIN, .rank = rank };
	int saved_errno = errno;

	if (*socket_name && !efa_tp_ipc_call(socket_name, &message, true, NULL))
		*socket_name = '\0';
	errno = saved_errno;
}

__attribute__((constructor)) static void init(void)
{
	snprintf(socket_name, sizeof(socket_name), "%s",
		 secure_getenv(EFA_TP_RECORDER_VARIABLE) ?: "");
	rank = efa_tp_rank().rank;
	join();
	/* Under liblttng-ust-fork, LTTng sees a child as a new process, which must join too. */
	pthread_atfork(NULL, NULL, join);
}
