/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "mpi/sites.h"

#include <stdio.h>

#include "core/setup_lock.h"
#include "core/statedump.h"

_Atomic uint16_t efa_tp_mpi_site_slots[1 << EFA_TP_MPI_SITE_SLOT_BITS];

static void emit_site(uint16_t site)
{
	const struct efa_tp_mpi_table *table = efa_tp_mpi.table;
	const struct efa_tp_mpi_call call = { .site = site };
	const struct efa_tp_call_info info = { EFA_TP_MPI_CALL_INFO(&table->sites[site], &call),
					       .process = table->process };

	efa_tracepoint(setup_site, &info);
}

static void emit_all(struct efa_tp_statedump_entry *entry)
{
	(void)entry;
	for (uint32_t site = 1; site <= efa_tp_mpi.table->sites_used; site++)
		emit_site(site);
}

void efa_tp_mpi_sites_init(void)
{
	static struct efa_tp_statedump_entry statedump;

	efa_tp_statedump_add(&statedump, emit_all);
}

/* Under the setup lock. */
static uint16_t find_or_add(const struct efa_tp_mpi_function *function, uintptr_t address)
{
	struct efa_tp_mpi_table *table = efa_tp_mpi.table;
	struct efa_tp_mpi_site *row;
	uint32_t slot;
	uint16_t site = efa_tp_mpi_site_find(function, address, &slot);

	if (site || (address && table->sites_used >= EFA_TP_MPI_SITES))
		return site;
	site = table->sites_used + 1;
	row = &table->sites[site];
	row->address = address;
	row->function = function;
	row->kind = function->kind;
	row->blocking = function->blocking;
	snprintf(row->name, sizeof(row->name), "MPI_%s", function->name);
	table->sites_used = site;
	emit_site(site);
	efa_tp_mpi_site_slots[slot] = site;
	return site;
}

uint16_t efa_tp_mpi_site_add(const struct efa_tp_mpi_function *function, uintptr_t address)
{
	uint16_t site = 0;
	uint32_t slot;

	if (efa_tp_mpi.table->sites_used >= EFA_TP_MPI_SITES)
		site = efa_tp_mpi_site_find(function, 0, &slot);
	if (site)
		return site;
	efa_tp_setup_lock();
	site = find_or_add(function, address) ?: find_or_add(function, 0);
	efa_tp_setup_unlock();
	return site;
}
