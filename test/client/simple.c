/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Plain messages, for the scenarios that are about something else. */

#include "client.h"

struct op *send_one(struct resources *res, size_t offset, size_t len)
{
	struct op *op = new_op(false);

	post(res, fi_send(res->ep, res->buffer + offset, len, res->desc, res->peer, op));
	log_send(res, op, res->cntr ? COUNTED : 0, len, 0, 0);
	return op;
}

struct op *recv_one(struct resources *res, size_t offset, size_t len)
{
	struct op *op = new_op(true);

	post(res, fi_recv(res->ep, res->buffer + offset, len, res->desc, FI_ADDR_UNSPEC, op));
	log_recv(op, 0, len, 0, 0);
	return op;
}

void round_trip(struct resources *res, size_t len, unsigned int seed)
{
	/* A datagram's buffers start with room for the provider. */
	size_t prefix = options.type == FI_EP_DGRAM ? res->info->ep_attr->msg_prefix_size : 0;
	struct op *incoming = recv_one(res, BUFFER_SIZE / 2, prefix + len);

	barrier(res);
	fill(res->buffer + prefix, len, seed + rank);
	await_success(res, send_one(res, 0, prefix + len));
	await_success(res, incoming);
	require(filled(res->buffer + BUFFER_SIZE / 2 + prefix, len, seed + !rank));
	result("round trip %u of %zu bytes", seed, len);
}
