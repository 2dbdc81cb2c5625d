/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One pass over the events that a table of rules names, with their fields found once per class. */

#ifndef SYSTEM_PASS_H
#define SYSTEM_PASS_H

#include "analysis/system/gaps.h"
#include "base/hash_table.h"
#include "base/map.h"
#include "ctf/value.h"

#define RULE_FIELDS 8

/* A field is an integer that the payload must have, but for these. */
enum field_flag {
	FIELD_TEXT = 1,
	/* Of integers. */
	FIELD_ARRAY = 2,
	FIELD_OPTIONAL = 4,
	FIELD_CONTEXT = 8,
};

/* clang-format off */
#define NEED(name) { name, 0 }
#define MAYBE(name) { name, FIELD_OPTIONAL }
#define MAYBE_TEXT(name) { name, FIELD_OPTIONAL | FIELD_TEXT }
/* clang-format on */

struct pass;

/* A class belongs to the first rule that has its name and whose fields it has. */
struct rule {
	/* With spaces between them. A final star stands for any text without a colon. */
	const char *names;
	void (*handle)(struct pass *pass);
	struct {
		const char *name;
		unsigned int flags;
	} fields[RULE_FIELDS];
};

struct binding {
	/* NULL for a class that is not read. */
	const struct rule *rule;
	/* NULL for those that it lacks. */
	const struct ctf_field *fields[RULE_FIELDS];
	/* What the star stood for. */
	const char *rest;
	struct ctf_origin origin;
	/* Its number among the pass's `hosts`. */
	uint32_t host;
};

struct pass {
	struct ctf_reading *reading;
	/* By class index. Its owner may take rules away before pass_run(). */
	struct binding *bindings;
	struct names hosts;
	/* By host: the first and last events, of any class, in the traces that rules apply to. */
	struct host_span {
		int64_t begin, end;
		/* Of those traces' streams that have losses. */
		const struct gaps **lossy_streams;
		size_t lossy_stream_count;
	} * spans;

	/* Of the event that is being handled. The time never goes back. */
	const struct ctf_event *event;
	const struct binding *binding;
	const struct gaps *gaps;
	int64_t now;

	/* Has the texts that are kept, and outlasts the pass. */
	struct arena *results;
	struct hash_table texts;
	struct arena arena;
};

/* A table of rules ends with one that has no names. */
bool rules_apply_to(const struct rule *rules, const struct ctf_trace *trace);

void pass_open(struct pass *pass, struct ctf_reading *reading, struct arena *results);

/* Binds the classes that no earlier table has taken. */
void pass_add_rules(struct pass *pass, const struct rule *rules);

/* Reads all of the trace's time, since what is so within a range was settled before it. */
void pass_run(struct pass *pass);
void pass_close(struct pass *pass);

#define pass_owner(pass_, type) ((type *)((char *)(pass_)-offsetof(type, pass)))

static inline bool pass_has(const struct pass *pass, int field)
{
	return pass->binding->fields[field];
}

/* 0 if the event lacks it. */
static inline uint64_t pass_number(const struct pass *pass, int field)
{
	return pass_has(pass, field) ?
		       ctf_field_integer(pass->event, pass->binding->fields[field]) :
		       0;
}

/* Of a process or a thread: -1 if the event lacks it, or it can be none. */
static inline int32_t pass_id(const struct pass *pass, int field)
{
	uint64_t id = pass_number(pass, field);

	return pass_has(pass, field) && id <= INT32_MAX ? (int32_t)id : -1;
}

/* Returns a copy that lasts, or `usual` if the event has that very text or none. */
const char *pass_text(struct pass *pass, int field, const char *fallback);

/* Returns how many of the array's first elements it has put there. */
size_t pass_array(const struct pass *pass, int field, uint64_t *elements, size_t capacity);

static inline bool pass_in_range(const struct pass *pass, int64_t begin, int64_t end)
{
	return end >= pass->reading->begin && begin <= pass->reading->end;
}

/*
 * Returns until when nothing is missing between an earlier event, of the stream that has `gaps`,
 * and this one. A thread may have moved from that stream's CPU to this one's at any time.
 */
static inline int64_t pass_complete_until(const struct pass *pass, const struct gaps *gaps,
					  int64_t since)
{
	int64_t until = gaps_complete_until(gaps, since, pass->now);

	return gaps == pass->gaps ? until : gaps_complete_until(pass->gaps, since, until);
}

/* Whether a thread that was silent since then had the time to visit a CPU that lost its events. */
bool pass_may_have_missed(const struct pass *pass, int64_t since);

#endif /* SYSTEM_PASS_H */
