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
void remains_describe(const struct home *home, const char *shm_path, uint64_t max_size,
		      const struct directory *directory, const struct node *node);

/* For a recorder that has saved all that it had to. */
void remains_withdraw(const struct home *home);

/* Returns whether the trace in `path` lacks such a snapshot. If so, `advice` says how to save it.
 */
bool remains_advise(const char *path, struct errmsg *advice);

/* Saves all that this user's recorders have left on this node, and frees their memory. */
void remains_sweep(void);

/*
 * The same for the recorders of one trace, whose directory may have been moved. Returns the
 * number of the snapshot; or 0, with an empty `problem` if there was nothing to save.
 */
unsigned int remains_save(const struct directory *directory, struct errmsg *errmsg);

#endif /* RECORD_SHM_ORPHANED_BUFFERS_H */
