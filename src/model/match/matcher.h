/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The matcher finds the send that each receive took. No event says so, but libfabric's rules do:
 * messages from one sender are matched in the order of sending, and each goes to the earliest
 * posted receive that accepts its source and tag. So the matcher keeps a FIFO of messages for each
 * receiver, source and tag, and a completed receive takes the head of its FIFO. Where the rules and
 * the trace leave more than one answer, the operations are reported as unjoined.
 *
 * docs/dev/matching.md describes the method. The files of this directory are, from the top down:
 *
 *   matcher.c        passes each event on, and limits the memory in use;
 *   msg_events.c     fills the queues from sends and arrivals;
 *   receive.c        chooses how a receive is matched, and defers it until that is possible;
 *   resync.c         matches by time, after events were lost;
 *   tag_match.c      matches by order, which is the normal case;
 *   search.c         collects the candidates for those two;
 *   loss.c           records what lost events leave unknown;
 *   ambiguous.c      counts messages that cannot be told apart;
 *   delivery.c       bounds the time at which a message was delivered;
 *   unreceived.c     reports the messages that no receive took;
 *   packet_ids.c     gives packets the ID of their message;
 *   queues.c         maintains the queues, which state.h defines;
 *   message.c        reports a joined message, as unjoined.h reports the opposite;
 *   write_packets.c  finds the first packet of an emulated write.
 */

#ifndef MATCH_MATCHER_H
#define MATCH_MATCHER_H

#include "model/match/event.h"
#include "model/sink/emitter.h"

struct matcher;

/* The results go to `emitter`. All three arguments must outlive the matcher. */
struct matcher *matcher_open(const struct job *job, const struct clocks *clocks,
			     const struct emitter *emitter);

/* Events must come in order of time. All events with one `dst` must go to the same matcher. */
void matcher_take(struct matcher *matcher, const struct match_event *event);

/* Reports all that is still undecided, and frees the matcher. */
void matcher_close(struct matcher *matcher);

#endif /* MATCH_MATCHER_H */
