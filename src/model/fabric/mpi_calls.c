/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "config.h"

#include "model/fabric/mpi_calls.h"

#include "model/fabric/state.h"
#include "model/mpi/fields.h"

static void on_call(void *state, const struct event *event)
{
	struct host_replay *replay = state;
	const struct process *process = mpi_event_process(replay->host, event);
	char name[CALL_NAME_SIZE];
	struct mpi_site site;
	struct mpi_call call;

	if (!process)
		return;
	site = mpi_event_site(process, event, name);
	call = mpi_event_call(&site, event);
	if (call.args.span.end != NO_TIME)
		emit_mpi_call(&replay->emitter, &call);
}

static const struct event_rule rules[] = {
	{ "efa:mpi_call", .handle = on_call },
	{ 0 },
};

const struct event_source mpi_call_source = { rules, FIELD_LIST(mpi_field_specs) };
