/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Asks the job's recorders, which read the processes' memory and need no help from them. */

#include "config.h"

#include "top/sample.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "link/message.h"
#include "record/state.h"

/* The recorder looks for polls ten times a second. */
#define POLL_RESOLUTION (300 * MILLISECOND)

const char *const kind_names[EFA_TP_TALLY_KINDS] = { "unknown", "send",	  "recv",	 "read",
						     "write",	"atomic", "remote_write" };

static void read_figures(struct sample *sample, int fd, const char *node)
{
	struct figures_header header;
	struct source source = { 0 };
	struct figures *figures = &source.figures;

	if (read(fd, &header, sizeof(header)) != sizeof(header))
		return;
	source.time = header.time;
	text_copy(source.node, node);
	while (header.count-- && read(fd, figures, sizeof(*figures)) == sizeof(*figures)) {
		figures->command[sizeof(figures->command) - 1] = '\0';
		figures->nic[sizeof(figures->nic) - 1] = '\0';
		/* The room doubles at each power of two. */
		if (!(sample->count & (sample->count - 1)))
			sample->each =
				memory_resize(sample->each, 2 * sample->count + 1, sizeof(source));
		sample->each[sample->count++] = source;
	}
}

static void ask(struct sample *sample, const struct node *node)
{
	struct efa_tp_message message = { .type = EFA_TP_FIGURES };
	int fd = -1;

	if (efa_tp_link_call(node->socket, &message, true, &fd) && fd >= 0) {
		read_figures(sample, fd, node->name);
		close(fd);
		sample->here++;
	} else if (errno == EACCES) {
		problem_set(&sample->problem, "the job is another user's: run top as that user");
	} else if (errno == ETIMEDOUT) {
		problem_set(&sample->problem, "the job's recorder does not answer");
	}
}

static bool visit(const struct folder *folder, const char *name, void *arg)
{
	struct sample *sample = arg;
	struct node node;

	if (!node_read(folder, name, &node))
		return false;
	if (!node_is_here(&node))
		sample->elsewhere++;
	else if (!node.counters)
		sample->uncounted++;
	else
		ask(sample, &node);
	return false;
}

static int compare(const void *left, const void *right)
{
	const struct source *first = left, *second = right;
	const struct figures *a = &first->figures, *b = &second->figures;

	return (a->rank > b->rank) - (a->rank < b->rank)     ?:
		       (a->pid > b->pid) - (a->pid < b->pid) ?:
		       strverscmp(a->nic, b->nic)	     ?:
							       strcmp(first->node, second->node);
}

void sample_take(struct sample *sample, const struct folder *folder)
{
	*sample = (struct sample){ 0 };
	state_each(folder, "live.", visit, sample);
	if (sample->count)
		qsort(sample->each, sample->count, sizeof(*sample->each), compare);
}

void sample_free(struct sample *sample)
{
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
