/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Writes values, fields and the members of an object as JSON. Jansson would take a microsecond for
 * each event, and has no integers above 2^63, which tags and addresses are.
 */

#ifndef FORMAT_JSON_H
#define FORMAT_JSON_H

#include "base/map.h"
#include "ctf/value.h"

/* A real number that JSON lacks becomes a string, such as "nan". */
void json_put_scalar(const struct ctf_value *value, struct buffer *out);

/*
 * Each begins a member of an open object, after a comma unless it is the first. An empty `out` has
 * been flushed. The second starts a new line.
 */
void json_key(struct buffer *out, const char *key);
void json_line(struct buffer *out, const char *key);

void json_member(struct buffer *out, const char *key, struct ctf_value value);

/* An array, as the value of a key. */
void json_texts(struct buffer *out, const struct names *texts);

/* Flushes `out`, so that a table can be the key's value. */
void json_before_table(struct buffer *out, const char *key);

void json_put_field(const struct ctf_event *event, const struct ctf_field *field,
		    struct buffer *out);

/* An object of the event's payload, or else of its contexts. An enumeration X brings X_label. */
void json_put_fields(const struct ctf_event *event, bool payload, struct buffer *out);

#endif /* FORMAT_JSON_H */
