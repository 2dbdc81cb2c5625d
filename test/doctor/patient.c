/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the ailments share. */

#include "patient.h"

#include <sched.h>
#include <signal.h>

struct node node;
static uint64_t deadline;

static struct slot *next_slot(struct slot *slots)
{
	static unsigned int count;

	node.pending++;
	return &slots[count++ % SLOTS];
}

void send_with(fi_addr_t peer, uint64_t tag, size_t len, uint64_t flags)
{
	struct slot *slot = next_slot(node.sends);
	struct iovec iov = { slot->buffer, len };

	if (setting("DIRECT", 0))
		post(&node, slot,
		     fi_sendmsg(node.ep, &(struct fi_msg){ &iov, &node.desc, 1, peer, slot, 0 },
				flags | FI_COMPLETION));
	else
		post(&node, slot,
		     fi_tsendmsg(
			     node.ep,
			     &(struct fi_msg_tagged){ &iov, &node.desc, 1, peer, tag, 0, slot, 0 },
			     flags | FI_COMPLETION));
}

void send_to(fi_addr_t peer, uint64_t tag, size_t len)
{
	send_with(peer, tag, len, 0);
}

void receive_from(fi_addr_t peer, uint64_t tag, size_t len)
{
	struct slot *slot = next_slot(node.receives);

	if (setting("DIRECT", 0))
		post(&node, slot, fi_recv(node.ep, slot->buffer, len, node.desc, ANYONE, slot));
	else
		post(&node, slot,
		     fi_trecv(node.ep, slot->buffer, len, node.desc, peer, tag, 0, slot));
}

void look(void)
{
	struct fi_cq_err_entry errors[2] = { 0 };
	struct fi_cq_tagged_entry entry;
	long count = fi_cq_read(node.cq, &entry, 1);

	if (count == -FI_EAVAIL && !setting("UNREAD", 0))
		count = fi_cq_readerr(node.cq, errors, 0);
	node.pending -= count == 1;
}

bool is_time_up(void)
{
	return now() > deadline;
}

static _Noreturn void end(void)
{
	if (setting("ORDERLY", 0))
		exit(fi_close(&node.ep->fid));
	raise(SIGTERM);
	abort();
}

/* A long wait takes little of a CPU, so that jobs can run side by side. */
void await(void)
{
	for (uint64_t since = now(); look(), node.pending > 0;) {
		if (now() - since > 20 * MS)
			usleep(200);
		else
			sched_yield();
		if (is_time_up())
			end();
	}
}

void greet(void)
{
	for (int step = 1; step >= -1; step -= 2) {
		receive_from((node.me + node.count - step) % node.count, 1, SHORT);
		send_to((node.me + node.count + step) % node.count, 1, SHORT);
		await();
	}
}

void hang(void)
{
	for (;;) {
		node.pending = 1;
		await();
	}
}

void doze(void)
{
	while (!is_time_up())
		usleep(1000);
	end();
}

static const struct ailment *find(const struct ailment *list)
{
	while (list->name && strcmp(list->name, getenv("AILMENT") ?: "") != 0)
		list++;
	return list->name ? list : NULL;
}

int main(int argc, char **argv)
{
	const struct ailment *ailment = find(hangs) ?: find(slowdowns);

	node.me = setting("SLURM_PROCID", 0);
	node.count = setting("SLURM_NTASKS", 0);
	if (argc != 2 || !ailment)
		return 2;
	node_open(&node, argv[1]);
	/* Traffic that has nothing to do with the ailment. */
	deadline = UINT64_MAX;
	for (long left = setting("PRELUDE", 0); left > 0; left--)
		greet();
	deadline = now() + MS * (find(hangs) ? setting("HANG_MS", 1000) : 60000);
	ailment->play();
	await();
	if (find(slowdowns))
		meet(&node);
	return fi_close(&node.ep->fid);
}
