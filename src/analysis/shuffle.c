/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Events with one key meet at one member, in the order in which a single reader would have them. In
 * each round, every member reads on a little, and sends what is earlier than all have reached.
 */

#include "config.h"

#include <stdlib.h>
#include <sys/param.h>

#include "analysis/pairing.h"
#include "base/heap.h"
#include "base/compare.h"
#include "ctf/merge.h"

/* Bytes that a member reads ahead in a round. */
#define BUDGET (1 << 20)

#define END_OF_TIME INT64_MAX

/* One side of an event. Its group and its key follow as texts, and then padding. */
struct note {
	/* The latest time so far at its reader. */
	int64_t at;
	int64_t time;
	struct fingerprint key;
	uint32_t size, open;
	/* Of its layout, among those that have events at one time. */
	uint32_t precedence;
	uint8_t side;
	bool has_key, has_group;
	/* It ends what one member has sent in a round. */
	bool is_last;
};

struct shuffle {
	struct pairing *pairing;
	const struct comm *comm;
	struct ctf_merge *merge;
	/* Read, and not yet noted. */
	const struct ctf_event *next;
	int64_t reached, limit;
	/* By layout. */
	uint32_t *precedence;
	/* By member: all notes for it, and those that go in this round. */
	struct buffer *notes, *out, in;
	size_t waiting;
	/* By precedence, the next note of the member that reads that layout. */
	const struct note **heads;
	struct heap heap;
};

static int by_trace_class(const void *left, const void *right)
{
	const struct ctf_trace_class *a = *(struct ctf_trace_class *const *)left,
				     *b = *(struct ctf_trace_class *const *)right;

	return ctf_trace_class_compare(a, b) ?: COMPARE(a->index, b->index);
}

static uint32_t *find_precedence(const struct ctf_trace *trace)
{
	struct ctf_trace_class **layouts =
		memory_resize(NULL, trace->trace_class_count, sizeof(void *));
	uint32_t *precedence = memory_resize(NULL, trace->trace_class_count, sizeof(*precedence));

	memcpy(layouts, trace->trace_classes, trace->trace_class_count * sizeof(void *));
	qsort(layouts, trace->trace_class_count, sizeof(void *), by_trace_class);
	for (size_t i = 0; i < trace->trace_class_count; i++)
		precedence[layouts[i]->index] = i;
	free(layouts);
	return precedence;
}

static struct note *note_at(const struct buffer *notes, size_t offset)
{
	return (struct note *)(void *)(notes->data + offset);
}

static void put_text(struct buffer *notes, const char *text)
{
	buffer_add(notes, text, strlen(text) + 1);
}

static void note_side(struct shuffle *shuffle, const struct occurrence *occurrence, int side)
{
	const struct comm *comm = shuffle->comm;
	struct pairing *pairing = shuffle->pairing;
	bool has_key = occurrence->has_key[side];
	struct fingerprint key = has_key ? occurrence->keys[side] : (struct fingerprint){ 0 };
	struct buffer *notes =
		&shuffle->notes[has_key ? (key.words[1] >> 32) * comm->size >> 32 : comm->rank];
	size_t start = notes->len;

	buffer_reserve(notes, sizeof(struct note));
	*note_at(notes, start) = (struct note){
		shuffle->reached,
		occurrence->time,
		key,
		.open = occurrence->open,
		shuffle->precedence[occurrence->event->class->stream_class->trace_class->index],
		side,
		has_key,
		.has_group = occurrence->has_group
	};
	notes->len += sizeof(struct note);
	put_text(notes, pairing->question->by ? pairing_group_text(pairing, occurrence) : "");
	put_text(notes, side == TO ? pairing_key_text(pairing, occurrence) : "");
	buffer_reserve(notes, _Alignof(struct note));
	notes->len = roundup(notes->len, _Alignof(struct note));
	note_at(notes, start)->size = notes->len - start;
	shuffle->waiting += notes->len - start;
}

static void read_on(struct shuffle *shuffle)
{
	/* Whoever holds the others up must go on, however much it has waiting. */
	size_t most = BUDGET + (shuffle->reached <= shuffle->limit ? shuffle->waiting : 0);
	struct occurrence occurrence;

	for (; shuffle->next; shuffle->next = ctf_merge_next(shuffle->merge)) {
		shuffle->reached = MAX(shuffle->reached, MIN(shuffle->next->time, END_OF_TIME - 1));
		if (shuffle->waiting >= most)
			return;
		pairing_read(shuffle->pairing, shuffle->next, &occurrence);
		for (int side = TO; side >= FROM; side--)
			if (occurrence.is[side])
				note_side(shuffle, &occurrence, side);
	}
	shuffle->reached = END_OF_TIME;
}

static void trade(struct shuffle *shuffle)
{
	unsigned int members = shuffle->comm->size;

	for (unsigned int i = 0; i < members; i++) {
		const struct buffer *notes = &shuffle->notes[i];
		struct note *last = NULL;
		size_t len = 0;

		for (; len < notes->len && note_at(notes, len)->at < shuffle->limit;
		     len += last->size)
			last = note_at(notes, len);
		if (last)
			last->is_last = true;
		shuffle->out[i] = (struct buffer){ notes->data, len, len };
	}
	shuffle->comm->alltoall(shuffle->out, &shuffle->in);
	for (unsigned int i = 0; i < members; i++) {
		struct buffer *notes = &shuffle->notes[i];
		size_t sent = shuffle->out[i].len;

		if (sent)
			memmove(notes->data, notes->data + sent, notes->len -= sent);
		shuffle->waiting -= sent;
	}
}

static const struct note *after(const struct note *note)
{
	return (const void *)((const char *)note + note->size);
}

static struct heap_entry entry_for(struct shuffle *shuffle, const struct note *note)
{
	shuffle->heads[note->precedence] = note;
	return (struct heap_entry){ note->at, &shuffle->heads[note->precedence] };
}

static void take(struct pairing *pairing, const struct note *note)
{
	struct occurrence occurrence = { note->time, .has_group = note->has_group, note->open,
					 .group = (const char *)(note + 1) };

	occurrence.is[note->side] = true;
	occurrence.has_key[note->side] = note->has_key;
	occurrence.keys[note->side] = note->key;
	occurrence.key = occurrence.group + strlen(occurrence.group) + 1;
	pairing_take(pairing, &occurrence);
}

static void take_all(struct shuffle *shuffle)
{
	struct heap *heap = &shuffle->heap;
	bool is_first = true;

	for (size_t offset = 0; offset < shuffle->in.len;) {
		const struct note *note = note_at(&shuffle->in, offset);

		if (is_first)
			heap->entries[heap->count++] = entry_for(shuffle, note);
		is_first = note->is_last;
		offset += note->size;
	}
	heap_build(heap);
	while (heap->count) {
		const struct note *note = *(const struct note **)heap->entries->item;

		take(shuffle->pairing, note);
		if (note->is_last)
			heap_remove_first(heap);
		else
			heap_sift_down(heap, 0, entry_for(shuffle, after(note)));
	}
}

void pairing_shuffle(struct pairing *pairing, struct ctf_reading *reading)
{
	const struct ctf_trace *trace = reading->trace;
	unsigned int members = trace->comm->size;
	struct shuffle shuffle = {
		.pairing = pairing,
		.comm = trace->comm,
		.merge = ctf_merge_open(reading),
		.reached = INT64_MIN,
		.limit = INT64_MIN,
		.precedence = find_precedence(trace),
		.notes = memory_zalloc(members, sizeof(struct buffer)),
		.out = memory_zalloc(members, sizeof(struct buffer)),
		.heads = memory_zalloc(trace->trace_class_count, sizeof(void *)),
		.heap.entries = memory_zalloc(members, sizeof(struct heap_entry)),
	};

	shuffle.next = ctf_merge_next(shuffle.merge);
	while (shuffle.limit != END_OF_TIME) {
		read_on(&shuffle);
		shuffle.limit = comm_min(shuffle.comm, shuffle.reached);
		trade(&shuffle);
		take_all(&shuffle);
	}
	ctf_merge_close(shuffle.merge);
	for_each(notes, shuffle.notes, members)
		buffer_free(notes);
	buffer_free(&shuffle.in);
	free(shuffle.precedence);
	free(shuffle.notes);
	free(shuffle.out);
	free(shuffle.heads);
	free(shuffle.heap.entries);
}
