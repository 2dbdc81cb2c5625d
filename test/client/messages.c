/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Every variant of send and receive, tagged and not, at sizes that reach each protocol. */

#include "client.h"

#define TAG 0xFEDCBA9876540000
#define IGNORE 0xFF
#define IMMEDIATE 0xC0FFEE

/* A buffer in two parts. */
struct split_buffer {
	struct iovec iov[2];
	void *desc[2];
};

static struct split_buffer split(const struct resources *res, size_t len)
{
	return (struct split_buffer){
		{ { res->buffer, len / 2 }, { res->buffer + len / 2, len - len / 2 } },
		{ res->desc, res->desc },
	};
}

static ssize_t try_send(struct resources *res, enum variant variant, size_t len, uint64_t tag,
			struct op *op)
{
	struct split_buffer h = split(res, len);
	struct fi_msg msg = { h.iov, h.desc, 2, res->peer, op, IMMEDIATE };
	struct fi_msg_tagged tagged = { h.iov, h.desc, 2, res->peer, tag, 0, op, IMMEDIATE };

	switch (variant) {
	case BUFFER:
		return tag ? fi_tsend(res->ep, res->buffer, len, res->desc, res->peer, tag, op) :
			     fi_send(res->ep, res->buffer, len, res->desc, res->peer, op);
	case VECTOR:
		return tag ? fi_tsendv(res->ep, h.iov, h.desc, 2, res->peer, tag, op) :
			     fi_sendv(res->ep, h.iov, h.desc, 2, res->peer, op);
	case MESSAGE:
		return tag ? fi_tsendmsg(res->ep, &tagged, FI_COMPLETION | FI_DELIVERY_COMPLETE) :
			     fi_sendmsg(res->ep, &msg, FI_COMPLETION | FI_REMOTE_CQ_DATA);
	case WITH_DATA:
		return tag ? fi_tsenddata(res->ep, res->buffer, len, res->desc, IMMEDIATE,
					  res->peer, tag, op) :
			     fi_senddata(res->ep, res->buffer, len, res->desc, IMMEDIATE, res->peer,
					 op);
	case INJECTED:
		return tag ? fi_tinject(res->ep, res->buffer, len, res->peer, tag) :
			     fi_inject(res->ep, res->buffer, len, res->peer);
	default:
		return tag ? fi_tinjectdata(res->ep, res->buffer, len, IMMEDIATE, res->peer, tag) :
			     fi_injectdata(res->ep, res->buffer, len, IMMEDIATE, res->peer);
	}
}

static ssize_t try_recv(struct resources *res, enum variant variant, size_t len, uint64_t tag,
			struct op *op)
{
	struct split_buffer h = split(res, len);
	struct fi_msg msg = { h.iov, h.desc, 2, FI_ADDR_UNSPEC, op, 0 };
	struct fi_msg_tagged tagged = { h.iov, h.desc, 2, FI_ADDR_UNSPEC, tag, IGNORE, op, 0 };

	switch (variant) {
	case VECTOR:
		return tag ? fi_trecvv(res->ep, h.iov, h.desc, 2, FI_ADDR_UNSPEC, tag, IGNORE, op) :
			     fi_recvv(res->ep, h.iov, h.desc, 2, FI_ADDR_UNSPEC, op);
	case MESSAGE:
		return tag ? fi_trecvmsg(res->ep, &tagged, FI_COMPLETION) :
			     fi_recvmsg(res->ep, &msg, FI_COMPLETION);
	default:
		return tag ? fi_trecv(res->ep, res->buffer, len, res->desc, FI_ADDR_UNSPEC, tag,
				      IGNORE, op) :
			     fi_recv(res->ep, res->buffer, len, res->desc, FI_ADDR_UNSPEC, op);
	}
}

static void send_variant(struct resources *res, enum variant variant, size_t len, uint64_t tag)
{
	bool data = variant == WITH_DATA || variant == INJECTED_WITH_DATA ||
		    (variant == MESSAGE && !tag);
	int flags = (tag ? TAGGED : 0) | (data ? DATA : 0) |
		    (variant == MESSAGE && tag ? DELIVERY_COMPLETE : 0);
	struct op *op = variant < INJECTED ? new_op(false) : NULL;

	fill(res->buffer, len, variant);
	barrier(res);
	post(res, try_send(res, variant, len, tag, op));
	log_send(res, op, flags, len, tag, data ? IMMEDIATE : 0);
	if (op)
		await_success(res, op);
}

static void recv_variant(struct resources *res, enum variant variant, size_t len, uint64_t tag)
{
	struct op *op = new_op(true);

	memset(res->buffer, 0, len);
	post(res, try_recv(res, variant, len + 8, tag, op));
	log_recv(op, tag ? TAGGED : 0, len + 8, tag, tag ? IGNORE : 0);
	barrier(res);
	await_success(res, op);
	require(filled(res->buffer, len, variant));
	result("variant %d of %zu bytes: length %zu, tag %#" PRIx64, variant, len, op->entry.len,
	       tag ? op->entry.tag : 0);
}

void run_messages(void)
{
	static const size_t sizes[] = { 24, 4000, 30000, 200000, 2 << 20 };
	struct resources res = { .caps = FI_MSG | (options.plain ? 0 : FI_TAGGED) };

	resources_open(&res);
	for (int tagged = 0; tagged <= !options.plain; tagged++) {
		for (size_t size = 0; size < (options.plain ? 2 : length_of(sizes)); size++) {
			for (int variant = 0; variant < (size ? INJECTED : VARIANTS); variant++) {
				if (rank)
					recv_variant(&res, variant, sizes[size], tagged ? TAG : 0);
				else
					send_variant(&res, variant, sizes[size],
						     tagged ? TAG + variant + 1 : 0);
			}
		}
	}
	resources_close(&res);
}
