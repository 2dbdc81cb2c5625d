/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The released names of the phases. */

#include "config.h"

#include "model/sink/records.h"

const char *const phase_names[PHASES] = { "queued", "wire", "unmatched", "transfer" };
