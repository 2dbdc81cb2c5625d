/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps the recorder from running out of descriptors, without which it could answer nobody. */

#ifndef RECORDER_DESCRIPTORS_H
#define RECORDER_DESCRIPTORS_H

#include <stdbool.h>

/* So many connections are accepted at a time. */
#define DESCRIPTORS_FOR_CALLERS 16

/* Whether the new descriptor `fd` can stay open for as long as a process runs. */
bool descriptors_can_keep(int fd);

/* The same for one that we can do without. */
bool descriptors_can_spare(int fd);

#endif /* RECORDER_DESCRIPTORS_H */
