/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Decodes each kind of field. */

#include "ctf/decoder.h"

#include "ctf/limits.h"

const char ctf_error_past_end[] = "it runs past the end of its packet";

static uint64_t fail(struct ctf_decoder *decoder, const char *error)
{
	decoder->error = decoder->error ?: error;
	return 0;
}

/* Aligns to the field, and returns whether `size` more bits are available. */
static bool align_and_check(struct ctf_decoder *decoder, const struct ctf_field_class *fc,
			    uint64_t size)
{
	decoder->position = ctf_align(decoder->position, fc->align);
	return (!decoder->error && decoder->position <= decoder->end &&
		size <= decoder->end - decoder->position) ||
	       fail(decoder, ctf_error_past_end);
}

/* Reads a LEB128 integer, and sets `*size` to its number of value bits. */
static uint64_t read_variable(struct ctf_decoder *decoder, const struct ctf_field_class *fc,
			      uint8_t *size)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 70 && align_and_check(decoder, fc, 8); shift += 7) {
		uint8_t byte = decoder->data[decoder->position / 8];

		decoder->position += 8;
		value |= (uint64_t)(byte & 0x7f) << shift;
		*size = shift + 7 < 64 ? shift + 7 : 64;
		if (shift == 63 && byte != 0 && byte != (fc->is_signed ? 0x7f : 1))
			break;
		if (!(byte & 0x80))
			return value;
	}
	return fail(decoder, "an integer has over 64 bits");
}

static uint64_t read_fixed(struct ctf_decoder *decoder, const struct ctf_field_class *fc)
{
	uint64_t value, reversed = 0;

	if (!align_and_check(decoder, fc, fc->bits))
		return 0;
	value = ctf_peek(decoder->data, decoder->position, fc);
	decoder->position += fc->bits;
	if (!fc->bits_reversed)
		return value;
	for (unsigned int i = 0; i < fc->bits; i++)
		reversed = reversed << 1 | (value >> i & 1);
	return reversed;
}

uint64_t ctf_read_integer(struct ctf_decoder *decoder, const struct ctf_field_class *fc)
{
	uint8_t size = fc->bits ?: 64;
	uint64_t value = fc->bits ? read_fixed(decoder, fc) : read_variable(decoder, fc, &size);
	struct ctf_roles *roles = decoder->roles;

	if (fc->is_signed)
		value = ctf_extend_sign(value, size);
	/* A field without a slot writes to slot 0, which is never read. */
	decoder->slots[fc->slot] = value;
	if (fc->role && roles && !decoder->error) {
		roles->values[fc->role] =
			fc->role == CTF_ROLE_TIMESTAMP || fc->role == CTF_ROLE_END_TIMESTAMP ?
				ctf_advance_clock(roles->values[CTF_ROLE_TIMESTAMP], value, size) :
				value;
		roles->bits[fc->role] = size;
		roles->ends[fc->role] = decoder->position;
	}
	return value;
}

double ctf_read_real(struct ctf_decoder *decoder, const struct ctf_field_class *fc)
{
	union {
		uint64_t bits;
		double value;
	} wide = { read_fixed(decoder, fc) };
	union {
		uint32_t bits;
		float value;
	} narrow = { wide.bits };

	return fc->bits == 64 ? wide.value : narrow.value;
}

static uint64_t element_count(struct ctf_decoder *decoder, const struct ctf_field_class *fc)
{
	uint64_t length = fc->slot ? decoder->slots[fc->slot] : fc->length;

	return length <= CTF_LENGTH_MAX ?
		       length :
		       fail(decoder, "a sequence is over the limit of 2^28 elements");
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

const char *ctf_read_string(struct ctf_decoder *decoder, const struct ctf_field_class *fc,
			    size_t *len)
{
	uint64_t size = fc->kind == CTF_SIZED_STRING ? element_count(decoder, fc) : 0;
	const char *text;

	*len = 0;
	if (!align_and_check(decoder, fc, 8 * size))
		return "";
	text = (const char *)decoder->data + decoder->position / 8;
	if (fc->kind == CTF_SIZED_STRING) {
		*len = find_nul(text, size, fc->code_unit_size);
	} else {
		*len = find_nul(text, (decoder->end - decoder->position) / 8, fc->code_unit_size);
		size = *len + fc->code_unit_size;
		align_and_check(decoder, fc, 8 * size);
	}
	decoder->position += 8 * size;
	return text;
}

uint64_t ctf_begin_compound(struct ctf_decoder *decoder, const struct ctf_field_class *fc)
{
	uint64_t count = fc->kind == CTF_STRUCT ? fc->member_count : element_count(decoder, fc);

	/* Check the length early: an element that cannot be empty takes at least one bit. */
	return align_and_check(decoder, fc, fc->element && !fc->element->may_be_empty ? count : 0) ?
		       count :
		       0;
}

const struct ctf_member *ctf_select_option(struct ctf_decoder *decoder,
					   const struct ctf_field_class *fc)
{
	uint64_t selector = decoder->slots[fc->slot];

	for (size_t i = 0; i < fc->member_count; i++) {
		const struct ctf_member *option = &fc->members[i];

		/* An optional field without ranges has a boolean selector. */
		if (fc->kind == CTF_OPTIONAL && !option->ranges.count && selector)
			return option;
		for (size_t j = 0; j < option->ranges.count; j++)
			if (ctf_in_range(&option->ranges.items[j], selector))
				return option;
	}
	if (fc->kind == CTF_VARIANT)
		fail(decoder, "a variant's selector chooses none of its options");
	return NULL;
}

static void skip_elements(struct ctf_decoder *decoder, const struct ctf_field_class *element,
			  uint64_t count)
{
	if (count && element->is_skippable && element->size) {
		uint64_t size =
			(count - 1) * ctf_align(element->size, element->align) + element->size;

		if (align_and_check(decoder, element, size))
			decoder->position += size;
		return;
	}
	for (; count && !decoder->error; count--) {
		uint64_t before = decoder->position;

		ctf_skip(decoder, element);
		if (decoder->position == before && ++decoder->empty_elements > CTF_EMPTY_MAX)
			fail(decoder, "it is over the limit of 65,536 elements that take no room");
	}
}

void ctf_skip(struct ctf_decoder *decoder, const struct ctf_field_class *fc)
{
	const struct ctf_member *option;
	size_t len;

	if (fc->is_skippable) {
		if (align_and_check(decoder, fc, fc->size))
			decoder->position += fc->size;
	} else if (fc->kind <= CTF_REAL) {
		ctf_read_integer(decoder, fc);
	} else if (fc->kind <= CTF_SIZED_STRING) {
		ctf_read_string(decoder, fc, &len);
	} else if (fc->kind == CTF_ARRAY) {
		skip_elements(decoder, fc->element, ctf_begin_compound(decoder, fc));
	} else if (fc->kind == CTF_STRUCT) {
		for (size_t i = 0, count = ctf_begin_compound(decoder, fc); i < count; i++)
			ctf_skip(decoder, fc->members[i].fc);
	} else if ((option = ctf_select_option(decoder, fc))) {
		ctf_skip(decoder, option->fc);
	}
}
