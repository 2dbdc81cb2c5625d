/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* `efa-trace check`: tests whether tracing will work on this machine. */

#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include <stdbool.h>

/* Prints one line for each requirement, then a verdict. Returns false if any has failed. */
bool check_run(bool soft);

#endif /* CHECK_CHECK_H */
