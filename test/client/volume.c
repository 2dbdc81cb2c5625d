/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Scenarios with too many peers, or too many messages, to write to the call log. */

#include "client.h"

#define PEERS 30000
#define MESSAGES 1000000
#define WINDOW 128

/* The offset of the QP number in an EFA address. */
#define QPN_OFFSET 16

/*
 * For dgram endpoints. Process 0 sends 1 + i % 100 bytes to peer i, for 30,000 peers that do not
 * exist. It then makes one call that is refused, and waits for the file CALL_LOG.go.
 */
void run_many_peers(void)
{
	struct resources res = { .caps = FI_MSG };
	char name[256];
	size_t size = sizeof(name), prefix;

	resources_open(&res);
	prefix = res.info->ep_attr->msg_prefix_size;
	check(fi_getname(&res.ep->fid, name, &size));
	for (int i = 1; !rank && i <= PEERS; i++) {
		struct op *op = new_op(false);
		fi_addr_t peer;

		memcpy(name + QPN_OFFSET, &(uint16_t){ 1000 + i }, sizeof(uint16_t));
		require(fi_av_insert(res.av, name, 1, &peer, 0, NULL) == 1 && peer == (fi_addr_t)i);
		post(&res, fi_send(res.ep, res.buffer, prefix + 1 + i % 100, res.desc, peer, op));
		await(&res, op);
	}
	if (!rank)
		require(fi_atomic(res.ep, res.buffer, 1, res.desc, res.peer, 0, 0, FI_UINT64,
				  FI_SUM, new_op(false)) == -FI_ENOSYS);
	result("under way as %d", getpid());
	while (!signalled("go"))
		usleep(10000);
	resources_close(&res);
}

/* Returns the number of completions that it read. */
static int reap(const struct resources *res)
{
	struct fi_cq_tagged_entry entries[WINDOW];
	ssize_t count = fi_cq_read(res->cq, entries, WINDOW);

	return count == -FI_EAGAIN ? 0 : check(count);
}

/* Process 0 injects a million messages of 8 bytes, and process 1 receives them. */
void run_flood(void)
{
	static struct fi_context2 contexts[WINDOW];
	struct resources res = { .caps = FI_MSG };
	int posted = 0, done = 0;

	resources_open(&res);
	while (done < MESSAGES) {
		ssize_t ret = -FI_EAGAIN;

		if (!rank)
			ret = fi_inject(res.ep, res.buffer, 8, res.peer);
		else if (posted < MESSAGES && posted - done < WINDOW)
			ret = fi_recv(res.ep, res.buffer, 64, res.desc, FI_ADDR_UNSPEC,
				      &contexts[posted % WINDOW]);
		require(!ret || ret == -FI_EAGAIN);
		if (ret)
			done += reap(&res);
		else
			*(rank ? &posted : &done) += 1;
	}
	resources_close(&res);
}
