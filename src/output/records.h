/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The model's things as rows: the same columns for `messages`, for --where and for SQL. */

#ifndef OUTPUT_RECORDS_H
#define OUTPUT_RECORDS_H

#include "analysis/report.h"
#include "filter/filter.h"
#include "model/words.h"
#include "output/table.h"

enum record_kind {
	RECORD_OPS,
	RECORD_PACKETS,
	RECORD_MESSAGES,
	RECORD_ENDPOINTS,
	RECORD_NICS,
	RECORD_REGIONS,
	RECORD_KINDS,
};

#define RECORD_CELLS_MAX 32

extern const struct record_table {
	const char *name;
	const struct column *columns;
	size_t count;
} record_tables[RECORD_KINDS];

void op_cells(const struct job *job, const struct op *op, struct ctf_value *cells);
void packet_cells(const struct packet *packet, struct ctf_value *cells);
void message_cells(const struct message *message, struct ctf_value *cells);
void endpoint_cells(const struct model *model, const struct endpoint *endpoint,
		    struct ctf_value *cells);
void nic_cells(const struct nic *nic, struct ctf_value *cells);
void region_cells(const struct region *region, struct ctf_value *cells);

/* Selects the messages that pass `filter`, which may be NULL. Fails if it names no column. */
bool selection_of(struct selection *selection, struct filter *filter, struct problem *problem);

/* What is unknown has no value. */
static inline struct ctf_value value_if(bool known, struct ctf_value value)
{
	return known ? value : (struct ctf_value){ 0 };
}

static inline struct ctf_value value_of_time(int64_t time)
{
	return value_if(time != NO_TIME, value_signed(time));
}

static inline struct ctf_value value_of_size(uint64_t bytes)
{
	return value_if(bytes != NO_SIZE, value_unsigned(bytes));
}

/* Of a rank, a pid or a status. */
static inline struct ctf_value value_of_number(int64_t number)
{
	return value_if(number >= 0, value_signed(number));
}

static inline struct ctf_value value_of_name(const char *name)
{
	return value_of_text(name && *name ? name : NULL);
}

#endif /* OUTPUT_RECORDS_H */
