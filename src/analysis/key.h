/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* --key: the fields whose values show that two events belong together. */

#ifndef ANALYSIS_KEY_H
#define ANALYSIS_KEY_H

#include "filter/field_ref.h"

/*
 * A list such as "vpid,msg_ctx=context". Each part names a field for each of the two sides of a
 * pair.
 */
struct key {
	struct arena arena;
	struct key_part {
		struct field_ref *sides[2];
	} * parts;
	size_t count;
};

/* A hash of a key's values. Different values collide with a probability of about 2^-128. */
struct fingerprint {
	uint64_t words[2];
};

/* Free the key even if this fails. */
bool key_parse(struct key *key, const char *text, struct errmsg *errmsg);

/* Looks up one side's fields in the event classes. `classes` is by class index, or NULL for all. */
bool key_bind(struct key *key, int side, const struct ctf_trace *trace, const bool *classes,
	      struct errmsg *errmsg);

/* Both look for each field under this side's name, and then under the other side's name. */
bool key_is_in(const struct key *key, int side, const struct ctf_event_class *class);
struct ctf_value key_value(const struct key *key, size_t part, int side,
			   const struct ctf_event *event, struct buffer *scratch);

/* Returns false if the event lacks a value. Integers are equal by value, whatever their types. */
bool key_fingerprint(const struct key *key, int side, const struct ctf_event *event,
		     struct fingerprint *fingerprint, struct buffer *scratch);

/*
 * Whether one rank of efa-trace-mpi reads all events with equal keys, as when the key has the host.
 */
bool key_implies_reader(const struct key *key, const struct ctf_trace *trace);

void key_free(struct key *key);

#endif /* ANALYSIS_KEY_H */
