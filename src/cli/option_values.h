/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Parsers for the values of options; see struct flag. */

#ifndef CLI_OPTION_VALUES_H
#define CLI_OPTION_VALUES_H

#include "base/text.h"

/* Into a const char *. */
bool option_text(const char *text, void *place, struct errmsg *errmsg);

/* Into a uint64_t of ns. A bare number counts seconds. */
bool option_time(const char *text, void *place, struct errmsg *errmsg);

/* The same, where 0 makes no sense. */
bool option_positive_time(const char *text, void *place, struct errmsg *errmsg);

/* Into an unsigned int above 0. */
bool option_count(const char *text, void *place, struct errmsg *errmsg);

/*
 * For a parser: into an unsigned int, the place of `text` among `names`,
 * of which some may be NULL.
 */
bool option_choice(const char *text, const char *const *names, unsigned int count, void *place,
		   struct errmsg *errmsg);

/* Into a uint64_t of bytes, above 0. As in LTTng, K is 1,024. */
bool option_size(const char *text, void *place, struct errmsg *errmsg);

/* Into a const char *, a list for rank_list_has(). */
bool option_ranks(const char *text, void *place, struct errmsg *errmsg);

#endif /* CLI_OPTION_VALUES_H */
