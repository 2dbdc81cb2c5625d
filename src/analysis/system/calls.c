/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sorts the events of function tracing by process and thread. */

#include "config.h"

#include "analysis/system/calls.h"

#include "analysis/system/stack.h"

struct process {
	int32_t pid;
	const char *name;
	struct image image;
	/* Counts the programs that have run under this ID. */
	uint32_t program;
};

struct caller {
	struct stack stack;
	struct process *process;
	uint32_t program;
	/* Of the stream that has its latest event. */
	const struct gaps *gaps;
};

struct run {
	struct pass pass;
	struct stacks stacks;
	struct binaries binaries;
	/* By host, pid and namespace; by process and thread. */
	struct hash_table processes, by_thread;
	/* By the number of their threads. */
	struct caller **callers;
	size_t caller_count;
	bool has_warned;
};

/* The places of the fields in the rules. */
enum {
	NAMESPACE,
	ADDRESS,
	SITE,
	THREAD_NAME,
	PTHREAD
};
enum {
	BASE = ADDRESS,
	SIZE,
	PATH,
	IS_PIC
};
enum {
	BUILD_ID = SIZE,
	PROCESS_NAME = ADDRESS
};

static int32_t id_of(struct ctf_value value)
{
	return value.kind != VALUE_NONE && value.integer <= INT32_MAX ? (int32_t)value.integer : -1;
}

static struct process *process_of(struct pass *pass)
{
	struct hash_table *processes = &pass_owner(pass, struct run)->processes;
	int32_t pid = id_of(ctf_origin_pid(pass->event, &pass->binding->origin));
	uint64_t key = (uint64_t)pass->binding->host << 32 | (uint32_t)pid;
	uint64_t namespace = pass_number(pass, NAMESPACE);
	struct process *process = hash_table_get(processes, key, namespace);

	if (!process) {
		process = arena_new(&pass->arena, struct process);
		*process = (struct process){ .pid = pid, .name = "" };
		hash_table_put(processes, key, namespace, process);
	}
	return process;
}

static struct caller *add_caller(struct run *run, struct process *process, int32_t tid)
{
	struct calls *calls = run->stacks.calls;
	struct thread *thread = arena_new(&calls->arena, struct thread);
	struct caller *caller = arena_new(&run->pass.arena, struct caller);

	*thread = (struct thread){ .number = calls->thread_count,
				   .trace_class = run->pass.event->file->trace_class,
				   .pid = process->pid,
				   .tid = tid,
				   .vtid = tid,
				   .name = process->name };
	*caller = (struct caller){ { &run->stacks, thread, .latest = run->pass.now },
				   process,
				   process->program,
				   run->pass.gaps };
	*arena_push(&calls->arena, calls->threads, calls->thread_count) = thread;
	*arena_push(&run->pass.arena, run->callers, run->caller_count) = caller;
	return caller;
}

/* Without a thread's ID, its name is the best that is left. */
static uint64_t stand_in(struct run *run)
{
	struct pass *pass = &run->pass;

	if (pass_has(pass, PTHREAD))
		return pass_number(pass, PTHREAD);
	if (!run->has_warned)
		pass->reading->trace->warn(
			"",
			"the calls have no thread IDs, so those of several threads may be mixed up: record after `lttng add-context -u -t vpid -t vtid`");
	run->has_warned = true;
	return (uintptr_t)pass_text(pass, THREAD_NAME, NULL);
}

/* The event either leaves the function at `address`, or is a call from `site`. */
static struct caller *caller_of(struct run *run, uint64_t address, uint64_t site)
{
	struct pass *pass = &run->pass;
	struct process *process = process_of(pass);
	int32_t tid = id_of(ctf_origin_value(pass->event, pass->binding->origin.tid));
	uint64_t key = tid >= 0 ? (uint64_t)tid : stand_in(run);
	struct caller *caller = hash_table_get(&run->by_thread, (uintptr_t)process, key);
	struct thread *thread;

	if (!caller || caller->program != process->program) {
		caller = add_caller(run, process, tid);
		hash_table_put(&run->by_thread, (uintptr_t)process, key, caller);
	}
	thread = caller->stack.thread;
	thread->name = pass_text(pass, THREAD_NAME, *thread->name ? thread->name : process->name);
	if (pass_sure_until(pass, caller->gaps, caller->stack.latest) < pass->now ||
	    (pass_may_hide(pass, caller->stack.latest) &&
	     !stack_expects(&caller->stack, address, site)))
		stack_abandon(&caller->stack);
	caller->gaps = pass->gaps;
	return caller;
}

static void on_entry(struct pass *pass)
{
	struct run *run = pass_owner(pass, struct run);
	uint64_t address = pass_number(pass, ADDRESS), site = pass_number(pass, SITE);
	struct caller *caller = caller_of(run, 0, site);

	stack_enter(&caller->stack, address,
		    image_code(&caller->process->image, &run->binaries, address), site);
	caller->stack.latest = pass->now;
}

static void on_return(struct pass *pass)
{
	uint64_t address = pass_number(pass, ADDRESS);
	struct caller *caller = caller_of(pass_owner(pass, struct run), address, 0);

	stack_leave(&caller->stack, address);
	caller->stack.latest = pass->now;
}

static void on_load(struct pass *pass)
{
	image_load(&process_of(pass)->image,
		   &(struct mapping){ .base = pass_number(pass, BASE),
				      .size = pass_number(pass, SIZE),
				      .path = pass_text(pass, PATH, ""),
				      .is_movable = !pass_has(pass, IS_PIC) ||
						    pass_number(pass, IS_PIC) });
}

static void on_unload(struct pass *pass)
{
	image_unload(&process_of(pass)->image, pass_number(pass, BASE));
}

static void on_build_id(struct pass *pass)
{
	uint64_t elements[BUILD_ID_MAX];
	uint8_t bytes[BUILD_ID_MAX];
	size_t count = pass_array(pass, BUILD_ID, elements, BUILD_ID_MAX);
	struct build_id id;

	for (size_t i = 0; i < count; i++)
		bytes[i] = elements[i];
	id = build_id_of(bytes, count);
	image_identify(&process_of(pass)->image, pass_number(pass, BASE), &id);
}

static void on_name(struct pass *pass)
{
	process_of(pass)->name = pass_text(pass, PROCESS_NAME, "");
}

/* Without pids, the dumps of all processes have to add up. */
static void on_dump_start(struct pass *pass)
{
	struct process *process = process_of(pass);

	if (process->pid >= 0)
		image_begin_dump(&process->image);
}

static void on_dump_end(struct pass *pass)
{
	struct process *process = process_of(pass);

	process->program += image_end_dump(&process->image);
}

/* clang-format off */
#define CONTEXT (FIELD_CONTEXT | FIELD_OPTIONAL)
#define PROCESS { "pid_ns", CONTEXT }
#define THREAD { "procname", CONTEXT | FIELD_TEXT }, { "pthread_id", CONTEXT }
#define RULE(names_, handler, ...) { .names = names_, .handle = handler, .fields = { PROCESS, __VA_ARGS__ } }
#define ENTRY RULE("lttng_ust_cyg_profile:func_entry lttng_ust_cyg_profile_fast:func_entry", on_entry, \
		   NEED("addr"), MAYBE("call_site"), THREAD)

/* lttng_ust_dl:dlclose is not here: it also comes while others still hold the library. */
static const struct rule rules[] = {
	ENTRY,
	RULE("lttng_ust_cyg_profile:func_exit lttng_ust_cyg_profile_fast:func_exit", on_return,
	     MAYBE("addr"), MAYBE("call_site"), THREAD),
	RULE("lttng_ust_statedump:bin_info lttng_ust_lib:load lttng_ust_dl:dlopen lttng_ust_dl:dlmopen",
	     on_load, NEED("baddr"), NEED("memsz"), { "path", FIELD_TEXT }, MAYBE("is_pic")),
	RULE("lttng_ust_lib:unload", on_unload, NEED("baddr")),
	RULE("lttng_ust_statedump:build_id lttng_ust_lib:build_id lttng_ust_dl:build_id", on_build_id,
	     NEED("baddr"), { "build_id", FIELD_ARRAY }),
	RULE("lttng_ust_statedump:procname", on_name, { "procname", FIELD_TEXT }),
	RULE("lttng_ust_statedump:start", on_dump_start, ),
	RULE("lttng_ust_statedump:end", on_dump_end, ),
	{ 0 },
}, entries[] = { ENTRY, { 0 } };
/* clang-format on */

bool calls_are_in(const struct ctf_trace *trace)
{
	return rules_apply_to(entries, trace);
}

static void finish(struct run *run, struct caller *caller)
{
	const struct caller *first = hash_table_get(&run->by_thread, (uintptr_t)caller->process,
						    (uint64_t)caller->process->pid);

	if (first && first != caller && first->program == caller->program)
		caller->stack.thread->parent = first->stack.thread;
	stack_abandon(&caller->stack);
}

static void free_process(void *process)
{
	image_free(&((struct process *)process)->image);
}

void calls_run(struct calls *calls, struct ctf_reading *reading,
	       void (*take)(void *arg, const struct call *call), void *arg)
{
	struct run run = {
		.stacks = { .calls = calls, .pass = &run.pass, .take = take, .arg = arg },
		.binaries = { .calls = calls, .trace = reading->trace }
	};

	pass_open(&run.pass, reading, &calls->arena);
	pass_add_rules(&run.pass, rules);
	pass_run(&run.pass);
	for_each(caller, run.callers, run.caller_count)
		finish(&run, *caller);
	hash_table_free(&run.by_thread, NULL);
	hash_table_free(&run.processes, free_process);
	hash_table_free(&run.stacks.paths, NULL);
	binaries_free(&run.binaries);
	pass_close(&run.pass);
}

void calls_free(struct calls *calls)
{
	arena_free(&calls->arena);
	*calls = (struct calls){ 0 };
}
