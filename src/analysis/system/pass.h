/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * One pass over the events of all hosts, in order of time. model/bind finds each event's handler
 * and fields. This adds what the analyses of calls and of the kernel need beyond that: where events
 * may be missing, when each host's trace begins and ends, and copies of texts that outlast their
 * events.
 *
 * The analyses work on each host's own clock, which the gaps are on too. They convert a record's
 * times with pass_align() when they emit it. Both ends of a record thus go through the same clock.
 */

#ifndef SYSTEM_PASS_H
#define SYSTEM_PASS_H

#include "analysis/system/gaps.h"
#include "base/map.h"
#include "model/bind/event.h"

/* Each initialises a struct field_spec for a field of the payload. */
/* clang-format off */
#define REQUIRED(name) { name, FIELD_PAYLOAD | FIELD_REQUIRED }
#define REQUIRED_TEXT(name) { name, FIELD_PAYLOAD | FIELD_REQUIRED | FIELD_TEXT }
#define OPTIONAL(name) { name, FIELD_PAYLOAD }
#define OPTIONAL_TEXT(name) { name, FIELD_PAYLOAD | FIELD_TEXT }
/* clang-format on */

/* What the pass knows about an event class that is bound. */
struct pass_class {
	/* What the star in its rule's name matched, or "". NULL if the class was never bound. */
	const char *name_suffix;
	struct ctf_origin origin;
	/* An index into pass.hosts. */
	uint32_t host;
};

/* Describes those of a host's CTF traces that have a bound class. */
struct host_span {
	/* The times of their first and last events, of any class. */
	int64_t begin, end;
	/* The gaps of each stream that has lost events. */
	const struct gaps **lossy_streams;
	size_t lossy_stream_count;
};

struct pass {
	/* The user's range of time. The pass reports its progress and the losses here. */
	struct ctf_reading *reading;
	/* For trace_clocks_align(). It may be NULL. */
	const struct trace_clock *clocks;
	struct binder binder;
	/* By event class index. */
	struct pass_class *classes;
	/* The hosts' names. */
	struct names hosts;
	/* By host. */
	struct host_span *spans;

	/* The current event's class. */
	const struct pass_class *class;
	/* The current event's trace class. */
	const struct ctf_trace_class *trace_class;
	/* The gaps of the current event's stream. */
	const struct gaps *gaps;
	/* The current event's time, on its host's clock. It may be negative, and never falls. */
	int64_t now;

	/* The arena of the analysis's results, which outlasts the pass. It holds the texts. */
	struct arena *results;
	/* The results of pass_text(), by hash and length. */
	struct hash_table texts;
	/* Freed with the pass. */
	struct arena arena;
};

void pass_open(struct pass *pass, struct ctf_reading *reading, const struct trace_clock *clocks,
	       struct arena *results);

/* Binds the classes that no earlier source has taken. */
void pass_add_source(struct pass *pass, const struct event_source *source);

/*
 * Calls the handlers with `state`. It reads the whole trace whatever range the user gave, since
 * earlier events decide the state within the range.
 */
void pass_run(struct pass *pass, void *state);

void pass_close(struct pass *pass);

/* Returns a pid or a tid, or -1 if the event lacks the field or its value is impossible. */
static inline int32_t field_pid(const struct event *event, unsigned int index)
{
	uint64_t id = field_signed(event, index);

	return has_field(event, index) && id <= INT32_MAX ? (int32_t)id : -1;
}

/*
 * Returns a text field, as a copy that lasts as long as the results. Equal texts share one copy.
 * Returns `fallback` if the field is missing, empty or equal to it.
 */
const char *pass_text(struct pass *pass, const struct event *event, unsigned int index,
		      const char *fallback);

/* Converts a time of the given trace class from its host's own clock to the results' clock. */
static inline int64_t pass_align(const struct pass *pass, const struct ctf_trace_class *trace_class,
				 int64_t time)
{
	return trace_clocks_align(pass->clocks, trace_class, time);
}

/* Whether an interval, with times from pass_align(), overlaps the user's range of time. */
static inline bool pass_in_range(const struct pass *pass, int64_t begin, int64_t end)
{
	return end >= pass->reading->begin && begin <= pass->reading->end;
}

/*
 * For an earlier event at `since`, whose stream has `gaps`: returns the latest time, up to now,
 * until which no event can be missing. The current event's stream counts too, since a thread may
 * have migrated between their CPUs at any time.
 */
static inline int64_t pass_complete_until(const struct pass *pass, const struct gaps *gaps,
					  int64_t since)
{
	int64_t until = gaps_complete_until(gaps, since, pass->now);

	return gaps == pass->gaps ? until : gaps_complete_until(pass->gaps, since, until);
}

/* Whether a thread with no event since `since` could have visited a CPU that was losing events. */
bool pass_may_have_missed(const struct pass *pass, int64_t since);

#endif /* SYSTEM_PASS_H */
