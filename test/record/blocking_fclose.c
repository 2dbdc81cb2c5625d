/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * One thread blocks in fclose() on a full pipe. The main thread closes a descriptor and forks
 * before it drains the pipe.
 */

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

static char bytes[1 << 20];

static void *flush_all(void *stream)
{
	static char buffer[2 * sizeof(bytes)];

	setvbuf(stream, buffer, _IOFBF, sizeof(buffer));
	for (size_t i = 0; i < sizeof(bytes); i++)
		putc('x', stream);
	fclose(stream);
	return NULL;
}

int main(void)
{
	int ends[2], ready = 0;
	pthread_t thread;

	assert(!pipe(ends) && !pthread_create(&thread, NULL, flush_all, fdopen(ends[1], "w")));
	while (!ready)
		ioctl(ends[0], FIONREAD, &ready);
	close(dup(ends[0]));
	if (!fork())
		_exit(0);
	wait(NULL);
	printf("%zu\n", fread(bytes, 1, sizeof(bytes), fdopen(ends[0], "r")));
	return pthread_join(thread, NULL);
}
