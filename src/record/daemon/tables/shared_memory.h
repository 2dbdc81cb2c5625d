/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Memory that the recorder shares with another process by passing it a file descriptor. */

#ifndef RECORD_DAEMON_TABLES_SHARED_MEMORY_H
#define RECORD_DAEMON_TABLES_SHARED_MEMORY_H

#include <stddef.h>

/* Maps `size` zeroed bytes. Returns their descriptor, for the caller to close, or -1. */
int shared_memory_create(size_t size, void **memory);

#endif /* RECORD_DAEMON_TABLES_SHARED_MEMORY_H */
