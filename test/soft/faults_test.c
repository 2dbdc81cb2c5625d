/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tests EFA_SOFT_FAULTS. Each NIC has another fault, and all have a short timeout. */

#include "endpoint.h"

#include <stdio.h>

enum {
	PLAIN,
	DELAYED,
	REORDERED,
	SLOW,
	LOSSY,
	UNREACHABLE,
	FALLS_SILENT,
	LIMITED
};

#define FAULTS                                                                             \
	"timeout=30ms, card=1,delay=40ms, card=2,reorder=20ms,seed=5, card=3,rate=1MB/s, " \
	"card=4,loss=50%, card=5,unreachable, card=6,silent_after=1, card=7,max_qp=1,max_mr=1"

static struct endpoint a, b;

static void open_nics(int from, int to)
{
	a = (struct endpoint){ .nic = from, .rnr_retry = 7 };
	b = (struct endpoint){ .nic = to, .rnr_retry = 7 };
	pair_open(&a, &b);
	for (int i = 0; i < DEPTH; i++)
		ep_recv(&b, i, i * 1000, 1000);
}

static int close_eps(void **state)
{
	(void)state;
	pair_close(&a, &b);
	return 0;
}

/* Polls the file, since the progress thread writes it shortly after the event. */
static unsigned long expect_counter(const struct endpoint *ep, const char *name,
				    unsigned long least)
{
	uint64_t deadline = now_ms() + 60000;
	char path[512], text[32] = "";

	snprintf(path, sizeof(path), "%s/ports/1/hw_counters/%s", ep->context->device->ibdev_path,
		 name);
	while (strtoul(text, NULL, 10) < least) {
		FILE *file = fopen(path, "r");

		assert_non_null(file);
		assert_non_null(fgets(text, sizeof(text), file));
		fclose(file);
		assert_true(now_ms() < deadline);
	}
	return strtoul(text, NULL, 10);
}

/* Sends 50 packets. Returns how many arrived directly after their predecessor. */
static int send_many(void)
{
	int in_order = 0, seen[50] = { 0 };

	for (int i = 0; i < 50; i++) {
		a.buffer[i * 1000] = i;
		ep_send(&a, i, i * 1000, 1000);
	}
	for (int i = 0; i < 50; i++) {
		ep_expect(&b, 0);
		assert_int_equal(seen[(int)b.buffer[i * 1000]]++, 0);
		in_order += !i || b.buffer[i * 1000] == b.buffer[(i - 1) * 1000] + 1;
	}
	return in_order;
}

TEST(delay_holds_packets_back_in_order)
{
	uint64_t start;

	open_nics(DELAYED, PLAIN);
	start = now_ms();
	assert_int_equal(send_many(), 50);
	assert_true(now_ms() - start >= 40);
}

TEST(reorder_shuffles_packets_and_loses_none)
{
	open_nics(REORDERED, PLAIN);
	assert_true(send_many() < 25);
}

TEST(a_slow_nic_keeps_to_its_rate)
{
	uint64_t start;

	open_nics(SLOW, PLAIN);
	start = now_ms();
	send_many();
	assert_true(now_ms() - start >= 50);
}

TEST(lost_packets_are_retransmitted_and_counted)
{
	open_nics(LOSSY, PLAIN);
	send_many();
	expect_counter(&a, "retrans_pkts", 20);
	expect_counter(&a, "tx_pkts", 70);
}

/* No other test uses the NICs before this one. BUFFER_BYTES fill 118 packets. */
TEST(rdma_counts_as_the_packets_of_the_nic_that_has_the_data)
{
	open_nics(PLAIN, REORDERED);
	ep_rdma(&a, IBV_WR_RDMA_WRITE, BUFFER_BYTES);
	ep_expect(&a, 0);
	assert_int_equal(expect_counter(&a, "tx_pkts", 1), 118);
	ep_rdma(&a, IBV_WR_RDMA_READ, BUFFER_BYTES);
	ep_expect(&a, 0);
	assert_int_equal(expect_counter(&a, "tx_pkts", 119), 119);
	assert_int_equal(expect_counter(&b, "tx_pkts", 1), 118);
}

TEST(a_peer_that_never_answers_gives_status_15)
{
	open_nics(PLAIN, UNREACHABLE);
	ep_send(&a, 1, 0, 8);
	assert_int_equal(ep_expect(&a, 15).status, IBV_WC_RESP_TIMEOUT_ERR);
	ep_expect_nothing(&b);
	expect_counter(&a, "unresponsive_remote_events", 1);
}

TEST(a_gid_of_another_fabric_gives_status_15)
{
	open_nics(PLAIN, PLAIN);
	b.address.gid.raw[7]++;
	ep_set_peer(&a, &b.address);
	ep_send(&a, 1, 0, 8);
	ep_expect(&a, 15);
}

TEST(a_peer_that_stops_answering_gives_status_13)
{
	open_nics(PLAIN, FALLS_SILENT);
	ep_send(&a, 1, 0, 8);
	ep_expect(&a, 0);
	ep_expect(&b, 0);

	ep_set_peer(&b, &a.address);
	ep_rdma(&b, IBV_WR_RDMA_READ, 8);
	ep_expect(&b, 0);
	ep_send(&a, 2, 0, 8);
	ep_expect(&a, 13);
}

TEST(limits_refuse_one_more_queue_pair_and_registration)
{
	struct ibv_qp_init_attr attr = { .qp_type = IBV_QPT_UD };

	open_nics(LIMITED, PLAIN);
	attr.send_cq = attr.recv_cq = a.cq;
	assert_null(ibv_create_qp(a.pd, &attr));
	assert_int_equal(errno, ENOMEM);
	assert_null(ibv_reg_mr(a.pd, a.buffer, 8, 0));
	assert_int_equal(errno, ENOMEM);
	/* Closing makes room again. */
	pair_close(&a, &b);
	open_nics(LIMITED, PLAIN);
}

#define CLOSING(name) cmocka_unit_test_teardown(name, close_eps)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLOSING(rdma_counts_as_the_packets_of_the_nic_that_has_the_data),
		CLOSING(delay_holds_packets_back_in_order),
		CLOSING(reorder_shuffles_packets_and_loses_none),
		CLOSING(a_slow_nic_keeps_to_its_rate),
		CLOSING(lost_packets_are_retransmitted_and_counted),
		CLOSING(a_peer_that_never_answers_gives_status_15),
		CLOSING(a_gid_of_another_fabric_gives_status_15),
		CLOSING(a_peer_that_stops_answering_gives_status_13),
		CLOSING(limits_refuse_one_more_queue_pair_and_registration),
	};

	setenv("EFA_SOFT_CARDS", "8", 1);
	setenv("EFA_SOFT_FAULTS", FAULTS, 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
