/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* NIXL's libfabric backend. */

#ifndef RUNTIME_NIXL_H
#define RUNTIME_NIXL_H

#include "model/runtime/runtime.h"

extern const struct runtime nixl_runtime;

#endif /* RUNTIME_NIXL_H */
