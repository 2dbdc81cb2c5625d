/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The kernel's memory, charged to the thread that allocated it until it is freed. */

#include "config.h"

#include "analysis/system/memory.h"

#include <stdlib.h>

#include "analysis/system/tasks.h"

/* A trace does not tell the size of a page. */
#define PAGE_BYTES 4096
/* Anything larger is damage. */
#define ORDER_MAX 24
#define BYTES_MAX ((uint64_t)PAGE_BYTES << ORDER_MAX)

/* The places of the fields in the rules. */
enum {
	ADDRESS = 1,
	SIZE,
	TID
};

struct allocation {
	const struct thread *thread;
	int64_t bytes;
};

static void emit_change(struct kernel_state *kernel, const struct thread *thread, int64_t bytes)
{
	const struct pass *pass = &kernel->pass;

	if (pass_in_range(pass, pass->now, pass->now))
		kernel->sink->memory(kernel->arg, &(struct memory_change){
							  thread, pass->event->file->trace_class,
							  pass->now, bytes });
}

static void release(struct kernel_state *kernel, struct allocation *allocation)
{
	if (allocation)
		emit_change(kernel, allocation->thread, -allocation->bytes);
	free(allocation);
}

/*
 * What an interrupt allocates is not the doing of the thread that it came upon. This changes no
 * CPU, so that the threads' states are the same whether or not memory is asked for.
 */
static const struct thread *allocating_thread(struct kernel_state *kernel)
{
	const struct pass *pass = &kernel->pass;
	const struct cpu *cpu = hash_table_get(&kernel->cpus, pass->binding->host,
					       (uint32_t)pass_number(pass, CPU_FIELD));
	bool is_complete =
		cpu && gaps_complete_until(cpu->gaps, cpu->last_event, pass->now) == pass->now;
	const struct task *task = is_complete && cpu->is_current_known ?
					  cpu->current :
					  task_get(kernel, pass_id(pass, TID));

	return task && !(is_complete && cpu->interrupt_depth) ? task->thread : NULL;
}

/* An address that is given out again has been freed, even if the trace does not say so. */
static void allocate(struct pass *pass, uint64_t bytes)
{
	struct kernel_state *kernel = kernel_of(pass);
	uint64_t address = pass_number(pass, ADDRESS);
	struct allocation *allocation;

	if (!address || !bytes || bytes > BYTES_MAX)
		return;
	allocation = memory_resize(NULL, 1, sizeof(*allocation));
	*allocation = (struct allocation){ allocating_thread(kernel), bytes };
	release(kernel,
		hash_table_put(&kernel->allocations, pass->binding->host, address, allocation));
	emit_change(kernel, allocation->thread, allocation->bytes);
}

static void on_object(struct pass *pass)
{
	allocate(pass, pass_number(pass, SIZE));
}

static void on_pages(struct pass *pass)
{
	if (pass_number(pass, SIZE) <= ORDER_MAX)
		allocate(pass, (uint64_t)PAGE_BYTES << pass_number(pass, SIZE));
}

static void on_free(struct pass *pass)
{
	struct kernel_state *kernel = kernel_of(pass);

	release(kernel, hash_table_remove(&kernel->allocations, pass->binding->host,
					  pass_number(pass, ADDRESS)));
}

/* clang-format off */
#define THREAD { "tid", FIELD_CONTEXT | FIELD_OPTIONAL }

const struct rule object_rules[] = {
	KERNEL_RULE("kmem_kmalloc kmem_kmalloc_node kmem_cache_alloc kmem_cache_alloc_node", on_object,
		    NEED("ptr"), NEED("bytes_alloc"), THREAD),
	KERNEL_RULE("kmem_kfree kmem_cache_free", on_free, NEED("ptr")),
	{ 0 },
}, page_rules[] = {
	KERNEL_RULE("kmem_mm_page_alloc mm_page_alloc", on_pages, NEED("page"), NEED("order"), THREAD),
	KERNEL_RULE("kmem_mm_page_free mm_page_free", on_free, NEED("page")),
	{ 0 },
};
/* clang-format on */

void memory_choose_rules(struct kernel_state *kernel)
{
	struct pass *pass = &kernel->pass;
	size_t count = pass->reading->trace->event_class_count;
	bool *has_objects;

	pass_add_rules(pass, object_rules);
	pass_add_rules(pass, page_rules);
	has_objects = arena_alloc(&pass->arena, names_count(&pass->hosts) * sizeof(bool));
	for_each(binding, pass->bindings, count)
		if (binding->rule == &object_rules[0])
			has_objects[binding->host] = true;
	for_each(binding, pass->bindings, count)
		if ((binding->rule == &page_rules[0] || binding->rule == &page_rules[1]) &&
		    has_objects[binding->host])
			binding->rule = NULL;
}
