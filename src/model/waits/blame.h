/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the cause of each wait, and emits it. While the awaited process waited too, the cause is
 * that of its wait. A process acts only when its own wait has ended, so those causes are known if
 * the waits come in the order of their ends.
 */

#ifndef WAITS_BLAME_H
#define WAITS_BLAME_H

#include "model/sink/emitter.h"

/* How sure it is that a process waited, and did not compute. */
enum wait_basis {
	BASIS_MEASURED,
	/* It could not go on. The wait is emitted with `is_inferred`. */
	BASIS_BLOCKED,
	/* Its receive may just be early. Only the parts in which the peer surely waited count. */
	BASIS_POSTED,
};

/* A wait whose cause has yet to be found. */
struct raw_wait {
	/* One of the two is set. */
	const struct endpoint *endpoint;
	const struct process *process;
	/* NULL if it is not known. */
	const struct process *peer;
	struct span span;
	/* When the peer did its part. */
	int64_t ready;
	/* The peer's last pause before that, and whether it is the time before its first call. */
	struct span pause;
	bool is_startup;
	/* The trace may lack what the peer did in that time. */
	bool hides_cause;
	uint64_t message;
	const struct mpi_site *site;
	const char *call;
	enum wait_reason reason;
	enum wait_basis basis;
};

/* Both arguments must outlive the result. */
struct blame *blame_open(const struct clocks *clocks, const struct emitter *emitter);

/* Leaves out what overlaps the process's earlier waits. Returns how much of the rest is measured.
 */
int64_t blame_wait(struct blame *blame, const struct raw_wait *raw);

/* In this time the process did not wait, but is no cause: it moved data, or cannot be seen. */
void blame_exempt(struct blame *blame, const struct process *process, struct span span);

void blame_close(struct blame *blame);

#endif /* WAITS_BLAME_H */
