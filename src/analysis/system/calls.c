/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Sorts the events of function tracing by process and thread. */

#include "config.h"

#include "analysis/system/calls.h"

#include "analysis/system/address_space.h"
#include "analysis/system/stack.h"

struct ust_process {
	int32_t pid;
	const char *name;
	struct address_space space;
	/* Counts the programs that have run under this ID. */
	uint32_t exec_count;
};

struct ust_thread {
	struct stack stack;
	struct ust_process *process;
	uint32_t exec_count;
	/* Of the stream that has its latest event. */
	const struct gaps *gaps;
};

struct calls_state {
	struct pass pass;
	struct stack_context stacks;
	struct binaries binaries;
	/* By host, pid and namespace; by process and thread. */
	struct hash_table processes, threads_by_id;
	/* By the number of their threads. */
	struct ust_thread **threads;
	size_t thread_count;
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

static struct ust_process *get_process(struct pass *pass)
{
	struct hash_table *processes = &pass_owner(pass, struct calls_state)->processes;
	int32_t pid = id_of(ctf_origin_pid(pass->event, &pass->binding->origin));
	uint64_t key = (uint64_t)pass->binding->host << 32 | (uint32_t)pid;
	uint64_t namespace = pass_number(pass, NAMESPACE);
	struct ust_process *process = hash_table_get(processes, key, namespace);

	if (!process) {
		process = arena_new(&pass->arena, struct ust_process);
		*process = (struct ust_process){ .pid = pid, .name = "" };
		hash_table_put(processes, key, namespace, process);
	}
	return process;
}

static struct ust_thread *add_thread(struct calls_state *state, struct ust_process *process,
				     int32_t tid)
{
	struct calls *calls = state->stacks.calls;
	struct thread *thread = arena_new(&calls->arena, struct thread);
	struct ust_thread *ust_thread = arena_new(&state->pass.arena, struct ust_thread);

	*thread = (struct thread){ .number = calls->thread_count,
				   .trace_class = state->pass.event->file->trace_class,
				   .pid = process->pid,
				   .tid = tid,
				   .vtid = tid,
				   .name = process->name };
	*ust_thread =
		(struct ust_thread){ { &state->stacks, thread, .last_event = state->pass.now },
				     process,
				     process->exec_count,
				     state->pass.gaps };
	*arena_push(&calls->arena, calls->threads, calls->thread_count) = thread;
	*arena_push(&state->pass.arena, state->threads, state->thread_count) = ust_thread;
	return ust_thread;
}

/* Without a thread's ID, its name is the best that is left. */
static uint64_t substitute_thread_key(struct calls_state *state)
{
	struct pass *pass = &state->pass;

	if (pass_has(pass, PTHREAD))
		return pass_number(pass, PTHREAD);
	if (!state->has_warned)
		pass->reading->trace->warn(
			"",
			"the calls have no thread IDs, so those of several threads may be mixed up: record after `lttng add-context -u -t vpid -t vtid`");
	state->has_warned = true;
	return (uintptr_t)pass_text(pass, THREAD_NAME, NULL);
}

/* The event either leaves the function at `address`, or is a call from `site`. */
static struct ust_thread *get_thread(struct calls_state *state, uint64_t address,
				     uint64_t call_site)
{
	struct pass *pass = &state->pass;
	struct ust_process *process = get_process(pass);
	int32_t tid = id_of(ctf_origin_value(pass->event, pass->binding->origin.tid));
	uint64_t key = tid >= 0 ? (uint64_t)tid : substitute_thread_key(state);
	struct ust_thread *ust_thread =
		hash_table_get(&state->threads_by_id, (uintptr_t)process, key);
	struct thread *thread;

	if (!ust_thread || ust_thread->exec_count != process->exec_count) {
		ust_thread = add_thread(state, process, tid);
		hash_table_put(&state->threads_by_id, (uintptr_t)process, key, ust_thread);
	}
	thread = ust_thread->stack.thread;
	thread->name = pass_text(pass, THREAD_NAME, *thread->name ? thread->name : process->name);
	if (pass_complete_until(pass, ust_thread->gaps, ust_thread->stack.last_event) < pass->now ||
	    (pass_may_have_missed(pass, ust_thread->stack.last_event) &&
	     !stack_expects(&ust_thread->stack, address, call_site)))
		stack_unwind_all(&ust_thread->stack);
	ust_thread->gaps = pass->gaps;
	return ust_thread;
}

static void on_func_entry(struct pass *pass)
{
	struct calls_state *state = pass_owner(pass, struct calls_state);
	uint64_t address = pass_number(pass, ADDRESS), call_site = pass_number(pass, SITE);
	struct ust_thread *ust_thread = get_thread(state, 0, call_site);

	stack_enter(&ust_thread->stack, address,
		    address_space_code_at(&ust_thread->process->space, &state->binaries, address),
		    call_site);
	ust_thread->stack.last_event = pass->now;
}

static void on_func_exit(struct pass *pass)
{
	uint64_t address = pass_number(pass, ADDRESS);
	struct ust_thread *ust_thread =
		get_thread(pass_owner(pass, struct calls_state), address, 0);

	stack_leave(&ust_thread->stack, address);
	ust_thread->stack.last_event = pass->now;
}

static void on_load(struct pass *pass)
{
	address_space_load(&get_process(pass)->space,
			   &(struct mapping){ .base = pass_number(pass, BASE),
					      .size = pass_number(pass, SIZE),
					      .path = pass_text(pass, PATH, ""),
					      .is_pic = !pass_has(pass, IS_PIC) ||
							pass_number(pass, IS_PIC) });
}

static void on_unload(struct pass *pass)
{
	address_space_unload(&get_process(pass)->space, pass_number(pass, BASE));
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
	address_space_set_build_id(&get_process(pass)->space, pass_number(pass, BASE), &id);
}

static void on_procname(struct pass *pass)
{
	get_process(pass)->name = pass_text(pass, PROCESS_NAME, "");
}

/* Without pids, the dumps of all processes have to add up. */
static void on_dump_start(struct pass *pass)
{
	struct ust_process *process = get_process(pass);

	if (process->pid >= 0)
		address_space_begin_dump(&process->space);
}

static void on_dump_end(struct pass *pass)
{
	struct ust_process *process = get_process(pass);

	process->exec_count += address_space_end_dump(&process->space);
}

/* clang-format off */
#define CONTEXT (FIELD_CONTEXT | FIELD_OPTIONAL)
#define PROCESS { "pid_ns", CONTEXT }
#define THREAD { "procname", CONTEXT | FIELD_TEXT }, { "pthread_id", CONTEXT }
#define RULE(names_, handler, ...) { .names = names_, .handle = handler, .fields = { PROCESS, __VA_ARGS__ } }
#define ENTRY RULE("lttng_ust_cyg_profile:func_entry lttng_ust_cyg_profile_fast:func_entry", on_func_entry, \
		   NEED("addr"), MAYBE("call_site"), THREAD)

/* lttng_ust_dl:dlclose is not here: it also comes while others still hold the library. */
static const struct rule rules[] = {
	ENTRY,
	RULE("lttng_ust_cyg_profile:func_exit lttng_ust_cyg_profile_fast:func_exit", on_func_exit,
	     MAYBE("addr"), MAYBE("call_site"), THREAD),
	RULE("lttng_ust_statedump:bin_info lttng_ust_lib:load lttng_ust_dl:dlopen lttng_ust_dl:dlmopen",
	     on_load, NEED("baddr"), NEED("memsz"), { "path", FIELD_TEXT }, MAYBE("is_pic")),
	RULE("lttng_ust_lib:unload", on_unload, NEED("baddr")),
	RULE("lttng_ust_statedump:build_id lttng_ust_lib:build_id lttng_ust_dl:build_id", on_build_id,
	     NEED("baddr"), { "build_id", FIELD_ARRAY }),
	RULE("lttng_ust_statedump:procname", on_procname, { "procname", FIELD_TEXT }),
	RULE("lttng_ust_statedump:start", on_dump_start, ),
	RULE("lttng_ust_statedump:end", on_dump_end, ),
	{ 0 },
}, entries[] = { ENTRY, { 0 } };
/* clang-format on */

bool calls_are_in_trace(const struct ctf_trace *trace)
{
	return rules_apply_to(entries, trace);
}

static void finish(struct calls_state *state, struct ust_thread *ust_thread)
{
	const struct ust_thread *first =
		hash_table_get(&state->threads_by_id, (uintptr_t)ust_thread->process,
			       (uint64_t)ust_thread->process->pid);

	if (first && first != ust_thread && first->exec_count == ust_thread->exec_count)
		ust_thread->stack.thread->parent = first->stack.thread;
	stack_unwind_all(&ust_thread->stack);
}

static void free_process(void *process)
{
	address_space_free(&((struct ust_process *)process)->space);
}

void calls_run(struct calls *calls, struct ctf_reading *reading,
	       void (*on_call)(void *arg, const struct call *call), void *arg)
{
	struct calls_state state = {
		.stacks = { .calls = calls, .pass = &state.pass, .on_call = on_call, .arg = arg },
		.binaries = { .calls = calls, .trace = reading->trace }
	};

	pass_open(&state.pass, reading, &calls->arena);
	pass_add_rules(&state.pass, rules);
	pass_run(&state.pass);
	for_each(ust_thread, state.threads, state.thread_count)
		finish(&state, *ust_thread);
	hash_table_free(&state.threads_by_id, NULL);
	hash_table_free(&state.processes, free_process);
	hash_table_free(&state.stacks.paths, NULL);
	binaries_free(&state.binaries);
	pass_close(&state.pass);
}

void calls_free(struct calls *calls)
{
	arena_free(&calls->arena);
	*calls = (struct calls){ 0 };
}
