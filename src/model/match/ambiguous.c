/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A set keeps no messages, but only their number and what they have in common. */

#include "config.h"

#include "model/match/ambiguous.h"

#include <stdlib.h>
#include <sys/param.h>

#include "model/match/delivery.h"
#include "model/match/queues.h"
#include "model/match/unjoined.h"

/* In a key, it takes the place of an enum traffic. */
#define BY_DATA 3

/* Messages on efa-direct have no tag, and no order. So their immediate data keeps the sets apart.
 */
static bool is_kept_by_data(const struct rx_ctx *rx, const struct match_event *receive)
{
	return rx->endpoint->is_direct && receive->traffic == TRAFFIC_UNTAGGED &&
	       receive->flags & MATCH_HAS_DATA;
}

static struct ambiguous_set *set_for_tag(const struct rx_ctx *rx, const struct match_event *receive)
{
	return hash_table_get(&rx->matcher->ambiguous, (uintptr_t)rx | receive->traffic,
			      receive->tag);
}

static struct ambiguous_set *set_for_data(const struct rx_ctx *rx,
					  const struct match_event *receive)
{
	if (!is_kept_by_data(rx, receive))
		return NULL;
	return hash_table_get(&rx->matcher->ambiguous, (uintptr_t)rx | BY_DATA,
			      (uint32_t)receive->data);
}

static struct ambiguous_set *if_fits(struct ambiguous_set *set, const struct match_event *receive)
{
	if (!set || (set->len != NO_SIZE && receive->len != NO_SIZE && set->len != receive->len))
		return NULL;
	if (set->has_data && receive->flags & MATCH_HAS_DATA && set->data != receive->data)
		return NULL;
	return set;
}

struct ambiguous_set *ambiguous_lookup(const struct rx_ctx *rx, const struct match_event *receive)
{
	return if_fits(set_for_data(rx, receive), receive) ?:
		       if_fits(set_for_tag(rx, receive), receive);
}

static struct ambiguous_set *set_new(struct rx_ctx *rx, const struct match_event *receive)
{
	struct ambiguous_set *set = memory_resize(NULL, 1, sizeof(*set));

	*set = (struct ambiguous_set){ .tag = receive->tag,
				       .len = receive->len,
				       .data = receive->data,
				       .traffic = receive->traffic,
				       .has_data = receive->flags & MATCH_HAS_DATA };
	if (is_kept_by_data(rx, receive)) {
		set->traffic = BY_DATA;
		set->tag = (uint32_t)receive->data;
	}
	LIST_INSERT_HEAD(&rx->ambiguous, set, link);
	hash_table_put(&rx->matcher->ambiguous, (uintptr_t)rx | set->traffic, set->tag, set);
	return set;
}

void ambiguous_remove(struct rx_ctx *rx, struct ambiguous_set *set)
{
	hash_table_remove(&rx->matcher->ambiguous, (uintptr_t)rx | set->traffic, set->tag);
	LIST_REMOVE(set, link);
	free(set);
}

static struct ambiguous_set *set_to_extend(struct rx_ctx *rx, const struct match_event *receive)
{
	struct ambiguous_set *set = ambiguous_lookup(rx, receive);

	if (!set)
		set = is_kept_by_data(rx, receive) ? set_for_data(rx, receive) :
						     set_for_tag(rx, receive);
	return set ?: set_new(rx, receive);
}

void ambiguous_add_recv(struct rx_ctx *rx, const struct match_event *receive)
{
	struct ambiguous_set *set = set_to_extend(rx, receive);
	struct matcher *matcher = rx->matcher;
	bool has_data = receive->flags & MATCH_HAS_DATA;

	for (size_t i = 0; i < matcher->candidate_count; i++) {
		struct pending_msg *msg = matcher->candidates[i];
		int64_t delivered_by = msg_delivered_by(msg);

		if (!msg->has_send || msg->send.len != set->len)
			set->len = NO_SIZE;
		set->has_data &= has_data && msg->has_send && set->data == receive->data;
		if (delivered_by == DELIVERY_UNKNOWN)
			delivered_by = matcher->now +
				       (is_taken_on_arrival(rx, receive) ? DELIVERY_MAX_NS : 0);
		set->delivered_by = MAX(set->delivered_by, delivered_by);
		set->count++;
		msg_drop(msg, UNJOINED_AMBIGUOUS);
	}
	if (!--set->count)
		ambiguous_remove(rx, set);
	unjoined_report(matcher, receive, UNJOINED_AMBIGUOUS);
}
