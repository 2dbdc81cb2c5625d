/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads ports/1/hw_counters in sysfs. */

#include "config.h"

#include "record/daemon/counters/hw_counters.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch/nics.h"
#include "record/daemon/recording/fd_limit.h"

#define COUNTERS_DIRECTORY "%s/ports/1/hw_counters"

struct sysfs_counter {
	/* The name of its file. Which counters there are depends on the driver and the NIC. */
	char *name;
	/* It rises with all traffic, and not only with faults. */
	bool counts_traffic;
	/*
	 * The sysfs file, or -1. It is kept open since the software device removes its files when
	 * its process exits.
	 */
	int fd;
	bool is_sampled;
	/* The value at the first sample. */
	uint64_t first;
	/* The value at the latest sample. */
	uint64_t last;
};

struct nic_hw_counters {
	/* The EFA_TP_NIC that announced the NIC. Its `text` is the directory in sysfs. */
	struct efa_tp_message message;
	/* The latest process to open the NIC, or 0 once that process has ended. */
	pid_t last_user;
	/* Sorted by name. */
	struct sysfs_counter *counters;
	size_t counter_count;
};

/* `lifespan` is the time for which the kernel caches the counters. */
static int is_counter_file(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && strcmp(entry->d_name, "lifespan") != 0;
}

static bool is_traffic_counter(const char *name)
{
	return !fnmatch("@(*_bytes|*_wrs|[rt]x_pkts)", name, FNM_EXTMATCH);
}

static void list_counters(struct nic_hw_counters *nic)
{
	char *path = text_format(COUNTERS_DIRECTORY, nic->message.text);
	struct dirent **entries = NULL;
	int count = scandir(path, &entries, is_counter_file, alphasort);

	nic->counter_count = count > 0 ? count : 0;
	nic->counters = memory_zalloc(nic->counter_count, sizeof(*nic->counters));
	for (int i = 0; i < count; i++) {
		nic->counters[i].name = text_format("%s", entries[i]->d_name);
		nic->counters[i].counts_traffic = is_traffic_counter(entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	free(path);
}

static void free_counters(struct nic_hw_counters *nic)
{
	for_each(counter, nic->counters, nic->counter_count)
		free(counter->name);
	free(nic->counters);
}

static int open_counter(const struct nic_hw_counters *nic, const struct sysfs_counter *counter)
{
	char *path = text_format(COUNTERS_DIRECTORY "/%s", nic->message.text, counter->name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	free(path);
	return fd;
}

static bool read_counter(const struct nic_hw_counters *nic, const struct sysfs_counter *counter,
			 uint64_t *value)
{
	int fd = counter->fd >= 0 ? counter->fd : open_counter(nic, counter);
	char text[32] = "", *end;

	if (fd < 0)
		return false;
	(void)!pread(fd, text, sizeof(text) - 1, 0);
	if (counter->fd < 0)
		close(fd);
	*value = strtoull(text, &end, 10);
	return end != text;
}

/*
 * A dozen counters of traffic on each of 32 NICs would add over 100 MB an hour to the trace. So of
 * those only tx_pkts, which the doctor compares with retrans_pkts, is sampled while the job runs.
 */
static bool is_sampled_periodically(const struct sysfs_counter *counter)
{
	return !counter->counts_traffic || !strcmp(counter->name, "tx_pkts");
}

static void sample_nic(const struct recorder_emitter *emitter, struct nic_hw_counters *nic,
		       bool all)
{
	for_each(counter, nic->counters, nic->counter_count) {
		uint64_t value;

		if (!all && !is_sampled_periodically(counter))
			continue;
		if (!read_counter(nic, counter, &value) ||
		    (counter->is_sampled && value == counter->last && !all))
			continue;
		if (!counter->is_sampled)
			counter->first = value;
		counter->is_sampled = true;
		counter->last = value;
		emitter->record_counter(&nic->message, counter->name, value, counter->first);
	}
}

/* Processes announce only the NICs that they use, so this count is what reveals idle ones. */
static void update_node_nic_count(struct hw_counters *hw_counters, struct efa_tp_message message)
{
	unsigned int count = efa_nic_count_in(dirname(message.text));

	if (count > hw_counters->nics_in_node) {
		hw_counters->nics_in_node = count;
		hw_counters->emitter->record_cards(count);
	}
}

static struct nic_hw_counters *find_nic(const struct hw_counters *hw_counters,
					const struct efa_tp_message *message)
{
	for_each(nic, hw_counters->nics, hw_counters->nic_count)
		if (!strcmp(nic->message.text, message->text))
			return nic;
	return NULL;
}

static void open_counters(struct nic_hw_counters *nic)
{
	for_each(counter, nic->counters, nic->counter_count) {
		int fd = open_counter(nic, counter);

		counter->fd = fd_limit_can_spare(fd) ? fd : -1;
		if (fd != counter->fd)
			close(fd);
	}
}

void hw_counters_add_nic(struct hw_counters *hw_counters, const struct efa_tp_message *message,
			 pid_t user)
{
	struct nic_hw_counters *nic = find_nic(hw_counters, message);

	if (nic) {
		if (!nic->last_user)
			open_counters(nic);
		nic->last_user = user;
		return;
	}
	hw_counters->nics =
		memory_resize(hw_counters->nics, hw_counters->nic_count + 1, sizeof(*nic));
	nic = &hw_counters->nics[hw_counters->nic_count++];
	*nic = (struct nic_hw_counters){ .message = *message, .last_user = user };
	list_counters(nic);
	open_counters(nic);
	sample_nic(hw_counters->emitter, nic, true);
	update_node_nic_count(hw_counters, *message);
}

static void release_nic(const struct recorder_emitter *emitter, struct nic_hw_counters *nic)
{
	sample_nic(emitter, nic, true);
	nic->last_user = 0;
	for_each(counter, nic->counters, nic->counter_count) {
		if (counter->fd >= 0)
			close(counter->fd);
		counter->fd = -1;
	}
}

void hw_counters_release(struct hw_counters *hw_counters, pid_t user)
{
	for_each(nic, hw_counters->nics, hw_counters->nic_count)
		if (nic->last_user == user)
			release_nic(hw_counters->emitter, nic);
}

/* A snapshot still needs the last values of a software device that is gone. */
static void emit_last_values(const struct recorder_emitter *emitter,
			     const struct nic_hw_counters *nic)
{
	for_each(counter, nic->counters, nic->counter_count)
		if (counter->is_sampled)
			emitter->record_counter(&nic->message, counter->name, counter->last,
						counter->first);
}

/* Returns whether to keep the NIC. A NIC that is gone is kept only if it has counted a fault. */
static bool sample_or_forget(const struct recorder_emitter *emitter, struct nic_hw_counters *nic,
			     bool all)
{
	bool has_counted = false;

	if (nic->last_user || !access(nic->message.text, F_OK)) {
		sample_nic(emitter, nic, all);
		return true;
	}
	if (all)
		emit_last_values(emitter, nic);
	for_each(counter, nic->counters, nic->counter_count)
		has_counted |= !counter->counts_traffic && counter->last != counter->first;
	return has_counted;
}

void hw_counters_sample(struct hw_counters *hw_counters, bool all)
{
	size_t kept = 0;

	if (all && hw_counters->nics_in_node)
		hw_counters->emitter->record_cards(hw_counters->nics_in_node);
	for_each(nic, hw_counters->nics, hw_counters->nic_count) {
		if (sample_or_forget(hw_counters->emitter, nic, all))
			hw_counters->nics[kept++] = *nic;
		else
			free_counters(nic);
	}
	hw_counters->nic_count = kept;
}
