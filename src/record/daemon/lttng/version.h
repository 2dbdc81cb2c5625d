/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The LTTng release that the recorder is built for. The session daemon must be of the same one. */

#ifndef RECORD_DAEMON_LTTNG_VERSION_H
#define RECORD_DAEMON_LTTNG_VERSION_H

#include <lttng/ust-version.h>

#define LTTNG_SINCE(minor) (LTTNG_UST_MAJOR_VERSION > 2 || LTTNG_UST_MINOR_VERSION >= (minor))

#endif /* RECORD_DAEMON_LTTNG_VERSION_H */
