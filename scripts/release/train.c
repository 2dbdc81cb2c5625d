/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: train DIRECTORY, once for each RANK below WORLD_SIZE.
 *
 * Each rank sends 20 messages of 777 bytes with tag 1 to the next. With HANG, rank 2 then sends
 * tag 41 to rank 3, which waits for tag 42, and the job hangs until it is killed.
 */

#include "../../test/messages/process.h"

#include <unistd.h>

#define ROUNDS 20
#define BYTES 777

static struct process proc;

static void send_next(uint64_t tag)
{
	proc.pending++;
	post(&proc, proc.sends,
	     fi_tsend(proc.ep, proc.sends->buffer, BYTES, proc.desc, (proc.rank + 1) % proc.ranks,
		      tag, proc.sends));
}

static void receive_previous(uint64_t tag)
{
	proc.pending++;
	post(&proc, proc.receives,
	     fi_trecv(proc.ep, proc.receives->buffer, BYTES, proc.desc,
		      (proc.rank + proc.ranks - 1) % proc.ranks, tag, 0, proc.receives));
}

static _Noreturn void hang_on_wrong_tag(void)
{
	if (proc.rank == 2)
		send_next(41);
	if (proc.rank == 3)
		receive_previous(42);
	puts("under way");
	fflush(stdout);
	for (;; usleep(5000))
		progress(&proc);
}

int main(int argc, char **argv)
{
	proc.rank = env_number("RANK", 0);
	proc.ranks = env_number("WORLD_SIZE", 0);
	if (argc != 2 || proc.ranks < 4 || proc.ranks > PROCESSES_MAX)
		return 2;
	process_open(&proc, argv[1]);
	for (int round = 0; round < ROUNDS; round++) {
		receive_previous(1);
		send_next(1);
		barrier(&proc);
	}
	if (getenv("HANG"))
		hang_on_wrong_tag();
	return fi_close(&proc.ep->fid);
}
