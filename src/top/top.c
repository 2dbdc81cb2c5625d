/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the job, and takes samples until it ends. */

#include "config.h"

#include "top/top.h"

#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "record/client/output_dir.h"
#include "top/prometheus.h"

static bool has_job(const struct job_sample *sample)
{
	return sample->local_recorders || (sample->reads_remote && sample->remote_recorders);
}

static int report_no_job(const struct job_sample *sample, const struct trace_dir *directory)
{
	if (*sample->errmsg.text)
		warnx("%s", sample->errmsg.text);
	else if (sample->recorders_without_counters)
		warnx("the job in %s keeps no counters: record it with --level counters",
		      directory->display_path);
	else if (sample->remote_recorders)
		warnx("the job in %s does not run on this node, and each of its nodes writes its own metrics",
		      directory->display_path);
	else
		warnx("the job in %s has ended", directory->display_path);
	return EXIT_FAILURE;
}

/*
 * Waits for an interval, and replaces `sample`. Prints the rates, unless the format is Prometheus.
 */
static void take_next_sample(struct job_sample *sample, const struct trace_dir *directory,
			     const struct top_options *options)
{
	struct job_sample before = *sample;
	uint64_t start = clock_now();
	struct rates rates;

	clock_sleep(options->interval);
	sample_take(sample, directory, before.reads_remote, options->by);
	if (has_job(sample) && options->format != FORMAT_PROMETHEUS) {
		rates_compute(&rates, &before, sample, clock_now() - start, options->sort_key);
		screen_show(&rates, sample, directory, options->format);
		rates_free(&rates);
	}
	sample_free(&before);
}

static int watch(struct job_sample *sample, const struct trace_dir *directory,
		 const struct top_options *options)
{
	bool totals = options->format == FORMAT_PROMETHEUS;
	struct errmsg errmsg;

	for (unsigned int done = 0; !options->count || done < options->count; done++) {
		if (done || !totals)
			take_next_sample(sample, directory, options);
		if (!has_job(sample)) {
			/* Otherwise the collector would serve the last values for ever. */
			if (options->output)
				unlink(options->output);
			report_no_job(sample, directory);
			return done && !*sample->errmsg.text ? EXIT_SUCCESS : EXIT_FAILURE;
		}
		if (totals && !prometheus_write(sample, directory, options->output, &errmsg)) {
			warnx("%s", errmsg.text);
			return EXIT_FAILURE;
		}
	}
	return EXIT_SUCCESS;
}

int top_run(const struct top_options *options)
{
	struct errmsg errmsg;
	struct trace_dir directory;
	struct job_sample sample;
	int status;

	if (!output_dir_find_live(&directory, options->directory, "--level counters", &errmsg)) {
		warnx("%s", errmsg.text);
		return EXIT_FAILURE;
	}
	sample_take(&sample, &directory, options->format != FORMAT_PROMETHEUS, options->by);
	status = has_job(&sample) ? watch(&sample, &directory, options) :
				    report_no_job(&sample, &directory);
	sample_free(&sample);
	return status;
}
