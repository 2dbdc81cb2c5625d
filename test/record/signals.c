/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Prints "ready", and then the number of each signal that it gets. On SIGUSR2 it exits with status
 * 7.
 */

#include <signal.h>
#include <stdio.h>

int main(void)
{
	sigset_t all;
	int signal;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setlinebuf(stdout);
	puts("ready");
	while (!sigwait(&all, &signal) && signal != SIGUSR2)
		printf("%d\n", signal);
	return 7;
}
