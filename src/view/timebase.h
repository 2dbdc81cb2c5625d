/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the page's clock and its range of time. */

#ifndef VIEW_TIMEBASE_H
#define VIEW_TIMEBASE_H

#include "view/page_data.h"

/* Fails if the options choose no rank or no event. */
bool timebase_find(struct page *page, struct errmsg *errmsg);

#endif /* VIEW_TIMEBASE_H */
