/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Defines each thread's struct efa_tp_call. */

#include "core/call.h"

__thread struct efa_tp_call efa_tp_call __attribute__((tls_model("initial-exec")));
