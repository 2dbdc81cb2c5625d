/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Conditions on `time_ns` and `name` narrow the reading. SQLite still checks every condition
 * itself.
 */

#include "config.h"

#include "sql/virtual_table.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "sql/copy.h"
#include "sql/store.h"

#define CONDITIONS_MAX 16

/* A table that is searched by value more often than this is taken for the inner table of a join. */
#define PASSES_BEFORE_COPY 8

/* Each table is a module of its own, so none has to be created before it is used. */
struct vtab_module {
	struct sql_source *source;
	const struct sql_table *table;
};

struct virtual_table {
	sqlite3_vtab base;
	struct vtab_module module;
	/* The first has the events with the names that were first asked for. The second has all. */
	struct sql_copy copies[2];
	unsigned int searches;
	bool has_checked_name;
};

struct vtab_cursor {
	sqlite3_vtab_cursor base;
	/* Rows come from `select` if `from_copy` is set, and else from `pass`. */
	struct sql_pass pass;
	const struct ctf_event *event;
	sqlite3_stmt *select;
	bool from_copy, at_end;
	/* The plan and the copy that `select` was prepared for. */
	const char *plan;
	struct sql_copy *copy;
};

static int connect_table(sqlite3 *db, void *module, int argc, const char *const *argv,
			 sqlite3_vtab **result, char **error)
{
	struct virtual_table *table = memory_zalloc(1, sizeof(*table));
	char *declaration;
	int code;

	(void)argc;
	(void)argv;
	(void)error;
	table->module = *(struct vtab_module *)module;
	declaration = sql_declaration(table->module.table);
	code = sqlite3_declare_vtab(db, declaration);
	sqlite3_free(declaration);
	if (code == SQLITE_OK)
		*result = &table->base;
	else
		free(table);
	return code;
}

static int disconnect_table(sqlite3_vtab *base)
{
	for (int i = 0; i < 2; i++)
		sqlite3_close(((struct virtual_table *)base)->copies[i].db);
	free(base);
	return SQLITE_OK;
}

/* Whether a column shows the column `name` of events_table. */
static bool is_common(const struct virtual_table *table, int column, const char *name)
{
	const struct column *common = table->module.table->columns[column].common;

	return common && !strcmp(common->name, name);
}

static bool is_usable(const struct virtual_table *table, sqlite3_index_info *info, int i)
{
	const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];
	int relation = constraint->op;

	if (!constraint->usable || constraint->iColumn < 0)
		return false;
#if SQLITE_VERSION_NUMBER >= 3038000
	/* For IN, SQLite would ask for one pass for each value in the list. */
	if (sqlite3_vtab_in(info, i, -1) && !is_common(table, constraint->iColumn, "name"))
		return false;
#endif
	if (relation == SQLITE_INDEX_CONSTRAINT_EQ)
		return !sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY");
	if (is_common(table, constraint->iColumn, "name"))
		return relation == SQLITE_INDEX_CONSTRAINT_GLOB ||
		       relation == SQLITE_INDEX_CONSTRAINT_LIKE;
	return is_common(table, constraint->iColumn, "time_ns") &&
	       (relation == SQLITE_INDEX_CONSTRAINT_GT || relation == SQLITE_INDEX_CONSTRAINT_GE ||
		relation == SQLITE_INDEX_CONSTRAINT_LT || relation == SQLITE_INDEX_CONSTRAINT_LE);
}

/* xBestIndex. A plan is a string with the column and the operator of each usable condition. */
static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
	const struct virtual_table *table = (struct virtual_table *)base;
	sqlite3_str *text = sqlite3_str_new(NULL);
	double rows = table->module.table->event ? 1e7 : 1e8;

	for (int i = 0, count = 0; i < info->nConstraint && count < CONDITIONS_MAX; i++) {
		const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];

		if (!is_usable(table, info, i))
			continue;
		info->aConstraintUsage[i].argvIndex = ++count;
		sqlite3_str_appendf(text, "%d %d ", constraint->iColumn, constraint->op);
		rows /= constraint->op == SQLITE_INDEX_CONSTRAINT_EQ &&
					!is_common(table, constraint->iColumn, "name") ?
				1000 :
				4;
	}
	info->idxStr = sqlite3_str_finish(text);
	info->needToFreeIdxStr = 1;
	info->estimatedRows = (sqlite3_int64)rows + 1;
	info->estimatedCost = rows + 1;
	return SQLITE_OK;
}

static void narrow_time(struct ctf_reading *reading, int relation, sqlite3_value *value)
{
	/* A double is off by up to 512 at these magnitudes. */
	int64_t slack = sqlite3_value_type(value) == SQLITE_FLOAT ? 1024 : 0,
		time = sqlite3_value_int64(value);

	if (!slack && sqlite3_value_type(value) != SQLITE_INTEGER)
		return;
	if (relation != SQLITE_INDEX_CONSTRAINT_LT && relation != SQLITE_INDEX_CONSTRAINT_LE &&
	    time >= INT64_MIN + slack)
		reading->begin = MAX(reading->begin, time - slack);
	if (relation != SQLITE_INDEX_CONSTRAINT_GT && relation != SQLITE_INDEX_CONSTRAINT_GE &&
	    time <= INT64_MAX - slack)
		reading->end = MIN(reading->end, time + slack);
}

static void narrow_names(struct sql_pass *pass, int relation, sqlite3_value *value)
{
	const struct ctf_trace *trace = pass->reading.trace;
	const char *text = sqlite3_value_type(value) == SQLITE_TEXT ?
				   (const char *)sqlite3_value_text(value) :
				   NULL;

	for (size_t i = 0; text && i < trace->event_class_count; i++) {
		const char *name = trace->event_classes[i]->name;

		pass->wanted[i] &= !(
			relation == SQLITE_INDEX_CONSTRAINT_GLOB ? sqlite3_strglob(text, name) :
			relation == SQLITE_INDEX_CONSTRAINT_LIKE ? sqlite3_strlike(text, name, 0) :
								   strcmp(text, name));
	}
}

/* Warns of an unknown event name. That is no error in SQL, but an empty result would mislead. */
static void check_name(struct virtual_table *table, sqlite3_value *value)
{
	struct ctf_trace *trace = table->module.source->reading->trace;
	const char *text = (const char *)sqlite3_value_text(value);
	struct names names = { 0 };

	for (size_t i = 0; i < trace->event_class_count; i++)
		names_add(&names, trace->event_classes[i]->name);
	if (text && names_count(&names) && names_find(&names, text) == names_count(&names)) {
		char *warning =
			text_format("the trace has no event '%.200s': the nearest is '%.200s'",
				    text, names_nearest(&names, text));

		trace->warn("", warning);
		free(warning);
	}
	table->has_checked_name = true;
	names_free(&names);
}

static int fail_with_copy(struct vtab_cursor *cursor)
{
	struct virtual_table *table = (struct virtual_table *)cursor->base.pVtab;

	table->base.zErrMsg =
		sqlite3_mprintf("cannot index %s for a join, in a file under TMPDIR: %s",
				table->module.table->name, sqlite3_errmsg(cursor->copy->db));
	return SQLITE_ERROR;
}

static int next_row(sqlite3_vtab_cursor *base)
{
	struct vtab_cursor *cursor = (struct vtab_cursor *)base;
	int code;

	if (!cursor->from_copy) {
		cursor->event = sql_pass_next(&cursor->pass);
		cursor->at_end = !cursor->event;
		return SQLITE_OK;
	}
	code = sqlite3_step(cursor->select);
	cursor->at_end = code != SQLITE_ROW;
	return code == SQLITE_ROW || code == SQLITE_DONE ? SQLITE_OK : fail_with_copy(cursor);
}

/* The pass must have been narrowed only by event names, since it fills the copy. */
static int start_from_copy(struct vtab_cursor *cursor, const char *plan_text,
			   const struct sql_condition *conditions, int count,
			   sqlite3_value **values)
{
	struct virtual_table *table = (struct virtual_table *)cursor->base.pVtab;
	uint64_t names = hash_text(0, (const char *)cursor->pass.wanted,
				   cursor->pass.reading.trace->event_class_count);
	struct sql_copy *copy = &table->copies[table->copies->db && table->copies->names != names];

	if (copy == table->copies) {
		copy->names = names;
	} else if (!copy->db) {
		sql_pass_end(&cursor->pass);
		sql_pass_begin(&cursor->pass, table->module.source, table->module.table);
	}
	if (cursor->plan != plan_text || cursor->copy != copy) {
		sqlite3_finalize(cursor->select);
		cursor->select = sql_copy_select(copy, &cursor->pass, table->module.table,
						 conditions, count);
		cursor->plan = plan_text;
		cursor->copy = copy;
	}
	if (!cursor->select)
		return fail_with_copy(cursor);
	sqlite3_reset(cursor->select);
	for (int i = 0; i < count; i++)
		sqlite3_bind_value(cursor->select, i + 1, values[i]);
	return next_row(&cursor->base);
}

static int start_scan(sqlite3_vtab_cursor *base, int number, const char *plan_text, int count,
		      sqlite3_value **values)
{
	struct virtual_table *table = (struct virtual_table *)base->pVtab;
	struct vtab_cursor *cursor = (struct vtab_cursor *)base;
	struct sql_condition conditions[CONDITIONS_MAX];
	char *rest = (char *)plan_text;
	bool searches = false;

	(void)number;
	sql_pass_end(&cursor->pass);
	sql_pass_begin(&cursor->pass, table->module.source, table->module.table);
	for (int i = 0; i < count; i++) {
		conditions[i].column = strtol(rest, &rest, 10);
		conditions[i].relation = strtol(rest, &rest, 10);
		if (!is_common(table, conditions[i].column, "name")) {
			searches = true;
			continue;
		}
		narrow_names(&cursor->pass, conditions[i].relation, values[i]);
		if (conditions[i].relation == SQLITE_INDEX_CONSTRAINT_EQ &&
		    !table->has_checked_name)
			check_name(table, values[i]);
	}
	cursor->from_copy =
		searches && (table->copies->db || ++table->searches > PASSES_BEFORE_COPY);
	if (cursor->from_copy)
		return start_from_copy(cursor, plan_text, conditions, count, values);
	for (int i = 0; i < count; i++)
		if (is_common(table, conditions[i].column, "time_ns"))
			narrow_time(&cursor->pass.reading, conditions[i].relation, values[i]);
	return next_row(base);
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **result)
{
	(void)table;
	*result = memory_zalloc(1, sizeof(struct vtab_cursor));
	return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
	struct vtab_cursor *cursor = (struct vtab_cursor *)base;

	sql_pass_end(&cursor->pass);
	sqlite3_finalize(cursor->select);
	free(cursor);
	return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
	return ((struct vtab_cursor *)base)->at_end;
}

static int get_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column)
{
	const struct vtab_module *module = &((struct virtual_table *)base->pVtab)->module;
	const struct vtab_cursor *cursor = (struct vtab_cursor *)base;
	struct ctf_value cell;

	if (cursor->from_copy) {
		sqlite3_result_value(context, sqlite3_column_value(cursor->select, column));
		return SQLITE_OK;
	}
	cell = sql_cell(&module->source->schema, module->table, column, cursor->event);
	if (value_is_integer(&cell))
		sqlite3_result_int64(context, cell.integer);
	else if (cell.kind == VALUE_REAL)
		sqlite3_result_double(context, cell.real);
	else if (cell.kind == VALUE_TEXT)
		sqlite3_result_text(context, cell.text, cell.len, SQLITE_TRANSIENT);
	return SQLITE_OK;
}

/* SQLite merges the passes for the parts of an OR by row ID, so the ID must identify the event. */
static int get_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *id)
{
	const struct vtab_cursor *cursor = (struct vtab_cursor *)base;

	*id = cursor->from_copy ? sqlite3_column_int64(cursor->select,
						       sqlite3_column_count(cursor->select) - 1) :
				  (sqlite3_int64)ctf_event_position(cursor->event);
	return SQLITE_OK;
}

int sql_attach_tables(sqlite3 *db, struct sql_source *source)
{
	static const sqlite3_module methods = {
		.xConnect = connect_table,
		.xDisconnect = disconnect_table,
		.xBestIndex = choose_plan,
		.xOpen = open_cursor,
		.xClose = close_cursor,
		.xFilter = start_scan,
		.xNext = next_row,
		.xEof = is_at_end,
		.xColumn = get_column,
		.xRowid = get_rowid,
	};
	struct sql_schema *schema = &source->schema;
	int code = SQLITE_OK;

	for (size_t i = 0; i < schema->table_count && code == SQLITE_OK; i++) {
		struct vtab_module *module = arena_new(&schema->arena, struct vtab_module);

		*module = (struct vtab_module){ source, &schema->tables[i] };
		code = sqlite3_create_module(db, module->table->name, &methods, module);
	}
	return code;
}
