/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Prints rates as a table on stdout. */

#ifndef TOP_SCREEN_H
#define TOP_SCREEN_H

#include "output/format/printer.h"
#include "top/rates.h"

/* On a terminal, the text format replaces the screen's content, and is cut to its height. */
void screen_show(const struct rates *rates, const struct job_sample *sample,
		 const struct trace_dir *directory, enum format format);

#endif /* TOP_SCREEN_H */
