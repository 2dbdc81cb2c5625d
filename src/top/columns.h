/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The table that `top` prints. */

#ifndef TOP_COLUMNS_H
#define TOP_COLUMNS_H

#include "output/format/table.h"
#include "top/sample.h"

/* Its rows are struct rate. */
extern const struct table top_table;

/* Its `text_layout`, by enum top_rows. */
extern const char *const top_text_layouts[ROWS_BY_COUNT];

#endif /* TOP_COLUMNS_H */
