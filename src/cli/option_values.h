/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Parsers for the values of options, for the member `parse` of struct flag. */

#ifndef CLI_OPTION_VALUES_H
#define CLI_OPTION_VALUES_H

#include "base/text.h"

/* `place` is a const char *. The text must not be empty. */
bool option_text(const char *text, void *place, struct errmsg *errmsg);

/* `place` is a uint64_t of ns. A number without a unit counts seconds. */
bool option_time(const char *text, void *place, struct errmsg *errmsg);

/* The same, but it refuses 0. */
bool option_positive_time(const char *text, void *place, struct errmsg *errmsg);

/* `place` is an unsigned int, from 1 to a million. */
bool option_count(const char *text, void *place, struct errmsg *errmsg);

/*
 * A helper for parsers. Stores the index of `text` among `names` in the unsigned int at `place`.
 * Some of the names may be NULL.
 */
bool option_choice(const char *text, const char *const *names, unsigned int count, void *place,
		   struct errmsg *errmsg);

/* `place` is a uint64_t of bytes, above 0. As in LTTng, K is 1,024. */
bool option_size(const char *text, void *place, struct errmsg *errmsg);

/* `place` is a const char *, which gets a list for rank_list_has(). */
bool option_ranks(const char *text, void *place, struct errmsg *errmsg);

#endif /* CLI_OPTION_VALUES_H */
