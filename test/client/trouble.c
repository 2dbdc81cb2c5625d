/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Waiting, peers that fail, and setup calls that fail. */

#include "client.h"

#include <signal.h>

#define NAP_US 200000

/* Process 1 naps, while process 0 sends until the provider refuses, and keeps trying. */
void play_waits(void)
{
	struct link link = { .caps = FI_MSG };
	unsigned long sent = 0, refusals = 0, theirs;

	link_open(&link);
	round_trip(&link, 64, 1);
	meet(&link);
	if (me)
		usleep(NAP_US);
	while (!me && refusals < 1000) {
		ssize_t ret = fi_inject(link.ep, link.buffer, 8, link.peer);

		require(!ret || ret == -FI_EAGAIN);
		sent += !ret;
		refusals += !!ret;
	}
	if (!me) {
		for (; fi_inject(link.ep, link.buffer, 8, link.peer) == -FI_EAGAIN; refusals++)
			progress(&link);
		result("sent %lu, refused %lu", ++sent, refusals);
	}
	exchange(&link, &sent, &theirs, sizeof(sent));
	for (unsigned long i = 0; i < theirs; i++)
		await_success(&link, recv_one(&link, 0, 8));
	/*
	 * An inject has no completion to wait for, but the trace is to have
	 * those of its packets.
	 */
	meet(&link);
	for (int i = 0; i < 200; i++, usleep(100))
		progress(&link);
	link_close(&link);
}

static void send_until_error(struct link *link)
{
	struct op *op;

	do {
		op = send_one(link, 0, 64);
		await(link, op);
	} while (!op->error);
	result("vendor status %d", op->vendor);
}

/* In this and the next, process 1 has the faults of PEER_FAULTS. */
void play_unreachable(void)
{
	struct link link = { .caps = FI_MSG };

	link_open(&link);
	if (!me)
		send_until_error(&link);
	link_close(&link);
}

/* Process 1 sends four packets: its handshake, and three messages. */
void play_silenced(void)
{
	struct link link = { .caps = FI_MSG };

	link_open(&link);
	round_trip(&link, 64, 1);
	round_trip(&link, 64, 2);
	await_success(&link, me ? send_one(&link, 0, 64) : recv_one(&link, 0, 64));
	meet(&link);
	if (!me)
		send_until_error(&link);
	link_close(&link);
}

void play_killed(void)
{
	struct link link = { .caps = FI_MSG };

	link_open(&link);
	round_trip(&link, 64, 1);
	meet(&link);
	if (me)
		raise(SIGKILL);
	send_until_error(&link);
	check(fi_close(&link.ep->fid));
}

/* For a NIC with one queue pair and few registrations. */
void play_limits(void)
{
	struct link link = { .caps = FI_MSG };
	struct fid_av *av;
	struct fid_ep *ep;
	struct fid_mr *mrs[64];
	int count = 0, ret;

	link_open(&link);
	check(fi_endpoint(link.domain, link.info, &ep, NULL));
	check(fi_av_open(link.domain, &(struct fi_av_attr){ .type = FI_AV_TABLE }, &av, NULL));
	check(fi_ep_bind(ep, &av->fid, 0));
	check(fi_ep_bind(ep, &link.cq->fid, FI_TRANSMIT | FI_RECV));
	result("second endpoint: error %d", -fi_enable(ep));

	while (!(ret = fi_mr_reg(link.domain, link.buffer + count * 8192, 4321, FI_SEND, 0, 0, 0,
				 &mrs[count], NULL)))
		require(++count < (int)length_of(mrs));
	result("registration: %s", fi_strerror(-ret));
	meet(NULL);
	/* libfabric does not survive closing an endpoint that it could not enable. */
	if (me)
		_exit(0);
}
