/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Turns a metadata file into a layout. */

#ifndef CTF_METADATA_H
#define CTF_METADATA_H

#include "ctf/layout.h"

#define CTF_METADATA "metadata"

/* Returns NULL if it cannot be read. Otherwise, the caller frees it. */
char *ctf_read_metadata(const char *path, size_t *size, struct errmsg *errmsg);

/*
 * Reads the content of a metadata file. `*cut` tells that it ends in mid-declaration, which is left
 * out. Returns NULL if it cannot be used.
 */
struct ctf_layout *ctf_layout_parse(const char *bytes, size_t size, bool *is_truncated,
				    struct errmsg *errmsg);

/* Whether a metadata file has no text. A tracer that was killed may leave one packet without any.
 */
bool ctf_metadata_is_empty(const char *bytes, size_t size);

#endif /* CTF_METADATA_H */
