/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Scenarios with -FI_EAGAIN, with peers that fail, and with setup calls that fail. */

#include "client.h"

#include <signal.h>

#define SLEEP_US 200000

/* Process 1 sleeps. Process 0 sends until it gets -FI_EAGAIN, and keeps retrying. */
void run_waits(void)
{
	struct resources res = { .caps = FI_MSG };
	unsigned long sent = 0, refusals = 0, theirs;

	resources_open(&res);
	round_trip(&res, 64, 1);
	barrier(&res);
	if (rank)
		usleep(SLEEP_US);
	while (!rank && refusals < 1000) {
		ssize_t ret = fi_inject(res.ep, res.buffer, 8, res.peer);

		require(!ret || ret == -FI_EAGAIN);
		sent += !ret;
		refusals += !!ret;
	}
	if (!rank) {
		for (; fi_inject(res.ep, res.buffer, 8, res.peer) == -FI_EAGAIN; refusals++)
			progress(&res);
		result("sent %lu, refused %lu", ++sent, refusals);
	}
	exchange(&res, &sent, &theirs, sizeof(sent));
	for (unsigned long i = 0; i < theirs; i++)
		await_success(&res, recv_one(&res, 0, 8));
	/*
	 * An inject has no completion to wait for. Poll for a while, so that the trace has the
	 * completions of its packets.
	 */
	barrier(&res);
	for (int i = 0; i < 200; i++, usleep(100))
		progress(&res);
	resources_close(&res);
}

static void send_until_error(struct resources *res)
{
	struct op *op;

	do {
		op = send_one(res, 0, 64);
		await(res, op);
	} while (!op->error);
	result("vendor status %d", op->vendor);
}

/* Here and in run_silenced(), PEER_FAULTS sets the software device's faults for process 1. */
void run_unreachable(void)
{
	struct resources res = { .caps = FI_MSG };

	resources_open(&res);
	if (!rank)
		send_until_error(&res);
	resources_close(&res);
}

/* Process 1 sends four packets: its handshake, and three messages. */
void run_silenced(void)
{
	struct resources res = { .caps = FI_MSG };

	resources_open(&res);
	round_trip(&res, 64, 1);
	round_trip(&res, 64, 2);
	await_success(&res, rank ? send_one(&res, 0, 64) : recv_one(&res, 0, 64));
	barrier(&res);
	if (!rank)
		send_until_error(&res);
	resources_close(&res);
}

void run_killed(void)
{
	struct resources res = { .caps = FI_MSG };

	resources_open(&res);
	round_trip(&res, 64, 1);
	barrier(&res);
	if (rank)
		raise(SIGKILL);
	send_until_error(&res);
	check(fi_close(&res.ep->fid));
}

/* For a NIC that allows only one QP and a few registrations. */
void run_limits(void)
{
	struct resources res = { .caps = FI_MSG };
	struct fid_av *av;
	struct fid_ep *ep;
	struct fid_mr *mrs[64];
	int count = 0, ret;

	resources_open(&res);
	check(fi_endpoint(res.domain, res.info, &ep, NULL));
	check(fi_av_open(res.domain, &(struct fi_av_attr){ .type = FI_AV_TABLE }, &av, NULL));
	check(fi_ep_bind(ep, &av->fid, 0));
	check(fi_ep_bind(ep, &res.cq->fid, FI_TRANSMIT | FI_RECV));
	result("second endpoint: error %d", -fi_enable(ep));

	while (!(ret = fi_mr_reg(res.domain, res.buffer + count * 8192, 4321, FI_SEND, 0, 0, 0,
				 &mrs[count], NULL)))
		require(++count < (int)length_of(mrs));
	result("registration: %s", fi_strerror(-ret));
	barrier(NULL);
	/* libfabric crashes when it closes an endpoint that it could not enable. */
	if (rank)
		_exit(0);
}
