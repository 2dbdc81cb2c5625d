/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Text is that of babeltrace2. CSV and JSON have the columns of the table `events`. */

#include "config.h"

#include "output/commands/dump.h"

#include <stdlib.h>

#include "output/commands/parallel_print.h"
#include "output/format/event_text.h"
#include "output/tables/events.h"

/* The state of one thread. */
struct dump_state {
	enum format format;
	struct event_text *formatter;
	struct ctf_origin *origins;
	struct buffer scratch;
};

static void *open_state(const struct ctf_trace *trace, const void *format)
{
	struct dump_state *state = memory_zalloc(1, sizeof(*state));

	state->format = *(const enum format *)format;
	state->formatter = event_text_open(trace);
	state->origins = ctf_origins(trace);
	return state;
}

static void print_line(void *arg, const struct ctf_event *event, int64_t previous,
		       struct buffer *out)
{
	struct dump_state *state = arg;
	struct event_row row = { event, state->origins };

	if (state->format == FORMAT_TEXT) {
		event_text_line(state->formatter, event, previous, out);
	} else if (state->format == FORMAT_CSV) {
		row_put_csv(&events_table, 0, &row, &state->scratch, out);
	} else {
		row_put_json(&events_table, 0, &row, &state->scratch, &(struct json){ .out = out });
		buffer_char(out, '\n');
	}
}

static void close_state(void *arg)
{
	struct dump_state *state = arg;

	event_text_close(state->formatter);
	buffer_free(&state->scratch);
	free(state->origins);
	free(state);
}

void dump_print(struct ctf_reading *reading, const struct filter *filter, enum format format)
{
	/* A table without rows prints just the heading. */
	if (format == FORMAT_CSV)
		table_printer_close(table_printer_open(&events_table, 0, FORMAT_CSV, NULL));
	parallel_print_events(
		reading, filter,
		&(struct event_printer){ open_state, print_line, close_state, &format });
}
