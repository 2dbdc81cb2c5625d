/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Fills all tables in one pass. */

#include "config.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ctf/merge.h"
#include "sql/query.h"
#include "sql/schema.h"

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

/* The file goes where no warning can follow it. */
static bool note_losses(sqlite3 *db, const struct ctf_reading *reading)
{
	char *sql = text_format(
		"CREATE TABLE losses (lost_events INTEGER, lost_ctf_packets INTEGER, warnings INTEGER);"
		"INSERT INTO losses VALUES (%" PRIu64 ", %" PRIu64 ", %u)",
		(uint64_t)reading->lost_events, (uint64_t)reading->lost_packets,
		(unsigned int)reading->trace->warnings);
	bool done = sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK;

	free(sql);
	return done;
}

static bool fill(const char *draft, struct ctf_reading *reading, const struct filter *filter,
		 uint64_t *events, struct problem *problem)
{
	struct sql_schema schema;
	sqlite3_stmt **inserts;
	sqlite3 *db;
	bool done = !sqlite3_open(draft, &db) &&
		    !sqlite3_exec(db, "PRAGMA journal_mode = OFF; BEGIN", NULL, NULL, NULL);

	sql_schema_make(&schema, reading->trace);
	inserts = memory_zeros(schema.table_count, sizeof(void *));
	for (size_t i = 0; done && i < schema.table_count; i++) {
		inserts[i] = sql_create(db, &schema.tables[i], false);
		done = inserts[i];
	}
	done = (done && copy_events(inserts, &schema, reading, filter, events) &&
		note_losses(db, reading) && !sqlite3_exec(db, "COMMIT", NULL, NULL, NULL)) ||
	       problem_set(problem, "%s", sqlite3_errmsg(db));
	for (size_t i = 0; i < schema.table_count; i++)
		sqlite3_finalize(inserts[i]);
	sqlite3_close(db);
	free(inserts);
	sql_schema_free(&schema);
	return done;
}

bool sql_export(struct ctf_reading *reading, const struct filter *filter, const char *path,
		uint64_t *events, struct problem *problem)
{
	/* SQLite gives a meaning to names such as :memory: and file:x. */
	char *draft = text_format("%s%s.%d.part", *path == '/' ? "" : "./", path, getpid());
	struct problem cause;
	struct stat status;
	bool done = stat(path, &status) || S_ISREG(status.st_mode) ||
		    problem_set(&cause, "it is not a regular file");
	int fd = done ? open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;

	*events = 0;
	if (fd >= 0) {
		close(fd);
		done = fill(draft, reading, filter, events, &cause) &&
		       (!rename(draft, path) || problem_set(&cause, "%m"));
		if (!done)
			unlink(draft);
	} else if (done) {
		done = problem_set(&cause, "%m");
	}
	free(draft);
	return done || problem_set(problem, "cannot write %.400s: %.400s", path, cause.text);
}
