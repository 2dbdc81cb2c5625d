/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Replays one host's events in order of time. Operations, packets, incidents and memory regions go
 * to the sinks. What the host knows about its side of each message goes to the matcher, as match
 * events. The files of this directory are, from the top down:
 *
 *   handlers      has a handler for each `efa:` event, which calls the files below;
 *   upstream      replaces the handlers for a trace of libfabric's own tracepoints;
 *   close         closes an endpoint;
 *   sequence      finds from the sequence numbers where events are missing;
 *   size_limit    deals with the end of the full trace at the recorder's size limit;
 *   loss          discards the state that missing events have made unreliable;
 *   ops           pairs each operation's start with its completion;
 *   sends         finds each send's first packet;
 *   recvs         works out what each receive's completion says about a message;
 *   recv_queue    puts completed receives back in the order of posting;
 *   reorder       puts arriving REQ packets back in the order of sending;
 *   headerless    pairs packets that have no header with the completions that they cause;
 *   cq_reads      follows when each CQ was last empty, and times a sample of the packets;
 *   races         finds the calls whose order is unknown because several threads made them;
 *   packets, incidents, regions and mpi_calls make those records, if a sink wants them;
 *   lookup        finds the endpoint and the peer that an event names;
 *   pending_op, match_output, times, state and types are what all of those share.
 */

#ifndef FABRIC_REPLAY_H
#define FABRIC_REPLAY_H

#include "model/bind/event.h"
#include "model/sink/activity.h"
#include "model/sink/emitter.h"

struct host_replay;

/* Binds the event classes that the replay needs, given the records that `emitter` wants. */
void replay_bind(struct binder *binder, const struct job *job, const struct emitter *emitter);

/* `activities` is indexed by process.number. Match events are appended to `output`. */
struct host_replay *replay_open(const struct host *host, const struct clocks *clocks,
				struct emitter emitter, struct activity *activities,
				struct buffer *output);

/* Sets the worker thread that makes the next calls. Each sink has a part for each worker. */
void replay_set_worker(struct host_replay *replay, unsigned int worker);

void replay_event(struct host_replay *replay, const struct event *event);

/* Call it once, after the last event. It emits all that is still pending. */
void replay_finish(struct host_replay *replay);

/* Frees a replay that has been finished, and returns its counts. */
struct traffic_counts replay_close(struct host_replay *replay);

#endif /* FABRIC_REPLAY_H */
