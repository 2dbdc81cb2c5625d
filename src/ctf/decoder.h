/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Decodes fields from memory. Decoding past the end sets `error` and returns zeros. */

#ifndef CTF_DECODER_H
#define CTF_DECODER_H

#include <endian.h>
#include <string.h>

#include "ctf/trace_class.h"

/* The number of bytes after the end of the data that must be readable. */
#define CTF_DECODER_PADDING 16

/* The error for reaching the end of the data. The caller may retry with more data. */
extern const char ctf_error_past_end[];

/* The last decoded field of each role. */
struct ctf_roles {
	uint64_t values[CTF_ROLE_COUNT];
	/* The length of each field, or 0 if none has been decoded. */
	uint8_t bits[CTF_ROLE_COUNT];
	/* The bit position just after each field. */
	uint32_t ends[CTF_ROLE_COUNT];
};

struct ctf_decoder {
	const uint8_t *data;
	/* In bits from `data`. */
	uint64_t position, end;
	/* The saved dynamic lengths and selectors, indexed by a field class's `slot`. */
	uint64_t *slots;
	/* Receives the fields that have a role. NULL when a field is decoded a second time. */
	struct ctf_roles *roles;
	/* The first error, or NULL. */
	const char *error;
	/* The zero-size array elements of this event record, up to CTF_EMPTY_MAX. */
	uint32_t empty_elements;
};

static inline uint64_t ctf_mask(unsigned int bits)
{
	return UINT64_MAX >> (64 - bits);
}

/* Reads a fixed-length field as unsigned. The caller has checked the bounds. */
static inline uint64_t ctf_peek(const uint8_t *data, uint64_t position,
				const struct ctf_field_class *fc)
{
	const uint8_t *at = data + position / 8;
	unsigned int skip = position % 8, bits = fc->bits;
	uint64_t word;

	memcpy(&word, at, sizeof(word));
	if (fc->byte_order == CTF_BIG_ENDIAN) {
		word = be64toh(word) << skip;
		if (__builtin_expect(skip + bits > 64, 0))
			word |= at[8] >> (8 - skip);
		return word >> (64 - bits);
	}
	word = le64toh(word) >> skip;
	if (__builtin_expect(skip + bits > 64, 0))
		word |= (uint64_t)at[8] << (64 - skip);
	return word & ctf_mask(bits);
}

static inline uint64_t ctf_extend_sign(uint64_t value, unsigned int bits)
{
	uint64_t sign = UINT64_C(1) << (bits - 1);

	return (value ^ sign) - sign;
}

/* A timestamp field holds the low bits of the clock, which have wrapped at most once. */
static inline uint64_t ctf_advance_clock(uint64_t clock, uint64_t value, unsigned int bits)
{
	return clock + ((value - clock) & ctf_mask(bits));
}

/* Reads an integer or a boolean. A signed integer is sign-extended. */
uint64_t ctf_read_integer(struct ctf_decoder *decoder, const struct ctf_field_class *fc);
double ctf_read_real(struct ctf_decoder *decoder, const struct ctf_field_class *fc);

/* Reads any kind of string, without converting it. `*len` is its bytes before the first null. */
const char *ctf_read_string(struct ctf_decoder *decoder, const struct ctf_field_class *fc,
			    size_t *len);

/* Aligns to a structure or an array, and returns its number of members or elements. */
uint64_t ctf_begin_compound(struct ctf_decoder *decoder, const struct ctf_field_class *fc);

/* Returns the selected option of a variant or optional field, or NULL if there is none. */
const struct ctf_member *ctf_select_option(struct ctf_decoder *decoder,
					   const struct ctf_field_class *fc);

/* Advances over a field, and updates the slots and roles that it contains. */
void ctf_skip(struct ctf_decoder *decoder, const struct ctf_field_class *fc);

/* Runs a program, and stores the bit position of each step in `step_starts`. */
static inline void ctf_run_program(struct ctf_decoder *decoder, const struct ctf_program *program,
				   uint64_t *step_starts)
{
	for (size_t i = 0; i < program->step_count; i++) {
		const struct ctf_step *step = &program->steps[i];

		step_starts[i] = ctf_align(decoder->position, step->align);
		decoder->position = step_starts[i] + step->size;
		if (step->fc)
			ctf_skip(decoder, step->fc);
	}
	if (decoder->position > decoder->end && !decoder->error)
		decoder->error = ctf_error_past_end;
}

#endif /* CTF_DECODER_H */
