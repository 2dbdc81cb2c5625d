/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Events as babeltrace2 2.0 prints them, character for character. */

#ifndef FORMAT_EVENT_TEXT_H
#define FORMAT_EVENT_TEXT_H

#include "ctf/value.h"

struct event_text *event_text_open(const struct ctf_trace *trace);

/* The whole line, with the time since `previous`, which may be CTF_NO_TIME. */
void event_text_line(struct event_text *formatter, const struct ctf_event *event, int64_t previous,
		     struct buffer *out);

/* All that comes after the two times. */
void event_text_body(struct event_text *formatter, const struct ctf_event *event,
		     struct buffer *out);

void event_text_close(struct event_text *formatter);

/* A number in its field's base, or a text without quotes. */
void event_text_scalar(const struct ctf_value *value, struct buffer *out);

#endif /* FORMAT_EVENT_TEXT_H */
