/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Finds the job, and takes samples until it ends. */

#include "config.h"

#include "top/top.h"

#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "record/client/output_dir.h"
#include "top/prometheus.h"

static bool has_job(const struct sample *sample)
{
	return sample->here || (sample->everywhere && sample->elsewhere);
}

static int explain_absence(const struct sample *sample, const struct directory *directory)
{
	if (*sample->errmsg.text)
		warnx("%s", sample->errmsg.text);
	else if (sample->uncounted)
		warnx("the job in %s keeps no counters: record it with --level counters",
		      directory->shown);
	else if (sample->elsewhere)
		warnx("the job in %s does not run on this node, and each of its nodes writes its own metrics",
		      directory->shown);
	else
		warnx("the job in %s has ended", directory->shown);
	return EXIT_FAILURE;
}

/* Rates need two samples, and totals one. Leaves the latest in `sample`. */
static void advance(struct sample *sample, const struct directory *directory,
		    const struct top_options *options)
{
	struct sample before = *sample;
	uint64_t start = clock_now();
	struct rates rates;

	clock_sleep(options->interval);
	sample_take(sample, directory, before.everywhere);
	if (has_job(sample) && options->format != FORMAT_PROMETHEUS) {
		rates_make(&rates, &before, sample, clock_now() - start, options->order);
		screen_show(&rates, sample, directory, options->format);
		rates_free(&rates);
	}
	sample_free(&before);
}

static int watch(struct sample *sample, const struct directory *directory,
		 const struct top_options *options)
{
	bool totals = options->format == FORMAT_PROMETHEUS;
	struct errmsg errmsg;

	for (unsigned int done = 0; !options->count || done < options->count; done++) {
		if (done || !totals)
			advance(sample, directory, options);
		if (!has_job(sample)) {
			/* Otherwise the collector would serve the last figures for ever. */
			if (options->output)
				unlink(options->output);
			explain_absence(sample, directory);
			return done && !*sample->errmsg.text ? EXIT_SUCCESS : EXIT_FAILURE;
		}
		if (totals && !prometheus_write(sample, directory, options->output, &errmsg)) {
			warnx("%s", errmsg.text);
			return EXIT_FAILURE;
		}
	}
	return EXIT_SUCCESS;
}

int top(const struct top_options *options)
{
	struct errmsg errmsg;
	struct directory directory;
	struct sample sample;
	int status;

	if (!directory_find_live(&directory, options->directory, "--level counters", &errmsg)) {
		warnx("%s", errmsg.text);
		return EXIT_FAILURE;
	}
	sample_take(&sample, &directory, options->format != FORMAT_PROMETHEUS);
	status = has_job(&sample) ? watch(&sample, &directory, options) :
				    explain_absence(&sample, &directory);
	sample_free(&sample);
	return status;
}
