/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Scenarios that hang or fail. Where there is only one receiver, it is rank 1. */

#include "scenario.h"

#include <signal.h>

/*
 * What rank 0 does while the others wait. IDLE=0 polls, 1 sleeps and 2 exits. Any other value is a
 * signal with which it kills itself.
 */
static void idle(void)
{
	long how = env_number("IDLE", 0);

	if (how == 2)
		exit(fi_close(&proc.ep->fid));
	if (how > 2 && !usleep(50000))
		raise(how);
	if (how)
		sleep_until_end();
	poll_until_end();
}

/* Each rank waits for a message from the previous rank. */
static void chain(void)
{
	exchange_with_neighbours();
	if (!proc.rank)
		idle();
	receive_from(env_number("UNDIRECTED", 0) ? ANY_SOURCE : (fi_addr_t)proc.rank - 1, 42,
		     SHORT);
}

/* Rank 1 waits for a long time, and sleeps between its polls. */
static void sleepy_wait(void)
{
	exchange_with_neighbours();
	if (proc.rank) {
		receive_from(0, 42, SHORT);
		while (poll_once(), proc.pending)
			usleep(200);
	} else {
		usleep(1500 * 1000);
		send_to(1, 42, SHORT);
	}
}

static void probe(void)
{
	long turn = 0;

	exchange_with_neighbours();
	if (!proc.rank && !env_number("ORDERLY", 0))
		idle();
	for (struct fi_context2 context; !is_time_up(); usleep(env_number("SLEEP_US", 200))) {
		check(fi_trecvmsg(
			proc.ep,
			&(struct fi_msg_tagged){ .tag = 42 + turn++ % env_number("TAGS", 1),
						 .context = &context },
			FI_PEEK | FI_COMPLETION));
		poll_once();
	}
	poll_until_end();
}

static void wrong_tag(void)
{
	exchange_with_neighbours();
	if (proc.rank == 1) {
		receive_from(0, 42, SHORT);
		return;
	}
	send_to(1, 41, env_number("BYTES", SHORT));
	if (env_number("REPLY", 0))
		receive_from(1, 43, SHORT);
	await();
	idle();
}

static void wrong_source(void)
{
	exchange_with_neighbours();
	if (proc.rank == 1)
		receive_from(2, 42, SHORT);
	else if (!proc.rank)
		send_to(1, 42, SHORT);
	poll_until_end();
}

/*
 * Rank 2's message with tag 41 is only early: rank 2 would send tag 42 once it had heard from rank
 * 0.
 */
static void early_message(void)
{
	exchange_with_neighbours();
	if (!proc.rank)
		sleep_until_end();
	if (proc.rank == 2)
		send_to(1, 41, SHORT);
	receive_from(proc.rank == 1 ? 2 : 0, 42, SHORT);
}

/* The ranks from 1 wait for each other in a cycle. Rank 0 waits for rank 1, outside the cycle. */
static void cycle(void)
{
	exchange_with_neighbours();
	receive_from(env_number("UNDIRECTED", 0) ? ANY_SOURCE :
						   (fi_addr_t)proc.rank % (proc.ranks - 1) + 1,
		     42, SHORT);
}

/* Each rank waits for the other on a counter: rank 0 polls its counter, and rank 1 blocks. */
static void on_counters(void)
{
	struct fid_cntr *counter;

	check(fi_cntr_open(proc.domain, &(struct fi_cntr_attr){ .wait_obj = FI_WAIT_UNSPEC },
			   &counter, NULL));
	exchange_with_neighbours();
	receive_from(!proc.rank, 42, SHORT);
	if (proc.rank)
		fi_cntr_wait(counter, 1, (int)env_number("HANG_MS", 1000));
	while (!is_time_up() && !fi_cntr_read(counter))
		usleep(200);
	sleep_until_end();
}

static void head_to_head(void)
{
	exchange_with_neighbours();
	send_to(!proc.rank, 42, LONG);
}

static void no_polling(void)
{
	exchange_with_neighbours();
	if (proc.rank) {
		receive_from(0, 42, LONG);
		sleep_until_end();
	}
	usleep(20000);
	send_to(1, 42, LONG);
}

static void sender_not_polling(void)
{
	exchange_with_neighbours();
	if (proc.rank) {
		receive_from(0, 42, LONG);
		return;
	}
	send_to(1, 42, LONG);
	sleep_until_end();
}

static void open_batch(void)
{
	exchange_with_neighbours();
	if (proc.rank)
		receive_from(0, 42, SHORT);
	else
		send_with(1, 42, SHORT, FI_MORE);
	if (!proc.rank && env_number("IDLE", 0))
		sleep_until_end();
	await();
}

/* Healthy by itself. Tests combine it with a fault of the software device. */
static void ping_pong(void)
{
	for (int i = 0; i < 100; i++) {
		receive_from(!proc.rank, 42, SHORT);
		if (proc.rank)
			await();
		send_to(!proc.rank, 42, SHORT);
		await();
	}
}

static void truncation(void)
{
	exchange_with_neighbours();
	if (proc.rank)
		receive_from(0, 42, SHORT);
	else if (!usleep(20000))
		send_to(1, 42, (size_t)2 * SHORT);
}

static void wrong_key(void)
{
	exchange_with_neighbours();
	if (!proc.rank)
		post(&proc, proc.sends,
		     fi_read(proc.ep, proc.sends->buffer, LONG, proc.desc, 1,
			     proc.shared->by_rank[1].address, proc.shared->by_rank[1].key + 0x1000,
			     proc.sends));
	poll_until_end();
}

static void send_to_dead_peer(void)
{
	exchange_with_neighbours();
	if (!proc.rank)
		idle();
	usleep(300000);
	send_to(0, 42, SHORT);
	poll_until_end();
}

/* Rank 0 never polls, so its queue fills. */
static void spin(void)
{
	static struct fi_context2 contexts[1024];

	exchange_with_neighbours();
	for (size_t sent = 0; !proc.rank && sent < 1024 && !is_time_up();)
		sent += !fi_send(proc.ep, proc.sends->buffer, SHORT, proc.desc, 1, &contexts[sent]);
	if (!proc.rank)
		sleep_until_end();
	poll_until_end();
}

/* A write with FI_DELIVERY_COMPLETE needs the peer's handshake, which rank 1 never sends. */
static void no_handshake(void)
{
	static struct fi_context2 contexts[1024];
	struct fi_rma_iov target = { proc.shared->by_rank[1].address, SHORT,
				     proc.shared->by_rank[1].key };
	struct iovec iov = { proc.sends->buffer, SHORT };

	if (proc.rank)
		sleep_until_end();
	usleep(20000);
	for (size_t sent = 0; sent < 1024 && !is_time_up(); poll_once())
		sent += !fi_writemsg(proc.ep,
				     &(struct fi_msg_rma){ &iov, &proc.desc, 1, 1, &target, 1,
							   &contexts[sent], 0 },
				     FI_COMPLETION | FI_DELIVERY_COMPLETE);
	poll_until_end();
}

/* Rank 1 never polls, so it runs out of receive buffers. */
static void no_buffers(void)
{
	exchange_with_neighbours();
	if (proc.rank)
		sleep_until_end();
	/* A receiver that still polls would post its buffers again. */
	usleep(200 * 1000);
	for (long i = 0; i < env_number("MESSAGES", 600) && !is_time_up(); poll_once())
		i += !fi_tinject(proc.ep, "", 1, 1, 42);
	poll_until_end();
}

/* Rank 1 runs out of receive buffers only briefly. The two ranks then deadlock. */
static void late_buffers(void)
{
	exchange_with_neighbours();
	barrier(&proc);
	if (proc.rank)
		usleep(200 * 1000);
	for (int i = 0; !proc.rank && i < 600 && !is_time_up(); poll_once())
		i += !fi_tinject(proc.ep, "", 1, 1, 42);
	for (int i = 0; proc.rank && i < 600; i++) {
		receive_from(0, 42, SHORT);
		await();
	}
	receive_from(!proc.rank, 43, SHORT);
}

static void never_received(void)
{
	exchange_with_neighbours();
	for (long i = 0; !proc.rank && i < env_number("MESSAGES", 1); i++) {
		send_to(1, 41, SHORT);
		await();
	}
	barrier(&proc);
	progress_for(&proc, 50 * MS);
	barrier(&proc);
}

/* Rank 1 exceeds the limit on registrations or QPs that the test has set for its NIC. */
static void too_many(void)
{
	struct fid_mr *mr;
	struct fid_ep *ep;
	struct fid_av *av;

	exchange_with_neighbours();
	if (!proc.rank)
		return receive_from(1, 42, SHORT);
	for (int i = 0; env_number("REGIONS", 0) && i < 100; i++)
		check(fi_mr_reg(proc.domain, proc.sends->buffer + (size_t)4096 * i, 4096, FI_SEND,
				0, 0, 0, &mr, NULL));
	for (int i = 0; i < 10; i++) {
		check(fi_endpoint(proc.domain, proc.info, &ep, NULL));
		check(fi_av_open(proc.domain, &(struct fi_av_attr){ 0 }, &av, NULL));
		check(fi_ep_bind(ep, &av->fid, 0));
		check(fi_ep_bind(ep, &proc.cq->fid, FI_TRANSMIT | FI_RECV));
		check(fi_enable(ep));
	}
}

/* Each rank posts twelve receives, and sends eleven messages. */
static void waitall(void)
{
	exchange_with_neighbours();
	for (int tag = 100; tag < 112; tag++)
		receive_from(!proc.rank, tag, SHORT);
	for (int tag = 100; tag < 111; tag++)
		send_to(!proc.rank, tag, SHORT);
}

/* Posts a receive for a message that need not come. With ORDERLY, this is a healthy job. */
static void listener(void)
{
	receive_from(ANY_SOURCE, 7, SHORT);
	proc.pending--;
	exchange_with_neighbours();
	poll_until_end();
}

static void error_then_cycle(void)
{
	exchange_with_neighbours();
	if (proc.rank)
		receive_from(0, 7, SHORT);
	else
		send_to(1, 7, 2UL * SHORT);
	await();
	exchange_with_neighbours();
	receive_from(!proc.rank, 43, SHORT);
}

/* Rank 1 stops polling soon after a long wait. */
static void long_wait(void)
{
	exchange_with_neighbours();
	if (proc.rank) {
		receive_from(0, 5, SHORT);
		await();
		receive_from(0, 6, SHORT);
		sleep_until_end();
	}
	usleep(3900000);
	send_to(1, 5, SHORT);
	receive_from(1, 7, SHORT);
}

/* A long message matches the oldest of very many receives, and its sender stops polling. */
static void many_receives(void)
{
	static struct fi_context2 contexts[1100];

	exchange_with_neighbours();
	if (!proc.rank) {
		send_to(1, 1000, LONG);
		sleep_until_end();
	}
	for (int i = 0; i < 1100; i++)
		check(fi_trecv(proc.ep, proc.receives->buffer, LONG, proc.desc, 0, 1000 + i, 0,
			       &contexts[i]));
	poll_until_end();
}

const struct scenario hangs[] = {
	{ "waitall", waitall },
	{ "listener", listener },
	{ "error_then_cycle", error_then_cycle },
	{ "long_wait", long_wait },
	{ "many_receives", many_receives },
	{ "chain", chain },
	{ "sleepy_wait", sleepy_wait },
	{ "probe", probe },
	{ "wrong_tag", wrong_tag },
	{ "wrong_source", wrong_source },
	{ "early_message", early_message },
	{ "cycle", cycle },
	{ "on_counters", on_counters },
	{ "head_to_head", head_to_head },
	{ "no_polling", no_polling },
	{ "sender_not_polling", sender_not_polling },
	{ "open_batch", open_batch },
	{ "ping_pong", ping_pong },
	{ "truncation", truncation },
	{ "wrong_key", wrong_key },
	{ "send_to_dead_peer", send_to_dead_peer },
	{ "spin", spin },
	{ "no_handshake", no_handshake },
	{ "no_buffers", no_buffers },
	{ "late_buffers", late_buffers },
	{ "never_received", never_received },
	{ "too_many", too_many },
	{ NULL, NULL },
};
