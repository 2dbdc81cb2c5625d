/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Jobs that go on until the test makes the file JOURNAL.go. Each says when it is under way. */

#include "client.h"

#include <sys/wait.h>

#define HANG_TAG 0xABC0000000000000

static long setting(const char *name, long otherwise)
{
	const char *text = getenv(name);

	return text ? strtol(text, NULL, 10) : otherwise;
}

static void bounce(struct link *link, size_t len)
{
	struct op *incoming = recv_one(link, BUFFER_SIZE / 2, len);

	if (me)
		await_success(link, incoming);
	await_success(link, send_one(link, 0, len));
	await_success(link, incoming);
}

/* The child cancels its own copy of the receive, and the parent's stays pending. */
static void cancel_in_child(struct link *link, struct op *op)
{
	struct fi_cq_err_entry entry[2] = { 0 };
	pid_t child = fork();
	int status;

	if (!child)
		_exit(fi_cancel(&link->ep->fid, op) || fi_cq_readerr(link->cq, entry, 0) != 1);
	require(waitpid(child, &status, 0) == child && !status);
}

/* Queue pairs that do not exist, on a NIC that does not either. */
static void insert_strangers(struct link *link, long count)
{
	enum {
		QPN = 16
	};
	char name[256];
	size_t size = sizeof(name);
	fi_addr_t peer;

	check(fi_getname(&link->ep->fid, name, &size));
	name[QPN - 2] ^= 0x55;
	for (long i = 0; i < count; i++) {
		memcpy(name + QPN, &(uint16_t){ 100 + i }, sizeof(uint16_t));
		require(fi_av_insert(link->av, name, 1, &peer, 0, NULL) == 1);
	}
}

/*
 * Process 0 posts RECEIVES receives that nothing matches. Both then make ROUNDS round trips,
 * process 0 REGIONS registrations, and both insert ADDRESSES and from there on only poll.
 * With COUNTING, they also keep a counter rising.
 */
void play_hang(void)
{
	struct link link = { .caps = FI_MSG | FI_TAGGED, .counted = setting("COUNTING", 0) };
	long receives = me ? 0 : setting("RECEIVES", 3);
	struct op *ops = calloc(receives + 1, sizeof(*ops));
	struct fid_mr *mr;

	require(ops);
	link_open(&link);
	for (long i = 0; i < receives; i++)
		post(&link, fi_trecv(link.ep, link.buffer, 100 + i, link.desc, FI_ADDR_UNSPEC,
				     HANG_TAG + i, 0, &ops[i]));
	for (long i = setting("ROUNDS", 10); i; i--)
		bounce(&link, 64);
	for (long i = me ? 0 : setting("REGIONS", 0); i; i--) {
		check(fi_mr_reg(link.domain, link.buffer, 4096, FI_SEND, 0, 0, 0, &mr, NULL));
		check(fi_close(&mr->fid));
	}
	insert_strangers(&link, setting("ADDRESSES", 0));
	result("the next descriptor is %d", dup(STDOUT_FILENO));
	if (receives && setting("FORK", 0))
		cancel_in_child(&link, ops);
	meet(&link);
	result("under way as %d", getpid());
	for (uint64_t count = 1; !signalled("go"); usleep(1000), count++) {
		progress(&link);
		if (link.counter)
			require(!fi_cntr_add(link.counter, 1) &&
				fi_cntr_read(link.counter) >= count);
	}
	for (long i = 0; i < receives; i++) {
		check(fi_cancel(&link.ep->fid, &ops[i]));
		await(&link, &ops[i]);
	}
	link_close(&link);
	free(ops);
}

/* A round trip every NAP µs, with a receive of process 0 pending throughout. */
void play_steady(void)
{
	struct link link = { .caps = FI_MSG | FI_TAGGED };
	long nap = setting("NAP", 1000), rounds = 0;
	static struct op idle;
	bool over = false, theirs = false;

	link_open(&link);
	if (!me)
		post(&link, fi_trecv(link.ep, link.buffer, 8, link.desc, FI_ADDR_UNSPEC, HANG_TAG,
				     0, &idle));
	for (; !over && !theirs; usleep(nap)) {
		bounce(&link, 64);
		if (++rounds == 10)
			result("under way as %d", getpid());
		over = rounds >= 10 && signalled("go");
		exchange(&link, &over, &theirs, sizeof(over));
	}
	result("%ld rounds", rounds);
	link_close(&link);
}

/* Process 0 gets a message that is too long, and both close their endpoint and wait. */
void play_mishap(void)
{
	struct link link = { .caps = FI_MSG };

	link_open(&link);
	await(&link, me ? send_one(&link, 0, 64) : recv_one(&link, 0, 8));
	link_close(&link);
	result("under way as %d", getpid());
	while (!signalled("go"))
		usleep(10000);
}
