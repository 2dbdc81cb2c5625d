/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tests how the software device executes each kind of WR, within one process. */

#include "endpoint.h"

#include <poll.h>
#include <sys/mman.h>

/* Each test gets endpoint `a` on NIC 0, whose peer is `b` on NIC 1. */
static struct endpoint a, b;

static int open_eps(void **state)
{
	const struct endpoint *kind = *state ? *state : &(struct endpoint){ .rnr_retry = 7 };

	a = b = *kind;
	b.nic = 1;
	pair_open(&a, &b);
	return 0;
}

static int close_eps(void **state)
{
	(void)state;
	pair_close(&a, &b);
	return 0;
}

TEST(a_sender_is_unknown_until_it_has_an_ah)
{
	struct efadv_ah_attr ah_attr;
	struct ibv_wc wc;

	strcpy(a.buffer, "hello");
	ep_recv(&b, 1, 0, 100);
	ep_recv(&b, 2, 100, 100);
	ep_send(&a, 3, 0, 6);
	assert_int_equal(ep_expect(&a, 0).wr_id, 3);
	wc = ep_expect(&b, 0);
	assert_string_equal(b.buffer, "hello");
	assert_true(wc.wr_id == 1 && wc.opcode == IBV_WC_RECV && wc.byte_len == 6);
	assert_int_equal(wc.slid, 0xffff);

	ep_set_peer(&b, &a.address);
	efadv_query_ah(b.ah, &ah_attr, sizeof(ah_attr));
	ep_send(&a, 4, 0, 0);
	wc = ep_expect(&b, 0);
	assert_true(wc.wr_id == 2 && wc.slid == ah_attr.ahn && wc.src_qp == a.address.qpn);
}

/* Sends more bytes than the RX ring holds. */
TEST(sends_complete_while_the_receiver_does_not_poll)
{
	for (int i = 0; i < 100; i++) {
		memset(a.buffer + i * 8928, i, 8928);
		ep_recv(&b, i, i * 8928, 8928);
		assert_int_equal(ep_send(&a, i, i * 8928, 8928), 0);
	}
	for (int i = 0; i < 100; i++)
		assert_int_equal(ep_expect(&a, 0).wr_id, i);
	for (int i = 0; i < 100; i++)
		assert_int_equal(ep_expect(&b, 0).wr_id, i);
	assert_memory_equal(a.buffer, b.buffer, 100 * 8928);
}

TEST(with_seven_retries_a_send_waits_for_a_buffer_without_its_sender)
{
	ep_send(&a, 1, 0, 8);
	usleep(30000);
	ep_expect_nothing(&a);
	assert_int_equal(ibv_req_notify_cq(b.cq, 0), 0);
	ep_recv(&b, 2, 0, 8);
	assert_int_equal(poll(&(struct pollfd){ b.channel->fd, POLLIN, 0 }, 1, 60000), 1);
	ep_expect(&b, 0);
	ep_expect(&a, 0);
}

TEST(receiver_not_ready_takes_time_and_then_fails)
{
	uint64_t start = now_ms();

	ep_send(&a, 1, 0, 8);
	assert_int_equal(ep_expect(&a, 10).status, IBV_WC_RNR_RETRY_EXC_ERR);
	assert_true(now_ms() - start >= 3);
	ep_recv(&b, 2, 0, 8);
	ep_expect_nothing(&b);
}

TEST(a_datagram_lands_at_offset_40_or_is_dropped)
{
	strcpy(a.buffer, "hello");
	ep_send(&a, 1, 0, 6);
	ep_expect(&a, 0);
	ep_recv(&b, 2, 0, 46);
	ep_expect_nothing(&b);
	ep_send(&a, 3, 0, 6);
	assert_int_equal(ep_expect(&b, 0).byte_len, 46);
	assert_string_equal(b.buffer + 40, "hello");
}

TEST(a_bad_request_gets_the_status_that_a_nic_gives)
{
	ep_send(&a, 1, 0, 8929);
	ep_expect(&a, 6);
	ep_send(&a, 1, BUFFER_BYTES - 1, 2);
	ep_expect(&a, 5);

	ep_recv(&b, 1, 0, 7);
	ep_send(&a, 1, 0, 8);
	ep_expect(&a, 11);
	ep_expect(&b, 6);

	a.peer.addr += BUFFER_BYTES - 1;
	ep_rdma(&a, IBV_WR_RDMA_WRITE, 2);
	ep_expect(&a, 7);
	a.peer.qpn++;
	ep_send(&a, 1, 0, 8);
	ep_expect(&a, 9);
}

TEST(a_key_allows_only_its_access_and_only_while_it_is_registered)
{
	struct ibv_mr *mr = ibv_reg_mr(b.pd, b.buffer, 64, IBV_ACCESS_REMOTE_READ);

	strcpy(b.buffer, "hello");
	a.peer.rkey = mr->rkey;
	ep_rdma(&a, IBV_WR_RDMA_READ, 6);
	assert_int_equal(ep_expect(&a, 0).opcode, IBV_WC_SEND);
	assert_string_equal(a.buffer, "hello");
	ep_rdma(&a, IBV_WR_RDMA_WRITE, 6);
	ep_expect(&a, 7);

	ibv_dereg_mr(mr);
	mr = ibv_reg_mr(b.pd, b.buffer, 64, IBV_ACCESS_REMOTE_READ);
	ep_rdma(&a, IBV_WR_RDMA_READ, 6);
	ep_expect(&a, 7);
	ibv_dereg_mr(mr);
}

TEST(a_write_with_immediate_data_takes_a_buffer_unless_unsolicited)
{
	struct ibv_wc wc;

	memset(a.buffer, 7, 100000);
	ep_recv(&b, 5, 200000, 0);
	ep_rdma(&a, IBV_WR_RDMA_WRITE_WITH_IMM, 100000);
	assert_int_equal(ep_expect(&a, 0).opcode, IBV_WC_RDMA_WRITE);
	wc = ep_expect(&b, 0);
	assert_true(wc.opcode == IBV_WC_RECV_RDMA_WITH_IMM && wc.wc_flags == IBV_WC_WITH_IMM);
	assert_true(wc.imm_data == 0xABCD && wc.byte_len == 100000);
	assert_int_equal(wc.wr_id, b.unsolicited ? 0 : 5);
	assert_memory_equal(a.buffer, b.buffer, 100001);
}

TEST(an_error_rolls_a_whole_batch_back)
{
	ep_recv(&b, 1, 0, 64);
	ibv_wr_start(a.qpx);
	for (size_t len = 32; len <= 33; len++) {
		ibv_wr_send(a.qpx);
		ibv_wr_set_inline_data(a.qpx, a.buffer, len);
		ibv_wr_set_ud_addr(a.qpx, a.ah, a.peer.qpn, QKEY);
	}
	assert_int_equal(ibv_wr_complete(a.qpx), EINVAL);
	ep_expect_nothing(&a);
	ep_expect_nothing(&b);
}

TEST(a_queue_is_full_until_a_completion_is_polled)
{
	for (int i = 0; i < DEPTH; i++) {
		assert_int_equal(ep_recv(&b, i, 0, 8), 0);
		assert_int_equal(ep_send(&a, i, 0, 8), 0);
	}
	assert_int_equal(ep_send(&a, 0, 0, 8), ENOMEM);
	assert_int_equal(ep_recv(&b, 0, 0, 8), ENOMEM);
	ep_expect(&a, 0);
	ep_expect(&b, 0);
	assert_int_equal(ep_recv(&b, 0, 0, 8), 0);
	assert_int_equal(ep_send(&a, 0, 0, 8), 0);
}

TEST(an_armed_cq_wakes_its_channel_once)
{
	struct pollfd channel = { b.channel->fd, POLLIN, 0 };
	struct ibv_cq *cq;
	void *context;

	ep_recv(&b, 1, 0, 8);
	ep_recv(&b, 2, 0, 8);
	ibv_req_notify_cq(b.cq, 0);
	assert_int_equal(poll(&channel, 1, 0), 0);
	ep_send(&a, 1, 0, 8);
	assert_int_equal(ibv_get_cq_event(b.channel, &cq, &context), 0);
	assert_true(cq == b.cq && context == &b);
	ibv_ack_cq_events(cq, 1);
	ep_send(&a, 2, 0, 8);
	ep_expect(&b, 0);
	ep_expect(&b, 0);
	assert_int_equal(poll(&channel, 1, 0), 0);
}

#define assert_refused(call, error)             \
	do {                                    \
		errno = 0;                      \
		assert_null(call);              \
		assert_int_equal(errno, error); \
	} while (0)

TEST(what_the_device_lacks_fails)
{
	struct ibv_qp_init_attr connected = { .send_cq = a.cq,
					      .recv_cq = a.cq,
					      .qp_type = IBV_QPT_RC };
	char *unmapped = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	munmap(unmapped, 4096);
	assert_refused(ibv_reg_mr(a.pd, unmapped, 8, 0), EFAULT);
	assert_refused(ibv_create_qp(a.pd, &connected), EOPNOTSUPP);
	assert_refused(ibv_create_srq(a.pd, &(struct ibv_srq_init_attr){ 0 }), EOPNOTSUPP);
	assert_refused(ibv_reg_dmabuf_mr(a.pd, 0, 8, 0, -1, 0), EOPNOTSUPP);
	assert_refused(ibv_alloc_mw(a.pd, IBV_MW_TYPE_1), EOPNOTSUPP);
	assert_refused(ibv_reg_mr(a.pd, a.buffer, 8, IBV_ACCESS_REMOTE_ATOMIC), EOPNOTSUPP);
	assert_int_equal(ibv_resize_cq(a.cq, 1), EOPNOTSUPP);
	assert_int_equal(ibv_destroy_cq(a.cq), EBUSY);
	assert_int_equal(ibv_dealloc_pd(a.pd), EBUSY);
	assert_null(a.qpx->wr_send_imm);
}

#define ON(name, ...) \
	cmocka_unit_test_prestate_setup_teardown(name, open_eps, close_eps, __VA_ARGS__)

int main(void)
{
	static struct endpoint few_retries = { .rnr_retry = 3 }, datagram = { .datagram = true };
	static struct endpoint unsolicited = { .unsolicited = true };
	const struct CMUnitTest tests[] = {
		ON(a_sender_is_unknown_until_it_has_an_ah, NULL),
		ON(sends_complete_while_the_receiver_does_not_poll, NULL),
		ON(with_seven_retries_a_send_waits_for_a_buffer_without_its_sender, NULL),
		ON(receiver_not_ready_takes_time_and_then_fails, &few_retries),
		ON(a_datagram_lands_at_offset_40_or_is_dropped, &datagram),
		ON(a_bad_request_gets_the_status_that_a_nic_gives, NULL),
		ON(a_key_allows_only_its_access_and_only_while_it_is_registered, NULL),
		ON(a_write_with_immediate_data_takes_a_buffer_unless_unsolicited, NULL),
		ON(a_write_with_immediate_data_takes_a_buffer_unless_unsolicited, &unsolicited),
		ON(an_error_rolls_a_whole_batch_back, NULL),
		ON(a_queue_is_full_until_a_completion_is_polled, NULL),
		ON(an_armed_cq_wakes_its_channel_once, NULL),
		ON(what_the_device_lacks_fails, NULL),
	};

	setenv("EFA_SOFT_CARDS", "2", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
