/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads ports/1/hw_counters in sysfs. */

#include "config.h"

#include "record/daemon/counters/hw_counters.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch/nics.h"
#include "record/daemon/recording/fd_limit.h"

/* An older driver lacks some. Those get no event, rather than a 0. */
static const char *const names[] = {
	"retrans_pkts",
	"retrans_timeout_events",
	"unresponsive_remote_events",
	"impaired_remote_conn_events",
	"rx_drops",
};

#define COUNTERS COUNT_OF(names)

struct counter {
	/* Or -1. It is kept open for the software device, whose files go with its process. */
	int fd;
	bool known;
	uint64_t first, last;
};

struct card {
	struct efa_tp_message who;
	/* The latest process to open it, or 0 once that has ended. */
	pid_t user;
	struct counter counters[COUNTERS];
};

static int open_counter(const struct card *card, size_t i)
{
	char *path = text_format("%s/ports/1/hw_counters/%s", card->who.text, names[i]);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	free(path);
	return fd;
}

static bool read_counter(const struct card *card, size_t i, uint64_t *value)
{
	int kept = card->counters[i].fd, fd = kept >= 0 ? kept : open_counter(card, i);
	char text[32] = "", *end;

	if (fd < 0)
		return false;
	(void)!pread(fd, text, sizeof(text) - 1, 0);
	if (kept < 0)
		close(fd);
	*value = strtoull(text, &end, 10);
	return end != text;
}

static void sample(const struct notes *notes, struct card *card, bool all)
{
	for (size_t i = 0; i < COUNTERS; i++) {
		struct counter *counter = &card->counters[i];
		uint64_t value;

		if (!read_counter(card, i, &value) ||
		    (counter->known && value == counter->last && !all))
			continue;
		if (!counter->known)
			counter->first = value;
		counter->known = true;
		counter->last = value;
		notes->counter(&card->who, names[i], value, counter->first);
	}
}

/* Only the NICs that the job uses are announced, so this is what tells of the idle ones. */
static void count_cards(struct counters *counters, struct efa_tp_message who)
{
	unsigned int count = efa_cards_in(dirname(who.text));

	if (count > counters->in_node) {
		counters->in_node = count;
		counters->notes->cards(count);
	}
}

static struct card *find_card(const struct counters *counters, const struct efa_tp_message *who)
{
	for_each(card, counters->cards, counters->count)
		if (!strcmp(card->who.text, who->text))
			return card;
	return NULL;
}

static void keep_open(struct card *card)
{
	for (size_t i = 0; i < COUNTERS; i++) {
		int fd = open_counter(card, i);

		card->counters[i].fd = descriptors_can_spare(fd) ? fd : -1;
		if (fd != card->counters[i].fd)
			close(fd);
	}
}

void counters_add_card(struct counters *counters, const struct efa_tp_message *who, pid_t user)
{
	struct card *card = find_card(counters, who);

	if (card) {
		if (!card->user)
			keep_open(card);
		card->user = user;
		return;
	}
	counters->cards = memory_resize(counters->cards, counters->count + 1, sizeof(*card));
	card = &counters->cards[counters->count++];
	*card = (struct card){ .who = *who, .user = user };
	keep_open(card);
	sample(counters->notes, card, true);
	count_cards(counters, *who);
}

static void release(const struct notes *notes, struct card *card)
{
	sample(notes, card, true);
	card->user = 0;
	for_each(counter, card->counters, COUNTERS) {
		if (counter->fd >= 0)
			close(counter->fd);
		counter->fd = -1;
	}
}

void counters_release(struct counters *counters, pid_t user)
{
	for_each(card, counters->cards, counters->count)
		if (card->user == user)
			release(counters->notes, card);
}

/* A snapshot still needs the last values of a software device that is gone. */
static void repeat(const struct notes *notes, const struct card *card)
{
	for (size_t i = 0; i < COUNTERS; i++)
		if (card->counters[i].known)
			notes->counter(&card->who, names[i], card->counters[i].last,
				       card->counters[i].first);
}

/* Returns whether it is worth keeping. One that is gone is, only if it has counted something. */
static bool sample_or_forget(const struct notes *notes, struct card *card, bool all)
{
	bool has_counted = false;

	if (card->user || !access(card->who.text, F_OK)) {
		sample(notes, card, all);
		return true;
	}
	if (all)
		repeat(notes, card);
	for_each(counter, card->counters, COUNTERS)
		has_counted |= counter->last != counter->first;
	return has_counted;
}

void counters_sample(struct counters *counters, bool all)
{
	size_t kept = 0;

	if (all && counters->in_node)
		counters->notes->cards(counters->in_node);
	for_each(card, counters->cards, counters->count)
		if (sample_or_forget(counters->notes, card, all))
			counters->cards[kept++] = *card;
	counters->count = kept;
}
