/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A program with events of other LTTng providers, which never loads libfabric. */

#include <lttng/tracef.h>

static int square(int number)
{
	return number * number;
}

int main(void)
{
	for (int i = 1; i <= 3; i++)
		lttng_ust_tracef("square %d", square(i));
	return 0;
}
