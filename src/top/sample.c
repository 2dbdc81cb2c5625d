/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Queries the recorders on this host, which need no help from the job's processes. For other nodes,
 * reads their node_stats files.
 */

#include "config.h"

#include "top/sample.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ipc/message.h"
#include "model/counters/samples.h"
#include "record/protocol/node_stats.h"
#include "record/protocol/state_file.h"

/* The recorder checks for reads of a CQ ten times a second, so a shorter gap means nothing. */
#define POLL_RESOLUTION (300 * MILLISECOND)

#define SOFTWARE_PREFIX "efa_soft_"

const char *const kind_names[EFA_TP_COUNTERS_KINDS] = { "unknown", "send",   "recv",	    "read",
							"write",   "atomic", "remote_write" };

/* A remote node that has not written its statistics for this long may be dead. */
#define STALE_AGE (60 * SECOND)

static void add_source(struct job_sample *sample, struct stats_source *source, const char *node)
{
	text_copy(source->node, node);
	source->stats.command[sizeof(source->stats.command) - 1] = '\0';
	source->stats.nic[sizeof(source->stats.nic) - 1] = '\0';
	sample->is_software |=
		!strncmp(source->stats.nic, SOFTWARE_PREFIX, strlen(SOFTWARE_PREFIX));
	/* The array doubles whenever the count reaches a power of two. */
	if (!(sample->count & (sample->count - 1)))
		sample->sources =
			memory_resize(sample->sources, 2 * sample->count + 1, sizeof(*source));
	sample->sources[sample->count++] = *source;
}

static void read_live_stats(struct job_sample *sample, int fd, const char *node)
{
	struct live_stats_header header;
	struct stats_source source = { 0 };

	if (read(fd, &header, sizeof(header)) != sizeof(header))
		return;
	source.time = header.time;
	while (header.count-- &&
	       read(fd, &source.stats, sizeof(source.stats)) == sizeof(source.stats))
		add_source(sample, &source, node);
}

static void read_node_stats(struct job_sample *sample, const struct trace_dir *directory,
			    const char *node)
{
	uint64_t now = clock_read(CLOCK_REALTIME);
	struct stats_source source = { 0 };
	struct node_stats node_stats;
	bool has_stats = node_stats_read(directory, node, &node_stats);

	if ((!has_stats || now > node_stats.realtime + STALE_AGE) && !node_is_live(directory, node))
		return;
	sample->remote_recorders++;
	if (!has_stats)
		return;
	source.stats = node_stats.latest.totals;
	source.stats.rank = -1;
	source.time = node_stats.latest.time;
	source.process_count = node_stats.process_count;
	source.age = now > node_stats.realtime ? now - node_stats.realtime : 0;
	source.previous = memory_zalloc(1, sizeof(source));
	source.previous->stats = node_stats.previous.totals;
	source.previous->time = node_stats.previous.time;
	add_source(sample, &source, node);
}

/* Root also queries other users' recorders, so only a regular file, which cannot block, is read. */
static bool query_recorder(struct job_sample *sample, int socket_fd, const struct node_info *node)
{
	struct efa_tp_message message = { .type = EFA_TP_LIVE_STATS };
	struct stat file;
	int fd = -1;

	if (!efa_tp_ipc_send(socket_fd, &message, -1) ||
	    !efa_tp_ipc_receive(socket_fd, &message, &fd, EFA_TP_REPLY_TIMEOUT_MS) || fd < 0)
		return false;
	if (!fstat(fd, &file) && S_ISREG(file.st_mode))
		read_live_stats(sample, fd, node->name);
	close(fd);
	sample->local_recorders++;
	return true;
}

static void handle_query_failure(struct job_sample *sample, const struct trace_dir *directory,
				 const char *name)
{
	if (errno == EREMOTE && sample->reads_remote)
		read_node_stats(sample, directory, name);
	else if (errno == EREMOTE)
		sample->remote_recorders++;
	else if (errno == EACCES)
		errmsg_set(&sample->errmsg,
			   "the job is another user's: run top as that user, or as root");
	else if (errno == ETIMEDOUT || errno == EAGAIN)
		errmsg_set(&sample->errmsg, "the job's recorder does not answer");
	else if (errno == ENOENT && node_is_live(directory, name))
		errmsg_set(&sample->errmsg,
			   "the job is in another network namespace, and its directory cannot "
			   "hold a socket: run top in that namespace");
}

static bool sample_node(const struct trace_dir *directory, const char *name, void *arg)
{
	struct job_sample *sample = arg;
	struct node_info node;
	int socket_fd;

	if (!node_read(directory, name, &node))
		return false;
	if (!node.has_counters) {
		sample->recorders_without_counters++;
		return false;
	}
	socket_fd = node_connect(directory, &node);
	if (socket_fd < 0 || !query_recorder(sample, socket_fd, &node))
		handle_query_failure(sample, directory, name);
	if (socket_fd >= 0)
		close(socket_fd);
	return false;
}

static int compare(const void *left, const void *right)
{
	const struct stats_source *first = left, *second = right;
	const struct live_stats *a = &first->stats, *b = &second->stats;

	if (!first->previous != !second->previous)
		return first->previous ? 1 : -1;
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return strverscmp(first->node, second->node) ?: strverscmp(a->nic, b->nic);
}

/* The NICs of a process are adjacent, since the sources are sorted. */
static void merge_nics(struct job_sample *sample)
{
	struct stats_source *last = NULL;
	size_t count = 0;

	for_each(source, sample->sources, sample->count) {
		*source->stats.nic = '\0';
		if (last && !source->previous && !compare(last, source)) {
			live_stats_merge(&last->stats, &source->stats);
			continue;
		}
		last = &sample->sources[count++];
		if (last != source)
			*last = *source;
	}
	sample->count = count;
}

void sample_take(struct job_sample *sample, const struct trace_dir *directory, bool reads_remote,
		 enum top_rows by)
{
	*sample = (struct job_sample){ .reads_remote = reads_remote, .by = by };
	state_file_each(directory, "live.", sample_node, sample);
	if (sample->count)
		qsort(sample->sources, sample->count, sizeof(*sample->sources), compare);
	if (by != ROWS_BY_NIC)
		merge_nics(sample);
}

void sample_free(struct job_sample *sample)
{
	for_each(source, sample->sources, sample->count)
		free(source->previous);
	free(sample->sources);
	sample->sources = NULL;
	sample->count = 0;
}

const struct stats_source *sample_find(const struct job_sample *sample,
				       const struct stats_source *source)
{
	return sample->count ?
		       bsearch(source, sample->sources, sample->count, sizeof(*source), compare) :
		       NULL;
}

struct kind_stats source_totals(const struct stats_source *source, unsigned int kind)
{
	struct kind_stats sum = { 0 };

	if (kind != ALL_KINDS)
		return source->stats.kinds[kind];
	for (unsigned int each = 0; each < EFA_TP_COUNTERS_KINDS; each++) {
		struct kind_stats part = source->stats.kinds[each];

		if (each == OP_RECV) {
			part.latency_sum = 0;
			memset(part.latency_buckets, 0, sizeof(part.latency_buckets));
		}
		kind_stats_merge(&sum, &part);
	}
	return sum;
}

bool source_has_row(const struct stats_source *source, unsigned int kind, enum top_rows by)
{
	const struct kind_stats *stats;

	if (by == ROWS_BY_RANK || kind == ALL_KINDS)
		return by == ROWS_BY_RANK && kind == ALL_KINDS;
	stats = &source->stats.kinds[kind];
	return stats->count || stats->errors || stats->pending || stats->eagain_calls ||
	       source_standing(source, kind);
}

uint64_t source_standing(const struct stats_source *source, unsigned int kind)
{
	return kind == OP_RECV || kind == ALL_KINDS ? source->stats.standing : 0;
}

struct directed_bytes source_bytes(const struct stats_source *source, unsigned int kind)
{
	struct directed_bytes bytes = { 0 };

	for (unsigned int each = 0; each < EFA_TP_COUNTERS_KINDS; each++) {
		uint64_t *sum =
			counted_is_arrival(each) || each == OP_READ ? &bytes.in : &bytes.out;

		if (kind == ALL_KINDS || kind == each)
			*sum += source->stats.kinds[each].bytes;
	}
	return bytes;
}

uint64_t source_time_since(const struct stats_source *source, uint64_t time)
{
	return time && time < source->time ? source->time - time : 0;
}

uint64_t source_time_since_poll(const struct stats_source *source)
{
	uint64_t polled = source->stats.poll_time;

	return polled && polled + POLL_RESOLUTION < source->time ? source->time - polled : 0;
}

void put_printable(const char *text, struct buffer *out)
{
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (*c >= ' ' && *c <= '~')
			buffer_char(out, *c);
		else
			buffer_format(out, "\\x%02x", *c);
	}
}
