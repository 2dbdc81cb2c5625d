/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Descends from the compilation unit through the scopes that hold the address. */

#include "config.h"

#include "symbols/source_lines.h"

#include <dwarf.h>
#include <stdbool.h>
#include <string.h>

/* Scopes that are nested more deeply are not searched. */
#define NESTING_MAX 128

/* The function that holds an address, and then the functions that are inlined there. */
struct function_chain {
	Dwarf_Die each[NESTING_MAX];
	size_t count;
};

/* clang writes no .debug_aranges, which is all that libdw's own search uses. */
static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
	if (dwarf_addrdie(dwarf, address, unit))
		return true;
	for (Dwarf_CU *at = NULL; !dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL);)
		if (dwarf_haspc(unit, address) > 0)
			return true;
	return false;
}

/*
 * A namespace, a Fortran module or the host of a Fortran procedure does not have the addresses of
 * the functions in it. So until a function is found, every scope is searched.
 */
static bool find_functions(Dwarf_Die *scope, uint64_t address, unsigned int depth,
			   struct function_chain *chain)
{
	Dwarf_Die child;

	if (depth == NESTING_MAX || dwarf_child(scope, &child))
		return false;
	do {
		int tag = dwarf_tag(&child);

		if (dwarf_haspc(&child, address) > 0) {
			if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
				chain->each[chain->count++] = child;
			find_functions(&child, address, depth + 1, chain);
			return true;
		}
		if (!chain->count && find_functions(&child, address, depth + 1, chain))
			return true;
	} while (!dwarf_siblingof(&child, &child));
	return false;
}

static const char *name_of(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	const char *symbol =
		dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));

	return symbol && !strncmp(symbol, "_Z", 2) ? symbol : dwarf_diename(function);
}

static struct source_line line_of_call(Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) ||
	    dwarf_getsrcfiles(unit, &files, NULL))
		return (struct source_line){ 0 };
	return (struct source_line){ .file = dwarf_filesrc(files, file, NULL, NULL), .line = line };
}

size_t source_lines_at(const struct elf_file *file, uint64_t address, struct source_line *lines,
		       size_t capacity)
{
	struct function_chain chain = { .count = 0 };
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(file->module, &bias);
	Dwarf_Line *row;
	Dwarf_Die unit;
	size_t count = 0;
	int number = 0;

	if (!dwarf || !find_unit(dwarf, address - bias, &unit))
		return 0;
	row = dwarf_getsrc_die(&unit, address - bias);
	if (!row)
		return 0;
	dwarf_lineno(row, &number);
	lines[0] = (struct source_line){ .file = dwarf_linesrc(row, NULL, NULL), .line = number };
	find_functions(&unit, address - bias, 0, &chain);
	for (size_t i = chain.count; i-- && count < capacity; count++) {
		if (count)
			lines[count] = line_of_call(&unit, &chain.each[i + 1]);
		lines[count].function = name_of(&chain.each[i]);
	}
	return count ?: 1;
}
