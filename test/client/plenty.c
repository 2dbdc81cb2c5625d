/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Too many peers, and too many messages, for a journal. */

#include "client.h"

#define PEERS 30000
#define MESSAGES 1000000
#define WINDOW 128

/* Where an EFA address has its queue pair's number. */
#define QPN_AT 16

/*
 * For datagrams. Process 0 sends 1 + i % 100 bytes to peer i of 30,000, none of which
 * exists, makes one call that is refused, and waits for the file JOURNAL.go.
 */
void play_crowd(void)
{
	struct link link = { .caps = FI_MSG };
	char name[256];
	size_t size = sizeof(name), prefix;

	link_open(&link);
	prefix = link.info->ep_attr->msg_prefix_size;
	check(fi_getname(&link.ep->fid, name, &size));
	for (int i = 1; !me && i <= PEERS; i++) {
		struct op *op = new_op(false);
		fi_addr_t peer;

		memcpy(name + QPN_AT, &(uint16_t){ 1000 + i }, sizeof(uint16_t));
		require(fi_av_insert(link.av, name, 1, &peer, 0, NULL) == 1 &&
			peer == (fi_addr_t)i);
		post(&link,
		     fi_send(link.ep, link.buffer, prefix + 1 + i % 100, link.desc, peer, op));
		await(&link, op);
	}
	if (!me)
		require(fi_atomic(link.ep, link.buffer, 1, link.desc, link.peer, 0, 0, FI_UINT64,
				  FI_SUM, new_op(false)) == -FI_ENOSYS);
	result("under way as %d", getpid());
	while (!signalled("go"))
		usleep(10000);
	link_close(&link);
}

/* Returns how many completions came. */
static int reap(const struct link *link)
{
	struct fi_cq_tagged_entry entries[WINDOW];
	ssize_t count = fi_cq_read(link->cq, entries, WINDOW);

	return count == -FI_EAGAIN ? 0 : check(count);
}

/* Process 0 injects a million messages of 8 bytes, and process 1 receives them. */
void play_flood(void)
{
	static struct fi_context2 contexts[WINDOW];
	struct link link = { .caps = FI_MSG };
	int posted = 0, done = 0;

	link_open(&link);
	while (done < MESSAGES) {
		ssize_t ret = -FI_EAGAIN;

		if (!me)
			ret = fi_inject(link.ep, link.buffer, 8, link.peer);
		else if (posted < MESSAGES && posted - done < WINDOW)
			ret = fi_recv(link.ep, link.buffer, 64, link.desc, FI_ADDR_UNSPEC,
				      &contexts[posted % WINDOW]);
		require(!ret || ret == -FI_EAGAIN);
		if (ret)
			done += reap(&link);
		else
			*(me ? &posted : &done) += 1;
	}
	link_close(&link);
}
