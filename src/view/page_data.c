/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Until the summaries are written, each table of detail may grow to the size of the whole page. */

#include "config.h"

#include "view/page_data.h"

struct detail_table *page_add_detail_table(struct page *page, const char *name, const char *columns)
{
	struct detail_table *detail = arena_new(&page->arena, struct detail_table);

	*detail = (struct detail_table){ name, columns, &page->focus,
					 MAX(page->view->max_size, DETAIL_BYTES_MIN),
					 .lock = PTHREAD_MUTEX_INITIALIZER };
	return *arena_push(&page->arena, page->details, page->detail_count) = detail;
}
