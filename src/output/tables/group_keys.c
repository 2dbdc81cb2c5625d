/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The largest length of a group is 0 or a power of two, so it needs no decimals. */

#include "config.h"

#include "output/tables/group_keys.h"

struct ctf_value value_of_size_group(uint64_t largest, struct buffer *scratch)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	int unit = largest ? __builtin_ctzll(largest) / 10 : 0;

	if (largest == NO_SIZE)
		return value_of_text("unknown");
	return value_printf(scratch, "%s%u %s", largest ? "<= " : "",
			    (unsigned int)(largest >> 10 * unit), units[unit]);
}
