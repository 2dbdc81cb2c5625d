/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The decoding of each kind of type. */

#include "ctf/decoder.h"

#include "ctf/limits.h"

const char ctf_too_short[] = "it runs past the end of its packet";

static uint64_t fail(struct ctf_bits *bits, const char *error)
{
	bits->error = bits->error ?: error;
	return 0;
}

/* Aligns, and returns whether `size` bits are there. */
static bool has(struct ctf_bits *bits, const struct ctf_type *type, uint64_t size)
{
	bits->position = ctf_align(bits->position, type->align);
	return (!bits->error && bits->position <= bits->end &&
		size <= bits->end - bits->position) ||
	       fail(bits, ctf_too_short);
}

/* LEB128. Returns the number of bits in `*size`. */
static uint64_t read_variable(struct ctf_bits *bits, const struct ctf_type *type, uint8_t *size)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 70 && has(bits, type, 8); shift += 7) {
		uint8_t byte = bits->data[bits->position / 8];

		bits->position += 8;
		value |= (uint64_t)(byte & 0x7f) << shift;
		*size = shift + 7 < 64 ? shift + 7 : 64;
		if (shift == 63 && byte != 0 && byte != (type->is_signed ? 0x7f : 1))
			break;
		if (!(byte & 0x80))
			return value;
	}
	return fail(bits, "an integer has over 64 bits");
}

static uint64_t read_fixed(struct ctf_bits *bits, const struct ctf_type *type)
{
	uint64_t value, reversed = 0;

	if (!has(bits, type, type->bits))
		return 0;
	value = ctf_peek(bits->data, bits->position, type);
	bits->position += type->bits;
	if (!type->bits_reversed)
		return value;
	for (unsigned int i = 0; i < type->bits; i++)
		reversed = reversed << 1 | (value >> i & 1);
	return reversed;
}

uint64_t ctf_read_integer(struct ctf_bits *bits, const struct ctf_type *type)
{
	uint8_t size = type->bits ?: 64;
	uint64_t value = type->bits ? read_fixed(bits, type) : read_variable(bits, type, &size);
	struct ctf_roles *roles = bits->roles;

	if (type->is_signed)
		value = ctf_extend_sign(value, size);
	/* Slot 0 is never read. */
	bits->slots[type->slot] = value;
	if (type->role && roles && !bits->error) {
		roles->values[type->role] =
			type->role == CTF_CLOCK || type->role == CTF_END_CLOCK ?
				ctf_advance_clock(roles->values[CTF_CLOCK], value, size) :
				value;
		roles->bits[type->role] = size;
		roles->ends[type->role] = bits->position;
	}
	return value;
}

double ctf_read_real(struct ctf_bits *bits, const struct ctf_type *type)
{
	union {
		uint64_t bits;
		double value;
	} wide = { read_fixed(bits, type) };
	union {
		uint32_t bits;
		float value;
	} narrow = { wide.bits };

	return type->bits == 64 ? wide.value : narrow.value;
}

static uint64_t length_of(struct ctf_bits *bits, const struct ctf_type *type)
{
	uint64_t length = type->slot ? bits->slots[type->slot] : type->length;

	return length <= CTF_LENGTH_MAX ?
		       length :
		       fail(bits, "a sequence is over the limit of 2^28 elements");
}

/* Returns the offset of the first code unit that is 0, or `size`. */
static size_t find_nul(const char *text, size_t size, unsigned int unit)
{
	static const char nul[4];

	if (unit == 1)
		return strnlen(text, size);
	for (size_t at = 0; at + unit <= size; at += unit)
		if (!memcmp(text + at, nul, unit))
			return at;
	return size;
}

const char *ctf_read_text(struct ctf_bits *bits, const struct ctf_type *type, size_t *len)
{
	uint64_t size = type->kind == CTF_TEXT ? length_of(bits, type) : 0;
	const char *text;

	*len = 0;
	if (!has(bits, type, 8 * size))
		return "";
	text = (const char *)bits->data + bits->position / 8;
	if (type->kind == CTF_TEXT) {
		*len = find_nul(text, size, type->unit);
	} else {
		*len = find_nul(text, (bits->end - bits->position) / 8, type->unit);
		size = *len + type->unit;
		has(bits, type, 8 * size);
	}
	bits->position += 8 * size;
	return text;
}

uint64_t ctf_enter(struct ctf_bits *bits, const struct ctf_type *type)
{
	uint64_t count = type->kind == CTF_STRUCT ? type->member_count : length_of(bits, type);

	/* Each element that is not hollow takes a bit at least. */
	return has(bits, type, type->element && !type->element->hollow ? count : 0) ? count : 0;
}

const struct ctf_member *ctf_choose(struct ctf_bits *bits, const struct ctf_type *type)
{
	uint64_t selector = bits->slots[type->slot];

	for (size_t i = 0; i < type->member_count; i++) {
		const struct ctf_member *option = &type->members[i];

		/* An optional field without ranges has a boolean selector. */
		if (type->kind == CTF_OPTIONAL && !option->ranges.count && selector)
			return option;
		for (size_t j = 0; j < option->ranges.count; j++)
			if (ctf_in_range(&option->ranges.each[j], selector))
				return option;
	}
	if (type->kind == CTF_VARIANT)
		fail(bits, "a variant's selector chooses none of its options");
	return NULL;
}

static void skip_elements(struct ctf_bits *bits, const struct ctf_type *element, uint64_t count)
{
	if (count && element->plain && element->size) {
		uint64_t size =
			(count - 1) * ctf_align(element->size, element->align) + element->size;

		if (has(bits, element, size))
			bits->position += size;
		return;
	}
	for (; count && !bits->error; count--) {
		uint64_t before = bits->position;

		ctf_skip(bits, element);
		if (bits->position == before && ++bits->empties > CTF_EMPTY_MAX)
			fail(bits, "it is over the limit of 65,536 elements that take no room");
	}
}

void ctf_skip(struct ctf_bits *bits, const struct ctf_type *type)
{
	const struct ctf_member *option;
	size_t len;

	if (type->plain) {
		if (has(bits, type, type->size))
			bits->position += type->size;
	} else if (type->kind <= CTF_REAL) {
		ctf_read_integer(bits, type);
	} else if (type->kind <= CTF_TEXT) {
		ctf_read_text(bits, type, &len);
	} else if (type->kind == CTF_ARRAY) {
		skip_elements(bits, type->element, ctf_enter(bits, type));
	} else if (type->kind == CTF_STRUCT) {
		for (size_t i = 0, count = ctf_enter(bits, type); i < count; i++)
			ctf_skip(bits, type->members[i].type);
	} else if ((option = ctf_choose(bits, type))) {
		ctf_skip(bits, option->type);
	}
}
