/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The functions that imports are redirected to. Each takes its arguments as machine words, and
 * passes them with its return address to the handler of its binding.
 *
 * On x86-64 and Arm64, each integer or pointer argument has a register or an 8-byte stack slot, and
 * the stack slots come in pairs. So a function can stand in for any with the same even number of
 * arguments or one fewer, and one of 6 arguments for any with up to 6.
 */

#ifndef EFA_TP_MPI_THUNKS_H
#define EFA_TP_MPI_THUNKS_H

#include "mpi/functions.h"
#include "mpi/library.h"

struct efa_tp_mpi_binding;

/* `args` has the arguments from index 1 on. The handler may change them. */
typedef efa_tp_word efa_tp_mpi_handler(const struct efa_tp_mpi_binding *binding, efa_tp_word *args,
				       uintptr_t caller);

/* Constant once its thunk has been returned. */
struct efa_tp_mpi_binding {
	efa_tp_mpi_handler *handler;
	const struct efa_tp_mpi_function *function;
	/* What the import resolved to, which may be another tool's wrapper. */
	void *real;
	uint8_t arity;
	bool has_large_counts;
};

/*
 * Returns the thunk of a binding like `wanted`, or NULL if none is left. Only one thread may call
 * these two at a time.
 */
void *efa_tp_mpi_thunk_for(const struct efa_tp_mpi_binding *wanted);
bool efa_tp_mpi_is_thunk(const void *function);

#define EFA_TP_WORDS_6(word) word(1), word(2), word(3), word(4), word(5), word(6)
#define EFA_TP_WORDS_8(word) EFA_TP_WORDS_6(word), word(7), word(8)
#define EFA_TP_WORDS_10(word) EFA_TP_WORDS_8(word), word(9), word(10)
#define EFA_TP_WORDS_12(word) EFA_TP_WORDS_10(word), word(11), word(12)
#define EFA_TP_WORDS_14(word) EFA_TP_WORDS_12(word), word(13), word(14)

#define EFA_TP_WORD_PARAMETER(i) efa_tp_word a##i
#define EFA_TP_WORD_ELEMENT(i) args[i]
#define EFA_TP_CALL_WORDS(n)                                                      \
	((efa_tp_word(*)(EFA_TP_WORDS_##n(EFA_TP_WORD_PARAMETER)))binding->real)( \
		EFA_TP_WORDS_##n(EFA_TP_WORD_ELEMENT))

EFA_TP_INLINE efa_tp_word efa_tp_mpi_call_real(const struct efa_tp_mpi_binding *binding,
					       const efa_tp_word *args)
{
	if (binding->arity <= 6)
		return EFA_TP_CALL_WORDS(6);
	if (binding->arity <= 8)
		return EFA_TP_CALL_WORDS(8);
	if (binding->arity <= 10)
		return EFA_TP_CALL_WORDS(10);
	return binding->arity <= 12 ? EFA_TP_CALL_WORDS(12) : EFA_TP_CALL_WORDS(14);
}

#endif /* EFA_TP_MPI_THUNKS_H */
