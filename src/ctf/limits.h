/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Limits on the input, which bound the time and memory that a damaged trace can cost. Each is far
 * above what tracers write. docs/limits.md lists them.
 */

#ifndef CTF_LIMITS_H
#define CTF_LIMITS_H

/* Bytes in a metadata file. */
#define CTF_METADATA_MAX (64 << 20)

/* Depth of nested field classes. */
#define CTF_NESTING_MAX 64

/* Members of one structure, or options of one variant. */
#define CTF_MEMBERS_MAX 10000

/* Field classes and other items in one metadata file. Each use of an alias counts again. */
#define CTF_COMPLEXITY_MAX 1000000

/* Alignment of a field, in bits. */
#define CTF_ALIGN_MAX 4096

/* Elements in an array, or bytes in a static-length or dynamic-length string. */
#define CTF_LENGTH_MAX (1 << 28)

/* Bytes in an event record. */
#define CTF_EVENT_MAX (64 << 20)

/* Zero-size array elements in one event record. CTF_EVENT_MAX does not bound their number. */
#define CTF_EMPTY_MAX 65536

#define CTF_DIRECTORY_DEPTH_MAX 64

#endif /* CTF_LIMITS_H */
