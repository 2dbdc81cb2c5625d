/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where libfabric looks for providers while FI_PROVIDER_PATH does not tell it. */

#ifndef LAUNCH_LIBFABRIC_H
#define LAUNCH_LIBFABRIC_H

#define LIBFABRIC_SONAME "libfabric.so.1"

/* For when the loader finds none: returns that of AWS's installer or of the build, or NULL. */
char *libfabric_fallback_path(void);

/* Adds the default directory of the libfabric that `command`, which may be NULL, would load. */
void libfabric_add_default_directory(char **list, const char *command);

/* Adds the directories of LD_LIBRARY_PATH that hold providers. */
void libfabric_add_library_directories(char **list);

#endif /* LAUNCH_LIBFABRIC_H */
