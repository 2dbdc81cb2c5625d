/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the reader refuses. Each is far above what tracers write; docs/reading.md lists them. */

#ifndef CTF_LIMITS_H
#define CTF_LIMITS_H

#define CTF_METADATA_MAX (64 << 20)
#define CTF_NESTING_MAX 64
/* Of one structure or variant. */
#define CTF_MEMBERS_MAX 10000
/* In one trace, with each use of a named type counted anew. */
#define CTF_COMPLEXITY_MAX 1000000
#define CTF_ALIGN_MAX 4096

#define CTF_LENGTH_MAX (1 << 28)
#define CTF_EVENT_MAX (64 << 20)
/* Elements that take no room, in one event: its size does not bound those. */
#define CTF_EMPTY_MAX 65536

#define CTF_DIRECTORY_DEPTH_MAX 64

#endif /* CTF_LIMITS_H */
