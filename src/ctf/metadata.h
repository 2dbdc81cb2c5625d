/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Turns a metadata file into a trace class. The stages share a builder (ctf/builder.h):
 *
 * - Parse: ctf/tsdl.h for CTF 1.8, or ctf/json.h for CTF 2.
 * - Link the classes, and resolve field locations: ctf/resolve.h.
 * - Generate the decoding programs: ctf/compile.h.
 */

#ifndef CTF_METADATA_H
/* The name of the metadata file in a trace's directory. */
#define CTF_METADATA_H

#include "ctf/trace_class.h"

#define CTF_METADATA "metadata"

/* Returns the content of the file, which the caller frees, or NULL on error. */
char *ctf_metadata_read(const char *path, size_t *size, struct errmsg *errmsg);

/*
 * Parses the content of a metadata file, packetized or not. Returns NULL if it is unusable. Sets
 * `*is_truncated` if it ends inside a declaration, which is then ignored.
 */
struct ctf_trace_class *ctf_metadata_parse(const char *bytes, size_t size, bool *is_truncated,
					   struct errmsg *errmsg);

/* Whether a metadata file has no text. A killed tracer may leave one packet with no content. */
bool ctf_metadata_is_empty(const char *bytes, size_t size);

#endif /* CTF_METADATA_H */
