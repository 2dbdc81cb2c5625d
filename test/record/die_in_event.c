/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Dies inside an event: after LTTng has reserved space for the event, and before it is committed.
 */

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "die_in_event.h"

static void die(int signal)
{
	(void)signal;
	kill(getpid(), SIGKILL);
}

int main(void)
{
	const char *unreadable = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	signal(SIGSEGV, die);
	lttng_ust_tracepoint(die_in_event, bytes, "the last before the end.");
	lttng_ust_tracepoint(die_in_event, bytes, unreadable);
	return 0;
}
