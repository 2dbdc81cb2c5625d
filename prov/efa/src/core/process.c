/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The call site of efa:setup_process. */

#include "core/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include <rdma/fabric.h>

#include "core/id.h"
#include "core/setup_lock.h"
#include "core/statedump.h"
#include "core/tracer.h"
#include "ipc/rank.h"

/* Under the setup lock. */
static struct {
	struct efa_tp_statedump_entry statedump;
	struct efa_tp_process_info info;
	char host[HOST_NAME_MAX + 1];
	char library[PATH_MAX];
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
}

void efa_tp_process_reset_in_child(void)
{
	self.info.process = 0;
}
