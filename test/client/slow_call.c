/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A send whose call takes longer than 32 bits of nanoseconds hold: its page is slow to come. */

#include "client.h"

#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

#define DELAY_MS 4400
#define LEN 77

static void *page;
static size_t page_size;

static void bring_page(int signal)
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
static void send_slowly(struct link *link)
{
	struct op *op = new_op(false);
	struct iovec iov = { .iov_len = LEN };
	struct fi_msg msg = { &iov, &link->desc, 1, link->peer, op, 0 };
	int64_t began = now();

	page_size = getpagesize();
	iov.iov_base = page = link->buffer + page_size - (uintptr_t)link->buffer % page_size;
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = bring_page }, NULL);
	require(!mprotect(page, page_size, PROT_NONE));
	post(link, fi_sendmsg(link->ep, &msg, FI_INJECT | FI_COMPLETION));
	await_success(link, op);
	result("took %" PRId64, now() - began);
}

void play_slow_call(void)
{
	struct link link = { .caps = FI_MSG };

	link_open(&link);
	round_trip(&link, 8, 1);
	if (me)
		await_success(&link, recv_one(&link, 0, LEN));
	else
		send_slowly(&link);
	link_close(&link);
}
