/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Values and fields as JSON. Jansson would take a microsecond for each event,
 * and has no integers above 2^63, which tags and addresses are.
 */

#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include "ctf/value.h"

/* A real number that JSON lacks becomes a string, such as "nan". */
void json_put_scalar(const struct ctf_value *value, struct buffer *out);

void json_put_field(const struct ctf_event *event, const struct ctf_field *field,
		    struct buffer *out);

/* An object of the event's payload, or else of all its contexts. An enumeration X brings X_label.
 */
void json_put_fields(const struct ctf_event *event, bool payload, struct buffer *out);

#endif /* OUTPUT_JSON_H */
