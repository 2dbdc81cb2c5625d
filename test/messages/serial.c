/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: serial DIRECTORY, once for each SLURM_PROCID below SLURM_NTASKS.
 *
 * Runs ROUNDS rounds of random messages, PAUSE µs apart. Every process derives the same messages
 * from SEED. STYLES has a bit for each enum style to use. With FIXED_SIZE, all messages have that
 * size. With DELAY, each round is a single message instead: see run_delay() and run_backlog().
 */

#include "process.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

/* How a round's receives are posted. In each style, every message finds a matching receive. */
enum style {
	EXACT,
	ANY_SOURCE,
	ANY_TAG,
	MIXED,
	UNTAGGED,
	CLAIMED,
	ONE_BUFFER,
	WRITES,
	STYLES,
};

#define TAG 0xFEDC000000000000

struct message {
	int from, to, tag;
	size_t len;
	uint64_t serial;
};

/* States for nrand48(). common_rng is the same in every process. */
static unsigned short common_rng[3], own_rng[3];

static long random_below(unsigned short *state, long limit)
{
	return nrand48(state) % limit;
}

/* Picks a size well inside the range of the eager, medium, long-CTS or long-read protocol. */
static size_t draw_size(enum style style)
{
	static const size_t bands[][2] = { { 8, 32 },		{ 8, 4000 },
					   { 8, 4000 },		{ 8, 4000 },
					   { 16000, 60000 },	{ 100000, 300000 },
					   { 1100000, 1500000 } };
	const size_t *band =
		bands[random_below(common_rng, style == ONE_BUFFER ? 5 : env_number("BANDS", 7))];
	size_t len = band[0] + random_below(common_rng, band[1] - band[0]);

	return env_number("FIXED_SIZE", (long)len);
}

static void send_message(struct process *proc, struct slot *slot, const struct message *message,
			 enum style style)
{
	struct iovec iov = { slot->buffer, message->len };
	struct fi_msg_tagged tagged = { &iov, &proc->desc, 1, message->to, TAG + message->tag,
					0,    slot,	   0 };
	bool injects = message->len <= proc->info->tx_attr->inject_size && style < UNTAGGED &&
		       random_below(own_rng, 2);

	memcpy(slot->buffer, &message->serial, sizeof(message->serial));
	proc->pending += !injects;
	if (injects)
		post(proc, slot,
		     fi_tinject(proc->ep, slot->buffer, message->len, message->to, tagged.tag));
	else if (style == WRITES)
		post(proc, slot,
		     fi_writedata(proc->ep, slot->buffer, message->len, proc->desc, message->serial,
				  message->to,
				  proc->shared->by_rank[message->to].address +
					  message->serial % SLOTS * SLOT_SIZE,
				  proc->shared->by_rank[message->to].key, slot));
	else if (style == UNTAGGED || style == ONE_BUFFER)
		post(proc, slot,
		     fi_send(proc->ep, slot->buffer, message->len, proc->desc, message->to, slot));
	else
		post(proc, slot,
		     fi_tsendmsg(proc->ep, &tagged,
				 FI_COMPLETION |
					 (random_below(own_rng, 4) ? 0 : FI_DELIVERY_COMPLETE)));
	log_message(proc, slot, message->serial, message->len);
}

static void receive_message(struct process *proc, struct slot *slot, const struct message *message,
			    enum style style, bool is_early)
{
	bool any_source = style == ANY_SOURCE || (style == MIXED && !is_early),
	     any_tag = style == ANY_TAG || (style == MIXED && !is_early);
	struct iovec iov = { slot->buffer, env_number("DIRECT", 0) ? 8192 : SLOT_SIZE };
	struct fi_msg_tagged tagged = { &iov,
					&proc->desc,
					1,
					any_source ? FI_ADDR_UNSPEC : (fi_addr_t)message->from,
					TAG + (any_tag ? 0 : message->tag),
					any_tag ? 0xFF : 0,
					slot,
					0 };

	slot->expected = 0;
	for (slot->found = style != CLAIMED; !slot->found;) {
		slot->is_peek = true;
		post(proc, slot,
		     fi_trecvmsg(proc->ep, &tagged, FI_PEEK | FI_CLAIM | FI_COMPLETION));
		while (slot->is_peek)
			progress(proc);
		if (!slot->found)
			usleep(100);
	}
	if (style == UNTAGGED)
		post(proc, slot,
		     fi_recv(proc->ep, iov.iov_base, iov.iov_len, proc->desc, FI_ADDR_UNSPEC,
			     slot));
	else
		post(proc, slot,
		     fi_trecvmsg(proc->ep, &tagged,
				 FI_COMPLETION | (style == CLAIMED ? FI_CLAIM : 0)));
}

/* Posts one multi-receive buffer of exactly the messages' size, so the last message uses it up. */
static void receive_all(struct process *proc, const struct message *messages, int count)
{
	struct slot *slot = proc->receives;
	struct iovec iov = { slot->buffer, 0 };

	for (int i = 0; i < count; i++)
		iov.iov_len += messages[i].len;
	slot->expected = count;
	if (count)
		post(proc, slot,
		     fi_recvmsg(proc->ep,
				&(struct fi_msg){ &iov, &proc->desc, 1, FI_ADDR_UNSPEC, slot, 0 },
				FI_MULTI_RECV | FI_COMPLETION));
}

static void run_round(struct process *proc, enum style style)
{
	static uint64_t serial;
	struct message out[SLOTS], in[SLOTS];
	int sends = 0, receives = 0;

	for (int i = 0; i < SLOTS; i++) {
		struct message message = { .from = random_below(common_rng, proc->ranks),
					   .serial = ++serial };

		message.to = (message.from + 1 + random_below(common_rng, proc->ranks - 1)) %
			     proc->ranks;
		message.tag = random_below(common_rng, env_number("TAGS", 3));
		message.len = draw_size(style);
		if (message.from == proc->rank)
			out[sends++] = message;
		if (message.to == proc->rank)
			in[receives++] = message;
	}
	proc->pending += receives;
	if (style == ONE_BUFFER)
		receive_all(proc, in, receives);

	for (int sent = 0, posted = style >= ONE_BUFFER ? receives : 0;
	     sent < sends || posted < receives;) {
		if (posted == receives ||
		    (sent < sends && (style == CLAIMED || random_below(own_rng, 2)))) {
			send_message(proc, &proc->sends[sent], &out[sent], style);
			sent++;
		} else {
			receive_message(proc, &proc->receives[posted], &in[posted], style,
					2 * posted < receives);
			posted++;
		}
		progress_for(proc, random_below(own_rng, 2) ? 0 : random_below(own_rng, 50000));
	}
	barrier(proc);
}

static char *guarded;

static void stall(int signal)
{
	(void)signal;
	usleep(env_number("DELAY", 0));
	mprotect(guarded, 1, PROT_READ | PROT_WRITE);
}

/* With IN_SENDER, the provider's copy of the payload stalls, as on a page that is swapped out. */
static void send_slowly(struct process *proc, const struct message *message)
{
	guarded = proc->sends->buffer;
	memcpy(guarded, &message->serial, sizeof(message->serial));
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = stall }, NULL);
	if (env_number("IN_SENDER", 0))
		check(mprotect(guarded, 1, PROT_NONE));
	post(proc, proc->sends, fi_tinject(proc->ep, guarded, message->len, message->to, TAG));
}

/*
 * With LATE, the receiver sleeps for DELAY µs after the message has arrived. With ASLEEP, it sleeps
 * for that long before it polls.
 */
static void run_delay(struct process *proc, uint64_t serial)
{
	struct message message = { 0, 1, 0, 64, serial };
	struct slot *slot = proc->receives;

	if (!proc->rank) {
		send_slowly(proc, &message);
		return barrier(proc);
	}
	for (slot->found = !env_number("LATE", 0); !slot->found;) {
		slot->is_peek = true;
		post(proc, slot,
		     fi_trecvmsg(proc->ep, &(struct fi_msg_tagged){ .tag = TAG, .context = slot },
				 FI_PEEK | FI_COMPLETION));
		while (slot->is_peek)
			progress(proc);
	}
	if (env_number("LATE", 0) || env_number("ASLEEP", 0))
		usleep(env_number("DELAY", 0));
	/* The message has no receive yet, so this read finds no completion and times out. */
	if (env_number("BLOCKED", 0))
		check(fi_cq_sread(proc->cq, &(struct fi_cq_tagged_entry){ 0 }, 1, NULL,
				  env_number("DELAY", 0) / 1000) == -FI_EAGAIN ?
			      0 :
			      -FI_EOTHER);
	proc->pending++;
	receive_message(proc, slot, &message, EXACT, true);
	barrier(proc);
}

/*
 * The receiver makes its first call after DELAY µs, with one message waiting, and stays one behind
 * for BACKLOG rounds. Then it catches up, and has to wait for each later message.
 */
static void run_backlog(struct process *proc, long serial)
{
	struct message message = { 0, 1, 0, 64, serial };
	long backlog = env_number("BACKLOG", 0);

	if (!proc->rank) {
		progress_for(proc, serial > backlog ? 20000000 : 0);
		send_message(proc, proc->sends, &message, UNTAGGED);
	}
	for (int i = 0; proc->rank && i < (serial > 0) + (serial == backlog); i++) {
		proc->pending++;
		receive_message(proc, &proc->receives[i], &message, UNTAGGED, true);
	}
	barrier(proc);
	progress_for(proc, serial ? 0 : 1000 * env_number("DELAY", 0));
}

int main(int argc, char **argv)
{
	static struct process proc;
	static struct slot idle;
	long styles = env_number("STYLES", (1 << STYLES) - 1), rounds = env_number("ROUNDS", 40);

	proc.rank = env_number("SLURM_PROCID", 0);
	proc.ranks = env_number("SLURM_NTASKS", 0);
	if (argc != 2 || proc.ranks < 2 || proc.ranks > PROCESSES_MAX || !(styles % (1 << STYLES)))
		return 2;
	common_rng[1] = own_rng[1] = env_number("SEED", 1);
	own_rng[2] = 1 + proc.rank;
	process_open(&proc, argv[1]);
	/* This receive matches every tag but stays pending, because no process sends to itself. */
	if (env_number("IDLE_RECEIVE", 0))
		post(&proc, &idle,
		     fi_trecv(proc.ep, proc.receives->buffer, 8, proc.desc, proc.rank, TAG, 0xFF,
			      &idle));
	for (long round = 0; round < rounds; round++) {
		enum style style;

		while (!(styles & 1 << (style = random_below(common_rng, STYLES))))
			;
		if (env_number("BACKLOG", 0))
			run_backlog(&proc, round);
		else if (getenv("DELAY"))
			run_delay(&proc, round);
		else
			run_round(&proc, style);
		progress_for(&proc, 1000 * env_number("PAUSE", 0));
	}
	check(fi_close(&proc.ep->fid));
	return fclose(proc.log) ? EXIT_FAILURE : env_number("STATUS", 0);
}
