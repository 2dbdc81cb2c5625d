/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds function tracing to the page. */

#ifndef VIEW_FUNCTIONS_H
#define VIEW_FUNCTIONS_H

#include "view/page_data.h"

void functions_put(struct page *page);

#endif /* VIEW_FUNCTIONS_H */
