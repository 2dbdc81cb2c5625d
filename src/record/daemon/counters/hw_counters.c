/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads ports/1/hw_counters in sysfs. */

#include "config.h"

#include "record/daemon/counters/hw_counters.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "launch/nics.h"
#include "record/daemon/recording/fd_limit.h"

/* An older driver lacks some of these. A missing counter gets no event, rather than a 0. */
static const char *const counter_names[] = {
	"retrans_pkts",
	"retrans_timeout_events",
	"unresponsive_remote_events",
	"impaired_remote_conn_events",
	"rx_drops",
};

#define COUNTER_COUNT COUNT_OF(counter_names)

struct sysfs_counter {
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
	struct sysfs_counter values[COUNTER_COUNT];
};

static int open_counter(const struct nic_hw_counters *nic, size_t i)
{
	char *path = text_format("%s/ports/1/hw_counters/%s", nic->message.text, counter_names[i]);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	free(path);
	return fd;
}

static bool read_counter(const struct nic_hw_counters *nic, size_t i, uint64_t *value)
{
	int open_fd = nic->values[i].fd, fd = open_fd >= 0 ? open_fd : open_counter(nic, i);
	char text[32] = "", *end;

	if (fd < 0)
		return false;
	(void)!pread(fd, text, sizeof(text) - 1, 0);
	if (open_fd < 0)
		close(fd);
	*value = strtoull(text, &end, 10);
	return end != text;
}

static void sample_nic(const struct recorder_emitter *emitter, struct nic_hw_counters *nic,
		       bool all)
{
	for (size_t i = 0; i < COUNTER_COUNT; i++) {
		struct sysfs_counter *counter = &nic->values[i];
		uint64_t value;

		if (!read_counter(nic, i, &value) ||
		    (counter->is_sampled && value == counter->last && !all))
			continue;
		if (!counter->is_sampled)
			counter->first = value;
		counter->is_sampled = true;
		counter->last = value;
		emitter->record_counter(&nic->message, counter_names[i], value, counter->first);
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
	for (size_t i = 0; i < COUNTER_COUNT; i++) {
		int fd = open_counter(nic, i);

		nic->values[i].fd = fd_limit_can_spare(fd) ? fd : -1;
		if (fd != nic->values[i].fd)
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
	open_counters(nic);
	sample_nic(hw_counters->emitter, nic, true);
	update_node_nic_count(hw_counters, *message);
}

static void release_nic(const struct recorder_emitter *emitter, struct nic_hw_counters *nic)
{
	sample_nic(emitter, nic, true);
	nic->last_user = 0;
	for_each(counter, nic->values, COUNTER_COUNT) {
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
	for (size_t i = 0; i < COUNTER_COUNT; i++)
		if (nic->values[i].is_sampled)
			emitter->record_counter(&nic->message, counter_names[i],
						nic->values[i].last, nic->values[i].first);
}

/* Returns whether to keep the NIC. A NIC that is gone is kept only if a counter has risen. */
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
	for_each(counter, nic->values, COUNTER_COUNT)
		has_counted |= counter->last != counter->first;
	return has_counted;
}

void hw_counters_sample(struct hw_counters *hw_counters, bool all)
{
	size_t kept = 0;

	if (all && hw_counters->nics_in_node)
		hw_counters->emitter->record_cards(hw_counters->nics_in_node);
	for_each(nic, hw_counters->nics, hw_counters->nic_count)
		if (sample_or_forget(hw_counters->emitter, nic, all))
			hw_counters->nics[kept++] = *nic;
	hw_counters->nic_count = kept;
}
