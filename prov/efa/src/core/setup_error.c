/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps the latest setup errors in the state dump. */

#include "core/setup_error.h"

#include <errno.h>

#include "core/process.h"
#include "core/setup_lock.h"
#include "core/statedump.h"
#include "core/tracer.h"

/* How many of the latest errors are repeated for a session that starts late. */
#define MAX_ERRORS 32

struct efa_tp_setup_error {
	struct efa_tp_statedump_entry statedump;
	const char *what;
	uint64_t time, size;
	uint32_t process;
	int status;
	/* True for efa:setup_failed, and false for efa:setup_untraced. */
	bool failed;
};

/* A ring, under the setup lock. */
static struct efa_tp_setup_error errors[MAX_ERRORS];
static unsigned int error_count;

static void emit_error(struct efa_tp_statedump_entry *entry)
{
	const struct efa_tp_setup_error *error =
		efa_tp_container_of(entry, struct efa_tp_setup_error, statedump);

	if (error->failed)
		efa_tracepoint(setup_failed, error->time, error->process, error->what,
			       error->status, error->size);
	else
		efa_tracepoint(setup_untraced, error->time, error->process, error->what,
			       error->status, error->size);
}

static void add_error(bool failed, const char *what, int status, uint64_t size)
{
	int saved_errno = errno;
	uint32_t process = efa_tp_process_id();
	struct efa_tp_setup_error *error;

	efa_tp_setup_lock();
	error = &errors[error_count++ % MAX_ERRORS];
	efa_tp_statedump_remove_locked(&error->statedump);
	*error = (struct efa_tp_setup_error){
		.what = what,
		.time = efa_tp_now(),
		.size = size,
		.process = process,
		.status = status,
		.failed = failed,
	};
	efa_tp_statedump_add_locked(&error->statedump, emit_error);
	efa_tp_setup_unlock();
	errno = saved_errno;
}

void efa_tp_setup_failed(const char *call, int status, uint64_t size)
{
	add_error(true, call, status, size);
}

void efa_tp_setup_untraced(const char *what, int status)
{
	add_error(false, what, status, EFA_TP_NONE64);
}
