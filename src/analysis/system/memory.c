/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Handles the kmem_* events, of slab objects and of pages. */

#include "config.h"

#include "analysis/system/memory.h"

#include <stdlib.h>

#include "analysis/system/tasks.h"

/* The trace does not record the page size, so this is assumed. */
#define PAGE_BYTES 4096
/* A larger allocation can come only from a damaged trace. */
#define ORDER_MAX 24
#define BYTES_MAX ((uint64_t)PAGE_BYTES << ORDER_MAX)

/* The indexes of the fields in the rules below. */
enum {
	ADDRESS = CPU_ID + 1,
	BYTES,
	ORDER,
	TID,
	FIELD_COUNT,
};

struct allocation {
	const struct thread *thread;
	int64_t bytes;
};

static void emit_change(struct kernel_state *kernel, const struct thread *thread, int64_t bytes)
{
	const struct pass *pass = &kernel->pass;
	int64_t time = pass_align(pass, pass->trace_class, pass->now);

	if (pass_in_range(pass, time, time))
		kernel->sink->memory(kernel->arg, &(struct memory_change){
							  thread, pass->trace_class, time, bytes });
}

static void release(struct kernel_state *kernel, struct allocation *allocation)
{
	if (allocation)
		emit_change(kernel, allocation->thread, -allocation->bytes);
	free(allocation);
}

/*
 * Returns NULL if the thread is not known, or if an interrupt made the allocation. This avoids
 * cpu_of_event(), which changes the CPU, so that thread states do not depend on whether memory is
 * analysed.
 */
static const struct thread *allocating_thread(struct kernel_state *kernel,
					      const struct event *event)
{
	const struct pass *pass = &kernel->pass;
	const struct cpu *cpu = hash_table_get(&kernel->cpus, pass->class->host,
					       (uint32_t)field_signed(event, CPU_ID));
	bool is_complete =
		cpu && gaps_complete_until(cpu->gaps, cpu->last_event, pass->now) == pass->now;
	const struct task *task = is_complete && cpu->is_current_known ?
					  cpu->current :
					  task_get(kernel, field_pid(event, TID));

	return task && !(is_complete && cpu->interrupt_depth) ? task->thread : NULL;
}

/* If the address is still allocated, its release was lost, and is emitted now. */
static void allocate(struct kernel_state *kernel, const struct event *event, uint64_t bytes)
{
	uint64_t address = field_signed(event, ADDRESS);
	struct allocation *allocation;

	if (!address || !bytes || bytes > BYTES_MAX)
		return;
	allocation = memory_resize(NULL, 1, sizeof(*allocation));
	*allocation = (struct allocation){ allocating_thread(kernel, event), bytes };
	release(kernel, hash_table_put(&kernel->allocations, kernel->pass.class->host, address,
				       allocation));
	emit_change(kernel, allocation->thread, allocation->bytes);
}

static void on_object_alloc(void *state, const struct event *event)
{
	allocate(state, event, field_signed(event, BYTES));
}

static void on_page_alloc(void *state, const struct event *event)
{
	uint64_t order = field_signed(event, ORDER);

	if (order <= ORDER_MAX)
		allocate(state, event, (uint64_t)PAGE_BYTES << order);
}

static void on_free(void *state, const struct event *event)
{
	struct kernel_state *kernel = state;

	release(kernel, hash_table_remove(&kernel->allocations, kernel->pass.class->host,
					  field_signed(event, ADDRESS)));
}

static const struct field_spec object_alloc_fields[FIELD_COUNT] = {
	CPU_ID_FIELD,
	[ADDRESS] = REQUIRED("ptr"),
	[BYTES] = REQUIRED("bytes_alloc"),
	[TID] = { "tid", FIELD_CONTEXT },
};

static const struct field_spec object_free_fields[FIELD_COUNT] = {
	CPU_ID_FIELD,
	[ADDRESS] = REQUIRED("ptr"),
};

static const struct field_spec page_alloc_fields[FIELD_COUNT] = {
	CPU_ID_FIELD,
	[ADDRESS] = REQUIRED("page"),
	[ORDER] = REQUIRED("order"),
	[TID] = { "tid", FIELD_CONTEXT },
};

static const struct field_spec page_free_fields[FIELD_COUNT] = {
	CPU_ID_FIELD,
	[ADDRESS] = REQUIRED("page"),
};

/* The indexes of the rules. */
enum {
	OBJECT_ALLOC,
	OBJECT_FREE,
	PAGE_ALLOC,
	PAGE_FREE,
};

static const struct event_rule rules[] = {
	[OBJECT_ALLOC] = { "kmem_kmalloc kmem_kmalloc_node kmem_cache_alloc kmem_cache_alloc_node",
			   on_object_alloc, .fields = FIELD_LIST(object_alloc_fields) },
	[OBJECT_FREE] = { "kmem_kfree kmem_cache_free", on_free,
			  .fields = FIELD_LIST(object_free_fields) },
	[PAGE_ALLOC] = { "kmem_mm_page_alloc mm_page_alloc", on_page_alloc,
			 .fields = FIELD_LIST(page_alloc_fields) },
	[PAGE_FREE] = { "kmem_mm_page_free mm_page_free", on_free,
			.fields = FIELD_LIST(page_free_fields) },
	{ 0 },
};

const struct event_source memory_source = { .rules = rules };

void memory_add_source(struct pass *pass)
{
	const struct ctf_trace *trace = pass->reading->trace;
	const struct class_binding **bindings = pass->binder.bindings;
	bool *has_objects;

	pass_add_source(pass, &memory_source);
	has_objects = arena_alloc(&pass->arena, names_count(&pass->hosts) * sizeof(bool));
	for (size_t i = 0; i < trace->event_class_count; i++)
		if (bindings[i] && bindings[i]->rule == &rules[OBJECT_ALLOC])
			has_objects[pass->classes[i].host] = true;
	for (size_t i = 0; i < trace->event_class_count; i++)
		if (bindings[i] && has_objects[pass->classes[i].host] &&
		    (bindings[i]->rule == &rules[PAGE_ALLOC] ||
		     bindings[i]->rule == &rules[PAGE_FREE]))
			binder_unbind(&pass->binder, trace->event_classes[i]);
}
