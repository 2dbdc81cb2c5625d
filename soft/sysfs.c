/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Builds a small sysfs in the process's directory. */

#include "sysfs.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "home.h"

#define CARD "class/infiniband/" SOFT_CARD_NAME
#define PCI "devices/0000:%02x:00.0"

static const char *const counter_names[SOFT_COUNTERS] = {
	[SOFT_RETRANS_PKTS] = "retrans_pkts",
	[SOFT_RETRANS_TIMEOUT_EVENTS] = "retrans_timeout_events",
	[SOFT_UNRESPONSIVE_REMOTE_EVENTS] = "unresponsive_remote_events",
	[SOFT_RX_DROPS] = "rx_drops",
};

/* A forked child goes on showing its parent's tree, and leaves it alone. */
static uint64_t owner;
static uint64_t written[SOFT_MAX_CARDS][SOFT_COUNTERS];

__attribute__((format(printf, 1, 2))) static struct soft_path path_of(const char *format, ...)
{
	char name[128] = "sys/";
	size_t len = strlen(name);
	va_list args;

	va_start(args, format);
	vsnprintf(name + len, sizeof(name) - len, format, args);
	va_end(args);
	return soft_path_in(owner, name);
}

/* Makes each directory that has a slash after it. */
static bool make_directories(struct soft_path path)
{
	for (char *slash = path.text + strlen(soft_path_in(owner, "").text);
	     (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		if (mkdir(path.text, 0700) && errno != EEXIST)
			return false;
	}
	return true;
}

/* In place, so that a reader can keep the file open. Values never get shorter. */
static bool write_number(struct soft_path path, uint64_t value)
{
	int fd =
		make_directories(path) ? open(path.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
	bool done = fd >= 0 && dprintf(fd, "%" PRIu64 "\n", value) > 0;

	if (fd >= 0)
		close(fd);
	return done;
}

static bool write_counter(unsigned int card, enum soft_counter counter, uint64_t value)
{
	written[card][counter] = value;
	return write_number(path_of(CARD "/ports/1/hw_counters/%s", card, counter_names[counter]),
			    value);
}

static bool make_link(struct soft_path target, struct soft_path link)
{
	return make_directories(target) && make_directories(link) &&
	       !symlink(target.text, link.text);
}

static bool create_card(unsigned int card)
{
	bool done = make_link(path_of("drivers/efa/"), path_of(PCI "/driver", card)) &&
		    make_link(path_of(PCI, card), path_of(CARD "/device", card));

	for (int counter = 0; done && counter < SOFT_COUNTERS; counter++)
		done = write_counter(card, counter, 0);
	return done;
}

int soft_sysfs_create(void)
{
	bool done;

	owner = soft.id;
	done = write_number(path_of("class/infiniband_verbs/abi_version"), 6);
	for (unsigned int card = 0; done && card < soft_settings.cards; card++)
		done = create_card(card);
	return done && !setenv("SYSFS_PATH", soft_path_in(owner, "sys").text, 1) ? 0 : errno;
}

struct soft_path soft_sysfs_card_path(unsigned int card)
{
	return path_of(CARD, card);
}

void soft_sysfs_update(void)
{
	for (unsigned int card = 0; owner == soft.id && card < soft_settings.cards; card++) {
		for (int counter = 0; counter < SOFT_COUNTERS; counter++) {
			uint64_t value = soft.home->counters[card][counter];

			if (value != written[card][counter])
				write_counter(card, counter, value);
		}
	}
}
