/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Asks the recorders on this host, which need no help from the job, and reads what others post. */

#include "config.h"

#include "top/sample.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ipc/message.h"
#include "record/protocol/node_stats.h"
#include "record/protocol/state_file.h"

/* The recorder looks for polls ten times a second. */
#define POLL_RESOLUTION (300 * MILLISECOND)

const char *const kind_names[EFA_TP_COUNTERS_KINDS] = { "unknown", "send",   "recv",	    "read",
							"write",   "atomic", "remote_write" };

/* Another node that has not written for this long may be dead. */
#define SUSPECT (60 * SECOND)

static void add_source(struct sample *sample, struct source *source, const char *node)
{
	text_copy(source->node, node);
	source->figures.command[sizeof(source->figures.command) - 1] = '\0';
	source->figures.nic[sizeof(source->figures.nic) - 1] = '\0';
	/* The room doubles at each power of two. */
	if (!(sample->count & (sample->count - 1)))
		sample->each = memory_resize(sample->each, 2 * sample->count + 1, sizeof(*source));
	sample->each[sample->count++] = *source;
}

static void read_figures(struct sample *sample, int fd, const char *node)
{
	struct figures_header header;
	struct source source = { 0 };

	if (read(fd, &header, sizeof(header)) != sizeof(header))
		return;
	source.time = header.time;
	while (header.count-- &&
	       read(fd, &source.figures, sizeof(source.figures)) == sizeof(source.figures))
		add_source(sample, &source, node);
}

static void read_bulletin(struct sample *sample, const struct directory *directory,
			  const char *node)
{
	uint64_t now = clock_read(CLOCK_REALTIME);
	struct source source = { 0 };
	struct bulletin bulletin;
	bool posted = bulletin_read(directory, node, &bulletin);

	if ((!posted || now > bulletin.realtime + SUSPECT) && !node_is_live(directory, node))
		return;
	sample->elsewhere++;
	if (!posted)
		return;
	source.figures = bulletin.latest.sums;
	source.figures.rank = -1;
	source.time = bulletin.latest.time;
	source.processes = bulletin.processes;
	source.age = now > bulletin.realtime ? now - bulletin.realtime : 0;
	source.earlier = memory_zalloc(1, sizeof(source));
	source.earlier->figures = bulletin.before.sums;
	source.earlier->time = bulletin.before.time;
	add_source(sample, &source, node);
}

/* Root asks other users' recorders too, and reads nothing of theirs that could block. */
static bool ask(struct sample *sample, int link, const struct node *node)
{
	struct efa_tp_message message = { .type = EFA_TP_LIVE_STATS };
	struct stat file;
	int fd = -1;

	if (!efa_tp_ipc_send(link, &message, -1) ||
	    !efa_tp_ipc_receive(link, &message, &fd, EFA_TP_REPLY_TIMEOUT_MS) || fd < 0)
		return false;
	if (!fstat(fd, &file) && S_ISREG(file.st_mode))
		read_figures(sample, fd, node->name);
	close(fd);
	sample->here++;
	return true;
}

static void note_failure(struct sample *sample, const struct directory *directory, const char *name)
{
	if (errno == EREMOTE && sample->everywhere)
		read_bulletin(sample, directory, name);
	else if (errno == EREMOTE)
		sample->elsewhere++;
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

static bool visit(const struct directory *directory, const char *name, void *arg)
{
	struct sample *sample = arg;
	struct node node;
	int link;

	if (!node_read(directory, name, &node))
		return false;
	if (!node.counters) {
		sample->uncounted++;
		return false;
	}
	link = node_connect(directory, &node);
	if (link < 0 || !ask(sample, link, &node))
		note_failure(sample, directory, name);
	if (link >= 0)
		close(link);
	return false;
}

static int compare(const void *left, const void *right)
{
	const struct source *first = left, *second = right;
	const struct figures *a = &first->figures, *b = &second->figures;

	if (!first->earlier != !second->earlier)
		return first->earlier ? 1 : -1;
	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return strverscmp(first->node, second->node) ?: strverscmp(a->nic, b->nic);
}

void sample_take(struct sample *sample, const struct directory *directory, bool everywhere)
{
	*sample = (struct sample){ .everywhere = everywhere };
	state_each(directory, "live.", visit, sample);
	if (sample->count)
		qsort(sample->each, sample->count, sizeof(*sample->each), compare);
}

void sample_free(struct sample *sample)
{
	for_each(source, sample->each, sample->count)
		free(source->earlier);
	free(sample->each);
	sample->each = NULL;
	sample->count = 0;
}

const struct source *sample_find(const struct sample *sample, const struct source *source)
{
	return sample->count ?
		       bsearch(source, sample->each, sample->count, sizeof(*source), compare) :
		       NULL;
}

bool kind_is_used(const struct kind_figures *kind)
{
	return kind->count || kind->errors || kind->pending || kind->busy_calls;
}

uint64_t source_oldest(const struct source *source, unsigned int kind)
{
	const struct kind_figures *figures = &source->figures.kinds[kind];

	return figures->since && figures->since < source->time ? source->time - figures->since : 0;
}

uint64_t source_unpolled(const struct source *source)
{
	uint64_t polled = source->figures.polled;

	return polled && polled + POLL_RESOLUTION < source->time ? source->time - polled : 0;
}

void put_plain(const char *text, struct buffer *out)
{
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (*c >= ' ' && *c <= '~')
			buffer_char(out, *c);
		else
			buffer_format(out, "\\x%02x", *c);
	}
}
