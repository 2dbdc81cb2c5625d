/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Scenarios with threads, with endpoints that are reopened, and for sessions that start late. */

#include "client.h"

#include <pthread.h>
#include <sched.h>

#define THREADS 8
#define MESSAGES_A_THREAD 200
#define LEN 256

struct worker {
	pthread_t thread;
	struct resources *res;
	uint64_t tag;
};

/* The threads share a CQ, so any thread may read another's completion. */
static void *work(void *arg)
{
	const struct worker *worker = arg;
	struct resources *res = worker->res;
	uint64_t tag = worker->tag;
	char *out = res->buffer + tag * 2 * LEN, *in = out + LEN;

	for (unsigned int i = 0; i < MESSAGES_A_THREAD; i++) {
		struct op *incoming = new_op(true), *outgoing = new_op(false);

		fill(out, LEN, tag + i);
		post(res, fi_trecv(res->ep, in, LEN, res->desc, FI_ADDR_UNSPEC, tag, 0, incoming));
		log_recv(incoming, TAGGED, LEN, tag, 0);
		post(res, fi_tsend(res->ep, out, LEN, res->desc, res->peer, tag, outgoing));
		log_send(res, outgoing, TAGGED, LEN, tag, 0);
		while (!incoming->completions || !outgoing->completions) {
			progress(res);
			sched_yield();
		}
		require(!incoming->error && !outgoing->error && filled(in, LEN, tag + i));
	}
	result("thread %" PRIu64 " is done", tag);
	return NULL;
}

void run_threads(void)
{
	struct resources res = { .caps = FI_MSG | FI_TAGGED };
	struct worker workers[THREADS];

	resources_open(&res);
	/* libfabric 2.2 creates its state for a peer at the first message, without a lock. */
	if (fi_version() == FI_VERSION(2, 2))
		round_trip(&res, 64, 0);
	for (int i = 0; i < THREADS; i++) {
		workers[i] = (struct worker){ .res = &res, .tag = i + 1 };
		require(!pthread_create(&workers[i].thread, NULL, work, &workers[i]));
	}
	for (int i = 0; i < THREADS; i++)
		require(!pthread_join(workers[i].thread, NULL));
	resources_close(&res);
}

/* Repeats run_threads(), each time on a new domain, until the test creates CALL_LOG.stop. */
void run_churn(void)
{
	for (bool stop = false, theirs; !stop; stop |= theirs) {
		run_threads();
		stop = signalled("stop");
		exchange(NULL, &stop, &theirs, sizeof(stop));
	}
}

/* Opens ten endpoints in turn, in each of two domains. */
void run_reopen(void)
{
	for (int domain = 0; domain < 2; domain++) {
		struct resources res = { .caps = FI_MSG };

		resources_open(&res);
		round_trip(&res, 64, 10 * domain);
		for (int i = 1; i < 10; i++) {
			endpoint_close(&res);
			endpoint_open(&res);
			round_trip(&res, 64, 10 * domain + i);
		}
		resources_close(&res);
	}
}

/* Pauses while a receive is pending, and again before it closes the endpoint. */
void run_late(void)
{
	struct resources res = { .caps = FI_MSG };
	struct op *early;

	resources_open(&res);
	round_trip(&res, 64, 1);
	early = recv_one(&res, BUFFER_SIZE / 2, 77);
	barrier(&res);
	pause_at("open");
	await_success(&res, send_one(&res, 0, 77));
	await_success(&res, early);
	round_trip(&res, 128, 2);
	barrier(&res);
	pause_at("used");
	round_trip(&res, 256, 3);
	resources_close(&res);
}
