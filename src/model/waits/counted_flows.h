/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the final state of the flows from the counters' rows by peer. */

#ifndef WAITS_COUNTED_FLOWS_H
#define WAITS_COUNTED_FLOWS_H

#include "model/counters/samples.h"
#include "model/sink/waits.h"

/* Zero-initialise before use. */
struct counted_flows {
	/* Of struct counted_row, by endpoint number and peer number. */
	struct hash_table rows;
};

/* For the callbacks of a struct counter_sink. The two kinds of rows both go to the first. */
void counted_flows_add(struct counted_flows *flows, const struct traffic_delta *traffic);
void counted_flows_add_final(struct counted_flows *flows, const struct final_sample *sample);

/* Moves all of `part` into `flows`. They must be of different hosts. */
void counted_flows_merge(struct counted_flows *flows, struct counted_flows *part);

/* Unpacking adds to `flows`. */
void counted_flows_pack(struct packer *packer, const struct job *job, struct counted_flows *flows);

/* Returns an array in `arena`, and sets `*count` to its length. */
struct flow *counted_flows_list(const struct counted_flows *flows, const struct job *job,
				struct arena *arena, size_t *count);

void counted_flows_free(struct counted_flows *flows);

#endif /* WAITS_COUNTED_FLOWS_H */
