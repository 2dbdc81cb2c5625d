/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads keys, and hashes their values. */

#include "config.h"

#include "analysis/key.h"

#include "base/map.h"

static struct field_ref *read_name(struct key *key, const char **text)
{
	struct field_ref *reference;

	*text += strspn(*text, " ");
	reference = field_ref_parse(&key->arena, text);
	*text += strspn(*text, " ");
	return reference;
}

bool key_parse(struct key *key, const char *text, struct errmsg *errmsg)
{
	do {
		struct key_part *part = arena_push(&key->arena, key->parts, key->count);
		const char *start = text;

		part->sides[0] = read_name(key, &text);
		/* Without an =, the name is parsed again, since each side needs its own binding. */
		text = *text == '=' ? text + 1 : start;
		part->sides[1] = read_name(key, &text);
		if (!part->sides[0] || !part->sides[1] || (*text && *text != ','))
			return errmsg_set(
				errmsg,
				"give fields such as vpid,wr_id, or msg_ctx=context for one with two names");
	} while (*text++);
	return true;
}

bool key_bind(struct key *key, int side, const struct ctf_trace *trace, const bool *classes,
	      struct errmsg *errmsg)
{
	for (size_t i = 0; i < key->count; i++) {
		struct field_ref *reference = key->parts[i].sides[side];

		if (!field_ref_bind(reference, &key->arena, trace, classes, errmsg))
			return false;
		for (size_t j = 0; j < trace->event_class_count && !reference->path_len; j++) {
			const struct ctf_field *field = reference->bindings[j].field;

			if (field && (!classes || classes[j]) &&
			    (field->fc->kind == CTF_ARRAY || field->fc->kind == CTF_STRUCT))
				return errmsg_set(
					errmsg,
					"the field '%s' of %s has parts: name those, as in %s%s",
					field->name, trace->event_classes[j]->name, field->name,
					field->fc->kind == CTF_ARRAY ? "[0]" : ".member");
		}
	}
	return true;
}

static const struct field_ref *name_in(const struct key_part *part, int side,
				       const struct ctf_event_class *class)
{
	return part->sides[field_ref_is_in(part->sides[side], class) ? side : !side];
}

bool key_is_in(const struct key *key, int side, const struct ctf_event_class *class)
{
	for (size_t i = 0; i < key->count; i++)
		if (!field_ref_is_in(name_in(&key->parts[i], side, class), class))
			return false;
	return true;
}

struct ctf_value key_value(const struct key *key, size_t part, int side,
			   const struct ctf_event *event, struct buffer *scratch)
{
	return field_ref_value(name_in(&key->parts[part], side, event->class), event, scratch);
}

bool key_fingerprint(const struct key *key, int side, const struct ctf_event *event,
		     struct fingerprint *fingerprint, struct buffer *scratch)
{
	*fingerprint = (struct fingerprint){ { 0x243f6a8885a308d3, 0x13198a2e03707344 } };
	for (size_t i = 0; i < key->count; i++) {
		struct ctf_value value = key_value(key, i, side, event, scratch);

		if (value.kind == VALUE_NONE || value.kind == VALUE_COMPOUND)
			return false;
		for (uint64_t *word = fingerprint->words; word < fingerprint->words + 2; word++)
			*word = value.kind == VALUE_TEXT ? hash_text(*word, value.text, value.len) :
							   hash_mix(*word, value.integer);
	}
	return true;
}

/* Whether the part's values come from the metadata, and each belongs to the traces of one rank. */
static bool part_implies_reader(const struct key_part *part, const struct ctf_trace *trace)
{
	struct hash_table readers = { 0 };
	bool names = true;

	for (size_t i = 0; names && i < 2 * trace->event_class_count; i++) {
		const struct field_binding *binding = &part->sides[i % 2]->bindings[i / 2];
		const struct ctf_trace_class *trace_class = trace->event_classes[i / 2]
								    ->stream_class->trace_class,
					     *other;

		if (binding->field || binding->constant.kind != VALUE_TEXT) {
			names = false;
			break;
		}
		other = hash_table_put(&readers,
				       hash_text(0, binding->constant.text, binding->constant.len),
				       0, (void *)trace_class);
		names = !other || other->owner_rank == trace_class->owner_rank;
	}
	hash_table_free(&readers, NULL);
	return names;
}

bool key_implies_reader(const struct key *key, const struct ctf_trace *trace)
{
	for_each(part, key->parts, key->count)
		if (part_implies_reader(part, trace))
			return true;
	return false;
}

void key_free(struct key *key)
{
	arena_free(&key->arena);
}
