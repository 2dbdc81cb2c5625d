/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Adds a kernel trace to the page. */

#ifndef VIEW_KERNEL_H
#define VIEW_KERNEL_H

#include "view/page_data.h"

void kernel_put(struct page *page);

#endif /* VIEW_KERNEL_H */
