/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * What a recorder leaves in /dev/shm if it is killed with all other processes of its job. The ring
 * buffers of its flight recorder are still there, and can be saved as a snapshot.
 */

#ifndef RECORD_SHM_ORPHANED_BUFFERS_H
#define RECORD_SHM_ORPHANED_BUFFERS_H

#include "record/protocol/node_registry.h"
#include "record/shm/runtime_dir.h"

/* Notes in the home where the flight recorder's buffers are, and whose trace they belong to. */
void orphaned_buffers_write_manifest(const struct runtime_dir *runtime_dir, const char *shm_path,
				     uint64_t max_size, const struct trace_dir *directory,
				     const struct node_info *node);

/* For a recorder that has saved all that it had to. */
void orphaned_buffers_remove_manifest(const struct runtime_dir *runtime_dir);

/* Returns whether the trace in `path` lacks such a snapshot. If so, `advice` says how to save it.
 */
bool orphaned_buffers_advise(const char *path, struct errmsg *advice);

/* Saves all that this user's recorders have left on this node, and frees their memory. */
void orphaned_buffers_save_all(void);

/*
 * The same for the recorders of one trace, whose directory may have been moved. Returns the
 * number of the snapshot; or 0, with an empty `problem` if there was nothing to save.
 */
unsigned int orphaned_buffers_save(const struct trace_dir *directory, struct errmsg *errmsg);

#endif /* RECORD_SHM_ORPHANED_BUFFERS_H */
