/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds the raw events to the page. */

#ifndef VIEW_EVENTS_H
#define VIEW_EVENTS_H

#include "view/page_data.h"

void events_put(struct page *page);

#endif /* VIEW_EVENTS_H */
