/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Loads libfabric, asks it for an EFA NIC, and checks whether it has loaded the plug-in. */

#include "config.h"

#include "check/probe.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rdma/fabric.h>

#include "launch/components.h"
#include "launch/libfabric.h"

#define CHILD_VARIABLE "EFA_TRACE_PROBE"
#define RESULT_FD 3
#define TIMEOUT_SECONDS 60

#define symbol(library, name) ((__typeof__(&(name)))dlsym(library, #name))

static void *open_libfabric(void)
{
	void *library = dlopen(LIBFABRIC_SONAME, RTLD_NOW);
	char *other = library ? NULL : libfabric_fallback_path();

	if (other)
		library = dlopen(other, RTLD_NOW);
	free(other);
	return library;
}

static void look_for_efa(void *library, struct libfabric_probe *probe)
{
	uint32_t api = FI_VERSION(1, 9);
	struct fi_info *hints = symbol(library, fi_dupinfo)(NULL), *info = NULL;

	if (!hints)
		return;
	hints->fabric_attr->prov_name = text_format("efa");
	hints->mode = ~UINT64_C(0);
	hints->domain_attr->mr_mode =
		FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY;
	probe->finds_nic = !symbol(library, fi_getinfo)(api, NULL, NULL, 0, hints, &info);
	if (probe->finds_nic)
		symbol(library, fi_freeinfo)(info);
	symbol(library, fi_freeinfo)(hints);
}

static void look_for_plugin(struct libfabric_probe *probe)
{
	struct errmsg errmsg;
	char *path = component_path(&hook_component, &errmsg);

	probe->loads_plugin = path && dlopen(path, RTLD_NOW | RTLD_NOLOAD);
	if (path && !dlopen(path, RTLD_NOW))
		text_copy(probe->plugin_error, dlerror());
	free(path);
}

void probe_run_if_child(void)
{
	static struct libfabric_probe probe;
	void *library;
	Dl_info where;

	if (!getenv(CHILD_VARIABLE))
		return;
	alarm(TIMEOUT_SECONDS);
	library = open_libfabric();
	if (library && dladdr(symbol(library, fi_version), &where)) {
		probe.version = symbol(library, fi_version)();
		text_copy(probe.library, where.dli_fname);
		look_for_efa(library, &probe);
	} else {
		text_copy(probe.library, dlerror() ?: LIBFABRIC_SONAME " is not libfabric");
	}
	look_for_plugin(&probe);
	/* Not _exit(): the software device removes its files in exit(). */
	exit(write(RESULT_FD, &probe, sizeof(probe)) != sizeof(probe));
}

struct libfabric_probe probe_libfabric(const struct environment *environment)
{
	struct libfabric_probe probe;
	pid_t child;
	int ends[2];
	ssize_t got = 0;

	if (!pipe(ends)) {
		child = fork();
		if (!child) {
			environment_apply(environment);
			setenv(CHILD_VARIABLE, "1", 1);
			dup2(ends[1], RESULT_FD);
			execl("/proc/self/exe", "efa-trace", "check", NULL);
			_exit(EXIT_FAILURE);
		}
		close(ends[1]);
		/* The result fits into the pipe, so the child can exit before it is read. */
		if (child > 0)
			waitpid(child, NULL, 0);
		got = read(ends[0], &probe, sizeof(probe));
		close(ends[0]);
	}
	if (got != sizeof(probe))
		probe = (struct libfabric_probe){ .library = "it crashes or hangs as it starts" };
	return probe;
}
