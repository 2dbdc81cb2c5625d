/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Jobs that get stuck, or fail. Rank 1 is the receiver, where there is just one. */

#include "patient.h"

#include <signal.h>

/*
 * Rank 0 does as IDLE says: 0 polls, 1 sleeps, 2 ends, and any other is a
 * signal that it dies of.
 */
static void idle(void)
{
	long how = setting("IDLE", 0);

	if (how == 2)
		exit(fi_close(&node.ep->fid));
	if (how > 2 && !usleep(50000))
		raise(how);
	if (how)
		doze();
	hang();
}

/* Each waits for the one before it. */
static void chain(void)
{
	greet();
	if (!node.me)
		idle();
	receive_from(setting("UNDIRECTED", 0) ? ANYONE : (fi_addr_t)node.me - 1, 42, SHORT);
}

/* Rank 1 naps between its polls, for a long time. */
static void long_nap(void)
{
	greet();
	if (node.me) {
		receive_from(0, 42, SHORT);
		while (look(), node.pending)
			usleep(200);
	} else {
		usleep(1500 * 1000);
		send_to(1, 42, SHORT);
	}
}

static void probe(void)
{
	long turn = 0;

	greet();
	if (!node.me && !setting("ORDERLY", 0))
		idle();
	for (struct fi_context2 context; !is_time_up(); usleep(setting("SLEEP_US", 200))) {
		check(fi_trecvmsg(node.ep,
				  &(struct fi_msg_tagged){ .tag = 42 + turn++ % setting("TAGS", 1),
							   .context = &context },
				  FI_PEEK | FI_COMPLETION));
		look();
	}
	hang();
}

static void wrong_tag(void)
{
	greet();
	if (node.me == 1) {
		receive_from(0, 42, SHORT);
		return;
	}
	send_to(1, 41, setting("BYTES", SHORT));
	if (setting("REPLY", 0))
		receive_from(1, 43, SHORT);
	await();
	idle();
}

static void wrong_source(void)
{
	greet();
	if (node.me == 1)
		receive_from(2, 42, SHORT);
	else if (!node.me)
		send_to(1, 42, SHORT);
	hang();
}

/* The message from rank 2 is only early: rank 2 would send the other once rank 0 let it. */
static void early_message(void)
{
	greet();
	if (!node.me)
		doze();
	if (node.me == 2)
		send_to(1, 41, SHORT);
	receive_from(node.me == 1 ? 2 : 0, 42, SHORT);
}

/* Rank 0 waits for the circle of all others. */
static void circle(void)
{
	greet();
	receive_from(setting("UNDIRECTED", 0) ? ANYONE : (fi_addr_t)node.me % (node.count - 1) + 1,
		     42, SHORT);
}

/* Each waits for the other on a counter: rank 0 reads it, and rank 1 blocks. */
static void on_counters(void)
{
	struct fid_cntr *counter;

	check(fi_cntr_open(node.domain, &(struct fi_cntr_attr){ .wait_obj = FI_WAIT_UNSPEC },
			   &counter, NULL));
	greet();
	receive_from(!node.me, 42, SHORT);
	if (node.me)
		fi_cntr_wait(counter, 1, (int)setting("HANG_MS", 1000));
	while (!is_time_up() && !fi_cntr_read(counter))
		usleep(200);
	doze();
}

static void head_to_head(void)
{
	greet();
	send_to(!node.me, 42, LONG);
}

static void no_polling(void)
{
	greet();
	if (node.me) {
		receive_from(0, 42, LONG);
		doze();
	}
	usleep(20000);
	send_to(1, 42, LONG);
}

static void sender_not_polling(void)
{
	greet();
	if (node.me) {
		receive_from(0, 42, LONG);
		return;
	}
	send_to(1, 42, LONG);
	doze();
}

static void open_batch(void)
{
	greet();
	if (node.me)
		receive_from(0, 42, SHORT);
	else
		send_with(1, 42, SHORT, FI_MORE);
	if (!node.me && setting("IDLE", 0))
		doze();
	await();
}

/* For a NIC that fails. */
static void ping_pong(void)
{
	for (int i = 0; i < 100; i++) {
		receive_from(!node.me, 42, SHORT);
		if (node.me)
			await();
		send_to(!node.me, 42, SHORT);
		await();
	}
}

static void truncation(void)
{
	greet();
	if (node.me)
		receive_from(0, 42, SHORT);
	else if (!usleep(20000))
		send_to(1, 42, (size_t)2 * SHORT);
}

static void wrong_key(void)
{
	greet();
	if (!node.me)
		post(&node, node.sends,
		     fi_read(node.ep, node.sends->buffer, LONG, node.desc, 1,
			     node.board->each[1].address, node.board->each[1].key + 0x1000,
			     node.sends));
	hang();
}

static void send_to_the_dead(void)
{
	greet();
	if (!node.me)
		idle();
	usleep(300000);
	send_to(0, 42, SHORT);
	hang();
}

/* Rank 0 never polls, so its queue fills. */
static void spin(void)
{
	static struct fi_context2 contexts[1024];

	greet();
	for (size_t sent = 0; !node.me && sent < 1024 && !is_time_up();)
		sent += !fi_send(node.ep, node.sends->buffer, SHORT, node.desc, 1, &contexts[sent]);
	if (!node.me)
		doze();
	hang();
}

/* Such a write needs the peer's handshake. */
static void no_handshake(void)
{
	static struct fi_context2 contexts[1024];
	struct fi_rma_iov target = { node.board->each[1].address, SHORT, node.board->each[1].key };
	struct iovec iov = { node.sends->buffer, SHORT };

	if (node.me)
		doze();
	usleep(20000);
	for (size_t sent = 0; sent < 1024 && !is_time_up(); look())
		sent += !fi_writemsg(node.ep,
				     &(struct fi_msg_rma){ &iov, &node.desc, 1, 1, &target, 1,
							   &contexts[sent], 0 },
				     FI_COMPLETION | FI_DELIVERY_COMPLETE);
	hang();
}

/* Rank 1 takes nothing from its NIC. */
static void no_buffers(void)
{
	greet();
	if (node.me)
		doze();
	/* A receiver that still polls would post its buffers again. */
	usleep(200 * 1000);
	for (long i = 0; i < setting("MESSAGES", 600) && !is_time_up(); look())
		i += !fi_tinject(node.ep, "", 1, 1, 42);
	hang();
}

/* Rank 1 lacks buffers only for a moment. Each then waits for the other. */
static void late_buffers(void)
{
	greet();
	meet(&node);
	if (node.me)
		usleep(200 * 1000);
	for (int i = 0; !node.me && i < 600 && !is_time_up(); look())
		i += !fi_tinject(node.ep, "", 1, 1, 42);
	for (int i = 0; node.me && i < 600; i++) {
		receive_from(0, 42, SHORT);
		await();
	}
	receive_from(!node.me, 43, SHORT);
}

static void never_received(void)
{
	greet();
	for (long i = 0; !node.me && i < setting("MESSAGES", 1); i++) {
		send_to(1, 41, SHORT);
		await();
	}
	meet(&node);
	progress_for(&node, 50 * MS);
	meet(&node);
}

/* Rank 1 asks for more than its NIC's faults allow. */
static void too_many(void)
{
	struct fid_mr *mr;
	struct fid_ep *ep;
	struct fid_av *av;

	greet();
	if (!node.me)
		return receive_from(1, 42, SHORT);
	for (int i = 0; setting("REGIONS", 0) && i < 100; i++)
		check(fi_mr_reg(node.domain, node.sends->buffer + (size_t)4096 * i, 4096, FI_SEND,
				0, 0, 0, &mr, NULL));
	for (int i = 0; i < 10; i++) {
		check(fi_endpoint(node.domain, node.info, &ep, NULL));
		check(fi_av_open(node.domain, &(struct fi_av_attr){ 0 }, &av, NULL));
		check(fi_ep_bind(ep, &av->fid, 0));
		check(fi_ep_bind(ep, &node.cq->fid, FI_TRANSMIT | FI_RECV));
		check(fi_enable(ep));
	}
}

/* Each waits for twelve messages, and sends eleven. */
static void waitall(void)
{
	greet();
	for (int tag = 100; tag < 112; tag++)
		receive_from(!node.me, tag, SHORT);
	for (int tag = 100; tag < 111; tag++)
		send_to(!node.me, tag, SHORT);
}

/* With ORDERLY, it is healthy: a receive is there for a message that need not come. */
static void listener(void)
{
	receive_from(ANYONE, 7, SHORT);
	node.pending--;
	greet();
	hang();
}

static void error_then_circle(void)
{
	greet();
	if (node.me)
		receive_from(0, 7, SHORT);
	else
		send_to(1, 7, 2UL * SHORT);
	await();
	greet();
	receive_from(!node.me, 43, SHORT);
}

/* Rank 1 stops polling soon after a long wait. */
static void long_wait(void)
{
	greet();
	if (node.me) {
		receive_from(0, 5, SHORT);
		await();
		receive_from(0, 6, SHORT);
		doze();
	}
	usleep(3900000);
	send_to(1, 5, SHORT);
	receive_from(1, 7, SHORT);
}

/* A long message matches the oldest of very many receives, and its sender stops polling. */
static void many_receives(void)
{
	static struct fi_context2 contexts[1100];

	greet();
	if (!node.me) {
		send_to(1, 1000, LONG);
		doze();
	}
	for (int i = 0; i < 1100; i++)
		check(fi_trecv(node.ep, node.receives->buffer, LONG, node.desc, 0, 1000 + i, 0,
			       &contexts[i]));
	hang();
}

const struct ailment hangs[] = {
	{ "waitall", waitall },
	{ "listener", listener },
	{ "error_then_circle", error_then_circle },
	{ "long_wait", long_wait },
	{ "many_receives", many_receives },
	{ "chain", chain },
	{ "long_nap", long_nap },
	{ "probe", probe },
	{ "wrong_tag", wrong_tag },
	{ "wrong_source", wrong_source },
	{ "early_message", early_message },
	{ "circle", circle },
	{ "on_counters", on_counters },
	{ "head_to_head", head_to_head },
	{ "no_polling", no_polling },
	{ "sender_not_polling", sender_not_polling },
	{ "open_batch", open_batch },
	{ "ping_pong", ping_pong },
	{ "truncation", truncation },
	{ "wrong_key", wrong_key },
	{ "send_to_the_dead", send_to_the_dead },
	{ "spin", spin },
	{ "no_handshake", no_handshake },
	{ "no_buffers", no_buffers },
	{ "late_buffers", late_buffers },
	{ "never_received", never_received },
	{ "too_many", too_many },
	{ NULL, NULL },
};
