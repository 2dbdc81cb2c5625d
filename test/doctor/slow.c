/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Jobs that end well, but lose time. */

#include "patient.h"

#define ROUNDS setting("ROUNDS", 20)

/* NAP is in microseconds, and may differ from rank to rank. */
static void nap(void)
{
	if (setting("NAP", 0))
		usleep(setting("NAP", 0));
}

/*
 * Rank 0 naps before it sends. Rank 1 naps before it posts the receive, or with POSTED after.
 * After its call, each sleeps for AFTER_US, as if it had lost its CPU.
 */
static void one_way(void)
{
	greet();
	usleep(setting("REST_MS", 0) * 1000);
	for (long round = 0; round < ROUNDS; round++) {
		if (!setting("POSTED", 0) || !node.me)
			nap();
		if (node.me)
			receive_from(0, 42, LONG);
		else
			send_to(1, 42, setting("BYTES", LONG));
		if (setting("POSTED", 0) && node.me)
			nap();
		if (setting("AFTER_US", 0))
			usleep(setting("AFTER_US", 0));
		await();
	}
}

/* Each computes, and then exchanges with both of its neighbours. */
static void ring(void)
{
	fi_addr_t next = (node.me + 1) % node.count,
		  previous = (node.me + node.count - 1) % node.count;
	size_t bytes = setting("BYTES", SHORT);

	for (long round = 0; round < ROUNDS; round++) {
		receive_from(previous, 1, bytes);
		receive_from(next, 2, bytes);
		nap();
		send_to(next, 1, bytes);
		send_to(previous, 2, bytes);
		await();
	}
}

/* Rank 1 posts its receives only after it has polled for a while. */
static void flood(void)
{
	greet();
	if (node.me)
		progress_for(&node, 400 * MS);
	for (int i = 0; i < 3000; i++) {
		if (node.me)
			receive_from(0, 42, SHORT);
		else
			send_to(1, 42, SHORT);
		await();
	}
}

/* Rank 0 sends more than rank 1 has buffers for while that naps. */
static void burst(void)
{
	greet();
	meet(&node);
	nap();
	for (int i = 0; i < 700; i++) {
		if (node.me)
			receive_from(0, 42, SHORT);
		else
			post(&node, node.sends, fi_tinject(node.ep, "", 1, 1, 42));
		if (node.me)
			await();
	}
}

static void churn(void)
{
	for (long round = 0; round < ROUNDS; round++) {
		struct fid_mr *mr = NULL;

		if (node.me)
			check(fi_mr_reg(node.domain, node.sends->buffer, SLOT_SIZE, FI_SEND, 0, 0,
					0, &mr, NULL));
		greet();
		if (mr)
			check(fi_close(&mr->fid));
	}
}

const struct ailment slowdowns[] = {
	{ "one_way", one_way }, { "ring", ring },   { "flood", flood },
	{ "burst", burst },	{ "churn", churn }, { NULL, NULL },
};
