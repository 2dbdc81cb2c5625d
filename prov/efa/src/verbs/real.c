/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Holds the real functions. intercept.c fills them in. */

#include "verbs/real.h"

struct efa_tp_real_verbs efa_tp_real_verbs;
