/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Classes with one name share a table, which has the fields of them all. */

#include "config.h"

#include "sql/schema.h"

#include <ctype.h>
#include <stdlib.h>

#include "output/format/event_json.h"
#include "output/tables/cells.h"
#include "output/tables/metadata.h"

/* SQLite's own limit is 2,000. */
#define COLUMNS_MAX 1900

/* Returns a name that is not yet taken, by adding a number if necessary. SQL ignores case. */
static const char *unique(struct arena *arena, struct names *taken, const char *prefix,
			  const char *name, const char *suffix)
{
	for (unsigned int n = 1;; n++) {
		char *candidate = n == 1 ? text_format("%s%s%s", prefix, name, suffix) :
					   text_format("%s%s%s_%u", prefix, name, suffix, n);
		const char *kept = arena_strndup(arena, candidate, strlen(candidate));
		size_t before = names_count(taken);
		bool is_new;

		for (char *c = candidate; *c; c++)
			*c = tolower((unsigned char)*c);
		is_new = names_add(taken, candidate) == before;
		free(candidate);
		if (is_new)
			return kept;
	}
}

static const char *type_of_column(const struct column *column)
{
	return column_is_text(column) ? "TEXT" : column_is_real(column) ? "REAL" : "INTEGER";
}

static const char *type_of(const struct ctf_field_class *type)
{
	return type->kind <= CTF_BOOLEAN ? "INTEGER" :
	       type->kind == CTF_REAL	 ? "REAL" :
	       type->kind <= CTF_STRUCT	 ? "TEXT" :
					   "";
}

static void add_field(struct arena *arena, struct sql_table *table, struct sql_column column)
{
	for (size_t i = 0; i < table->column_count; i++) {
		struct sql_column *other = &table->columns[i];

		if (other->field && !strcmp(other->field, column.field) &&
		    other->is_context == column.is_context && other->is_label == column.is_label) {
			other->type = strcmp(other->type, column.type) ? "" : other->type;
			return;
		}
	}
	if (table->column_count < COLUMNS_MAX)
		*arena_push(arena, table->columns, table->column_count) = column;
}

static void add_fields(struct arena *arena, struct sql_table *table,
		       const struct ctf_program *program, bool contexts)
{
	for (size_t i = 0; i < program->field_count; i++) {
		const struct ctf_field *field = &program->fields[i];
		struct sql_column column = { field->name, type_of(field->fc), NULL,
					     field->name, contexts,	      false };

		if ((field->scope != CTF_PAYLOAD) != contexts)
			continue;
		add_field(arena, table, column);
		column.type = "TEXT";
		column.is_label = true;
		if (field->fc->is_enum)
			add_field(arena, table, column);
	}
}

/*
 * Payload fields keep their names. A common column or a context with such a name gets ctx_ in
 * front.
 */
static void name_columns(struct arena *arena, struct sql_table *table)
{
	struct names taken = { 0 };

	names_add(&taken, "_rowid_");
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < table->column_count; i++) {
			struct sql_column *column = &table->columns[i];
			bool clashes = pass && !column->is_label &&
				       names_find(&taken, column->name) < names_count(&taken);

			if (pass == (!column->field || column->is_context || column->is_label))
				column->name =
					unique(arena, &taken, clashes ? "ctx_" : "", column->name,
					       column->is_label ? "_label" : "");
		}
	}
	names_free(&taken);
}

static const struct ctf_field *field_for(const struct ctf_event_class *class,
					 const struct sql_column *column)
{
	const struct ctf_field *field =
		column->field ? ctf_find_field(class, column->field, column->is_context) : NULL;

	return field && (column->is_context || field->scope == CTF_PAYLOAD) &&
			       (!column->is_label || field->fc->is_enum) ?
		       field :
		       NULL;
}

static void add_table(struct sql_schema *schema, struct names *taken, const char *name,
		      const char *event)
{
	struct arena *arena = &schema->arena;
	struct sql_table *table = arena_push(arena, schema->tables, schema->table_count);

	/* SQLite keeps such names for itself. */
	table->name = unique(arena, taken,
			     strncasecmp(name, "sqlite_", strlen("sqlite_")) ? "" : "_", name, "");
	table->event = event;
	for_each(column, events_table.columns, events_table.count) {
		/* A table of one name has only the columns before `name`, and then its fields. */
		if (event && !strcmp(column->name, "name"))
			break;
		*arena_push(arena, table->columns, table->column_count) =
			(struct sql_column){ column->name, type_of_column(column),
					     .common = column };
	}
}

struct sql_table sql_table_from(const struct table *table,
				struct sql_column columns[TABLE_COLUMNS_MAX])
{
	for (size_t i = 0; i < table->count; i++)
		columns[i] = (struct sql_column){ table->columns[i].name,
						  .type = type_of_column(&table->columns[i]) };
	return (struct sql_table){ table->name, NULL, columns, table->count };
}

void sql_schema_make(struct sql_schema *schema, const struct ctf_trace *trace)
{
	struct names events = { 0 }, taken = { 0 };
	struct arena *arena = &schema->arena;

	*schema = (struct sql_schema){ .trace = trace, .origins = ctf_origins(trace) };
	schema->classes = arena_alloc(arena, trace->event_class_count * sizeof(*schema->classes));
	add_table(schema, &taken, events_table.name, NULL);
	names_add(&taken, losses_table.name);
	names_add(&taken, columns_table.name);
	for (enum record_kind kind = 0; kind < RECORD_KINDS; kind++)
		names_add(&taken, record_tables[kind]->name);
	for (size_t i = 0; i < trace->event_class_count; i++) {
		const struct ctf_event_class *class = trace->event_classes[i];
		size_t number = schema->classes[i].table = 1 + names_add(&events, class->name);

		if (number == schema->table_count)
			add_table(schema, &taken, class->name, class->name);
		add_fields(arena, &schema->tables[number], &class->program, false);
		add_fields(arena, &schema->tables[number], &class->program, true);
		add_fields(arena, &schema->tables[number], &class->stream_class->packet_program,
			   true);
	}
	for (size_t i = 1; i < schema->table_count; i++)
		name_columns(arena, &schema->tables[i]);
	for (size_t i = 0; i < trace->event_class_count; i++) {
		struct sql_class *class = &schema->classes[i];
		const struct sql_table *table = &schema->tables[class->table];

		class->fields = arena_alloc(arena, table->column_count * sizeof(void *));
		for (size_t j = 0; j < table->column_count; j++)
			class->fields[j] = field_for(trace->event_classes[i], &table->columns[j]);
	}
	names_free(&events);
	names_free(&taken);
}

void sql_schema_free(struct sql_schema *schema)
{
	arena_free(&schema->arena);
	buffer_free(&schema->scratch);
	free(schema->origins);
}

struct ctf_value sql_cell(struct sql_schema *schema, const struct sql_table *table, size_t index,
			  const struct ctf_event *event)
{
	const struct sql_column *column = &table->columns[index];
	const struct ctf_field *field;
	struct ctf_value value;
	struct ctf_decoder bits;

	if (!column->field)
		return table_get(&events_table, column->common,
				 &(struct event_row){ event, schema->origins }, &schema->scratch);
	field = schema->classes[event->class->index].fields[index];
	if (!field)
		return (struct ctf_value){ 0 };
	if (column->is_label)
		return value_of_text(ctf_label(field->fc, ctf_field_integer(event, field)));
	bits = ctf_field_decoder(event, field);
	value = ctf_read_value(&bits, field->fc, &schema->scratch);
	if (value.kind != VALUE_COMPOUND)
		return value;
	schema->scratch.len = 0;
	event_json_field(event, field, &schema->scratch);
	return value_of_buffer(&schema->scratch);
}
