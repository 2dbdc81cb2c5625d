/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the model and the analyses find, as the rows of `messages`, of --where and of SQL. */

#ifndef TABLES_RECORDS_H
#define TABLES_RECORDS_H

#include "analysis/report.h"
#include "analysis/system/calls.h"
#include "analysis/system/kernel.h"
#include "filter/filter.h"
#include "model/pipeline/model.h"
#include "model/runtime/describe.h"
#include "output/format/printer.h"
#include "output/tables/cells.h"

enum record_kind {
	RECORD_OPS,
	RECORD_PACKETS,
	RECORD_MESSAGES,
	RECORD_ENDPOINTS,
	RECORD_NICS,
	RECORD_REGIONS,
	RECORD_CALLS,
	RECORD_THREAD_STATES,
	RECORD_INTERRUPTS,
	RECORD_KERNEL_MEMORY,
	RECORD_DISK_IO,
	RECORD_KINDS,
};

#define RECORD_CELLS_MAX 32

extern const struct record_table {
	const char *name;
	const struct column *columns;
	size_t count;
} record_tables[RECORD_KINDS];

/* By message.exact. */
extern const char *const basis_names[2];

void op_cells(const struct job *job, const struct op *op, struct ctf_value *cells);
void packet_cells(const struct packet *packet, struct ctf_value *cells);
void message_cells(const struct message *message, struct ctf_value *cells);
void endpoint_cells(const struct model *model, const struct endpoint *endpoint,
		    struct ctf_value *cells);
void nic_cells(const struct nic *nic, struct ctf_value *cells);
void region_cells(const struct region *region, struct ctf_value *cells);
void call_cells(const struct call *call, struct ctf_value *cells);
void thread_state_cells(const struct thread_state *state, struct ctf_value *cells);
void interrupt_cells(const struct interrupt *interrupt, struct ctf_value *cells);
void memory_change_cells(const struct memory_change *change, struct ctf_value *cells);
void disk_request_cells(const struct disk_request *request, struct ctf_value *cells);

/* Selects the messages that pass `filter`, which may be NULL. Fails if it names no column. */
bool selection_of(struct selection *selection, struct filter *filter, struct errmsg *errmsg);

#endif /* TABLES_RECORDS_H */
