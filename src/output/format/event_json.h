/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Writes the fields of a CTF event as JSON. */

#ifndef FORMAT_EVENT_JSON_H
#define FORMAT_EVENT_JSON_H

#include "ctf/value.h"

/* Appends the value of one field. */
void event_json_field(const struct ctf_event *event, const struct ctf_field *field,
		      struct buffer *out);

/*
 * Each appends an object: of the event's payload, or of all its contexts. An enumeration X also has
 * its label, as X_label.
 */
void event_json_payload(const struct ctf_event *event, struct buffer *out);
void event_json_contexts(const struct ctf_event *event, struct buffer *out);

#endif /* FORMAT_EVENT_JSON_H */
