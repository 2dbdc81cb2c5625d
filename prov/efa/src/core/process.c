/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Announces the process, also after a fork, and remembers its troubles. */

#include "core/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include <rdma/fabric.h>

#include "core/call.h"
#include "core/shared_memory.h"
#include "core/statedump.h"
#include "core/tracer.h"
#include "ipc/rank.h"

/* How many troubles a late session is told of: the latest ones. */
#define MAX_ERRORS 32

struct efa_tp_setup_error {
	struct efa_tp_statedump_entry statedump;
	const char *what;
	uint64_t time, size;
	int status;
	bool failed;
};

__thread struct efa_tp_call efa_tp_call __attribute__((tls_model("initial-exec")));

/* Under the setup lock. */
static struct {
	struct efa_tp_statedump_entry statedump;
	struct efa_tp_process_info info;
	char host[HOST_NAME_MAX + 1];
	char library[PATH_MAX];
	struct efa_tp_setup_error errors[MAX_ERRORS];
	unsigned int error_count;
} self;

static void emit_process(struct efa_tp_statedump_entry *entry)
{
	(void)entry;
	efa_tracepoint(setup_process, &self.info);
}

uint32_t efa_tp_process_id(void)
{
	struct efa_tp_rank rank;
	uint32_t id;

	efa_tp_setup_lock();
	if (!self.info.process) {
		rank = efa_tp_rank();
		gethostname(self.host, sizeof(self.host) - 1);
		self.info.time = efa_tp_now();
		self.info.process = efa_tp_unique_id();
		self.info.pid = getpid();
		self.info.rank = rank.rank;
		self.info.ranks = rank.ranks;
		self.info.rank_source = rank.source;
		efa_tp_statedump_add_locked(&self.statedump, emit_process);
	}
	id = self.info.process;
	efa_tp_setup_unlock();
	return id;
}

static void emit_error(struct efa_tp_statedump_entry *entry)
{
	const struct efa_tp_setup_error *error =
		efa_tp_container_of(entry, struct efa_tp_setup_error, statedump);

	if (error->failed)
		efa_tracepoint(setup_failed, error->time, self.info.process, error->what,
			       error->status, error->size);
	else
		efa_tracepoint(setup_untraced, error->time, self.info.process, error->what,
			       error->status, error->size);
}

static void add_error(bool failed, const char *what, int status, uint64_t size)
{
	int saved_errno = errno;
	struct efa_tp_setup_error *error;

	efa_tp_process_id();
	efa_tp_setup_lock();
	error = &self.errors[self.error_count++ % MAX_ERRORS];
	efa_tp_statedump_remove_locked(&error->statedump);
	*error = (struct efa_tp_setup_error){
		.what = what, .time = efa_tp_now(), .size = size, .status = status, .failed = failed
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

bool efa_tp_nic_is_software(const char *nic_name)
{
	static const char prefix[] = "efa_soft_";

	return !strncmp(nic_name, prefix, sizeof(prefix) - 1);
}

/* LTTng's locks come before ours, as they do when a session starts. */
static void before_fork(void)
{
	efa_tp_tracer_before_fork();
	efa_tp_setup_lock();
}

static void after_fork_in_parent(void)
{
	efa_tp_setup_unlock();
	efa_tp_tracer_after_fork(false);
}

/* The child is announced only if it goes on to use libfabric. */
static void after_fork_in_child(void)
{
	efa_tp_statedump_reset_in_child();
	efa_tp_shared_reset_in_child();
	self.info.process = 0;
	efa_tp_setup_unlock();
	efa_tp_tracer_after_fork(true);
}

void efa_tp_process_init(uint32_t libfabric_version, const void *code)
{
	Dl_info library;

	if (dladdr(code, &library))
		strncpy(self.library, library.dli_fname, sizeof(self.library) - 1);
	self.info = (struct efa_tp_process_info){
		.schema = EFA_TP_SCHEMA,
		.host = self.host,
		.command = program_invocation_short_name,
		.libfabric_major = FI_MAJOR(libfabric_version),
		.libfabric_minor = FI_MINOR(libfabric_version),
		.library = self.library,
	};
	efa_tp_tracer_init(efa_tp_statedump_emit);
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
