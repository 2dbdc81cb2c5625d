/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Usage: serial DIRECTORY, once for each SLURM_PROCID below SLURM_NTASKS.
 *
 * Plays ROUNDS rounds, PAUSE µs apart, which each process works out from SEED. STYLES has a bit for
 * each enum style. With TWINS, all messages have that size. With DELAY, it is instead a row of
 * single messages.
 */

#include "serial.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

/* What a round's receives ask for. Each leaves every message a receive that it fits. */
enum style {
	EXACT,
	ANY_SOURCE,
	ANY_TAG,
	SOME_EXACT,
	UNTAGGED,
	CLAIMED,
	ONE_BUFFER,
	WRITES,
	STYLES,
};

#define TAG 0xFEDC000000000000

struct letter {
	int from, to, tag;
	size_t len;
	uint64_t serial;
};

/* The first is the same in each process. */
static unsigned short plan[3], whim[3];

static long below(unsigned short *state, long limit)
{
	return nrand48(state) % limit;
}

/* Well inside what is eager, medium, long and read. */
static size_t draw_size(enum style style)
{
	static const size_t bands[][2] = { { 8, 32 },		{ 8, 4000 },
					   { 8, 4000 },		{ 8, 4000 },
					   { 16000, 60000 },	{ 100000, 300000 },
					   { 1100000, 1500000 } };
	const size_t *band = bands[below(plan, style == ONE_BUFFER ? 5 : setting("BANDS", 7))];
	size_t len = band[0] + below(plan, band[1] - band[0]);

	return setting("TWINS", (long)len);
}

static void send_letter(struct node *node, struct slot *slot, const struct letter *letter,
			enum style style)
{
	struct iovec iov = { slot->buffer, letter->len };
	struct fi_msg_tagged tagged = { &iov, &node->desc, 1, letter->to, TAG + letter->tag,
					0,    slot,	   0 };
	bool injects = letter->len <= node->info->tx_attr->inject_size && style < UNTAGGED &&
		       below(whim, 2);

	memcpy(slot->buffer, &letter->serial, sizeof(letter->serial));
	node->pending += !injects;
	if (injects)
		post(node, slot,
		     fi_tinject(node->ep, slot->buffer, letter->len, letter->to, tagged.tag));
	else if (style == WRITES)
		post(node, slot,
		     fi_writedata(node->ep, slot->buffer, letter->len, node->desc, letter->serial,
				  letter->to,
				  node->board->each[letter->to].address +
					  letter->serial % SLOTS * SLOT_SIZE,
				  node->board->each[letter->to].key, slot));
	else if (style == UNTAGGED || style == ONE_BUFFER)
		post(node, slot,
		     fi_send(node->ep, slot->buffer, letter->len, node->desc, letter->to, slot));
	else
		post(node, slot,
		     fi_tsendmsg(node->ep, &tagged,
				 FI_COMPLETION | (below(whim, 4) ? 0 : FI_DELIVERY_COMPLETE)));
	note(node, slot, letter->serial, letter->len);
}

static void receive_letter(struct node *node, struct slot *slot, const struct letter *letter,
			   enum style style, bool is_early)
{
	bool any_source = style == ANY_SOURCE || (style == SOME_EXACT && !is_early),
	     any_tag = style == ANY_TAG || (style == SOME_EXACT && !is_early);
	struct iovec iov = { slot->buffer, setting("DIRECT", 0) ? 8192 : SLOT_SIZE };
	struct fi_msg_tagged tagged = { &iov,
					&node->desc,
					1,
					any_source ? FI_ADDR_UNSPEC : (fi_addr_t)letter->from,
					TAG + (any_tag ? 0 : letter->tag),
					any_tag ? 0xFF : 0,
					slot,
					0 };

	slot->expected = 0;
	for (slot->found = style != CLAIMED; !slot->found;) {
		slot->is_peek = true;
		post(node, slot,
		     fi_trecvmsg(node->ep, &tagged, FI_PEEK | FI_CLAIM | FI_COMPLETION));
		while (slot->is_peek)
			progress(node);
		if (!slot->found)
			usleep(100);
	}
	if (style == UNTAGGED)
		post(node, slot,
		     fi_recv(node->ep, iov.iov_base, iov.iov_len, node->desc, FI_ADDR_UNSPEC,
			     slot));
	else
		post(node, slot,
		     fi_trecvmsg(node->ep, &tagged,
				 FI_COMPLETION | (style == CLAIMED ? FI_CLAIM : 0)));
}

/* The buffer has just the room for them, so the last one uses it up. */
static void receive_all(struct node *node, const struct letter *letters, int count)
{
	struct slot *slot = node->receives;
	struct iovec iov = { slot->buffer, 0 };

	for (int i = 0; i < count; i++)
		iov.iov_len += letters[i].len;
	slot->expected = count;
	if (count)
		post(node, slot,
		     fi_recvmsg(node->ep,
				&(struct fi_msg){ &iov, &node->desc, 1, FI_ADDR_UNSPEC, slot, 0 },
				FI_MULTI_RECV | FI_COMPLETION));
}

static void play_round(struct node *node, enum style style)
{
	static uint64_t serial;
	struct letter out[SLOTS], in[SLOTS];
	int sends = 0, receives = 0;

	for (int i = 0; i < SLOTS; i++) {
		struct letter letter = { .from = below(plan, node->count), .serial = ++serial };

		letter.to = (letter.from + 1 + below(plan, node->count - 1)) % node->count;
		letter.tag = below(plan, setting("TAGS", 3));
		letter.len = draw_size(style);
		if (letter.from == node->me)
			out[sends++] = letter;
		if (letter.to == node->me)
			in[receives++] = letter;
	}
	node->pending += receives;
	if (style == ONE_BUFFER)
		receive_all(node, in, receives);

	for (int sent = 0, posted = style >= ONE_BUFFER ? receives : 0;
	     sent < sends || posted < receives;) {
		if (posted == receives || (sent < sends && (style == CLAIMED || below(whim, 2)))) {
			send_letter(node, &node->sends[sent], &out[sent], style);
			sent++;
		} else {
			receive_letter(node, &node->receives[posted], &in[posted], style,
				       2 * posted < receives);
			posted++;
		}
		progress_for(node, below(whim, 2) ? 0 : below(whim, 50000));
	}
	meet(node);
}

static char *guarded;

static void stall(int signal)
{
	(void)signal;
	usleep(setting("DELAY", 0));
	mprotect(guarded, 1, PROT_READ | PROT_WRITE);
}

/* With IN_SENDER, the provider's copy of the payload stalls, as on a page that is swapped out. */
static void send_slowly(struct node *node, const struct letter *letter)
{
	guarded = node->sends->buffer;
	memcpy(guarded, &letter->serial, sizeof(letter->serial));
	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = stall }, NULL);
	if (setting("IN_SENDER", 0))
		check(mprotect(guarded, 1, PROT_NONE));
	post(node, node->sends, fi_tinject(node->ep, guarded, letter->len, letter->to, TAG));
}

/* The receiver lets DELAY µs go by once the message is there if it is LATE, and before it polls if
 * ASLEEP. */
static void play_delay(struct node *node, uint64_t serial)
{
	struct letter letter = { 0, 1, 0, 64, serial };
	struct slot *slot = node->receives;

	if (!node->me) {
		send_slowly(node, &letter);
		return meet(node);
	}
	for (slot->found = !setting("LATE", 0); !slot->found;) {
		slot->is_peek = true;
		post(node, slot,
		     fi_trecvmsg(node->ep, &(struct fi_msg_tagged){ .tag = TAG, .context = slot },
				 FI_PEEK | FI_COMPLETION));
		while (slot->is_peek)
			progress(node);
	}
	if (setting("LATE", 0) || setting("ASLEEP", 0))
		usleep(setting("DELAY", 0));
	node->pending++;
	receive_letter(node, slot, &letter, EXACT, true);
	meet(node);
}

/*
 * The receiver makes its first call after DELAY µs, with one message waiting, and stays one behind
 * for BACKLOG rounds. Then it catches up, and has to wait for each later message.
 */
static void play_backlog(struct node *node, long serial)
{
	struct letter letter = { 0, 1, 0, 64, serial };
	long backlog = setting("BACKLOG", 0);

	if (!node->me) {
		progress_for(node, serial > backlog ? 20000000 : 0);
		send_letter(node, node->sends, &letter, UNTAGGED);
	}
	for (int i = 0; node->me && i < (serial > 0) + (serial == backlog); i++) {
		node->pending++;
		receive_letter(node, &node->receives[i], &letter, UNTAGGED, true);
	}
	meet(node);
	progress_for(node, serial ? 0 : 1000 * setting("DELAY", 0));
}

int main(int argc, char **argv)
{
	static struct node node;
	static struct slot idle;
	long styles = setting("STYLES", (1 << STYLES) - 1), rounds = setting("ROUNDS", 40);

	node.me = setting("SLURM_PROCID", 0);
	node.count = setting("SLURM_NTASKS", 0);
	if (argc != 2 || node.count < 2 || node.count > PROCESSES_MAX || !(styles % (1 << STYLES)))
		return 2;
	plan[1] = whim[1] = setting("SEED", 1);
	whim[2] = 1 + node.me;
	node_open(&node, argv[1]);
	/* It fits every tag, but no process sends to itself. */
	if (setting("IDLE_RECEIVE", 0))
		post(&node, &idle,
		     fi_trecv(node.ep, node.receives->buffer, 8, node.desc, node.me, TAG, 0xFF,
			      &idle));
	for (long round = 0; round < rounds; round++) {
		enum style style;

		while (!(styles & 1 << (style = below(plan, STYLES))))
			;
		if (setting("BACKLOG", 0))
			play_backlog(&node, round);
		else if (getenv("DELAY"))
			play_delay(&node, round);
		else
			play_round(&node, style);
		progress_for(&node, 1000 * setting("PAUSE", 0));
	}
	check(fi_close(&node.ep->fid));
	return fclose(node.log) ? EXIT_FAILURE : setting("STATUS", 0);
}
