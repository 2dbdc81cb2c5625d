/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The names of the kinds of counted operation. */

#include "config.h"

#include "model/counters/samples.h"

const char *counted_kind_name(unsigned int kind)
{
	return kind == COUNTED_REMOTE_WRITE ? "remote_write" : op_kind_names[kind] ?: "unknown";
}
