/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Whether tracing will work on this machine. */

#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include <stdbool.h>

/* Prints a line for each thing that it needs, and a verdict. */
bool check_run(bool soft);

#endif /* CHECK_CHECK_H */
