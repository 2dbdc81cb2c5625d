/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Peeks, claims, multi-receives, cancellation, truncation, batches, and operations that have no
 * completion.
 */

#include "client.h"

#define TAG 7
#define PARTS 3
#define PART 1000

static void send_tagged(struct resources *res, uint64_t tag, size_t len)
{
	struct op *op = new_op(false);

	fill(res->buffer, len, tag);
	post(res, fi_tsend(res->ep, res->buffer, len, res->desc, res->peer, tag, op));
	log_send(res, op, TAGGED, len, tag, 0);
	await_success(res, op);
}

static void recv_flagged(struct resources *res, struct op *op, uint64_t tag, size_t len,
			 uint64_t fi_flags, int flags)
{
	struct iovec iov = { res->buffer, len };
	struct fi_msg_tagged msg = { &iov, &res->desc, !!len, FI_ADDR_UNSPEC, tag, 0, op, 0 };

	op->completions = op->error = 0;
	post(res, fi_trecvmsg(res->ep, &msg, fi_flags | (res->selective_recv ? 0 : FI_COMPLETION)));
	log_recv(op, TAGGED | flags, len, tag, 0);
	await(res, op);
}

static void peek_and_claim(struct resources *res)
{
	struct op *op = new_op(true);

	if (rank) {
		recv_flagged(res, op, TAG, 0, FI_PEEK, PEEK);
		require(op->error == FI_ENOMSG);
	}
	barrier(res);
	if (!rank) {
		send_tagged(res, TAG, 100);
		send_tagged(res, TAG + 1, 200);
		return;
	}
	do
		recv_flagged(res, op, TAG + 1, 0, FI_PEEK | FI_CLAIM, PEEK | CLAIM);
	while (op->error == FI_ENOMSG);
	recv_flagged(res, op, TAG + 1, 200, FI_CLAIM, CLAIM);
	require(!op->error && filled(res->buffer, 200, TAG + 1));
	recv_flagged(res, op, TAG, 0, FI_PEEK | FI_DISCARD, PEEK | DISCARD);
	result("peeked, claimed and discarded: %d", op->error);
}

static void multi_receive(struct resources *res)
{
	struct op *op = new_op(true);
	struct iovec iov = { res->buffer, PARTS * PART };
	struct fi_msg msg = { &iov, &res->desc, 1, FI_ADDR_UNSPEC, op, 0 };

	if (rank) {
		post(res, fi_recvmsg(res->ep, &msg, FI_MULTI_RECV | FI_COMPLETION));
		log_recv(op, MULTI_RECV, iov.iov_len, 0, 0);
	}
	for (int part = 0; part < PARTS; part++) {
		barrier(res);
		if (!rank)
			await_success(res, send_one(res, 0, PART));
		while (rank && op->completions <= part)
			progress(res);
	}
	/* Some releases of libfabric release the buffer in a separate completion. */
	while (rank && !(op->entry.flags & FI_MULTI_RECV))
		progress(res);
	result("multi-receive: %d completions", op->completions);
}

static void cancel(struct resources *res)
{
	struct op *op = recv_one(res, 0, 64);

	check(fi_cancel(&res->ep->fid, op));
	log_call("cancel", "0x%" PRIXPTR, (uintptr_t)op);
	await(res, op);
	result("cancelled: %s", fi_strerror(op->error));
}

static void truncate_one(struct resources *res)
{
	struct op *op = rank ? recv_one(res, 0, 10) : send_one(res, 0, 30);

	await(res, op);
	result("truncated: %s", fi_strerror(op->error));
}

/* With FI_MORE, the provider holds the first two sends back until the third. */
static void batch(struct resources *res)
{
	struct op *ops[PARTS];

	for (int part = 0; part < PARTS; part++) {
		struct iovec iov = { res->buffer, 50 + part };
		struct fi_msg msg = { &iov, &res->desc, 1, res->peer, NULL, 0 };
		bool more = part < PARTS - 1;

		if (rank) {
			ops[part] = recv_one(res, part * PART, PART);
			continue;
		}
		msg.context = ops[part] = new_op(false);
		post(res, fi_sendmsg(res->ep, &msg, FI_COMPLETION | (more ? FI_MORE : 0)));
		log_send(res, ops[part], more ? MORE : 0, iov.iov_len, 0, 0);
	}
	for (int part = 0; part < PARTS; part++)
		await_success(res, ops[part]);
}

void run_matching(void)
{
	void (*const steps[])(struct resources *) = { peek_and_claim, multi_receive, cancel,
						      truncate_one, batch };
	struct resources res = { .caps = FI_MSG | FI_TAGGED | FI_MULTI_RECV };

	resources_open(&res);
	for (size_t i = 0; i < length_of(steps); i++) {
		steps[i](&res);
		barrier(&res);
	}
	resources_close(&res);

	/* A peek gets a completion even without FI_COMPLETION. */
	res = (struct resources){ .caps = FI_TAGGED, .selective_recv = true };
	resources_open(&res);
	recv_flagged(&res, new_op(true), TAG, 0, FI_PEEK, PEEK);
	resources_close(&res);
}

/* For endpoints that give no completion for an operation that has no context. */
void run_no_context(void)
{
	struct resources res = { .caps = FI_MSG };
	struct op *op;

	resources_open(&res);
	op = recv_one(&res, BUFFER_SIZE / 2, 1024);
	barrier(&res);
	post(&res, fi_send(res.ep, res.buffer, 512, res.desc, res.peer, NULL));
	log_call("send", "0x0 0x%X %d 512 0x0 0x0", SILENT, (int)res.peer);
	await_success(&res, op);
	result("received %zu bytes", op->entry.len);
	resources_close(&res);
}

/* With selective completion, only every third send has a completion. A counter counts them all. */
void run_counters(void)
{
	struct resources res = { .caps = FI_MSG, .selective = !options.plain, .counted = true };

	resources_open(&res);
	for (int i = 0; i < 9; i++) {
		struct iovec iov = { res.buffer, 64 };
		struct fi_msg msg = { &iov, &res.desc, 1, res.peer, NULL, 0 };
		bool reports = options.plain || i % 3 == 0;
		struct op *op = rank ? recv_one(&res, 0, 64) : new_op(false);

		msg.context = op;
		if (!rank) {
			post(&res, fi_sendmsg(res.ep, &msg, reports ? FI_COMPLETION : 0));
			log_send(&res, op, COUNTED | (reports ? 0 : SILENT), 64, 0, 0);
		}
		if (rank || reports)
			await_success(&res, op);
	}
	if (!rank)
		check(fi_cntr_wait(res.cntr, 9, -1));
	result("counted %" PRIu64, fi_cntr_read(res.cntr));
	resources_close(&res);
}
