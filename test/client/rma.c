/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Every variant of read and write, and writes striped over two NICs as NCCL's plug-in does. */

#include "client.h"

#define IMMEDIATE 0xBEEF
#define THERE 4096

static ssize_t try(struct link *l, bool write, enum variant variant, size_t len, struct op *op)
{
	struct iovec iov = { l->buffer, len };
	struct fi_rma_iov target = { l->addr + THERE, len, l->key };
	struct fi_msg_rma msg = { &iov, &l->desc, 1, l->peer, &target, 1, op, 0 };
	uint64_t addr = target.addr, key = target.key;

	switch (variant) {
	case BUFFER:
		return write ? fi_write(l->ep, l->buffer, len, l->desc, l->peer, addr, key, op) :
			       fi_read(l->ep, l->buffer, len, l->desc, l->peer, addr, key, op);
	case VECTOR:
		return write ? fi_writev(l->ep, &iov, &l->desc, 1, l->peer, addr, key, op) :
			       fi_readv(l->ep, &iov, &l->desc, 1, l->peer, addr, key, op);
	case MESSAGE:
		return write ? fi_writemsg(l->ep, &msg, FI_COMPLETION) :
			       fi_readmsg(l->ep, &msg, FI_COMPLETION);
	case WITH_DATA:
		return fi_writedata(l->ep, l->buffer, len, l->desc, IMMEDIATE, l->peer, addr, key,
				    op);
	case INJECTED:
		return fi_inject_write(l->ep, l->buffer, len, l->peer, addr, key);
	default:
		return fi_inject_writedata(l->ep, l->buffer, len, IMMEDIATE, l->peer, addr, key);
	}
}

static void write_variant(struct link *link, enum variant variant, size_t len)
{
	bool data = variant == WITH_DATA || variant == INJECTED_WITH_DATA;
	unsigned int seed = len + variant, writes = link->writes;

	meet(link);
	if (me) {
		while ((data && link->writes == writes) || !filled(link->buffer + THERE, len, seed))
			progress(link);
		result("write %d of %zu bytes", variant, len);
	} else {
		struct op *op = variant < INJECTED ? new_op(false) : NULL;

		fill(link->buffer, len, seed);
		post(link, try(link, true, variant, len, op));
		note_remote("write", link, op, data ? DATA : 0, len, THERE,
			    data ? " 0xBEEF" : " 0x0");
		if (op)
			await_success(link, op);
	}
	meet(link);
}

static void read_variant(struct link *link, enum variant variant, size_t len)
{
	if (me)
		fill(link->buffer + THERE, len, 100 + variant);
	meet(link);
	if (!me) {
		struct op *op = new_op(false);

		post(link, try(link, false, variant, len, op));
		note_remote("read", link, op, 0, len, THERE, "");
		await_success(link, op);
		require(filled(link->buffer, len, 100 + variant));
		result("read %d of %zu bytes", variant, len);
	}
	meet(link);
}

void play_rma(void)
{
	static const size_t sizes[] = { 24, 100000, 2 << 20 };
	struct link link = { .caps = FI_MSG | FI_RMA };

	link_open(&link);
	for (size_t size = 0; size < length_of(sizes); size++) {
		/* efa-direct cannot inject a write. */
		for (int variant = 0; variant < (size || options.plain ? INJECTED : VARIANTS);
		     variant++)
			write_variant(&link, variant, sizes[size]);
		for (int variant = 0; variant < WITH_DATA; variant++)
			read_variant(&link, variant, sizes[size]);
	}
	link_close(&link);
}

#define STRIPE 65536
#define STRIPED_MESSAGES 20

static struct op *write_stripe(struct link *link, unsigned int message)
{
	/* The sequence number is in the low ten bits, and wraps. */
	uint64_t data = 2 << 28 | (1020 + message) % 1024;
	size_t offset = message * STRIPE;
	struct op *op = new_op(false);
	char more[32];

	fill(link->buffer + offset, STRIPE, 2 * message + link->card);
	post(link, fi_writedata(link->ep, link->buffer + offset, STRIPE, link->desc, data,
				link->peer, link->addr + offset, link->key, op));
	snprintf(more, sizeof(more), " 0x%" PRIX64, data);
	note_remote("write", link, op, DATA, STRIPE, offset, more);
	return op;
}

void play_stripes(void)
{
	struct link rails[2] = { { .caps = FI_MSG | FI_RMA },
				 { .caps = FI_MSG | FI_RMA, .card = 1 } };

	link_open(&rails[0]);
	link_open(&rails[1]);
	for (unsigned int message = 0; !me && message < STRIPED_MESSAGES; message++) {
		struct op *first = write_stripe(&rails[0], message);
		struct op *second = write_stripe(&rails[1], message);

		while (!first->completions || !second->completions) {
			progress(&rails[0]);
			progress(&rails[1]);
		}
		require(!first->error && !second->error);
	}
	while (me && rails[0].writes + rails[1].writes < 2 * STRIPED_MESSAGES) {
		progress(&rails[0]);
		progress(&rails[1]);
	}
	for (int card = 0; card < 2; card++) {
		for (unsigned int message = 0; me && message < STRIPED_MESSAGES; message++)
			require(filled(rails[card].buffer + message * STRIPE, STRIPE,
				       2 * message + card));
		result("NIC %d: %u writes, data %" PRIu64, card, rails[card].writes,
		       rails[card].write_data);
		link_close(&rails[card]);
	}
}
