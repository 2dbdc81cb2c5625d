/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Tries each part out, where it can, and does not go by versions. */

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

#define OLDEST FI_VERSION(1, 17)
#define NEWEST_TESTED FI_VERSION(2, 6)

enum verdict {
	OK,
	NOTE,
	FAIL
};

/* Returns false for FAIL. */
__attribute__((format(printf, 3, 4))) static bool report(const char *part, enum verdict verdict,
							 const char *format, ...)
{
	static const char *const words[] = { "ok", "note", "FAIL" };
	va_list args;

	printf("%-14s %-5s ", part, words[verdict]);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	return verdict != FAIL;
}

static bool check_card(bool soft)
{
	unsigned int cards = efa_cards();

	if (soft)
		return report("NIC", OK,
			      "the software device, whose timings say nothing about a NIC's");
	if (!cards)
		return report(
			"NIC", FAIL,
			"no EFA NIC: use an instance with EFA and its driver, or try --soft for a software one");
	return report("NIC", OK, "%u found", cards);
}

static bool check_libfabric(const struct probe *probe, bool has_card)
{
	const char *part = "libfabric", *provider = getenv("FI_PROVIDER");
	unsigned int major = FI_MAJOR(probe->version), minor = FI_MINOR(probe->version);

	if (!probe->version)
		return report(part, FAIL, "%s: install it, or add its directory to LD_LIBRARY_PATH",
			      probe->library);
	if (probe->version < OLDEST)
		return report(part, FAIL, "%u.%u (%s) is too old: install %u.%u or later", major,
			      minor, probe->library, FI_MAJOR(OLDEST), FI_MINOR(OLDEST));
	if (has_card && !probe->finds_card && provider && *provider && strcmp(provider, "efa") != 0)
		return report(part, FAIL,
			      "%u.%u (%s) does not use the NIC with FI_PROVIDER=%s: unset that",
			      major, minor, probe->library, provider);
	if (has_card && !probe->finds_card)
		return report(
			part, FAIL,
			"%u.%u (%s) does not use the NIC: it needs the efa provider, and a container "
			"/dev/infiniband; `FI_LOG_LEVEL=warn fi_info -p efa` tells more",
			major, minor, probe->library);
	if (probe->version > NEWEST_TESTED)
		return report(part, NOTE,
			      "%u.%u (%s) is newer than any that efa-trace was tested with", major,
			      minor, probe->library);
	return report(part, OK, "%u.%u (%s)", major, minor, probe->library);
}

static bool check_plugin(const struct probe *probe, const struct errmsg *missing)
{
	if (missing)
		return report("plug-in", FAIL, "%s", missing->text);
	if (*probe->plugin_error)
		return report("plug-in", FAIL, "%s: install LTTng-UST here, or rebuild efa-trace",
			      probe->plugin_error);
	if (!probe->version)
		return report("plug-in", NOTE, "not tried, for lack of libfabric");
	if (!probe->loads_plugin)
		return report(
			"plug-in", FAIL,
			"libfabric does not load it: use one that was built with dlopen support");
	return report("plug-in", OK, "libfabric loads it");
}

/* Records nothing, in the way that `record` would. */
static bool try_recording(struct errmsg *errmsg)
{
	static struct meeting meeting = { .order.command = "check" };
	char *directory = text_format("%s/efa-trace-check.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	struct efa_tp_message message = { .type = EFA_TP_ENDED };
	struct job job = { .id = "check", .rank = -1 };
	bool made =
		mkdtemp(directory) ||
		errmsg_set(errmsg, "no directory for a trial (set TMPDIR): %.900s: %m", directory);
	bool works = made && meeting_join(&meeting, directory, &job, errmsg);

	if (works) {
		efa_tp_ipc_send(meeting.link, &message, -1);
		works = efa_tp_ipc_receive(meeting.link, &message, NULL, EFA_TP_REPLY_TIMEOUT_MS) ||
			errmsg_set(errmsg, "a trial session starts, but does not end");
		close(meeting.link);
	}
	if (made)
		disk_remove(directory);
	free(directory);
	return works;
}

static bool check_recording(void)
{
	struct errmsg errmsg;

	return try_recording(&errmsg) ? report("LTTng", OK, "a trial session records") :
					report("LTTng", FAIL, "%s", errmsg.text);
}

static bool check_shm(void)
{
	static const struct settings defaults;
	struct errmsg errmsg;
	struct buffers buffers = { 0 };

	if (!buffers_choose(&buffers, &defaults, &errmsg))
		return report(SHM_DIRECTORY, FAIL, "%s", errmsg.text);
	if (buffers.cramped)
		return report(
			SHM_DIRECTORY, NOTE,
			"%s free allows only %s of events for each CPU, so a busy job may lose some: "
			"give it more room (with Docker, --shm-size)",
			text_size(disk_room(SHM_DIRECTORY)).text,
			text_size(ring_size(buffers.events)).text);
	return report(SHM_DIRECTORY, OK, "has room for the %s of buffers",
		      text_size(buffers.bytes).text);
}

/* Tracing locks no memory, but the provider fails in obscure ways when it cannot. */
static bool check_locked_memory(bool soft)
{
	const char *part = "locked memory";
	struct rlimit limit;

	if (getrlimit(RLIMIT_MEMLOCK, &limit) || limit.rlim_cur == RLIM_INFINITY)
		return report(part, OK, "unlimited");
	if (soft)
		return report(part, OK, "%s, of which the software device needs none",
			      text_size(limit.rlim_cur).text);
	return report(
		part, NOTE,
		"%s, so registering memory may fail: use `ulimit -l unlimited` (with Docker, --ulimit memlock=-1)",
		text_size(limit.rlim_cur).text);
}

/* Has a line only where the call is missing, or a container's filter refuses it. */
static void check_kernel(void)
{
	int process = pidfd_of(getpid());

	if (process >= 0)
		close(process);
	else
		report("kernel", NOTE,
		       "pidfd_open: %m, so the recorder will not notice that a process has died: "
		       "use Linux 5.3 or later, and let a container make that call");
}

bool check(bool soft)
{
	struct environment environment;
	struct errmsg errmsg, ignored;
	bool built = environment_build(
		&environment, &(struct launch_options){ .trace = true, .soft = soft }, &errmsg);
	struct probe probe;
	bool works = true;

	if (!built) {
		environment_free(&environment);
		environment_build(&environment, &(struct launch_options){ .soft = soft }, &ignored);
	}
	probe = probe_libfabric(&environment);
	environment_free(&environment);

	works &= check_card(soft);
	works &= check_libfabric(&probe, soft || efa_cards());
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
