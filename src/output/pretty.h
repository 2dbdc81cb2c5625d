/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Events as babeltrace2 2.0 prints them, character for character. */

#ifndef OUTPUT_PRETTY_H
#define OUTPUT_PRETTY_H

#include "ctf/value.h"

struct pretty *pretty_open(const struct ctf_trace *trace);

/* The whole line, with the time since `previous`, which may be CTF_NO_TIME. */
void pretty_event(struct pretty *pretty, const struct ctf_event *event, int64_t previous,
		  struct buffer *out);

/* All that comes after the two times. */
void pretty_body(struct pretty *pretty, const struct ctf_event *event, struct buffer *out);

void pretty_close(struct pretty *pretty);

/* The local time of day, such as 10:15:42.118204551. */
void pretty_time(int64_t time, struct buffer *out);

/* A number in its field's base, or a text without quotes. */
void pretty_scalar(const struct ctf_value *value, struct buffer *out);

#endif /* OUTPUT_PRETTY_H */
