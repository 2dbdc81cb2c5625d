/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Builds a small sysfs in the process's directory. */

#include "sysfs.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "process.h"
#include "settings.h"

#define NIC_DIR "class/infiniband/" SOFT_NIC_NAME
#define PCI_DIR "devices/0000:%02x:00.0"

static const char *const counter_names[SOFT_HW_COUNTERS] = {
	[SOFT_RETRANS_PKTS] = "retrans_pkts",
	[SOFT_RETRANS_TIMEOUT_EVENTS] = "retrans_timeout_events",
	[SOFT_UNRESPONSIVE_REMOTE_EVENTS] = "unresponsive_remote_events",
	[SOFT_RX_DROPS] = "rx_drops",
	[SOFT_TX_PKTS] = "tx_pkts",
};

/*
 * The soft.id of the tree's creator. A forked child keeps its parent's tree, and never writes to
 * it.
 */
static uint64_t owner_id;

/* The value that each counter's file holds. */
static uint64_t written[SOFT_MAX_NICS][SOFT_HW_COUNTERS];

__attribute__((format(printf, 1, 2))) static struct soft_path path_of(const char *format, ...)
{
	char name[128] = "sys/";
	size_t len = strlen(name);
	va_list args;

	va_start(args, format);
	vsnprintf(name + len, sizeof(name) - len, format, args);
	va_end(args);
	return soft_path_in(owner_id, name);
}

/* Creates each directory of the path that is followed by a slash. */
static bool make_directories(struct soft_path path)
{
	for (char *slash = path.text + strlen(soft_path_in(owner_id, "").text);
	     (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		if (mkdir(path.text, 0700) && errno != EEXIST)
			return false;
	}
	return true;
}

/*
 * Overwrites the file in place, so that a reader can keep it open. Values never get shorter. Only
 * with `create` is a missing file created, since an exiting process may be removing its tree.
 */
static bool write_number(struct soft_path path, uint64_t value, bool create)
{
	int flags = O_WRONLY | O_CLOEXEC | (create ? O_CREAT : 0);
	int fd = !create || make_directories(path) ? open(path.text, flags, 0600) : -1;
	bool done = fd >= 0 && dprintf(fd, "%" PRIu64 "\n", value) > 0;

	if (fd >= 0)
		close(fd);
	return done;
}

/* A value of 0 creates the file. */
static bool write_counter(unsigned int nic, enum soft_hw_counter counter, uint64_t value)
{
	written[nic][counter] = value;
	return write_number(path_of(NIC_DIR "/ports/1/hw_counters/%s", nic, counter_names[counter]),
			    value, !value);
}

static bool make_link(struct soft_path target, struct soft_path link)
{
	return make_directories(target) && make_directories(link) &&
	       !symlink(target.text, link.text);
}

static bool create_nic(unsigned int nic)
{
	bool done = make_link(path_of("drivers/efa/"), path_of(PCI_DIR "/driver", nic)) &&
		    make_link(path_of(PCI_DIR, nic), path_of(NIC_DIR "/device", nic));

	for (int counter = 0; done && counter < SOFT_HW_COUNTERS; counter++)
		done = write_counter(nic, counter, 0);
	return done;
}

int soft_sysfs_create(void)
{
	bool done;

	owner_id = soft.id;
	done = write_number(path_of("class/infiniband_verbs/abi_version"), 6, true);
	for (unsigned int nic = 0; done && nic < soft_settings.nic_count; nic++)
		done = create_nic(nic);
	return done && !setenv("SYSFS_PATH", soft_path_in(owner_id, "sys").text, 1) ? 0 : errno;
}

struct soft_path soft_sysfs_nic_path(unsigned int nic)
{
	return path_of(NIC_DIR, nic);
}

void soft_sysfs_update(bool with_tx_pkts)
{
	for (unsigned int nic = 0; owner_id == soft.id && nic < soft_settings.nic_count; nic++) {
		bool is_due = with_tx_pkts;

		for (int counter = 0; counter < SOFT_HW_COUNTERS; counter++) {
			uint64_t value = soft.shm->hw_counters[nic][counter];

			if (value == written[nic][counter] || (counter == SOFT_TX_PKTS && !is_due))
				continue;
			write_counter(nic, counter, value);
			is_due = true;
		}
	}
}
