/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "mpi/thunks.h"

/*
 * Calls each(arity, number) for every thunk. The numbers are octal, and run from 0 without a gap.
 * There are enough for the C, large-count and Fortran variants beside those of a PMPI tool.
 */
/* clang-format off */
#define TIMES_8(each, n, high) \
	each(n, high##0) each(n, high##1) each(n, high##2) each(n, high##3) \
	each(n, high##4) each(n, high##5) each(n, high##6) each(n, high##7)
#define TIMES_64(each, n, high) \
	TIMES_8(each, n, high##0) TIMES_8(each, n, high##1) TIMES_8(each, n, high##2) \
	TIMES_8(each, n, high##3) TIMES_8(each, n, high##4) TIMES_8(each, n, high##5) \
	TIMES_8(each, n, high##6) TIMES_8(each, n, high##7)
#define ALL_THUNKS(each) \
	TIMES_64(each, 6, 00) TIMES_64(each, 6, 01) TIMES_64(each, 6, 02) TIMES_64(each, 6, 03) \
	TIMES_64(each, 8, 04) TIMES_64(each, 8, 05) TIMES_64(each, 8, 06) \
	TIMES_64(each, 10, 07) TIMES_64(each, 10, 010) \
	TIMES_8(each, 12, 0110) TIMES_8(each, 12, 0111) TIMES_8(each, 12, 0112) \
	TIMES_8(each, 12, 0113) TIMES_8(each, 14, 0114) TIMES_8(each, 14, 0115)
#define THUNKS 01160

static struct efa_tp_mpi_binding bindings[THUNKS];

#define ARGUMENT(i) a##i
#define DEFINE_THUNK(n, number) \
	static efa_tp_word thunk_##number(EFA_TP_WORDS_##n(EFA_TP_WORD_PARAMETER)) \
	{ \
		efa_tp_word args[] = { 0, EFA_TP_WORDS_##n(ARGUMENT) }; \
		\
		return bindings[number].handler(&bindings[number], args, \
						(uintptr_t)__builtin_return_address(0)); \
	}
ALL_THUNKS(DEFINE_THUNK)

#define LIST_THUNK(n, number) [number] = { thunk_##number, n },
static const struct {
	void *function;
	uint8_t arity;
} thunks[THUNKS] = { ALL_THUNKS(LIST_THUNK) };
/* clang-format on */

void *efa_tp_mpi_thunk_for(const struct efa_tp_mpi_binding *wanted)
{
	unsigned int arity = wanted->arity <= 6 ? 6 : (wanted->arity + 1) & ~1;

	for (size_t i = 0; i < THUNKS; i++) {
		struct efa_tp_mpi_binding *binding = &bindings[i];

		if (thunks[i].arity != arity)
			continue;
		if (!binding->real)
			*binding = *wanted;
		if (binding->real == wanted->real && binding->function == wanted->function &&
		    binding->handler == wanted->handler &&
		    binding->has_large_counts == wanted->has_large_counts)
			return thunks[i].function;
	}
	return NULL;
}

bool efa_tp_mpi_is_thunk(const void *function)
{
	for (size_t i = 0; i < THUNKS; i++)
		if (thunks[i].function == function)
			return true;
	return false;
}
