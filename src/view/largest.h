/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Chooses what a list on the page has room for. */

#ifndef VIEW_LARGEST_H
#define VIEW_LARGEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Returns a flag for each of `count` weights, which is set for the `most` largest. The weights are
 * `stride` bytes apart. The caller frees the result.
 */
bool *mark_largest(const int64_t *weights, size_t stride, size_t count, size_t most);

#endif /* VIEW_LARGEST_H */
