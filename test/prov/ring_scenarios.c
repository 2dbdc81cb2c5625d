/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: mock-rings SCENARIO [other-cq | other-rq]
 *
 * Each scenario is something that can happen under data path direct. The second argument makes one
 * of the provider's structs unknown. rings.bats checks the events. The program prints the field
 * `packets` of its first QP.
 */

#include <stdio.h>

#include "direct/msg_ids.h"
#include "mock_rings.h"

/* The flags of a CQ entry, written out from the NIC's format. */
enum {
	SENT = 0x02,
	RECEIVED = 0x04,
	IMMEDIATE = 0x08,
	READ = 0x10,
	WRITE = 0x20,
	UNASKED = 0x80
};

#define CQE(...) ((struct efa_tp_cqe){ __VA_ARGS__ })

/* One wrapped call, during which the statements run. */
#define CALL(cq, ...)                                       \
	efa_tp_poll_list_follow(&(cq)->poll_list, false, ({ \
		__VA_ARGS__;                                \
		0;                                          \
	}))

/* Each scenario starts with one RDM QP. */
static struct mock_cq *cq;
static struct mock_direct_qp *qp;

static void poll_all(void)
{
	CALL(cq, provider_poll(cq, MOCK_CQ_SIZE));
}

static void completions(void)
{
	struct mock_direct_qp *plain = mock_direct_qp(cq, cq, 1, false);
	char *gpu = gpu_memory();

	/* The fields of a receive are garbage in the completion of a send. */
	nic_complete(cq, plain, CQE(.flags = SENT, .len = 77, .ah = 77));
	nic_complete(cq, plain, CQE(.flags = SENT | READ));
	nic_complete(cq, plain, CQE(.flags = SENT | WRITE));
	nic_complete(cq, plain, CQE(.flags = SENT, .status = 10, .ah = 77));
	nic_complete(cq, plain, CQE(.flags = SENT | WRITE, .status = 200));
	provider_post(plain, gpu - 64, gpu);
	provider_post(plain, gpu - 64, gpu);
	nic_complete(cq, plain,
		     CQE(.req_id = nic_take(plain).req_id, .flags = RECEIVED, .len = 300,
			 .ah = 0xffff, .peer_qpn = 9, .gid = { 0xfe, 0x80, [15] = 7 }));
	nic_complete(cq, plain,
		     CQE(.req_id = nic_take(plain).req_id, .flags = RECEIVED, .status = 6));
	nic_complete(cq, plain,
		     CQE(.flags = RECEIVED | WRITE | IMMEDIATE | UNASKED, .len = 1, .len_high = 2,
			 .ah = 3, .peer_qpn = 9, .data = 0x78563412));
	poll_all();
}

/* The provider polls two of three entries, and another comes just after its poll. */
static void unpolled(void)
{
	provider_post_packets(qp, 60);
	for (int i = 0; i < 3; i++)
		nic_deliver(qp, i);
	CALL(cq, provider_poll(cq, 2), nic_deliver(qp, 3));
}

/*
 * Both rings wrap around many times. Packets complete out of order, come before and
 * during a call, and alternate with writes that do and do not consume a descriptor.
 */
static void many_packets(void)
{
	uint32_t msg_id = 0;

	CALL(cq, provider_post_packets(qp, 60), nic_deliver(qp, msg_id++), provider_poll(cq, 50));
	while (msg_id < 4000) {
		struct efa_tp_recv_desc first = nic_take(qp);

		nic_deliver(qp, msg_id++);
		nic_complete(cq, qp, CQE(.flags = RECEIVED | WRITE | UNASKED));
		CALL(cq, nic_deliver(qp, msg_id++), provider_poll(cq, 50));
		nic_complete(cq, qp, CQE(.req_id = nic_take(qp).req_id, .flags = RECEIVED | WRITE));
		CALL(cq, nic_deliver_to(qp, first, msg_id++), provider_poll(cq, 50));
	}
}

/* Delivers `count` packets, and returns the next msg_id. With `polled`, each is polled at once. */
static uint32_t deliver_many(uint32_t msg_id, int count, bool polled)
{
	for (int i = 0; i < count; i++) {
		nic_deliver(qp, msg_id++);
		provider_poll(cq, polled);
	}
	return msg_id;
}

/* Leaves the NIC no buffer. It writes to each again as soon as the provider has posted it. */
static void flood(void)
{
	uint32_t msg_id;

	provider_post_packets(qp, MOCK_RQ_SIZE);
	msg_id = deliver_many(0, MOCK_RQ_SIZE, false);
	for (int round = 0; round < 10; round++)
		CALL(cq, msg_id = deliver_many(msg_id, provider_poll(cq, 50), false));
	poll_all();
}

/* Packet 1 comes during a call, and packet 2 is in its buffer before that call returns. */
static void overwritten(void)
{
	provider_post_packets(qp, 1);
	nic_deliver(qp, 0);
	poll_all();
	CALL(cq, nic_deliver(qp, 1), provider_poll(cq, 1), nic_deliver(qp, 2));
	poll_all();
}

static void gpu_buffer(void)
{
	provider_post(qp, eager_pkt(0), gpu_memory());
	nic_complete(cq, qp, CQE(.req_id = nic_take(qp).req_id, .flags = RECEIVED, .len = 100));
	poll_all();
}

/* One call polls 300 packets. Ten come before it, and ten after it. */
static void lap(void)
{
	mock_direct_qp(cq, cq, 1, false);
	provider_post_packets(qp, 60);
	for (uint32_t msg_id = 0; msg_id < 10; msg_id++)
		CALL(cq, deliver_many(msg_id, 1, true));
	CALL(cq, deliver_many(10, 300, true));
	CALL(cq, deliver_many(310, 10, true));
}

/* Of the packets 0 to 3, the provider has polled two when it destroys their QP. */
static void destroyed(void)
{
	struct mock_direct_qp *other = mock_direct_qp(cq, cq, 1, true), *again;

	provider_post_packets(qp, 60);
	provider_post_packets(other, 60);
	for (uint32_t msg_id = 0; msg_id < 3; msg_id++)
		nic_deliver(qp, msg_id);
	CALL(cq, provider_poll(cq, 1));
	nic_deliver(qp, 3);
	nic_deliver(other, 10);
	provider_poll(cq, 1);
	mock_direct_qp_destroy(qp);
	provider_poll(cq, MOCK_CQ_SIZE);

	again = mock_direct_qp(cq, cq, 0, true);
	provider_post_packets(again, 60);
	nic_deliver(again, 20);
	poll_all();
}

/* A read of one CQ of an RDM endpoint polls the other, until that is closed. */
static void two_cqs(void)
{
	struct mock_cq *rx_cq = mock_cq(mock_nic());
	struct mock_direct_qp *both = mock_direct_qp(cq, rx_cq, 1, true);
	struct efa_tp_direct_cq *closed = rx_cq->poll_list.own;

	provider_post_packets(both, 60);
	nic_deliver(both, 5);
	CALL(cq, provider_poll(rx_cq, 1));
	nic_complete(cq, both, CQE(.flags = SENT));
	CALL(rx_cq, provider_poll(cq, 1));
	mock_direct_qp_destroy(both);
	mock_cq_close(rx_cq);
	poll_all();
	/* Another thread may have been in the middle of a poll. */
	efa_tp_direct_cq_read_ahead(closed);
	efa_tp_direct_cq_emit(closed);
}

static void print_number(const struct efa_tp_op *op)
{
	static const char *const names[] = { "none", "exact", "at_least" };

	printf("%s %d,", names[op->numbering], (int32_t)op->msg_id);
}

static void send_alone(struct efa_tp_msg_ids *ids, uint32_t peer, bool accepted)
{
	struct efa_tp_op op = { .peer = peer };

	efa_tp_msg_ids_begin(ids, &op);
	efa_tp_msg_ids_end(ids, &op, accepted);
	if (accepted)
		print_number(&op);
}

static void numbering(void)
{
	struct efa_tp_msg_ids *ids = efa_tp_msg_ids_open(cq);
	struct efa_tp_op outer = { .peer = 7 };

	send_alone(ids, 7, true);
	send_alone(ids, 7, false);
	send_alone(ids, 8, true);
	efa_tp_msg_ids_begin(ids, &outer);
	send_alone(ids, 7, true);
	send_alone(ids, 8, true);
	efa_tp_msg_ids_end(ids, &outer, true);
	print_number(&outer);
	efa_tp_msg_ids_forget_peer(qp, 7);
	send_alone(ids, 7, true);
	efa_tp_msg_ids_forget_peer(cq, 7);
	send_alone(ids, 7, true);
	send_alone(ids, EFA_TP_NUMBERED_PEERS, true);
	efa_tp_msg_ids_close(ids);
}

int main(int argc, char **argv)
{
	static const struct mock_scenario scenarios[] = {
		{ "completions", completions },
		{ "unpolled", unpolled },
		{ "many-packets", many_packets },
		{ "flood", flood },
		{ "overwritten", overwritten },
		{ "gpu-buffer", gpu_buffer },
		{ "lap", lap },
		{ "destroyed", destroyed },
		{ "two-cqs", two_cqs },
		{ "numbering", numbering },
		{ 0 },
	};
	const char *layout = argc > 2 ? argv[2] : "";

	mock_init();
	mock_rings_init(!strcmp(layout, "other-cq") ? OTHER_CQ_LAYOUT :
			!strcmp(layout, "other-rq") ? OTHER_RQ_LAYOUT :
						      KNOWN_LAYOUT);
	cq = mock_cq(mock_nic());
	qp = mock_direct_qp(cq, cq, 0, true);
	printf("%d\n", qp->packets);
	return mock_run(scenarios, argc > 1 ? argv[1] : "");
}
