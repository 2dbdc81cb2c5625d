/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Runs statements, and fills the tables of records as they turn out to be needed. */

#include "config.h"

#include "sql/query.h"

#include <stdlib.h>

#include "model/runtime/describe.h"
#include "model/topology/hosts.h"
#include "output/tables/metadata.h"
#include "sql/explain.h"
#include "sql/model_tables.h"
#include "sql/percentile.h"
#include "sql/store.h"
#include "sql/system_tables.h"
#include "sql/virtual_table.h"

/* The getter of every column of a result. The row is the statement. */
static struct ctf_value get_result(const void *row, size_t index, struct buffer *scratch)
{
	sqlite3_stmt *statement = (sqlite3_stmt *)row;
	int column = (int)index;

	(void)scratch;
	switch (sqlite3_column_type(statement, column)) {
	case SQLITE_NULL:
		return (struct ctf_value){ 0 };
	case SQLITE_INTEGER:
		return value_signed(sqlite3_column_int64(statement, column));
	case SQLITE_FLOAT:
		return (struct ctf_value){ .kind = VALUE_REAL,
					   .real = sqlite3_column_double(statement, column) };
	default:
		return value_of_text((const char *)sqlite3_column_text(statement, column));
	}
}

static bool print_rows(sqlite3_stmt *statement, enum format format)
{
	int code = sqlite3_step(statement), count = sqlite3_column_count(statement);
	struct column *columns;
	struct table_printer *printer;
	struct table table;

	if (!count || (code != SQLITE_ROW && code != SQLITE_DONE))
		return code == SQLITE_DONE;
	columns = memory_zalloc(count, sizeof(*columns));
	for (int i = 0; i < count; i++)
		columns[i] =
			(struct column){ sqlite3_column_name(statement, i), .type = COLUMN_ANY };
	table = (struct table){ .columns = columns, .count = count, .get = get_result };
	printer = table_printer_open(&table, 0, format, NULL);
	for (; code == SQLITE_ROW; code = sqlite3_step(statement))
		table_printer_add(printer, statement);
	table_printer_close(printer);
	free(columns);
	return code == SQLITE_DONE;
}

struct query_session {
	sqlite3 *db;
	struct sql_source source;
	/* A bit for each table of records that has been filled. */
	unsigned int filled;
	/* The model is opened for the first table that needs it, so the clocks are fitted once. */
	struct model model;
	bool has_model;
};

static int list_columns_of(sqlite3_stmt *insert, const struct sql_table *table)
{
	int code = SQLITE_OK;

	for (size_t i = 0; !code && i < table->column_count; i++)
		code = sql_insert_row(insert, &columns_table,
				      &(struct column_row){ table->name, table->columns[i].name,
							    table->columns[i].type });
	return code;
}

static int list_columns(struct query_session *session)
{
	const struct sql_schema *schema = &session->source.schema;
	sqlite3_stmt *insert = sql_create_from(session->db, &columns_table);
	int code = insert ? SQLITE_OK : sqlite3_errcode(session->db);

	for (enum record_kind kind = 0; !code && kind < RECORD_KINDS; kind++) {
		struct sql_column columns[TABLE_COLUMNS_MAX];
		struct sql_table table = sql_table_from(record_tables[kind], columns);

		code = list_columns_of(insert, &table);
	}
	for (size_t i = 0; !code && i < schema->table_count; i++)
		code = list_columns_of(insert, &schema->tables[i]);
	sqlite3_finalize(insert);
	return code;
}

static bool check_stored(int code, struct errmsg *errmsg)
{
	return !code || errmsg_set(errmsg, "cannot keep the table in a file under TMPDIR: %s",
				   sqlite3_errstr(code));
}

/* Returns NULL if the trace has no job. */
static struct model *get_model(struct query_session *session, struct errmsg *errmsg)
{
	if (!session->has_model)
		session->has_model = model_open(&session->model, session->source.reading, errmsg);
	return session->has_model ? &session->model : NULL;
}

/* Opening the model reads the trace, so this returns NULL unless there are clocks to align. */
static const struct model *model_for_clocks(struct query_session *session)
{
	struct errmsg no_job;

	return hosts_count(session->source.reading->trace) > 1 ? get_model(session, &no_job) : NULL;
}

static bool fill_model(struct query_session *session, unsigned int kinds, struct errmsg *errmsg)
{
	struct model *model = get_model(session, errmsg);

	if (!model)
		return false;
	if (model->job.is_software)
		model->job.trace->warn("", SOFTWARE_DEVICE);
	return check_stored(sql_add_model_tables(session->db, model, kinds), errmsg);
}

static bool fill_calls(struct query_session *session, struct errmsg *errmsg)
{
	if (!calls_are_in_trace(session->source.reading->trace))
		return errmsg_set(
			errmsg,
			"the trace has no calls: build with -finstrument-functions, and record with --event 'lttng_ust_cyg_profile:*'");
	return check_stored(
		sql_add_calls(session->db, session->source.reading, model_for_clocks(session)),
		errmsg);
}

static bool fill_kernel(struct query_session *session, unsigned int kinds, struct errmsg *errmsg)
{
	if (!kernel_is_in_trace(session->source.reading->trace))
		return errmsg_set(
			errmsg,
			"the trace has none of the kernel's events for this table: docs/recording.md tells how to record them");
	return check_stored(sql_add_kernel(session->db, session->source.reading,
					   model_for_clocks(session), kinds),
			    errmsg);
}

/* The pass that gives the `missing` table also fills the others that the statements mention. */
static bool fill_records(struct query_session *session, enum record_kind missing, const char *sql,
			 struct errmsg *errmsg)
{
	unsigned int kinds = 1U << missing;
	bool done;

	for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
		kinds |= strcasestr(sql, record_tables[kind]->name) ?
				 1U << kind & ~session->filled :
				 0;
	sqlite3_exec(session->db, "SAVEPOINT filling", NULL, NULL, NULL);
	if (1U << missing & MODEL_RECORDS) {
		kinds &= MODEL_RECORDS;
		done = fill_model(session, kinds, errmsg);
	} else if (1U << missing & KERNEL_RECORDS) {
		kinds &= KERNEL_RECORDS;
		done = fill_kernel(session, kinds, errmsg);
	} else {
		kinds &= CALL_RECORDS;
		done = fill_calls(session, errmsg);
	}
	if (done && session->source.filter && !session->filled)
		session->source.reading->trace->warn(
			"",
			"--where chooses events, and does not apply to the tables that are made of them: use WHERE");
	session->filled |= kinds;
	return done &&
	       check_stored(sqlite3_exec(session->db, "RELEASE filling", NULL, NULL, NULL), errmsg);
}

/* Some tables are made only when a statement turns out to need them. */
static bool make_missing(struct query_session *session, const char *sql, struct errmsg *errmsg)
{
	const char *name = sql_missing_table(session->db) ?: "";

	if (!strcasecmp(name, columns_table.name))
		return !list_columns(session) ||
		       sql_explain(session->db, &session->source.schema, sql, errmsg);
	for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
		if (!strcasecmp(name, record_tables[kind]->name) && !(session->filled & 1U << kind))
			return fill_records(session, kind, sql, errmsg);
	return sql_explain(session->db, &session->source.schema, sql, errmsg);
}

bool sql_query(struct ctf_reading *reading, const struct filter *filter, const char *sql,
	       enum format format, struct errmsg *errmsg)
{
	struct query_session session = { .source = { .reading = reading, .filter = filter } };
	bool done;

	sql_schema_make(&session.source.schema, reading->trace);
	/*
	 * An empty name gives a temporary file. With DQS_DML off, a misspelt "column" is an error,
	 * and not a string.
	 */
	done = (!sqlite3_open("", &session.db) &&
		!sqlite3_db_config(session.db, SQLITE_DBCONFIG_DQS_DML, 0, NULL) &&
		!sql_attach_tables(session.db, &session.source) &&
		!sql_attach_percentile(session.db)) ||
	       errmsg_set(errmsg, "SQLite cannot start: %s", sqlite3_errmsg(session.db));
	for (const char *rest = sql, *next; done && *rest;) {
		sqlite3_stmt *statement = NULL;

		if (sqlite3_prepare_v2(session.db, rest, -1, &statement, &next)) {
			done = make_missing(&session, sql, errmsg);
			continue;
		}
		done = !statement || print_rows(statement, format) ||
		       sql_explain(session.db, &session.source.schema, sql, errmsg);
		sqlite3_finalize(statement);
		rest = next;
	}
	sqlite3_close(session.db);
	if (session.has_model)
		model_close(&session.model);
	sql_schema_free(&session.source.schema);
	return done;
}
