/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints events exactly as babeltrace2 2.0 does. Each thread needs a formatter of its own. */

#ifndef FORMAT_EVENT_TEXT_H
#define FORMAT_EVENT_TEXT_H

#include "ctf/value.h"

struct event_text *event_text_open(const struct ctf_trace *trace);

/* Appends the whole line, with the time since `previous`, which may be CTF_NO_TIME. */
void event_text_line(struct event_text *formatter, const struct ctf_event *event, int64_t previous,
		     struct buffer *out);

/* Appends the line without its timestamp and its time since the event before. */
void event_text_body(struct event_text *formatter, const struct ctf_event *event,
		     struct buffer *out);

void event_text_close(struct event_text *formatter);

/* Appends a number in its field's base, an enumeration's label, or a string without quotes. */
void event_text_scalar(const struct ctf_value *value, struct buffer *out);

#endif /* FORMAT_EVENT_TEXT_H */
