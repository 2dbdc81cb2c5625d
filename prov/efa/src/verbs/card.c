/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* NICs: one record for each ibv_context that the EFA provider uses. */

#include <arpa/inet.h>
#include <stdio.h>

#include "core/process.h"
#include "core/recorder.h"
#include "core/tracer.h"
#include "verbs/objects.h"

/* Under the setup lock. */
static uint8_t cards;

static void announce(struct efa_tp_record *record)
{
	efa_tracepoint(setup_card, &efa_tp_container(record, struct efa_tp_card, record)->info);
}

/* Under the setup lock. It is never freed: the records of queue pairs and handles point to it. */
static struct efa_tp_card *wrap(struct ibv_context *context, const union ibv_gid *gid)
{
	struct efa_tp_card *card = calloc(1, sizeof(*card));

	if (!card)
		return NULL;
	snprintf(card->name, sizeof(card->name), "%s", context->device->name);
	snprintf(card->sysfs, sizeof(card->sysfs), "%s", context->device->ibdev_path);
	inet_ntop(AF_INET6, gid, card->gid, sizeof(card->gid));
	card->info = (struct efa_tp_card_info){
		.card = cards++,
		.name = card->name,
		.gid = card->gid,
		.sysfs = card->sysfs,
		.software = efa_tp_is_software(card->name),
	};
	card->post_send = context->ops.post_send;
	card->post_recv = context->ops.post_recv;
	if (!efa_tp_map_put(&efa_tp_objects, (uintptr_t)context, card)) {
		free(card);
		return NULL;
	}
	context->ops.post_send = efa_tp_post_send;
	context->ops.post_recv = efa_tp_post_recv;
	return card;
}

struct efa_tp_card *efa_tp_card(struct ibv_context *context)
{
	uint32_t process = efa_tp_process();
	struct efa_tp_card *card;
	union ibv_gid gid = { 0 };
	bool is_new;

	if (efa_tp_verb(query_gid) && !efa_tp_object(context))
		efa_tp_verb(query_gid)(context, 1, 0, &gid);

	efa_tp_lock();
	card = efa_tp_object(context) ?: wrap(context, &gid);
	/* A forked child announces anew the NICs that it inherited. */
	is_new = card && card->info.process != process;
	if (is_new) {
		card->info.process = process;
		card->info.time = efa_tp_now();
		efa_tp_record_add(&card->record, announce);
	}
	efa_tp_unlock();
	if (is_new)
		efa_tp_recorder_card(&card->info);
	return card;
}

/* libfabric closes its NICs as it is unloaded. The address may then go to any kind of object. */
int efa_tp_close_device(struct ibv_context *context)
{
	efa_tp_lock();
	efa_tp_map_take(&efa_tp_objects, (uintptr_t)context);
	efa_tp_unlock();
	return efa_tp_verb(close_device)(context);
}
