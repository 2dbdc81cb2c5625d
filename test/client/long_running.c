/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Scenarios that run until the test creates the file CALL_LOG.go. Each process prints "under way"
 * once it has started.
 */

#include "client.h"

#include <sys/wait.h>

#define HANG_TAG 0xABC0000000000000

static long env_number(const char *name, long otherwise)
{
	const char *text = getenv(name);

	return text ? strtol(text, NULL, 10) : otherwise;
}

static void ping_pong(struct resources *res, size_t len)
{
	struct op *incoming = recv_one(res, BUFFER_SIZE / 2, len);

	if (rank)
		await_success(res, incoming);
	await_success(res, send_one(res, 0, len));
	await_success(res, incoming);
}

/* The child cancels its own copy of the receive, and the parent's stays pending. */
static void cancel_in_child(struct resources *res, struct op *op)
{
	struct fi_cq_err_entry entry[2] = { 0 };
	pid_t child = fork();
	int status;

	if (!child)
		_exit(fi_cancel(&res->ep->fid, op) || fi_cq_readerr(res->cq, entry, 0) != 1);
	require(waitpid(child, &status, 0) == child && !status);
}

/* Inserts `count` addresses into the address vector. Neither their QPs nor their NIC exist. */
static void insert_absent_peers(struct resources *res, long count)
{
	enum {
		QPN_OFFSET = 16
	};
	char name[256];
	size_t size = sizeof(name);
	fi_addr_t peer;

	check(fi_getname(&res->ep->fid, name, &size));
	name[QPN_OFFSET - 2] ^= 0x55;
	for (long i = 0; i < count; i++) {
		memcpy(name + QPN_OFFSET, &(uint16_t){ 100 + i }, sizeof(uint16_t));
		require(fi_av_insert(res->av, name, 1, &peer, 0, NULL) == 1);
	}
}

/*
 * Process 0 posts RECEIVES receives that nothing matches. Both processes then make ROUNDS round
 * trips. Process 0 makes REGIONS registrations. Both insert ADDRESSES addresses, and from then on
 * only poll. With COUNTING, they also keep incrementing a counter. The names in capitals are
 * environment variables.
 */
void run_hang(void)
{
	struct resources res = { .caps = FI_MSG | FI_TAGGED, .counted = env_number("COUNTING", 0) };
	long receives = rank ? 0 : env_number("RECEIVES", 3);
	struct op *ops = calloc(receives + 1, sizeof(*ops));
	struct fid_mr *mr;

	require(ops);
	resources_open(&res);
	for (long i = 0; i < receives; i++)
		post(&res, fi_trecv(res.ep, res.buffer, 100 + i, res.desc, FI_ADDR_UNSPEC,
				    HANG_TAG + i, 0, &ops[i]));
	for (long i = env_number("ROUNDS", 10); i; i--)
		ping_pong(&res, 64);
	for (long i = rank ? 0 : env_number("REGIONS", 0); i; i--) {
		check(fi_mr_reg(res.domain, res.buffer, 4096, FI_SEND, 0, 0, 0, &mr, NULL));
		check(fi_close(&mr->fid));
	}
	insert_absent_peers(&res, env_number("ADDRESSES", 0));
	result("the next descriptor is %d", dup(STDOUT_FILENO));
	if (receives && env_number("FORK", 0))
		cancel_in_child(&res, ops);
	barrier(&res);
	result("under way as %d", getpid());
	for (uint64_t count = 1; !signalled("go"); usleep(1000), count++) {
		progress(&res);
		if (res.cntr)
			require(!fi_cntr_add(res.cntr, 1) && fi_cntr_read(res.cntr) >= count);
	}
	for (long i = 0; i < receives; i++) {
		check(fi_cancel(&res.ep->fid, &ops[i]));
		await(&res, &ops[i]);
	}
	resources_close(&res);
	free(ops);
}

/*
 * After one round trip, process 0 posts POOL untagged receives from any source, and process 1 posts
 * FEW. Once CALL_LOG.more exists, process 0 adds a tagged receive and an untagged one from its
 * peer. Nothing matches any of them, and they are still pending when the endpoints close.
 */
void run_standing(void)
{
	struct resources res = { .caps = FI_MSG | FI_TAGGED | FI_DIRECTED_RECV };
	bool adds_more = !rank;

	resources_open(&res);
	ping_pong(&res, 64);
	barrier(&res);
	for (long i = rank ? env_number("FEW", 1) : env_number("POOL", 16); i; i--) {
		struct op *op = new_op(true);

		post(&res, fi_recv(res.ep, res.buffer, 64, res.desc, FI_ADDR_UNSPEC, op));
	}
	result("under way as %d", getpid());
	for (; !signalled("go"); usleep(1000)) {
		progress(&res);
		if (adds_more && signalled("more")) {
			struct op *tagged = new_op(true), *directed = new_op(true);

			post(&res, fi_trecv(res.ep, res.buffer, 100, res.desc, res.peer, HANG_TAG,
					    0xF, tagged));
			post(&res, fi_recv(res.ep, res.buffer, 200, res.desc, res.peer, directed));
			result("posted more");
			adds_more = false;
		}
	}
	resources_close(&res);
}

/* Makes a round trip every SLEEP_US µs. One receive of process 0 stays pending throughout. */
void run_steady(void)
{
	struct resources res = { .caps = FI_MSG | FI_TAGGED };
	long sleep_us = env_number("SLEEP_US", 1000), rounds = 0;
	static struct op idle;
	bool over = false, theirs = false;

	resources_open(&res);
	if (!rank)
		post(&res,
		     fi_trecv(res.ep, res.buffer, 8, res.desc, FI_ADDR_UNSPEC, HANG_TAG, 0, &idle));
	for (; !over && !theirs; usleep(sleep_us)) {
		ping_pong(&res, 64);
		if (++rounds == 10)
			result("under way as %d", getpid());
		over = rounds >= 10 && signalled("go");
		exchange(&res, &over, &theirs, sizeof(over));
	}
	result("%ld rounds", rounds);
	resources_close(&res);
}

/* Process 0 gets a message that is too long, and both close their endpoint and wait. */
void run_truncation(void)
{
	struct resources res = { .caps = FI_MSG };

	resources_open(&res);
	await(&res, rank ? send_one(&res, 0, 64) : recv_one(&res, 0, 8));
	resources_close(&res);
	result("under way as %d", getpid());
	while (!signalled("go"))
		usleep(10000);
}
