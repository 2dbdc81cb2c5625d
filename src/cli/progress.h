/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Shows on a terminal how much of a trace has been read. */

#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "ctf/packet.h"

/* Does nothing unless stderr is a terminal. The line first appears after a second. */
void progress_start(const struct ctf_reading *reading);

/* Clears the line. Call this before anything is printed. */
void progress_stop(void);

/* For printing a warning meanwhile: clears the line, and keeps it away until progress_resume(). */
void progress_pause(void);
void progress_resume(void);

#endif /* CLI_PROGRESS_H */
