/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A send whose call takes over 2^32 ns, because of a slow page fault on its buffer. */

#include "client.h"

#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

#define DELAY_MS 4400
#define LEN 77

static void *page;
static size_t page_size;

static void unprotect_page(int signal)
{
	(void)signal;
	poll(NULL, 0, DELAY_MS);
	mprotect(page, page_size, PROT_READ | PROT_WRITE);
}

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* With FI_INJECT the provider copies the bytes within the call. */
static void send_slowly(struct resources *res)
{
	struct op *op = new_op(false);
	struct iovec iov = { .iov_len = LEN };
	struct fi_msg msg = { &iov, &res->desc, 1, res->peer, op, 0 };
	int64_t began = now();

	page_size = getpagesize();
	iov.iov_base = page = res->buffer + page_size - (uintptr_t)res->buffer % page_size;
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = unprotect_page }, NULL);
	require(!mprotect(page, page_size, PROT_NONE));
	post(res, fi_sendmsg(res->ep, &msg, FI_INJECT | FI_COMPLETION));
	await_success(res, op);
	result("took %" PRId64, now() - began);
}

void run_slow_call(void)
{
	struct resources res = { .caps = FI_MSG };

	resources_open(&res);
	round_trip(&res, 8, 1);
	if (rank)
		await_success(&res, recv_one(&res, 0, LEN));
	else
		send_slowly(&res);
	resources_close(&res);
}
