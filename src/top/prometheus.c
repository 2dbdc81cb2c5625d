/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * One series for each row of top's table. The format requires a metric's lines to be adjacent.
 */

#include "config.h"

#include "top/prometheus.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/atomic_file.h"

#define PREFIX "efa_trace_"

/* The histogram's bounds are every second power of two, in ns: from 1 us to 69 s. */
#define LIMIT_FIRST 10
#define LIMIT_LAST 36

enum prometheus_metric {
	OPERATIONS,
	BYTES,
	ERRORS,
	AGAIN_CALLS,
	AGAIN_TIME,
	PENDING,
	OLDEST,
	LATENCY,
	/* The metrics from here on have no label `kind`. */
	UNPOLLED,
	IDLE,
	STANDING,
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
	[PENDING] = { "pending_operations", "gauge",
		      "Operations that await their completion, without standing buffers." },
	[OLDEST] = { "oldest_pending_seconds", "gauge", "Age of the oldest of those." },
	[LATENCY] = { "latency_seconds", "histogram",
		      "Time from a call until its completion was read." },
	[UNPOLLED] = { "unpolled_seconds", "gauge",
		       "Time since the process read a completion queue or counter." },
	[IDLE] = { "idle_seconds", "gauge",
		   "Time since the process read a successful completion." },
	[STANDING] = { "standing_receives", "gauge",
		       "Receives that the process keeps posted as standing buffers." },
};

struct metrics_writer {
	struct buffer text;
	/* The labels of the series that is being written. */
	struct buffer labels;
};

static void put_label(struct buffer *labels, const char *name, const char *value)
{
	struct buffer plain = { 0 };

	put_printable(value, &plain);
	buffer_format(labels, "%s%s=\"", labels->len ? "," : "", name);
	for (const char *c = buffer_text(&plain); *c; c++) {
		if (*c == '\\' || *c == '"')
			buffer_char(labels, '\\');
		buffer_char(labels, *c);
	}
	buffer_char(labels, '"');
	buffer_free(&plain);
}

static void set_source_labels(struct buffer *labels, const struct trace_dir *directory,
			      const struct stats_source *source)
{
	labels->len = 0;
	put_label(labels, "trace", directory->path);
	put_label(labels, "node", source->node);
	put_label(labels, "command", source->stats.command);
	if (source->stats.rank >= 0)
		buffer_format(labels, ",rank=\"%" PRId32 "\"", source->stats.rank);
	buffer_format(labels, ",pid=\"%" PRId32 "\"", source->stats.pid);
}

static void put_seconds(struct buffer *out, uint64_t ns)
{
	buffer_format(out, "%" PRIu64 ".%09" PRIu64, ns / SECOND, ns % SECOND);
}

/* Leaves the braces open, so that the caller can add a label. */
static void start_line(struct metrics_writer *writer, enum prometheus_metric metric,
		       const char *suffix)
{
	buffer_format(&writer->text, PREFIX "%s%s{%s", metrics[metric].name, suffix,
		      buffer_text(&writer->labels));
}

static void put_count(struct metrics_writer *writer, enum prometheus_metric metric,
		      const char *suffix, uint64_t count)
{
	start_line(writer, metric, suffix);
	buffer_format(&writer->text, "} %" PRIu64 "\n", count);
}

static void put_time(struct metrics_writer *writer, enum prometheus_metric metric,
		     const char *suffix, uint64_t ns)
{
	start_line(writer, metric, suffix);
	buffer_put(&writer->text, "} ");
	put_seconds(&writer->text, ns);
	buffer_char(&writer->text, '\n');
}

static void put_histogram(struct metrics_writer *writer, const struct kind_stats *kind)
{
	unsigned int bucket = 0;
	uint64_t count = 0;

	for (unsigned int power = LIMIT_FIRST; power <= LIMIT_LAST; power += 2) {
		uint64_t limit = UINT64_C(1) << power;

		while (bucket < efa_tp_bucket_of(limit, EFA_TP_SIZE_PRECISION))
			count += kind->latency_buckets[bucket++];
		start_line(writer, LATENCY, "_bucket");
		buffer_put(&writer->text, ",le=\"");
		put_seconds(&writer->text, limit);
		buffer_format(&writer->text, "\"} %" PRIu64 "\n", count);
	}
	while (bucket < LIVE_STATS_BUCKETS)
		count += kind->latency_buckets[bucket++];
	start_line(writer, LATENCY, "_bucket");
	buffer_format(&writer->text, ",le=\"+Inf\"} %" PRIu64 "\n", count);
	put_time(writer, LATENCY, "_sum", kind->latency_sum);
	put_count(writer, LATENCY, "_count", count);
}

static void put_direction(struct metrics_writer *writer, const char *direction, uint64_t bytes)
{
	start_line(writer, BYTES, "");
	buffer_format(&writer->text, ",direction=\"%s\"} %" PRIu64 "\n", direction, bytes);
}

static void put_series(struct metrics_writer *writer, enum prometheus_metric metric,
		       const struct stats_source *source, unsigned int kind)
{
	const struct kind_stats stats = source_totals(source, kind);
	const uint64_t values[METRICS] = {
		[OPERATIONS] = stats.count,
		[BYTES] = stats.bytes,
		[ERRORS] = stats.errors,
		[AGAIN_CALLS] = stats.eagain_calls,
		[AGAIN_TIME] = stats.eagain_duration,
		[PENDING] = stats.pending,
		[OLDEST] = source_time_since(source, stats.oldest_pending_time),
	};
	size_t len = writer->labels.len;

	if (kind != ALL_KINDS)
		put_label(&writer->labels, "kind", kind_names[kind]);
	if (metric == BYTES && kind == ALL_KINDS) {
		put_direction(writer, "out", source_bytes(source, kind).out);
		put_direction(writer, "in", source_bytes(source, kind).in);
	} else if (metric == LATENCY) {
		put_histogram(writer, &stats);
	} else if (metric == AGAIN_TIME || metric == OLDEST) {
		put_time(writer, metric, "", values[metric]);
	} else {
		put_count(writer, metric, "", values[metric]);
	}
	writer->labels.len = len;
}

static void put_source_series(struct metrics_writer *writer, enum prometheus_metric metric,
			      const struct stats_source *source)
{
	const struct live_stats *stats = &source->stats;

	if (metric == UNPOLLED)
		put_time(writer, metric, "", source_time_since_poll(source));
	else if (metric == STANDING)
		put_count(writer, metric, "", stats->standing);
	else if (stats->completion_time)
		put_time(writer, metric, "", source_time_since(source, stats->completion_time));
}

static void put_metric(struct metrics_writer *writer, enum prometheus_metric metric,
		       const struct job_sample *sample, const struct trace_dir *directory)
{
	buffer_format(&writer->text, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n",
		      metrics[metric].name, metrics[metric].help, metrics[metric].name,
		      metrics[metric].type);
	for_each(source, sample->sources, sample->count) {
		set_source_labels(&writer->labels, directory, source);
		if (sample->by == ROWS_BY_NIC)
			put_label(&writer->labels, "nic", source->stats.nic);
		if (metric >= UNPOLLED) {
			put_source_series(writer, metric, source);
			continue;
		}
		for (unsigned int kind = 0; kind <= ALL_KINDS; kind++)
			if (source_has_row(source, kind, sample->by))
				put_series(writer, metric, source, kind);
	}
}

static bool fill_file(const char *temporary, void *arg, struct errmsg *errmsg)
{
	const struct buffer *text = arg;
	FILE *file = fopen(temporary, "we");
	bool written = file && fwrite(text->data, 1, text->len, file) == text->len;

	return (file && !fclose(file) && written) || errmsg_set(errmsg, "%m");
}

/* The collector reads only names that end in .prom, and so never the temporary file. */
static bool replace_file(const char *path, struct buffer *text, struct errmsg *errmsg)
{
	struct stat old;

	if (!lstat(path, &old) && !S_ISREG(old.st_mode))
		return errmsg_set(errmsg, "%.900s is no plain file, and -o replaces its file",
				  path);
	atomic_file_remove_on_signal(path);
	return atomic_file_write(path, fill_file, text, errmsg);
}

bool prometheus_write(const struct job_sample *sample, const struct trace_dir *directory,
		      const char *path, struct errmsg *errmsg)
{
	struct metrics_writer writer = { 0 };
	bool written = true;

	for (enum prometheus_metric metric = 0; metric < METRICS; metric++)
		put_metric(&writer, metric, sample, directory);
	if (path)
		written = replace_file(path, &writer.text, errmsg);
	else
		buffer_flush(&writer.text);
	buffer_free(&writer.text);
	buffer_free(&writer.labels);
	return written;
}
