/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Hands out tallies, and sorts a process's pending operations among them. */

#include "config.h"

#include "record/daemon/tables/ep_counters.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "base/hash_table.h"
#include "base/text.h"

static size_t card_of(struct tallies *tallies, const struct efa_tp_message *message, pid_t pid,
		      int rank)
{
	struct figures *card;

	for (size_t i = 0; i < tallies->card_count; i++)
		if (!strcmp(tallies->cards[i].nic, message->name))
			return i;
	tallies->cards = memory_resize(tallies->cards, tallies->card_count + 1, sizeof(*card));
	card = &tallies->cards[tallies->card_count];
	*card = (struct figures){ .pid = pid, .rank = rank };
	text_copy(card->command, message->text);
	text_copy(card->nic, message->name);
	return tallies->card_count++;
}

int tallies_add(struct tallies *tallies, const struct efa_tp_message *message, pid_t pid, int rank)
{
	struct tally *tally;
	void *shared;
	int fd = tables_share(sizeof(struct efa_tp_counters), &shared);

	if (fd < 0)
		return -1;
	tally = memory_zalloc(1, sizeof(*tally));
	tally->next = tallies->first;
	tally->shared = shared;
	tally->ep = message->value;
	tally->pid = pid;
	tally->card = card_of(tallies, message, pid, rank);
	tallies->first = tally;
	return fd;
}

/* An endpoint that closes during the copy still counts as open, with some of its operations. */
void tallies_look(struct tallies *tallies, const struct tables *tables)
{
	struct pending_list list = { 0 };
	struct hash_table open = { 0 };

	for (struct tally *tally = tallies->first; tally; tally = tally->next) {
		tally->polled = tallies->polled;
		if (tally->shared->closed) {
			tally->state = TALLY_CLOSED;
			memcpy(tally->pending, tally->shared->pending_at_close,
			       sizeof(tally->pending));
		} else {
			memset(tally->pending, 0, sizeof(tally->pending));
			hash_table_put(&open, tally->ep, 0, tally);
		}
	}
	tables_copy_pending(tables, 0, &list);
	for_each(copy, list.each, list.count) {
		struct tally *tally = hash_table_get(&open, copy->op.ep, 0);

		if (tally)
			efa_tp_pending_summary_add(
				&tally->pending[copy->op.kind % EFA_TP_COUNTERS_KINDS], &copy->op);
	}
	hash_table_free(&open, NULL);
	free(list.each);
}

void tally_free(struct tally *tally)
{
	munmap(tally->shared, sizeof(*tally->shared));
	free(tally);
}

void tallies_free(struct tallies *tallies)
{
	for (struct tally *tally; (tally = tallies->first); tally_free(tally))
		tallies->first = tally->next;
	free(tallies->cards);
	*tallies = (struct tallies){ 0 };
}
