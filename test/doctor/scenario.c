/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The main program, and the operations that the scenarios share. */

#include "scenario.h"

#include <sched.h>
#include <signal.h>

struct process proc;
static uint64_t deadline;

static struct slot *next_slot(struct slot *slots)
{
	static unsigned int count;

	proc.pending++;
	return &slots[count++ % SLOTS];
}

void send_with(fi_addr_t peer, uint64_t tag, size_t len, uint64_t flags)
{
	struct slot *slot = next_slot(proc.sends);
	struct iovec iov = { slot->buffer, len };

	if (env_number("DIRECT", 0))
		post(&proc, slot,
		     fi_sendmsg(proc.ep, &(struct fi_msg){ &iov, &proc.desc, 1, peer, slot, 0 },
				flags | FI_COMPLETION));
	else
		post(&proc, slot,
		     fi_tsendmsg(
			     proc.ep,
			     &(struct fi_msg_tagged){ &iov, &proc.desc, 1, peer, tag, 0, slot, 0 },
			     flags | FI_COMPLETION));
}

void send_to(fi_addr_t peer, uint64_t tag, size_t len)
{
	send_with(peer, tag, len, 0);
}

void receive_from(fi_addr_t peer, uint64_t tag, size_t len)
{
	struct slot *slot = next_slot(proc.receives);

	if (env_number("DIRECT", 0))
		post(&proc, slot, fi_recv(proc.ep, slot->buffer, len, proc.desc, ANY_SOURCE, slot));
	else
		post(&proc, slot,
		     fi_trecv(proc.ep, slot->buffer, len, proc.desc, peer, tag, 0, slot));
}

void poll_once(void)
{
	struct fi_cq_err_entry errors[2] = { 0 };
	struct fi_cq_tagged_entry entry;
	long count = fi_cq_read(proc.cq, &entry, 1);

	if (count == -FI_EAVAIL && !env_number("UNREAD", 0))
		count = fi_cq_readerr(proc.cq, errors, 0);
	proc.pending -= count == 1;
}

bool is_time_up(void)
{
	return now() > deadline;
}

static _Noreturn void terminate(void)
{
	if (env_number("ORDERLY", 0))
		exit(fi_close(&proc.ep->fid));
	raise(SIGTERM);
	abort();
}

/* After 20 ms this sleeps between polls, so that several hung jobs can share the CPUs. */
void await(void)
{
	for (uint64_t since = now(); poll_once(), proc.pending > 0;) {
		if (now() - since > 20 * MS)
			usleep(200);
		else
			sched_yield();
		if (is_time_up())
			terminate();
	}
}

void exchange_with_neighbours(void)
{
	for (int step = 1; step >= -1; step -= 2) {
		receive_from((proc.rank + proc.ranks - step) % proc.ranks, 1, SHORT);
		send_to((proc.rank + proc.ranks + step) % proc.ranks, 1, SHORT);
		await();
	}
}

void poll_until_end(void)
{
	for (;;) {
		proc.pending = 1;
		await();
	}
}

void sleep_until_end(void)
{
	while (!is_time_up())
		usleep(1000);
	terminate();
}

static const struct scenario *find(const struct scenario *list)
{
	while (list->name && strcmp(list->name, getenv("SCENARIO") ?: "") != 0)
		list++;
	return list->name ? list : NULL;
}

int main(int argc, char **argv)
{
	const struct scenario *scenario = find(hangs) ?: find(slowdowns);

	proc.rank = env_number("SLURM_PROCID", 0);
	proc.ranks = env_number("SLURM_NTASKS", 0);
	if (argc != 2 || !scenario)
		return 2;
	process_open(&proc, argv[1]);
	/* Healthy traffic, before the scenario begins. */
	deadline = UINT64_MAX;
	for (long left = env_number("WARMUP_ROUNDS", 0); left > 0; left--)
		exchange_with_neighbours();
	deadline = now() + MS * (find(hangs) ? env_number("HANG_MS", 1000) : 60000);
	scenario->run();
	await();
	if (find(slowdowns))
		barrier(&proc);
	return fi_close(&proc.ep->fid);
}
