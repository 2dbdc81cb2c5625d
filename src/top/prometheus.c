/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* One series for each process, NIC and kind. The format has all lines of a metric together. */

#include "config.h"

#include "top/prometheus.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/atomic_file.h"

#define PREFIX "efa_trace_"

/* The histogram's limits are every second power of two, in ns: from 1 us to 69 s. */
#define LIMIT_FIRST 10
#define LIMIT_LAST 36

enum metric {
	OPERATIONS,
	BYTES,
	ERRORS,
	AGAIN_CALLS,
	AGAIN_TIME,
	PENDING,
	OLDEST,
	LATENCY,
	UNPOLLED,
	METRICS
};

static const struct {
	const char *name, *type, *help;
} metrics[METRICS] = {
	[OPERATIONS] = { "operations_total", "counter",
			 "Operations that libfabric accepted; of receives, messages that came." },
	[BYTES] = { "bytes_total", "counter", "Bytes of those operations." },
	[ERRORS] = { "errors_total", "counter", "Error completions and failed calls." },
	[AGAIN_CALLS] = { "again_calls_total", "counter", "Calls refused with FI_EAGAIN." },
	[AGAIN_TIME] = { "again_seconds_total", "counter", "Time spent repeating those calls." },
	[PENDING] = { "pending_operations", "gauge", "Operations that await their completion." },
	[OLDEST] = { "oldest_pending_seconds", "gauge", "Age of the oldest of those." },
	[LATENCY] = { "latency_seconds", "histogram",
		      "Time from a call until its completion was read." },
	[UNPOLLED] = { "unpolled_seconds", "gauge",
		       "Time since the process read a completion queue or counter." },
};

struct page {
	struct buffer text;
	/* Of the series that is being written. */
	struct buffer labels;
};

static void put_label(struct buffer *labels, const char *name, const char *value)
{
	struct buffer plain = { 0 };

	put_plain(value, &plain);
	buffer_format(labels, "%s%s=\"", labels->len ? "," : "", name);
	for (const char *c = buffer_text(&plain); *c; c++) {
		if (*c == '\\' || *c == '"')
			buffer_char(labels, '\\');
		buffer_char(labels, *c);
	}
	buffer_char(labels, '"');
	buffer_free(&plain);
}

static void name_source(struct buffer *labels, const struct directory *directory,
			const struct source *source)
{
	labels->len = 0;
	put_label(labels, "trace", directory->path);
	put_label(labels, "node", source->node);
	put_label(labels, "command", source->figures.command);
	if (source->figures.rank >= 0)
		buffer_format(labels, ",rank=\"%" PRId32 "\"", source->figures.rank);
	buffer_format(labels, ",pid=\"%" PRId32 "\"", source->figures.pid);
	put_label(labels, "nic", source->figures.nic);
}

static void put_seconds(struct buffer *out, uint64_t ns)
{
	buffer_format(out, "%" PRIu64 ".%09" PRIu64, ns / SECOND, ns % SECOND);
}

/* Leaves the braces open. */
static void start_line(struct page *page, enum metric metric, const char *suffix)
{
	buffer_format(&page->text, PREFIX "%s%s{%s", metrics[metric].name, suffix,
		      buffer_text(&page->labels));
}

static void put_count(struct page *page, enum metric metric, const char *suffix, uint64_t count)
{
	start_line(page, metric, suffix);
	buffer_format(&page->text, "} %" PRIu64 "\n", count);
}

static void put_time(struct page *page, enum metric metric, const char *suffix, uint64_t ns)
{
	start_line(page, metric, suffix);
	buffer_put(&page->text, "} ");
	put_seconds(&page->text, ns);
	buffer_char(&page->text, '\n');
}

static void put_histogram(struct page *page, const struct kind_figures *kind)
{
	unsigned int bucket = 0;
	uint64_t count = 0;

	for (unsigned int power = LIMIT_FIRST; power <= LIMIT_LAST; power += 2) {
		uint64_t limit = UINT64_C(1) << power;

		while (bucket < efa_tp_bucket_of(limit, EFA_TP_SIZE_PRECISION))
			count += kind->buckets[bucket++];
		start_line(page, LATENCY, "_bucket");
		buffer_put(&page->text, ",le=\"");
		put_seconds(&page->text, limit);
		buffer_format(&page->text, "\"} %" PRIu64 "\n", count);
	}
	while (bucket < FIGURES_BUCKETS)
		count += kind->buckets[bucket++];
	start_line(page, LATENCY, "_bucket");
	buffer_format(&page->text, ",le=\"+Inf\"} %" PRIu64 "\n", count);
	put_time(page, LATENCY, "_sum", kind->sum);
	put_count(page, LATENCY, "_count", count);
}

static void put_series(struct page *page, enum metric metric, const struct source *source,
		       unsigned int kind)
{
	const struct kind_figures *figures = &source->figures.kinds[kind];
	const uint64_t values[METRICS] = {
		[OPERATIONS] = figures->count,
		[BYTES] = figures->bytes,
		[ERRORS] = figures->errors,
		[AGAIN_CALLS] = figures->busy_calls,
		[AGAIN_TIME] = figures->busy_duration,
		[PENDING] = figures->pending,
		[OLDEST] = source_oldest(source, kind),
	};
	size_t len = page->labels.len;

	put_label(&page->labels, "kind", kind_names[kind]);
	if (metric == LATENCY)
		put_histogram(page, figures);
	else if (metric == AGAIN_TIME || metric == OLDEST)
		put_time(page, metric, "", values[metric]);
	else
		put_count(page, metric, "", values[metric]);
	page->labels.len = len;
}

static void put_metric(struct page *page, enum metric metric, const struct sample *sample,
		       const struct directory *directory)
{
	buffer_format(&page->text, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n",
		      metrics[metric].name, metrics[metric].help, metrics[metric].name,
		      metrics[metric].type);
	for_each(source, sample->each, sample->count) {
		name_source(&page->labels, directory, source);
		if (metric == UNPOLLED) {
			put_time(page, metric, "", source_unpolled(source));
			continue;
		}
		for (unsigned int kind = 0; kind < EFA_TP_COUNTERS_KINDS; kind++)
			if (kind_is_used(&source->figures.kinds[kind]))
				put_series(page, metric, source, kind);
	}
}

static bool fill_file(const char *draft, void *arg, struct errmsg *errmsg)
{
	const struct buffer *text = arg;
	FILE *file = fopen(draft, "we");
	bool written = file && fwrite(text->data, 1, text->len, file) == text->len;

	return (file && !fclose(file) && written) || errmsg_set(errmsg, "%m");
}

/* The collector reads only names that end in .prom, and so never the draft. */
static bool replace_file(const char *path, struct buffer *text, struct errmsg *errmsg)
{
	struct stat old;

	if (!lstat(path, &old) && !S_ISREG(old.st_mode))
		return errmsg_set(errmsg, "%.900s is no plain file, and -o replaces its file",
				  path);
	atomic_file_remove_on_signal(path);
	return atomic_file_write(path, fill_file, text, errmsg);
}

bool prometheus_write(const struct sample *sample, const struct directory *directory,
		      const char *path, struct errmsg *errmsg)
{
	struct page page = { 0 };
	bool written = true;

	for (enum metric metric = 0; metric < METRICS; metric++)
		put_metric(&page, metric, sample, directory);
	if (path)
		written = replace_file(path, &page.text, errmsg);
	else
		buffer_flush(&page.text);
	buffer_free(&page.text);
	buffer_free(&page.labels);
	return written;
}
