/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The table that `top` prints. */

#ifndef TOP_COLUMNS_H
#define TOP_COLUMNS_H

#include "output/format/table.h"

/* Its rows are struct rate. */
extern const struct table top_table;

#endif /* TOP_COLUMNS_H */
