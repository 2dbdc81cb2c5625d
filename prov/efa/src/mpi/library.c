/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */

#include "mpi/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* MPI_MAX_LIBRARY_VERSION_STRING is 8,192 in MPICH, and 256 in Open MPI. */
#define VERSION_SIZE 16384

/* The releases of Open MPI whose constants are those below. */
#define OPEN_MPI_OLDEST 4
#define OPEN_MPI_NEWEST 5

struct efa_tp_mpi_abi efa_tp_mpi_abi;

static const struct efa_tp_mpi_abi open_mpi_abi = {
	.handle_mask = UINTPTR_MAX,
	.in_place = 1,
	.status_ignore = 0,
	.any_source = -1,
	.proc_null = -2,
	.lock_exclusive = 1,
	.status_source = 0,
};

static const struct efa_tp_mpi_abi mpich_abi = {
	.handle_mask = UINT32_MAX,
	.comm_world = 0x44000000,
	.comm_self = 0x44000001,
	.comm_null = 0x04000000,
	.in_place = UINTPTR_MAX,
	.status_ignore = 1,
	.any_source = -2,
	.proc_null = -1,
	.lock_exclusive = 234,
	.status_source = 2,
};

struct name_search {
	/* How many matching objects to pass over. */
	unsigned int skip;
	char *file;
};

static int match_name(struct dl_phdr_info *object, size_t size, void *arg)
{
	struct name_search *search = arg;

	(void)size;
	if (strncmp(basename(object->dlpi_name), "libmpi", strlen("libmpi")) != 0 || search->skip--)
		return 0;
	snprintf(search->file, PATH_MAX, "%s", object->dlpi_name);
	return 1;
}

/* Python loads its modules, and so their MPI, outside the global scope. `file` is scratch space. */
static void *find_init(char *file)
{
	void *init = dlsym(RTLD_DEFAULT, "PMPI_Init");

	for (unsigned int i = 0;
	     !init && dl_iterate_phdr(match_name, &(struct name_search){ i, file }); i++) {
		void *handle = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);

		if (handle) {
			init = dlsym(handle, "PMPI_Init");
			dlclose(handle);
		}
	}
	return init ?: dlsym(RTLD_DEFAULT, "MPI_Init");
}

/* A library that translates between ABIs has the symbols of another MPI only in a dependency. */
static bool defines(void *handle, const Dl_info *library, const char *name)
{
	void *symbol = dlsym(handle, name);
	Dl_info owner;

	return symbol && dladdr(symbol, &owner) && owner.dli_fbase == library->dli_fbase;
}

/* MPI allows this call at any time, also before MPI_Init() has returned. */
static void read_version(struct efa_tp_mpi_library_info *info)
{
	int (*get_version)(char *, int *) = dlsym(info->handle, "PMPI_Get_library_version");
	char *text = calloc(1, VERSION_SIZE);
	size_t used = 0;
	int len;

	if (text && get_version && !get_version(text, &len)) {
		for (const char *c = text; *c && *c != ',' && *c != '\n'; c++) {
			bool is_blank = *c == ' ' || *c == '\t';

			if (used < sizeof(info->version) - 1 &&
			    !(is_blank && (!used || info->version[used - 1] == ' ')))
				info->version[used++] = is_blank ? ' ' : *c;
		}
	}
	free(text);
}

/* The program may hold the copy of a predefined object that everyone uses. */
static bool find_object(void *handle, const char *name, efa_tp_word *address)
{
	*address = (efa_tp_word)(dlsym(RTLD_DEFAULT, name) ?: dlsym(handle, name));
	return *address;
}

static bool load_open_mpi(const struct efa_tp_mpi_library_info *info, struct efa_tp_mpi_abi *abi)
{
	static const char prefix[] = "Open MPI v";
	long major = strncmp(info->version, prefix, strlen(prefix)) ?
			     0 :
			     strtol(info->version + strlen(prefix), NULL, 10);

	*abi = open_mpi_abi;
	return major >= OPEN_MPI_OLDEST && major <= OPEN_MPI_NEWEST &&
	       find_object(info->handle, "ompi_mpi_comm_world", &abi->comm_world) &&
	       find_object(info->handle, "ompi_mpi_comm_self", &abi->comm_self) &&
	       find_object(info->handle, "ompi_mpi_comm_null", &abi->comm_null) &&
	       find_object(info->handle, "ompi_mpi_datatype_null", &abi->datatype_null) &&
	       find_object(info->handle, "ompi_request_null", &abi->request_null) &&
	       find_object(info->handle, "ompi_request_empty", &abi->request_empty);
}

/* MPICH's libmpi_abi.so has the standard's ABI instead of its own. */
static bool load_mpich(const struct efa_tp_mpi_library_info *info, struct efa_tp_mpi_abi *abi)
{
	*abi = mpich_abi;
	return !strstr(basename(info->file), "abi");
}

static bool load_functions(void *handle, struct efa_tp_mpi_abi *abi)
{
	return (abi->initialized = dlsym(handle, "PMPI_Initialized")) &&
	       (abi->finalized = dlsym(handle, "PMPI_Finalized")) &&
	       (abi->query_thread = dlsym(handle, "PMPI_Query_thread")) &&
	       (abi->comm_rank = dlsym(handle, "PMPI_Comm_rank")) &&
	       (abi->comm_size = dlsym(handle, "PMPI_Comm_size")) &&
	       (abi->comm_group = dlsym(handle, "PMPI_Comm_group")) &&
	       (abi->group_translate_ranks = dlsym(handle, "PMPI_Group_translate_ranks")) &&
	       (abi->group_incl = dlsym(handle, "PMPI_Group_incl")) &&
	       (abi->group_free = dlsym(handle, "PMPI_Group_free")) &&
	       (abi->type_size_x = dlsym(handle, "PMPI_Type_size_x")) &&
	       (abi->test_cancelled = dlsym(handle, "PMPI_Test_cancelled"));
}

static bool is_mpich_family(const char *version)
{
	return strstr(version, "MPICH") || strstr(version, "MVAPICH") ||
	       strstr(version, "Intel(R) MPI");
}

void efa_tp_mpi_library_find(struct efa_tp_mpi_library_info *info)
{
	void *init = find_init(info->file);
	Dl_info library;

	*info->file = '\0';
	if (!init || !dladdr(init, &library))
		return;
	info->library = EFA_TP_MPI_LIBRARY_UNKNOWN;
	snprintf(info->file, sizeof(info->file), "%s", library.dli_fname);
	info->handle = dlopen(info->file, RTLD_LAZY | RTLD_NOLOAD);
	if (!info->handle)
		return;
	if (defines(info->handle, &library, "ompi_mpi_comm_world")) {
		read_version(info);
		info->library = EFA_TP_MPI_LIBRARY_OPEN_MPI;
		info->has_abi = load_open_mpi(info, &efa_tp_mpi_abi);
	} else if (defines(info->handle, &library, "MPIR_Dup_fn")) {
		read_version(info);
		if (!is_mpich_family(info->version))
			return;
		info->library = EFA_TP_MPI_LIBRARY_MPICH;
		info->has_abi = load_mpich(info, &efa_tp_mpi_abi);
	}
	info->has_abi = info->has_abi && load_functions(info->handle, &efa_tp_mpi_abi);
}
