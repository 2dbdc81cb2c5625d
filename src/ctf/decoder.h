/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Decodes fields from memory. No call reads past the end: it sets `error` and gives zeros. */

#ifndef CTF_DECODER_H
#define CTF_DECODER_H

#include <endian.h>
#include <string.h>

#include "ctf/layout.h"

/* Bytes that must be readable after the end. */
#define CTF_DECODER_PADDING 16

/* The error of running into the end, which more bytes may mend. */
extern const char ctf_error_past_end[];

/* What the fields with a role have said. */
struct ctf_roles {
	uint64_t values[CTF_ROLES];
	/* The size of each field, or 0 if it has not come. */
	uint8_t bits[CTF_ROLES];
	/* The position after each. */
	uint32_t ends[CTF_ROLES];
};

struct ctf_bits {
	const uint8_t *data;
	uint64_t position, end;
	uint64_t *slots;
	/* NULL when a field is read for a second time. */
	struct ctf_roles *roles;
	const char *error;
	/* Counts against CTF_EMPTY_MAX. */
	uint32_t empty_elements;
};

static inline uint64_t ctf_mask(unsigned int bits)
{
	return UINT64_MAX >> (64 - bits);
}

/* An unsigned field of fixed size, which is known to be there. */
static inline uint64_t ctf_peek(const uint8_t *data, uint64_t position, const struct ctf_type *fc)
{
	const uint8_t *at = data + position / 8;
	unsigned int skip = position % 8, bits = fc->bits;
	uint64_t word;

	memcpy(&word, at, sizeof(word));
	if (fc->order == CTF_BIG) {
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

/* A timestamp gives the clock's low bits, which have wrapped at most once. */
static inline uint64_t ctf_advance_clock(uint64_t clock, uint64_t value, unsigned int bits)
{
	return clock + ((value - clock) & ctf_mask(bits));
}

/* An integer or a boolean. A signed one has its sign extended. */
uint64_t ctf_read_integer(struct ctf_bits *decoder, const struct ctf_type *fc);
double ctf_read_real(struct ctf_bits *decoder, const struct ctf_type *fc);

/* A string or a text, up to its first NUL, in its own encoding. */
const char *ctf_read_text(struct ctf_bits *decoder, const struct ctf_type *fc, size_t *len);

/* Starts a structure, or an array, and returns how many members or elements come next. */
uint64_t ctf_enter(struct ctf_bits *decoder, const struct ctf_type *fc);

/* Returns the option that comes next, or NULL for none. */
const struct ctf_member *ctf_choose(struct ctf_bits *decoder, const struct ctf_type *fc);

void ctf_skip(struct ctf_bits *decoder, const struct ctf_type *fc);

/* Runs a program, and notes where each step starts. */
static inline void ctf_run_program(struct ctf_bits *decoder, const struct ctf_program *program,
				   uint64_t *step_starts)
{
	for (size_t i = 0; i < program->step_count; i++) {
		const struct ctf_step *step = &program->steps[i];

		step_starts[i] = ctf_align(decoder->position, step->align);
		decoder->position = step_starts[i] + step->size;
		if (step->type)
			ctf_skip(decoder, step->type);
	}
	if (decoder->position > decoder->end && !decoder->error)
		decoder->error = ctf_error_past_end;
}

#endif /* CTF_DECODER_H */
