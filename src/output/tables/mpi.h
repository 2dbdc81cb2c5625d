/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The tables of MPI calls and of their sites. */

#ifndef TABLES_MPI_H
#define TABLES_MPI_H

#include "analysis/call_totals.h"
#include "output/tables/cells.h"

struct mpi_site_row {
	const struct model *model;
	const struct mpi_site *site;
};

struct mpi_call_row {
	const struct model *model;
	const struct mpi_call *call;
};

/* Their rows are the two above, and struct call_total. The last has enum call_grouping's variants.
 */
extern const struct table mpi_sites_table, mpi_calls_table, call_totals_table;

/* In these, `site` may be NULL. */

static inline struct ctf_value value_of_call(const struct mpi_site *site)
{
	return value_of_name(site ? site->name : NULL);
}

static inline struct ctf_value value_of_file(const struct model *model, const struct mpi_site *site)
{
	return value_of_name(site_location(model, site)->file);
}

static inline struct ctf_value value_of_line(const struct model *model, const struct mpi_site *site)
{
	unsigned int line = site_location(model, site)->line;

	return value_if(line, value_unsigned(line));
}

#endif /* TABLES_MPI_H */
