/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Every variant of read and write, and writes striped over two NICs as NCCL's plug-in does. */

#include "client.h"

#define IMMEDIATE 0xBEEF
#define TARGET 4096

static ssize_t try_call(struct resources *res, bool write, enum variant variant, size_t len,
			struct op *op)
{
	struct iovec iov = { res->buffer, len };
	struct fi_rma_iov target = { res->addr + TARGET, len, res->key };
	struct fi_msg_rma msg = { &iov, &res->desc, 1, res->peer, &target, 1, op, 0 };
	uint64_t addr = target.addr, key = target.key;

	switch (variant) {
	case BUFFER:
		return write ? fi_write(res->ep, res->buffer, len, res->desc, res->peer, addr, key,
					op) :
			       fi_read(res->ep, res->buffer, len, res->desc, res->peer, addr, key,
				       op);
	case VECTOR:
		return write ? fi_writev(res->ep, &iov, &res->desc, 1, res->peer, addr, key, op) :
			       fi_readv(res->ep, &iov, &res->desc, 1, res->peer, addr, key, op);
	case MESSAGE:
		return write ? fi_writemsg(res->ep, &msg, FI_COMPLETION) :
			       fi_readmsg(res->ep, &msg, FI_COMPLETION);
	case WITH_DATA:
		return fi_writedata(res->ep, res->buffer, len, res->desc, IMMEDIATE, res->peer,
				    addr, key, op);
	case INJECTED:
		return fi_inject_write(res->ep, res->buffer, len, res->peer, addr, key);
	default:
		return fi_inject_writedata(res->ep, res->buffer, len, IMMEDIATE, res->peer, addr,
					   key);
	}
}

static void write_variant(struct resources *res, enum variant variant, size_t len)
{
	bool data = variant == WITH_DATA || variant == INJECTED_WITH_DATA;
	unsigned int seed = len + variant, writes = res->writes;

	barrier(res);
	if (rank) {
		while ((data && res->writes == writes) || !filled(res->buffer + TARGET, len, seed))
			progress(res);
		result("write %d of %zu bytes", variant, len);
	} else {
		struct op *op = variant < INJECTED ? new_op(false) : NULL;

		fill(res->buffer, len, seed);
		post(res, try_call(res, true, variant, len, op));
		log_rma("write", res, op, data ? DATA : 0, len, TARGET, data ? " 0xBEEF" : " 0x0");
		if (op)
			await_success(res, op);
	}
	barrier(res);
}

static void read_variant(struct resources *res, enum variant variant, size_t len)
{
	if (rank)
		fill(res->buffer + TARGET, len, 100 + variant);
	barrier(res);
	if (!rank) {
		struct op *op = new_op(false);

		post(res, try_call(res, false, variant, len, op));
		log_rma("read", res, op, 0, len, TARGET, "");
		await_success(res, op);
		require(filled(res->buffer, len, 100 + variant));
		result("read %d of %zu bytes", variant, len);
	}
	barrier(res);
}

void run_rma(void)
{
	static const size_t sizes[] = { 24, 100000, 2 << 20 };
	struct resources res = { .caps = FI_MSG | FI_RMA };

	resources_open(&res);
	for (size_t size = 0; size < length_of(sizes); size++) {
		/* efa-direct cannot inject a write. */
		for (int variant = 0; variant < (size || options.plain ? INJECTED : VARIANTS);
		     variant++)
			write_variant(&res, variant, sizes[size]);
		for (int variant = 0; variant < WITH_DATA; variant++)
			read_variant(&res, variant, sizes[size]);
	}
	resources_close(&res);
}

#define STRIPE 65536
#define STRIPED_MESSAGES 20

static struct op *write_stripe(struct resources *res, unsigned int message)
{
	/* The sequence number is in the low ten bits, and wraps. */
	uint64_t data = 2 << 28 | (1020 + message) % 1024;
	size_t offset = message * STRIPE;
	struct op *op = new_op(false);
	char more[32];

	fill(res->buffer + offset, STRIPE, 2 * message + res->nic);
	post(res, fi_writedata(res->ep, res->buffer + offset, STRIPE, res->desc, data, res->peer,
			       res->addr + offset, res->key, op));
	snprintf(more, sizeof(more), " 0x%" PRIX64, data);
	log_rma("write", res, op, DATA, STRIPE, offset, more);
	return op;
}

void run_stripes(void)
{
	struct resources rails[2] = { { .caps = FI_MSG | FI_RMA },
				      { .caps = FI_MSG | FI_RMA, .nic = 1 } };

	resources_open(&rails[0]);
	resources_open(&rails[1]);
	for (unsigned int message = 0; !rank && message < STRIPED_MESSAGES; message++) {
		struct op *first = write_stripe(&rails[0], message);
		struct op *second = write_stripe(&rails[1], message);

		while (!first->completions || !second->completions) {
			progress(&rails[0]);
			progress(&rails[1]);
		}
		require(!first->error && !second->error);
	}
	while (rank && rails[0].writes + rails[1].writes < 2 * STRIPED_MESSAGES) {
		progress(&rails[0]);
		progress(&rails[1]);
	}
	for (int nic = 0; nic < 2; nic++) {
		for (unsigned int message = 0; rank && message < STRIPED_MESSAGES; message++)
			require(filled(rails[nic].buffer + message * STRIPE, STRIPE,
				       2 * message + nic));
		result("NIC %d: %u writes, data %" PRIu64, nic, rails[nic].writes,
		       rails[nic].write_data);
		resources_close(&rails[nic]);
	}
}
