/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Reads a prototype of mpi.h from each line, such as "MPI_Barrier(MPI_Comm comm)". Prints "ok" for
 * a function of the plug-in's table whose signature fits it, and the cause if it does not.
 */

#include <fnmatch.h>
#include <stdio.h>

#include "mpi/functions.c" /* NOLINT(bugprone-suspicious-include): the table is static. */

static const char *const patterns[128] = {
	['-'] = "*",
	['b'] = "*void \\**buf",
	['n'] = "@(int|MPI_Count) *count",
	['N'] = "@(int|MPI_Count) *count",
	['v'] = "const @(int|MPI_Count) *counts\\[]",
	['V'] = "const @(int|MPI_Count) *counts\\[]",
	['t'] = "?(const )MPI_Datatype *",
	['T'] = "?(const )MPI_Datatype *",
	['p'] = "int @(dest|source|root|rank|target_rank)",
	['P'] = "int dest",
	['g'] = "int ?(recv)tag",
	['G'] = "int sendtag",
	['l'] = "int lock_type",
	['c'] = "MPI_@(Comm|Win) [!*]*",
	['x'] = "MPI_@(Comm|Win) \\**",
	['o'] = "MPI_Comm \\**",
	['w'] = "MPI_Win \\**",
	['q'] = "MPI_Request \\*request",
	['k'] = "int ?(in)count",
	['Q'] = "MPI_Request @(?request|array_of_requests*)",
	['s'] = "MPI_Status \\*status",
	['f'] = "int \\*@(flag|outcount)",
};

int main(void)
{
	char line[1024];

	while (fgets(line, sizeof(line), stdin)) {
		enum efa_tp_mpi_variant variant;
		const char *name = strtok(line, "("), *parameter;
		const struct efa_tp_mpi_function *function = efa_tp_mpi_function_of(name, &variant);
		const char *letter = function ? function->signature : NULL;

		if (!function)
			continue;
		while ((parameter = strtok(NULL, ",)\n")) && strcmp(parameter, "void") != 0) {
			parameter += *parameter == ' ';
			if (!*letter || fnmatch(patterns[(int)*letter++], parameter, FNM_EXTMATCH))
				printf("%s: %s\n", name, parameter);
		}
		if (*letter)
			printf("%s: too many letters\n", name);
		if (variant == EFA_TP_VARIANT_C)
			puts("ok");
	}
	printf("of %zu\n", efa_tp_array_size(functions));
	return 0;
}
