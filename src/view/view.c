/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Has each section add its data, and writes the data between the page's head and tail. */

#include "config.h"

#include "view/view.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/system/calls.h"
#include "analysis/system/kernel.h"
#include "base/atomic_file.h"
#include "base/compare.h"
#include "output/format/escape.h"
#include "view/events.h"
#include "view/functions.h"
#include "view/kernel.h"
#include "view/overview.h"
#include "view/page_data.h"
#include "view/timebase.h"
#include "view/traffic.h"

/* The HTML before and after the data. embed.awk generates both from the directory `page`. */
extern const char page_head[], page_tail[];

static void put_frame(struct page *page)
{
	const struct view *view = page->view;
	struct focus_times *focus = &page->focus;
	char *zero = text_format("%" PRId64, view->zero);
	struct json *out = &page->data;

	focus->span = page->span;
	focus->each[focus->count++] = 0;
	focus->each[focus->count++] = page->span;
	qsort(focus->each, focus->count, sizeof(int64_t), by_int64);

	json_member(out, "version", value_of_text(PACKAGE_VERSION));
	json_member(out, "directory", value_of_text(view->directory));
	json_member(out, "directoryWord", value_of_text(page->directory_word));
	json_member(out, "ranks", value_of_text(view->ranks));
	json_member(out, "isPart", value_signed(ctf_reading_is_ranged(view->reading)));
	json_member(out, "zero", value_of_text(zero));
	json_member(out, "offset", value_signed(page->begin - time_clamp(view->zero)));
	json_member(out, "span", value_signed(page->span));
	json_member(out, "maxSize", value_unsigned(view->max_size));
	json_key(out, "moments");
	json_begin_array(out);
	for_each(time, focus->each, focus->count)
		CELLS(out, value_signed(*time));
	json_end_array(out);
	free(zero);
}

static void put_detail(struct page *page)
{
	struct view *view = page->view;
	/* A comma follows the data, and each table of detail also has a few keys. */
	size_t taken = strlen(page_head) + strlen(page_tail) + page->text.len + 1 + 4096;

	detail_tables_fit(page->details, page->detail_count,
			  MAX(view->max_size - MIN(view->max_size, taken), DETAIL_BYTES_MIN));
	view->is_whole = true;
	json_key(&page->data, "detail");
	json_begin_object(&page->data);
	for_each(detail, page->details, page->detail_count) {
		view->is_whole &= !(*detail)->dropped;
		detail_table_put(*detail, &page->data);
	}
	json_end_object(&page->data);
}

static bool write_file(const char *path, void *arg, struct errmsg *errmsg)
{
	struct page *page = arg;
	FILE *file = fopen(path, "w");
	bool has_failed;

	if (!file)
		return errmsg_set(errmsg, "%s", strerror(errno));
	fputs(page_head, file);
	fwrite(page->text.data, 1, page->text.len, file);
	fputs(page_tail, file);
	page->view->size = ftell(file);
	has_failed = ferror(file);
	return (!fclose(file) && !has_failed) || errmsg_set(errmsg, "%s", strerror(errno));
}

static void put_data(struct page *page)
{
	const struct ctf_trace *trace = page->view->reading->trace;

	json_begin_object(&page->data);
	if (page->model)
		overview_examine(page);
	put_frame(page);
	if (page->model)
		traffic_put(page);
	if (calls_are_in_trace(trace))
		functions_put(page);
	if (kernel_is_in_trace(trace))
		kernel_put(page);
	events_put(page);
	json_member(&page->data, "warnings", value_unsigned(trace->warnings));
	put_detail(page);
	json_end_object(&page->data);
}

/*
 * The clocks are fitted to the whole trace, so that a time is the same on every page of it. They
 * are fitted to the page's range only if no steady drift fits the whole.
 */
static bool open_model(struct view *view, struct model *model)
{
	struct span range = view_widen(view);
	struct errmsg no_job;
	bool is_open = model_open(model, view->reading, &no_job);

	view_narrow(view, range);
	if (!is_open || model->clocks.causality_error_ns <= 0 ||
	    !ctf_reading_is_ranged(view->reading))
		return is_open;
	model_close(model);
	return model_open(model, view->reading, &no_job);
}

bool view_write(struct view *view, const char *path, struct errmsg *errmsg)
{
	struct page page = { view, .directory_word = escape_directory(view->directory),
			     .data = page_json(&page.text) };
	struct model model;
	bool done;

	page.model = open_model(view, &model) ? &model : NULL;
	view->is_software = page.model && model.job.is_software;
	if (view->has_rank && !(page.model && model.job.ranks_seen))
		done = errmsg_set(errmsg,
				  "--ranks needs a trace of a job with ranks, and this has none");
	else
		done = timebase_find(&page, errmsg);
	if (done) {
		put_data(&page);
		done = atomic_file_write(path, write_file, &page, errmsg);
	}
	diagnosis_free(&page.diagnosis);
	free(page.slowest.each);
	if (page.model)
		model_close(&model);
	free(page.clocks);
	hash_table_free(&page.left_out, NULL);
	buffer_free(&page.text);
	arena_free(&page.arena);
	free(page.directory_word);
	return done;
}
