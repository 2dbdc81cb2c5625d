/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* --key: the fields whose values say that two events are about the same thing. */

#ifndef ANALYSIS_KEY_H
#define ANALYSIS_KEY_H

#include "filter/field_ref.h"

/* A list such as "vpid,msg_ctx=context". Each part has a name for either side, or one for both. */
struct key {
	struct arena arena;
	struct key_part {
		struct field_ref *sides[2];
	} * parts;
	size_t count;
};

/* Two keys that differ have the same by a chance of about 2^-128. */
struct fingerprint {
	uint64_t words[2];
};

/* Free the key even if this fails. */
bool key_parse(struct key *key, const char *text, struct errmsg *errmsg);

/* `classes` is by class index, or NULL for all. */
bool key_bind(struct key *key, int side, const struct ctf_trace *trace, const bool *classes,
	      struct errmsg *errmsg);

/* Takes each field by that side's name, or else by the other's. */
bool key_is_in(const struct key *key, int side, const struct ctf_event_class *class);
struct ctf_value key_value(const struct key *key, size_t part, int side,
			   const struct ctf_event *event, struct buffer *scratch);

/* Returns false if the event lacks a value. Integers are equal by value, whatever their types. */
bool key_fingerprint(const struct key *key, int side, const struct ctf_event *event,
		     struct fingerprint *fingerprint, struct buffer *scratch);

/* Whether equal keys are always with one member of the trace's team, since they name the host. */
bool key_implies_reader(const struct key *key, const struct ctf_trace *trace);

void key_free(struct key *key);

#endif /* ANALYSIS_KEY_H */
