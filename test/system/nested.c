/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Two threads with known calls, for -finstrument-functions.
 *
 *   main                      worker, in a thread of its own
 *     outer       3 times       middle    5 times
 *       middle    6               leaf   20
 *         leaf   24
 *     nap         1, for 20 ms or more
 */

#include <pthread.h>
#include <unistd.h>

static void leaf(void)
{
	for (volatile int i = 0; i < 2000; i++)
		;
}

static void middle(void)
{
	for (int i = 0; i < 4; i++)
		leaf();
}

static void outer(void)
{
	middle();
	middle();
}

static void nap(void)
{
	usleep(20000);
}

static void *worker(void *arg)
{
	for (int i = 0; i < 5; i++)
		middle();
	return arg;
}

int main(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, worker, NULL))
		return 1;
	for (int i = 0; i < 3; i++)
		outer();
	nap();
	return pthread_join(thread, NULL);
}
