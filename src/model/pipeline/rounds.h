/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * One pass over a trace's traffic: replays all hosts side by side, and consumes the match events.
 */

#ifndef PIPELINE_ROUNDS_H
#define PIPELINE_ROUNDS_H

#include "model/pipeline/state.h"
#include "model/sink/emitter.h"

/*
 * What consumes the match events. A pass opens several consumers, and divides the keys among them.
 */
struct consumer_class {
	/* Returns the consumer's state. `emitter` is valid until it is closed. */
	void *(*open)(void *arg, const struct emitter *emitter);
	void (*take)(void *state, const void *match_event);
	/* The consumers are closed one after another, on the caller's thread. May be NULL. */
	void (*close)(void *state);
	void *arg;
};

/*
 * Collective. `sinks` may be NULL. With one thread, there is one consumer. The whole trace is read
 * whatever range the user gave, since earlier events decide how later ones match.
 */
void rounds_run(struct model *model, const struct consumer_class *class,
		const struct sink_list *sinks, unsigned int threads);

#endif /* PIPELINE_ROUNDS_H */
