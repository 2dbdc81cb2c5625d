/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the recorder left out of a trace, in words. */

#ifndef COMMANDS_OMITTED_H
#define COMMANDS_OMITTED_H

#include "analysis/omissions.h"
#include "base/map.h"

/* Adds a phrase for each kind of omission, such as "2 processes that could not be recorded". */
void omitted_list(const struct omissions *omissions, struct names *phrases);

#endif /* COMMANDS_OMITTED_H */
