/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Recovers the ring buffers that a flight recorder leaves in /dev/shm when its recorder is killed
 * together with the whole job. They can still be saved as a snapshot. A manifest in the recorder's
 * runtime directory says which trace they belong to.
 */

#ifndef RECORD_SHM_ORPHANED_BUFFERS_H
#define RECORD_SHM_ORPHANED_BUFFERS_H

#include "record/protocol/node_registry.h"
#include "record/shm/runtime_dir.h"

/* Called when a flight recorder starts. `max_size` is the limit for the snapshot, in bytes. */
void orphaned_buffers_write_manifest(const struct runtime_dir *runtime_dir, const char *shm_path,
				     uint64_t max_size, const struct trace_dir *directory,
				     const struct node_info *node);

/* Called when the recorder has saved all that it had to. */
void orphaned_buffers_remove_manifest(const struct runtime_dir *runtime_dir);

/*
 * Returns whether the trace in `path` has an unsaved flight recorder. If so, `advice` tells the
 * user how to save it.
 */
bool orphaned_buffers_advise(const char *path, struct errmsg *advice);

/* Saves all buffers that this user's killed recorders have left on this node, and frees them. */
void orphaned_buffers_save_all(void);

/*
 * Saves and frees the buffers of one trace, whose directory may have been moved. Returns the
 * snapshot's number, or 0. `errmsg` is left empty unless saving has failed.
 */
unsigned int orphaned_buffers_save(const struct trace_dir *directory, struct errmsg *errmsg);

#endif /* RECORD_SHM_ORPHANED_BUFFERS_H */
