/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints warnings. */

#include "warn.h"

#include <stdarg.h>
#include <stdio.h>

void soft_warn(const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fprintf(stderr, "software EFA device: %s\n", text);
}
