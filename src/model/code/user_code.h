/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tells the user's own code from that of the system and the runtimes, by names. */

#ifndef CODE_USER_CODE_H
#define CODE_USER_CODE_H

#include <stdbool.h>

bool is_user_binary(const char *path);

/* False for the system's headers, and for Python's library and installed packages. */
bool is_user_source(const char *path);

/* Whether it is what the linker adds to every program. */
bool is_startup_function(const char *symbol);

#endif /* CODE_USER_CODE_H */
