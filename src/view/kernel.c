/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The page gets the threads, CPUs and disks, and what each of them did over time. */

#include "config.h"

#include "view/kernel.h"

#include <stdlib.h>

#include "analysis/system/kernel.h"
#include "view/largest.h"

/* The page lists at most this many threads, chosen by `weight`. */
#define THREADS_MAX 20000

/* The totals of one thread within the page's time. */
struct thread_usage {
	/* Mainly `ran`. Among threads that never ran, those with memory come first. */
	int64_t weight;
	/* The time on a CPU, and the time preempted. */
	int64_t ran, preempted;
	/* Bytes of kernel memory. */
	uint64_t allocated, freed;
};

struct kernel_section {
	struct page *page;
	struct detail_table *states, *interrupts;
	/* By CPU: the time that it ran a thread, and the time that it served interrupts. */
	struct series busy, serving;
	/* By thread: its time on a CPU. */
	struct series running;
	/* By thread number plus 1, or 0 for an unknown thread: the change in allocated bytes. */
	struct series memory;
	/* By disk: bytes. */
	struct series read, written;
	/* By thread number. */
	struct thread_usage *threads;
	size_t thread_count;
	/* From the first thread state to the last. With a job's trace, the page may be longer. */
	struct span watched;
	struct detail_row row;
	struct arena arena;
};

static struct thread_usage *usage_at(struct kernel_section *section, size_t thread)
{
	while (section->thread_count <= thread)
		(void)arena_push(&section->arena, section->threads, section->thread_count);
	return &section->threads[thread];
}

static bool thread_owns_endpoint(const struct page *page, const struct thread *thread,
				 const struct endpoint *endpoint)
{
	const struct process *process = process_of(endpoint);

	return page->clocks[thread->trace_class->index].host == process->host &&
	       (thread->pid == process->pid || thread->vtid == process->pid);
}

/* Whether the thread's process sent or received one of the slowest messages during that time. */
static bool delays_slowest(const struct page *page, const struct thread *thread, int64_t begin,
			   int64_t end)
{
	for_each(message, page->slowest.each, page->slowest.count)
		if (begin < page_time(page, message->recv_end) &&
		    end > page_time(page, message->send_begin) &&
		    (thread_owns_endpoint(page, thread, message->src) ||
		     thread_owns_endpoint(page, thread, message->dst)))
			return true;
	return false;
}

/* Makes aligned times relative to the page's start. Returns whether the page shows them. */
static bool to_page_time(const struct page *page, const struct ctf_trace_class *trace_class,
			 int64_t *begin, int64_t *end)
{
	*end = page_time(page, *end);
	*begin = *begin == CTF_NO_TIME ? *end : page_time(page, *begin);
	return page_overlaps(page, *begin, *end) && !page->is_left_out[trace_class->index];
}

static void on_thread_state(void *arg, const struct thread_state *state)
{
	struct kernel_section *section = arg;
	const struct thread *thread = state->thread;
	bool lacks_cpu = state->activity == THREAD_PREEMPTED || state->activity == THREAD_READY;
	int64_t begin = state->begin, end = state->end, share;
	struct thread_usage *usage = usage_at(section, thread->number);
	unsigned int tier;

	if (!to_page_time(section->page, thread->trace_class, &begin, &end))
		return;
	share = page_time_within(section->page, begin, end);
	section->watched.begin = MIN(section->watched.begin, MAX(begin, 0));
	section->watched.end = MAX(section->watched.end, MIN(end, section->page->span));
	usage->weight = MAX(usage->weight, 1);
	usage->preempted =
		MIN(usage->preempted + (state->activity == THREAD_PREEMPTED ? share : 0), TIME_MAX);
	if (is_on_cpu(state->activity)) {
		usage->ran = MIN(usage->ran + share, TIME_MAX);
		series_spread(&section->running, thread->number, begin, end, (double)(end - begin));
		if (state->cpu)
			series_spread(&section->busy, state->cpu->number, begin, end,
				      (double)(end - begin));
	}
	tier = lacks_cpu && delays_slowest(section->page, thread, begin, end) ?
		       TIER_CHOSEN :
		       detail_table_tier(section->states, begin, end);
	if (!detail_table_wants(section->states, tier))
		return;
	CELLS(detail_row_begin(&section->row), value_signed(begin), value_signed(end - begin),
	      value_unsigned(thread->number), value_unsigned(state->activity),
	      value_of_number(state->cpu ? (int64_t)state->cpu->number : -1),
	      value_of_number(state->preempted_by ? (int64_t)state->preempted_by->number : -1),
	      value_of_label(state->syscall));
	detail_table_add(section->states, tier, &section->row);
}

static void on_interrupt(void *arg, const struct interrupt *interrupt)
{
	struct kernel_section *section = arg;
	int64_t begin = interrupt->begin, end = interrupt->end;
	unsigned int tier;

	if (!to_page_time(section->page, interrupt->cpu->trace_class, &begin, &end))
		return;
	series_spread(&section->serving, interrupt->cpu->number, begin, end, (double)(end - begin));
	tier = detail_table_tier(section->interrupts, begin, end);
	if (!detail_table_wants(section->interrupts, tier))
		return;
	CELLS(detail_row_begin(&section->row), value_signed(begin), value_signed(end - begin),
	      value_unsigned(interrupt->cpu->number), value_signed(interrupt->is_soft),
	      value_signed(interrupt->irq), value_of_label(interrupt->name));
	detail_table_add(section->interrupts, tier, &section->row);
}

static void on_memory_change(void *arg, const struct memory_change *change)
{
	struct kernel_section *section = arg;
	int64_t time = change->time, end = time;
	struct thread_usage *usage;

	if (!to_page_time(section->page, change->trace_class, &time, &end))
		return;
	series_add(&section->memory, change->thread ? change->thread->number + 1 : 0, time,
		   (double)change->bytes);
	if (!change->thread)
		return;
	usage = usage_at(section, change->thread->number);
	usage->weight = MAX(usage->weight, 2);
	usage->allocated += MAX(change->bytes, 0);
	usage->freed -= MIN(change->bytes, 0);
}

static void on_disk_request(void *arg, const struct disk_request *request)
{
	struct kernel_section *section = arg;
	int64_t begin = request->begin, end = request->end;

	if (to_page_time(section->page, request->disk->trace_class, &begin, &end))
		series_spread(request->is_write ? &section->written : &section->read,
			      request->disk->number, begin, end, (double)request->bytes);
}

static void put_threads(struct kernel_section *section, const struct kernel *kernel,
			struct json *out)
{
	bool *is_kept;

	usage_at(section, kernel->thread_count);
	for_each(usage, section->threads, kernel->thread_count)
		usage->weight += usage->ran;
	is_kept = mark_largest(&section->threads->weight, sizeof(struct thread_usage),
			       kernel->thread_count, THREADS_MAX);
	page_table_begin(out, "threads",
			 "number host pid tid vtid name parent ran preempted allocated freed");
	for (size_t i = 0; i < kernel->thread_count; i++) {
		const struct thread *thread = kernel->threads[i];
		const struct thread_usage *usage = &section->threads[i];

		if (is_kept[i] && !section->page->is_left_out[thread->trace_class->index])
			ROW(out, value_unsigned(i), value_of_host(thread->trace_class),
			    value_of_number(thread->pid), value_of_number(thread->tid),
			    value_of_number(thread->vtid), value_of_label(thread->name),
			    value_of_number(thread->parent ? (int64_t)thread->parent->number : -1),
			    value_signed(usage->ran), value_signed(usage->preempted),
			    value_unsigned(usage->allocated), value_unsigned(usage->freed));
	}
	page_table_end(out);
	free(is_kept);
}

static void put_devices(const struct page *page, struct device *const *devices, size_t count,
			const char *key, struct json *out)
{
	page_table_begin(out, key, "number host id name");
	for_each(device, devices, count)
		if (!page->is_left_out[(*device)->trace_class->index])
			ROW(out, value_unsigned((*device)->number),
			    value_of_host((*device)->trace_class), value_unsigned((*device)->id),
			    value_of_label((*device)->name));
	page_table_end(out);
}

void kernel_put(struct page *page)
{
	static const struct kernel_sink sink = { on_thread_state, on_interrupt, on_memory_change,
						 on_disk_request };
	struct series none = series_over(page->span);
	struct kernel_section section = {
		page,
		.states = page_add_detail_table(
			page, "states", "time duration thread activity cpu successor syscall"),
		page_add_detail_table(page, "interrupts", "time duration cpu isSoft irq name"),
		none,
		none,
		none,
		none,
		none,
		none,
		.watched.begin = page->span,
	};
	struct json *out = &page->data;
	struct kernel kernel = { 0 };

	section.states->keeps_long = true;
	kernel_run(&kernel, &page->reading, page->clocks, &sink, &section);
	json_key(out, "kernel");
	json_begin_object(out);
	json_key(out, "watched");
	ROW(out, value_signed(section.watched.begin), value_signed(section.watched.end));
	put_threads(&section, &kernel, out);
	put_devices(page, kernel.cpus, kernel.cpu_count, "cpus", out);
	put_devices(page, kernel.disks, kernel.disk_count, "disks", out);
	series_put(&section.busy, "busy", out);
	series_put(&section.serving, "serving", out);
	series_put(&section.running, "running", out);
	series_put(&section.memory, "memory", out);
	series_put(&section.read, "read", out);
	series_put(&section.written, "written", out);
	json_end_object(out);
	kernel_free(&kernel);
	buffer_free(&section.row.text);
	arena_free(&section.arena);
}
