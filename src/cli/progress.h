/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A line on a terminal that shows how far a long reading has come. */

#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "ctf/packet.h"

/* Does nothing unless stderr is a terminal. It shows only after a second. */
void progress_start(const struct ctf_reading *reading);

/* Clears the line. Call this before anything is printed. */
void progress_stop(void);

/* For a warning in mid-reading: clears the line, and keeps it away until progress_resume(). */
void progress_pause(void);
void progress_resume(void);

#endif /* CLI_PROGRESS_H */
