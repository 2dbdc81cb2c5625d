/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Binds a trace's event classes to handlers.
 *
 * Each source of events, such as our setup events, libfabric's own tracepoints or the kernel's
 * scheduler, has a table of rules. A rule gives event names, a handler, and the fields that the
 * handler reads. A pass over the trace adds the sources that it needs to a binder, which looks up
 * names and fields once for each class. bind/event.h then reads the events of those classes.
 */

#ifndef BIND_BINDER_H
#define BIND_BINDER_H

#include "base/hash_table.h"
#include "ctf/value.h"

struct event;

/* Without FIELD_TEXT or FIELD_ARRAY, a field is an integer. A field of another type is absent. */
enum field_flag {
	FIELD_TEXT = 0x1,
	/* An array of integers. */
	FIELD_ARRAY = 0x2,
	/* The rule does not apply to a class that lacks the field. */
	FIELD_REQUIRED = 0x4,
	/* Where the field must be. With neither flag, the payload is searched first. */
	FIELD_PAYLOAD = 0x8,
	FIELD_CONTEXT = 0x10,
};

struct field_spec {
	/* NULL for an index that is not used. */
	const char *name;
	unsigned int flags;
};

/* Handlers name a field by its index in this list. */
struct field_list {
	const struct field_spec *each;
	size_t count;
};

/* Initialises a struct field_list from an array of struct field_spec. */
/* clang-format off */
#define FIELD_LIST(array) { (array), COUNT_OF(array) }
/* clang-format on */

struct event_rule {
	/* Event names, separated by spaces. A final star matches any text without a colon. */
	const char *names;
	/* `state` is what the pass gave to event_handle() or binder_read(). */
	void (*handle)(void *state, const struct event *event);
	/* For a handler that serves several rules. The source defines their values. */
	uint8_t kind, detail;
	/* If empty, the source's list applies. */
	struct field_list fields;
};

struct event_source {
	/* Ends with a rule that has no names. A class is bound to the first rule that fits it. */
	const struct event_rule *rules;
	struct field_list fields;
};

/* Where an integer field lies in an event. `mask` is 0 if the class lacks the field. */
struct field_location {
	uint32_t step, byte;
	uint64_t mask;
};

/* A rule, applied to one class. Classes with the same layout share a binding. */
struct class_binding {
	const struct event_rule *rule;
	/* Copies of the rule's, to save a load on the hot path. */
	uint8_t kind, detail;
	/* Some integer is not in whole little-endian bytes, so all are decoded into an array. */
	bool needs_decoding;
	size_t field_count;
	/* By field index. NULL for a field that the class lacks. */
	const struct ctf_field **fields;
	struct field_location locations[];
};

struct binder {
	/* Selects the bound classes, over the trace's whole time. It counts losses and progress. */
	struct ctf_reading reading;
	/* By class index. NULL for a class that is not read. */
	const struct class_binding **bindings;
	bool *wanted;
	/* The longest list of fields. */
	size_t field_count_max;
	/* The bindings that classes can share, by rule and by a hash of their locations. */
	struct hash_table shared;
	struct arena arena;
};

void binder_open(struct binder *binder, struct ctf_trace *trace);

/* Binds the classes that no earlier source has taken. Classes without a clock are never bound. */
void binder_add(struct binder *binder, const struct event_source *source);

/* Keeps the events of a class from being read. */
void binder_unbind(struct binder *binder, const struct ctf_event_class *class);

void binder_close(struct binder *binder);

/* Whether any class of the trace fits a rule of the source. */
bool source_is_in_trace(const struct event_source *source, const struct ctf_trace *trace);

/* `names` is as in a rule. Returns what the star matched, or "" without a star, or else NULL. */
const char *event_name_match(const char *names, const char *name);

#endif /* BIND_BINDER_H */
