/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Scenarios that end normally, but lose time. */

#include "scenario.h"

#define ROUNDS env_number("ROUNDS", 20)

/* Simulates computation by sleeping for SLEEP_US, which may differ between ranks. */
static void compute(void)
{
	if (env_number("SLEEP_US", 0))
		usleep(env_number("SLEEP_US", 0));
}

/*
 * Rank 0 computes before it sends. Rank 1 computes before it posts the receive, or after that if
 * POSTED is set. After its call, each rank sleeps for AFTER_US, as if it had lost its CPU.
 */
static void one_way(void)
{
	exchange_with_neighbours();
	usleep(env_number("START_DELAY_MS", 0) * 1000);
	for (long round = 0; round < ROUNDS; round++) {
		if (!env_number("POSTED", 0) || !proc.rank)
			compute();
		if (proc.rank)
			receive_from(0, 42, LONG);
		else
			send_to(1, 42, env_number("BYTES", LONG));
		if (env_number("POSTED", 0) && proc.rank)
			compute();
		if (env_number("AFTER_US", 0))
			usleep(env_number("AFTER_US", 0));
		await();
	}
}

/* Each rank computes, and then exchanges messages with both of its neighbours. */
static void ring(void)
{
	fi_addr_t next = (proc.rank + 1) % proc.ranks,
		  previous = (proc.rank + proc.ranks - 1) % proc.ranks;
	size_t bytes = env_number("BYTES", SHORT);

	for (long round = 0; round < ROUNDS; round++) {
		receive_from(previous, 1, bytes);
		receive_from(next, 2, bytes);
		compute();
		send_to(next, 1, bytes);
		send_to(previous, 2, bytes);
		await();
	}
}

/* Rank 1 posts its receives only after it has polled for a while. */
static void flood(void)
{
	exchange_with_neighbours();
	if (proc.rank)
		progress_for(&proc, 400 * MS);
	for (int i = 0; i < 3000; i++) {
		if (proc.rank)
			receive_from(0, 42, SHORT);
		else
			send_to(1, 42, SHORT);
		await();
	}
}

/* While rank 1 computes, rank 0 sends more messages than rank 1 has buffers for. */
static void burst(void)
{
	exchange_with_neighbours();
	barrier(&proc);
	compute();
	for (int i = 0; i < 700; i++) {
		if (proc.rank)
			receive_from(0, 42, SHORT);
		else
			post(&proc, proc.sends, fi_tinject(proc.ep, "", 1, 1, 42));
		if (proc.rank)
			await();
	}
}

static void churn(void)
{
	for (long round = 0; round < ROUNDS; round++) {
		struct fid_mr *mr = NULL;

		if (proc.rank)
			check(fi_mr_reg(proc.domain, proc.sends->buffer, SLOT_SIZE, FI_SEND, 0, 0,
					0, &mr, NULL));
		exchange_with_neighbours();
		if (mr)
			check(fi_close(&mr->fid));
	}
}

static struct fid_domain *open_domain(struct fi_info *info)
{
	struct fid_fabric *fabric = NULL;
	struct fid_domain *domain = NULL;

	check(fi_fabric(info->fabric_attr, &fabric, NULL));
	check(fi_domain(fabric, info, &domain, NULL));
	return domain;
}

/* Registers each send buffer TIMES times with every NIC, and keeps the regions open. */
static void all_nics(void)
{
	for (struct fi_info *info = proc.info; info; info = info->next) {
		struct fid_domain *domain = info == proc.info ? proc.domain : open_domain(info);
		struct fid_mr *mr = NULL;

		for (long i = 0; i < SLOTS * env_number("TIMES", 1); i++)
			check(fi_mr_reg(domain, proc.sends[i % SLOTS].buffer, SHORT, FI_SEND, 0, 0,
					0, &mr, NULL));
	}
	exchange_with_neighbours();
}

const struct scenario slowdowns[] = {
	{ "one_way", one_way }, { "ring", ring },	  { "flood", flood }, { "burst", burst },
	{ "churn", churn },	{ "all_nics", all_nics }, { NULL, NULL },
};
