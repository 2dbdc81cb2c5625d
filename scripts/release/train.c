/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: train DIRECTORY, once for each RANK below WORLD_SIZE.
 *
 * Each rank sends 20 messages of 777 bytes with tag 1 to the next. With HANG, rank 2 then sends
 * tag 41 to rank 3, which waits for tag 42, and the job hangs until it is killed.
 */

#include "../../test/messages/serial.h"

#include <unistd.h>

#define ROUNDS 20
#define BYTES 777

static struct node node;

static void send_next(uint64_t tag)
{
	node.pending++;
	post(&node, node.sends,
	     fi_tsend(node.ep, node.sends->buffer, BYTES, node.desc, (node.me + 1) % node.count,
		      tag, node.sends));
}

static void receive_previous(uint64_t tag)
{
	node.pending++;
	post(&node, node.receives,
	     fi_trecv(node.ep, node.receives->buffer, BYTES, node.desc,
		      (node.me + node.count - 1) % node.count, tag, 0, node.receives));
}

static _Noreturn void hang(void)
{
	if (node.me == 2)
		send_next(41);
	if (node.me == 3)
		receive_previous(42);
	puts("under way");
	fflush(stdout);
	for (;; usleep(5000))
		progress(&node);
}

int main(int argc, char **argv)
{
	node.me = setting("RANK", 0);
	node.count = setting("WORLD_SIZE", 0);
	if (argc != 2 || node.count < 4 || node.count > PROCESSES_MAX)
		return 2;
	node_open(&node, argv[1]);
	for (int round = 0; round < ROUNDS; round++) {
		receive_previous(1);
		send_next(1);
		meet(&node);
	}
	if (getenv("HANG"))
		hang();
	return fi_close(&node.ep->fid);
}
