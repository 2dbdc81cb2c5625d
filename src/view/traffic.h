/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds a libfabric job to the page, with its counters and its overview. */

#ifndef VIEW_TRAFFIC_H
#define VIEW_TRAFFIC_H

#include "view/page_data.h"

/* The page must have a model. */
void traffic_put(struct page *page);

#endif /* VIEW_TRAFFIC_H */
