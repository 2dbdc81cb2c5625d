/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Process 1 makes 5,500 peeks that find nothing, and then one that claims a message. */

#include "client.h"

#include <pthread.h>

#define THREADS 4
#define WANTED 7
#define LAST 8
#define LEN 100

static struct resources res = { .caps = FI_TAGGED };

static struct op *receive(struct op *op, uint64_t tag, size_t offset, uint64_t flags)
{
	struct iovec iov = { res.buffer + offset, LEN };
	struct fi_msg_tagged msg = { &iov, &res.desc, !(flags & FI_PEEK), FI_ADDR_UNSPEC, tag, 0,
				     op,   0 };

	op->completions = op->error = 0;
	post(&res, fi_trecvmsg(res.ep, &msg, flags | FI_COMPLETION));
	return op;
}

/* Each round peeks for `tags` tags in turn. */
static void peek_without_match(uint64_t first_tag, int tags, int rounds, uint64_t flags)
{
	struct op *op = new_op(true);

	for (int i = 0; i < tags * rounds; i++) {
		await(&res, receive(op, first_tag + i % tags, 0, FI_PEEK | flags));
		require(op->error == FI_ENOMSG);
	}
}

static void *peek_in_thread(void *tag)
{
	peek_without_match((uintptr_t)tag, 1, 500, 0);
	return NULL;
}

static void peek_in_threads(void)
{
	pthread_t threads[THREADS];

	for (uintptr_t i = 0; i < THREADS; i++)
		require(!pthread_create(&threads[i], NULL, peek_in_thread, (void *)(0x20 + i)));
	for (int i = 0; i < THREADS; i++)
		require(!pthread_join(threads[i], NULL));
}

static void send_tagged(uint64_t tag, unsigned int seed)
{
	struct op *op = new_op(false);

	fill(res.buffer, LEN, seed);
	post(&res, fi_tsend(res.ep, res.buffer, LEN, res.desc, res.peer, tag, op));
	await_success(&res, op);
}

/*
 * The peek claims the first of two identical messages, although its completion is read after a
 * later receive is posted.
 */
static void peek_and_claim(void)
{
	struct op *last = receive(new_op(true), LAST, 0, 0), *peek, *second;

	peek_without_match(WANTED, 1, 100, FI_CLAIM);
	barrier(&res);
	await_success(&res, last);
	peek = receive(new_op(true), WANTED, 0, FI_PEEK | FI_CLAIM);
	second = receive(new_op(true), WANTED, LEN, 0);
	await_success(&res, peek);
	await_success(&res, second);
	await_success(&res, receive(peek, WANTED, 0, FI_CLAIM));
	require(filled(res.buffer, LEN, 1) && filled(res.buffer + LEN, LEN, 2));
}

void run_peeks(void)
{
	resources_open(&res);
	if (rank) {
		peek_without_match(1, 3, 1000, 0);
		peek_and_claim();
		peek_in_threads();
		peek_without_match(0x100, 40, 10, 0);
	} else {
		barrier(&res);
		send_tagged(WANTED, 1);
		send_tagged(WANTED, 2);
		send_tagged(LAST, 3);
	}
	resources_close(&res);
}
