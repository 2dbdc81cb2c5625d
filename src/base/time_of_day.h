/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints a timestamp as the local time of day. */

#ifndef BASE_TIME_OF_DAY_H
#define BASE_TIME_OF_DAY_H

#include "base/buffer.h"

/*
 * `time` is in ns since the Unix epoch. The result is such as 10:15:42.118204551, and always ends
 * in nine decimals. As in babeltrace2, a negative time is printed in seconds.
 */
void time_of_day_put(int64_t time, struct buffer *out);

#endif /* BASE_TIME_OF_DAY_H */
