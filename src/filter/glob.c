/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* An iterative matcher. */

#include "filter/glob.h"

/* On a mismatch, it is enough to backtrack to the last `*` and let it match one more character. */
bool glob_matches(const char *pattern, size_t pattern_len, const char *text, size_t len)
{
	size_t p = 0, t = 0, after_star = 0, star_end = 0;

	while (t < len || p < pattern_len) {
		size_t escape = p + 1 < pattern_len && pattern[p] == '\\';

		if (p < pattern_len && pattern[p] == '*') {
			after_star = ++p;
			star_end = t;
		} else if (p < pattern_len && t < len && pattern[p + escape] == text[t]) {
			p += 1 + escape;
			t++;
		} else if (after_star && star_end < len) {
			p = after_star;
			t = ++star_end;
		} else {
			return false;
		}
	}
	return true;
}
