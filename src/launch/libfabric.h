/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the directories where libfabric looks for providers if FI_PROVIDER_PATH is not set. */

#ifndef LAUNCH_LIBFABRIC_H
#define LAUNCH_LIBFABRIC_H

#define LIBFABRIC_SONAME "libfabric.so.1"

/*
 * For when the dynamic loader finds no libfabric: returns the path of the one from AWS's installer,
 * or of the one that efa-trace was built with; or NULL.
 */
char *libfabric_fallback_path(void);

/* Adds to `list` the provider directory of the libfabric that `command` (or NULL) would load. */
void libfabric_add_default_directory(char **list, const char *command);

/* Adds to `list` the directories of LD_LIBRARY_PATH that hold providers. */
void libfabric_add_library_directories(char **list);

#endif /* LAUNCH_LIBFABRIC_H */
