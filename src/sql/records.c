/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* A sink of the model that inserts rows. */

#include "config.h"

#include "sql/records.h"

#include "sql/schema.h"

struct filling {
	const struct job *job;
	/* NULL for a table that is not wanted. */
	sqlite3_stmt *inserts[RECORD_KINDS];
	struct ctf_value cells[RECORD_CELLS_MAX];
	int code;
};

static sqlite3_stmt *create(sqlite3 *db, const struct record_table *records)
{
	struct sql_column columns[RECORD_CELLS_MAX];

	for (size_t i = 0; i < records->count; i++)
		columns[i] = (struct sql_column){ records->columns[i].name,
						  .type = records->columns[i].kind == COLUMN_TEXT ?
								  "TEXT" :
								  "INTEGER" };
	return sql_create(db, &(struct sql_table){ records->name, NULL, columns, records->count },
			  false);
}

static void insert(struct filling *filling, enum record_kind kind)
{
	sqlite3_stmt *statement = filling->inserts[kind];

	if (filling->code || !statement)
		return;
	for (size_t i = 0; i < record_tables[kind].count; i++)
		sql_bind_cell(statement, i, &filling->cells[i]);
	sqlite3_step(statement);
	filling->code = sqlite3_reset(statement);
}

static void take_op(void *filling, const struct op *op)
{
	op_cells(((struct filling *)filling)->job, op, ((struct filling *)filling)->cells);
	insert(filling, RECORD_OPS);
}

static void take_packet(void *filling, const struct packet *packet)
{
	packet_cells(packet, ((struct filling *)filling)->cells);
	insert(filling, RECORD_PACKETS);
}

static void take_message(void *filling, const struct message *message)
{
	message_cells(message, ((struct filling *)filling)->cells);
	insert(filling, RECORD_MESSAGES);
}

static void take_region(void *filling, const struct region *region)
{
	region_cells(region, ((struct filling *)filling)->cells);
	insert(filling, RECORD_REGIONS);
}

int sql_add_records(sqlite3 *db, struct model *model, unsigned int kinds)
{
	const struct job *job = &model->job;
	struct filling filling = { .job = job };
	struct sink sink = { .op = kinds & 1U << RECORD_OPS ? take_op : NULL,
			     .packet = kinds & 1U << RECORD_PACKETS ? take_packet : NULL,
			     .message = kinds & 1U << RECORD_MESSAGES ? take_message : NULL,
			     .region = kinds & 1U << RECORD_REGIONS ? take_region : NULL };

	for (enum record_kind kind = 0; kind < RECORD_KINDS && !filling.code; kind++) {
		if (kinds & 1U << kind) {
			filling.inserts[kind] = create(db, &record_tables[kind]);
			filling.code = filling.inserts[kind] ? SQLITE_OK : sqlite3_errcode(db);
		}
	}
	for (size_t i = 0; i < job->endpoint_count; i++) {
		endpoint_cells(model, job->endpoints[i], filling.cells);
		insert(&filling, RECORD_ENDPOINTS);
	}
	for (size_t i = 0; i < job->nic_count; i++) {
		nic_cells(job->nics[i], filling.cells);
		insert(&filling, RECORD_NICS);
	}
	if (!filling.code && (sink.op || sink.packet || sink.message || sink.region))
		model_run(model, &sink, &filling, 0, 1);
	for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
		sqlite3_finalize(filling.inserts[kind]);
	return filling.code;
}
