/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tests each requirement by using it where that is possible, rather than by version numbers. */

#include "config.h"

#include "check/check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <rdma/fabric.h>

#include "base/pidfd.h"
#include "check/probe.h"
#include "launch/nics.h"
#include "record/client/connection.h"
#include "record/protocol/disk.h"
#include "record/shm/buffer_plan.h"

#define OLDEST_SUPPORTED FI_VERSION(1, 17)
#define NEWEST_TESTED FI_VERSION(2, 6)

enum check_status {
	OK,
	NOTE,
	FAIL
};

/* Returns false for FAIL. */
__attribute__((format(printf, 3, 4))) static bool
print_result(const char *name, enum check_status status, const char *format, ...)
{
	static const char *const words[] = { "ok", "note", "FAIL" };
	va_list args;

	printf("%-14s %-5s ", name, words[status]);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	return status != FAIL;
}

static bool check_nic(bool soft)
{
	unsigned int nics = efa_nic_count();

	if (soft)
		return print_result("NIC", OK,
				    "the software device, whose timings say nothing about a NIC's");
	if (!nics)
		return print_result(
			"NIC", FAIL,
			"no EFA NIC: use an instance with EFA and its driver, or try --soft for a software one");
	return print_result("NIC", OK, "%u found", nics);
}

static bool check_libfabric(const struct libfabric_probe *probe, bool has_nic)
{
	const char *name = "libfabric", *provider = getenv("FI_PROVIDER");
	unsigned int major = FI_MAJOR(probe->version), minor = FI_MINOR(probe->version);

	if (!probe->version)
		return print_result(name, FAIL,
				    "%s: install it, or add its directory to LD_LIBRARY_PATH",
				    probe->library);
	if (probe->version < OLDEST_SUPPORTED)
		return print_result(name, FAIL, "%u.%u (%s) is too old: install %u.%u or later",
				    major, minor, probe->library, FI_MAJOR(OLDEST_SUPPORTED),
				    FI_MINOR(OLDEST_SUPPORTED));
	if (has_nic && !probe->finds_nic && provider && *provider && strcmp(provider, "efa") != 0)
		return print_result(
			name, FAIL,
			"%u.%u (%s) does not use the NIC with FI_PROVIDER=%s: unset that", major,
			minor, probe->library, provider);
	if (has_nic && !probe->finds_nic)
		return print_result(
			name, FAIL,
			"%u.%u (%s) does not use the NIC: it needs the efa provider, and a container "
			"/dev/infiniband; `FI_LOG_LEVEL=warn fi_info -p efa` tells more",
			major, minor, probe->library);
	if (probe->version > NEWEST_TESTED)
		return print_result(name, NOTE,
				    "%u.%u (%s) is newer than any that efa-trace was tested with",
				    major, minor, probe->library);
	return print_result(name, OK, "%u.%u (%s)", major, minor, probe->library);
}

static bool check_plugin(const struct libfabric_probe *probe,
			 const struct errmsg *environment_error)
{
	if (environment_error)
		return print_result("plug-in", FAIL, "%s", environment_error->text);
	if (*probe->plugin_error)
		return print_result("plug-in", FAIL,
				    "%s: install LTTng-UST here, or rebuild efa-trace",
				    probe->plugin_error);
	if (!probe->version)
		return print_result("plug-in", NOTE, "not tried, for lack of libfabric");
	if (!probe->loads_plugin)
		return print_result(
			"plug-in", FAIL,
			"libfabric does not load it: use one that was built with dlopen support");
	return print_result("plug-in", OK, "libfabric loads it");
}

/* Starts and ends an empty recording, along the same path as `record`. */
static bool try_recording(struct errmsg *errmsg)
{
	static struct recorder_connection connection = { .config.command = "check" };
	char *directory = text_format("%s/efa-trace-check.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	struct efa_tp_message message = { .type = EFA_TP_ENDED };
	struct job_identity job = { .id = "check", .rank = -1 };
	bool made =
		mkdtemp(directory) ||
		errmsg_set(errmsg, "no directory for a trial (set TMPDIR): %.900s: %m", directory);
	bool works = made && connection_open(&connection, directory, &job, errmsg);

	if (works) {
		efa_tp_ipc_send(connection.fd, &message, -1);
		works = efa_tp_ipc_receive(connection.fd, &message, NULL,
					   EFA_TP_REPLY_TIMEOUT_MS) ||
			errmsg_set(errmsg, "a trial session starts, but does not end");
		close(connection.fd);
	}
	if (made)
		disk_remove_tree(directory);
	free(directory);
	return works;
}

static bool check_recording(void)
{
	struct errmsg errmsg;

	return try_recording(&errmsg) ? print_result("LTTng", OK, "a trial session records") :
					print_result("LTTng", FAIL, "%s", errmsg.text);
}

static bool check_shm(void)
{
	static const struct record_settings defaults;
	struct errmsg errmsg;
	struct buffer_plan buffers = { 0 };

	if (!buffer_plan_for_node(&buffers, &defaults, &errmsg))
		return print_result(SHM_DIRECTORY, FAIL, "%s", errmsg.text);
	if (buffers.is_reduced)
		return print_result(
			SHM_DIRECTORY, NOTE,
			"%s free allows only %s of events for each CPU, so a busy job may lose some: "
			"give it more room (with Docker, --shm-size)",
			text_size(disk_free_bytes(SHM_DIRECTORY)).text,
			text_size(ring_size(buffers.events)).text);
	return print_result(SHM_DIRECTORY, OK, "has room for the %s of buffers",
			    text_size(buffers.total_bytes).text);
}

/* Tracing locks no memory, but the EFA provider fails in obscure ways if its limit is low. */
static bool check_locked_memory(bool soft)
{
	const char *name = "locked memory";
	struct rlimit limit;

	if (getrlimit(RLIMIT_MEMLOCK, &limit) || limit.rlim_cur == RLIM_INFINITY)
		return print_result(name, OK, "unlimited");
	if (soft)
		return print_result(name, OK, "%s, of which the software device needs none",
				    text_size(limit.rlim_cur).text);
	return print_result(
		name, NOTE,
		"%s, so registering memory may fail: use `ulimit -l unlimited` (with Docker, --ulimit memlock=-1)",
		text_size(limit.rlim_cur).text);
}

/* Prints a line only if pidfd_open() is missing, or a container's seccomp filter refuses it. */
static void check_kernel(void)
{
	int process = pidfd_of(getpid());

	if (process >= 0)
		close(process);
	else
		print_result(
			"kernel", NOTE,
			"pidfd_open: %m, so the recorder will not notice that a process has died: "
			"use Linux 5.3 or later, and let a container make that call");
}

bool check_run(bool soft)
{
	struct environment environment;
	struct errmsg errmsg, ignored;
	bool built = environment_build(
		&environment, &(struct launch_options){ .trace = true, .soft = soft }, &errmsg);
	struct libfabric_probe probe;
	bool works = true;

	if (!built) {
		environment_free(&environment);
		environment_build(&environment, &(struct launch_options){ .soft = soft }, &ignored);
	}
	probe = probe_libfabric(&environment);
	environment_free(&environment);

	works &= check_nic(soft);
	works &= check_libfabric(&probe, soft || efa_nic_count());
	works &= check_plugin(&probe, built ? NULL : &errmsg);
	works &= check_recording();
	works &= check_shm();
	works &= check_locked_memory(soft);
	check_kernel();
	if (works)
		printf("Tracing will work here: efa-trace record %s-- CMD\n",
		       soft ? "--soft " : "");
	else
		puts("Tracing EFA will not work here until each FAIL is mended.");
	return works;
}
