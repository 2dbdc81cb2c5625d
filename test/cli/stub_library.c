/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A stub for a user's preloaded library or provider. It prints its name when it is loaded. */

#include <string.h>
#include <unistd.h>

#ifndef NAME
#define NAME "stub"
#endif

__attribute__((constructor)) static void print_name(void)
{
	static const char text[] = "loaded " NAME "\n";

	if (write(STDERR_FILENO, text, strlen(text)) < 0)
		_exit(1);
}
