/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Fires each upstream event, and compiles only if its arguments have libfabric 2.6's types. */

#include "efa_tp.h"

#define FIRE(name, types, ...)                                                                \
	_Static_assert(__builtin_types_compatible_p(                                          \
			       __typeof__(lttng_ust_tracepoint_cb_efa___##name), void types), \
		       #name " takes " #types);                                               \
	efa_tracepoint(name, __VA_ARGS__)

#define TWO_SIZES (size_t, size_t)
#define ROUTE uint32_t, uint32_t, uint16_t, uint32_t

int main(void)
{
	const struct ibv_cq_ex cq = { .wr_id = 5000000003, .status = IBV_WC_RNR_RETRY_EXC_ERR };

	FIRE(send_begin_msg_context, TWO_SIZES, 0xa1, 0xa2);
	FIRE(recv_begin_msg_context, TWO_SIZES, 0xb1, 0xb2);
	FIRE(read_begin_msg_context, TWO_SIZES, 0xc1, 0xc2);
	FIRE(write_begin_msg_context, TWO_SIZES, 0xd1, SIZE_MAX);
	FIRE(post_send, TWO_SIZES, 0xa3, 0xa4);
	FIRE(post_recv, TWO_SIZES, 0xb3, 0xb4);
	FIRE(post_read, TWO_SIZES, 0xc3, 0xc4);
	FIRE(post_write, TWO_SIZES, 0xd3, 0xd4);
	FIRE(handle_tx_completion, (size_t), 0xe1);
	FIRE(handle_rx_completion, (size_t), 0xe2);
	FIRE(handle_completion, (size_t, int), 0xe3, 0x80);
	FIRE(data_path_direct_post_recv, (const char *, uint64_t, uint32_t, int), "efa_0",
	     5000000001, 11, 12);
	for (uint8_t type = 0; type < 3; type++) {
		FIRE(data_path_direct_post_send, (const char *, uint64_t, uint8_t, ROUTE), "efa_1",
		     5000000002, type, 21, 22, 23, 24);
	}
	FIRE(data_path_direct_process_completion,
	     (const char *, const struct ibv_cq_ex *, int, ROUTE), "efa_2", &cq, 30, 31, 32, 33,
	     34);
	return 0;
}
