/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One pass fills the tables of all events. Further passes fill the tables of records. */

#include "config.h"

#include "sql/export.h"

#include <stdlib.h>

#include "base/atomic_file.h"
#include "ctf/merge.h"
#include "output/tables/metadata.h"
#include "sql/model_tables.h"
#include "sql/store.h"
#include "sql/system_tables.h"

static bool copy_events(sqlite3_stmt **inserts, struct sql_schema *schema,
			struct ctf_reading *reading, const struct filter *filter, uint64_t *events)
{
	struct ctf_merge *merge = ctf_merge_open(reading);
	bool done = true;

	for (const struct ctf_event *event; done && (event = filter_next(filter, merge));
	     ++*events) {
		size_t own = schema->classes[event->class->index].table;

		done = sql_insert(inserts[0], schema, schema->tables, event) &&
		       sql_insert(inserts[own], schema, &schema->tables[own], event);
	}
	ctf_merge_close(merge);
	return done;
}

/* Whoever gets the file will not see our warnings, so the file itself lists the losses. */
static bool add_losses(sqlite3 *db, const struct ctf_reading *reading)
{
	sqlite3_stmt *insert = sql_create_from(db, &losses_table);
	bool done = insert && sql_insert_row(insert, &losses_table, reading) == SQLITE_OK;

	sqlite3_finalize(insert);
	return done;
}

/* A table of records is added only if the trace has the events for it. */
static int add_records(sqlite3 *db, struct ctf_reading *reading)
{
	struct ctf_reading own = { reading->trace, reading->begin, reading->end,
				   .threads = reading->threads };
	struct errmsg no_job;
	struct model storage, *model = model_open(&storage, &own, &no_job) ? &storage : NULL;
	int code = model ? sql_add_model_tables(db, model, MODEL_RECORDS) : SQLITE_OK;

	if (!code && calls_are_in_trace(reading->trace))
		code = sql_add_calls(db, reading, model);
	if (!code && kernel_is_in_trace(reading->trace))
		code = sql_add_kernel(db, reading, model, KERNEL_RECORDS);
	if (model)
		model_close(model);
	return code;
}

struct export_request {
	struct ctf_reading *reading;
	const struct filter *filter;
	uint64_t events;
};

static bool write_database(const char *path, void *arg, struct errmsg *errmsg)
{
	struct export_request *request = arg;
	struct sql_schema schema;
	sqlite3_stmt **inserts;
	sqlite3 *db;
	bool done = !sqlite3_open(path, &db) &&
		    !sqlite3_exec(db, "PRAGMA journal_mode = OFF; BEGIN", NULL, NULL, NULL);
	int code = SQLITE_OK;

	sql_schema_make(&schema, request->reading->trace);
	inserts = memory_zalloc(schema.table_count, sizeof(void *));
	for (size_t i = 0; done && i < schema.table_count; i++) {
		inserts[i] = sql_create(db, &schema.tables[i], false);
		done = inserts[i];
	}
	done = done &&
	       copy_events(inserts, &schema, request->reading, request->filter, &request->events) &&
	       add_losses(db, request->reading);
	if (done)
		code = add_records(db, request->reading);
	done = (done && !code && !sqlite3_exec(db, "COMMIT", NULL, NULL, NULL)) ||
	       errmsg_set(errmsg, "%s", code ? sqlite3_errstr(code) : sqlite3_errmsg(db));
	for (size_t i = 0; i < schema.table_count; i++)
		sqlite3_finalize(inserts[i]);
	sqlite3_close(db);
	free(inserts);
	sql_schema_free(&schema);
	return done;
}

bool sql_export(struct ctf_reading *reading, const struct filter *filter, const char *path,
		uint64_t *events, struct errmsg *errmsg)
{
	struct export_request request = { reading, filter, 0 };
	bool done = atomic_file_write(path, write_database, &request, errmsg);

	*events = request.events;
	return done;
}
