/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Writes a trace as one HTML file: the scripts of the directory `page`, with the data as JSON.
 *
 * timebase.c finds the page's clock and time. Then traffic.c, with counters.c and overview.c, and
 * functions.c, kernel.c and events.c each add a section to the data (page_data.h). A section has
 * summaries of the whole time, such as a series.h, and offers single rows to a detail_table.h,
 * which keeps as many as fit.
 */

#ifndef VIEW_VIEW_H
#define VIEW_VIEW_H

#include "view/options.h"

bool view_write(struct view *view, const char *path, struct errmsg *errmsg);

#endif /* VIEW_VIEW_H */
