/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Says from when the trace is not whole, why, and what it has in the place of the rest. */

#include "config.h"

#include "output/commands/omitted.h"

#include <inttypes.h>

#include "base/text.h"
#include "output/format/event_text.h"

static void put_limit(const struct omissions *omissions, struct buffer *out)
{
	buffer_put(out, "events from ");
	pretty_time(omissions->whole_until, out);
	buffer_format(out, " on, when %" PRIu64 " host%s ", omissions->hosts,
		      plural(omissions->hosts, "s"));
	if (omissions->disks)
		buffer_put(out, "found the disk nearly full");
	else
		buffer_format(out, "reached the size limit of %s", text_size(omissions->size).text);
	if (omissions->with_totals)
		buffer_format(out, "; totals%s go on from there",
			      omissions->with_flight ? " and a flight recorder" : "");
}

void omitted_list(const struct omissions *omissions, struct names *phrases)
{
	struct buffer phrase = { 0 };

	if (omissions->hosts) {
		put_limit(omissions, &phrase);
		names_add(phrases, buffer_text(&phrase));
		buffer_free(&phrase);
	}
	if (omissions->unfinished) {
		buffer_format(&phrase,
			      "the job's end on %" PRIu64
			      " host%s, whose recorder was killed or still runs",
			      omissions->unfinished, plural(omissions->unfinished, "s"));
		names_add(phrases, buffer_text(&phrase));
		buffer_free(&phrase);
	}
	if (omissions->untraced) {
		buffer_format(&phrase, "%" PRIu64 " process%s that could not be recorded",
			      omissions->untraced, plural(omissions->untraced, "es"));
		names_add(phrases, buffer_text(&phrase));
		buffer_free(&phrase);
	}
}
