/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The release of LTTng that we are built for. Its daemon must be of the same one. */

#ifndef RECORD_DAEMON_LTTNG_VERSION_H
#define RECORD_DAEMON_LTTNG_VERSION_H

#include <lttng/ust-version.h>

#define LTTNG_SINCE(minor) (LTTNG_UST_MAJOR_VERSION > 2 || LTTNG_UST_MINOR_VERSION >= (minor))

#endif /* RECORD_DAEMON_LTTNG_VERSION_H */
