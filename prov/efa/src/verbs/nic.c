/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Keeps a struct efa_tp_nic for each ibv_context, and replaces its post_send and post_recv. */

#include "verbs/nic.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include "core/map.h"
#include "core/process.h"
#include "core/recorder.h"
#include "core/setup_lock.h"
#include "core/statedump.h"
#include "core/tracer.h"
#include "verbs/object_map.h"
#include "verbs/post_recv.h"
#include "verbs/post_send.h"
#include "verbs/real.h"

/* Under the setup lock. */
static uint8_t nic_count;

static void emit_setup(struct efa_tp_statedump_entry *entry)
{
	efa_tracepoint(setup_card, &efa_tp_container_of(entry, struct efa_tp_nic, statedump)->info);
}

bool efa_tp_nic_is_software(const char *nic_name)
{
	static const char prefix[] = "efa_soft_";

	return !strncmp(nic_name, prefix, sizeof(prefix) - 1);
}

/* Under the setup lock. The NIC is never freed, since QPs and address handles point to it. */
static struct efa_tp_nic *wrap_nic(struct ibv_context *context, const union ibv_gid *gid)
{
	struct efa_tp_nic *nic = calloc(1, sizeof(*nic));

	if (!nic)
		return NULL;
	snprintf(nic->name, sizeof(nic->name), "%s", context->device->name);
	snprintf(nic->sysfs, sizeof(nic->sysfs), "%s", context->device->ibdev_path);
	inet_ntop(AF_INET6, gid, nic->gid, sizeof(nic->gid));
	nic->info = (struct efa_tp_nic_info){
		.card = nic_count++,
		.name = nic->name,
		.gid = nic->gid,
		.sysfs = nic->sysfs,
		.software = efa_tp_nic_is_software(nic->name),
	};
	nic->post_send = context->ops.post_send;
	nic->post_recv = context->ops.post_recv;
	if (!efa_tp_map_put(&efa_tp_object_map, (uintptr_t)context, nic)) {
		free(nic);
		return NULL;
	}
	context->ops.post_send = efa_tp_post_send;
	context->ops.post_recv = efa_tp_post_recv;
	return nic;
}

struct efa_tp_nic *efa_tp_nic_get(struct ibv_context *context)
{
	uint32_t process = efa_tp_process_id();
	struct efa_tp_nic *nic;
	union ibv_gid gid = { 0 };
	bool is_new;

	if (efa_tp_real_verb(query_gid) && !efa_tp_object_find(context))
		efa_tp_real_verb(query_gid)(context, 1, 0, &gid);

	efa_tp_setup_lock();
	nic = efa_tp_object_find(context) ?: wrap_nic(context, &gid);
	/* A forked child has a new process ID, and emits an inherited NIC's event again. */
	is_new = nic && nic->info.process != process;
	if (is_new) {
		nic->info.process = process;
		nic->info.time = efa_tp_now();
		efa_tp_statedump_add_locked(&nic->statedump, emit_setup);
	}
	efa_tp_setup_unlock();
	if (is_new)
		efa_tp_recorder_report_nic(&nic->info);
	return nic;
}

/* libfabric closes its NICs when it is unloaded. Any kind of object may then reuse the address. */
int efa_tp_close_device(struct ibv_context *context)
{
	efa_tp_setup_lock();
	efa_tp_map_remove(&efa_tp_object_map, (uintptr_t)context);
	efa_tp_setup_unlock();
	return efa_tp_real_verb(close_device)(context);
}
