/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* MPICH's device ch4 with its OFI netmod. */

#ifndef RUNTIME_MPICH_H
#define RUNTIME_MPICH_H

#include "model/runtime/runtime.h"

/* Releases 4.0 and 4.1, and 4.2 to 5.x. They differ in the bits of their protocols. */
extern const struct runtime mpich_4_0_runtime, mpich_4_2_runtime;

#endif /* RUNTIME_MPICH_H */
