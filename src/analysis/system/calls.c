/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Handles function entries and exits, and the events that say which binaries are loaded. */

#include "config.h"

#include "analysis/system/calls.h"

#include "analysis/system/address_space.h"
#include "analysis/system/stack.h"

struct ust_process {
	int32_t pid;
	const char *name;
	struct address_space space;
	/* How often the process has been seen to exec(). */
	uint32_t exec_count;
};

struct ust_thread {
	struct stack stack;
	struct ust_process *process;
	/* Its process's count when it was created. If they differ, the thread is gone. */
	uint32_t exec_count;
	/* The gaps of the stream that has its latest event. */
	const struct gaps *gaps;
};

struct calls_state {
	struct pass pass;
	struct stack_context stacks;
	struct binaries binaries;
	/* Of struct ust_process, by host, pid and PID namespace. */
	struct hash_table processes;
	/* The latest struct ust_thread, by process and by tid or its substitute. */
	struct hash_table threads_by_id;
	/* All threads, by thread.number. */
	struct ust_thread **threads;
	size_t thread_count;
	/* The warning about missing thread IDs has been given. */
	bool has_warned;
};

/* The indexes of the fields in the rules below. */
enum {
	PID_NS,
	ADDRESS,
	CALL_SITE,
	THREAD_NAME,
	PTHREAD_ID,
	BASE,
	SIZE,
	PATH,
	IS_PIC,
	BUILD_ID,
	PROCESS_NAME,
	FIELD_COUNT,
};

static int32_t id_of(struct ctf_value value)
{
	return value.kind != VALUE_NONE && value.integer <= INT32_MAX ? (int32_t)value.integer : -1;
}

static struct ust_process *get_process(struct calls_state *state, const struct event *event)
{
	struct pass *pass = &state->pass;
	int32_t pid = id_of(ctf_origin_pid(event->raw, &pass->class->origin));
	uint64_t key = (uint64_t)pass->class->host << 32 | (uint32_t)pid;
	uint64_t namespace = field_signed(event, PID_NS);
	struct ust_process *process = hash_table_get(&state->processes, key, namespace);

	if (!process) {
		process = arena_new(&pass->arena, struct ust_process);
		*process = (struct ust_process){ .pid = pid, .name = "" };
		hash_table_put(&state->processes, key, namespace, process);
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
				   .trace_class = state->pass.trace_class,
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

/* Identifies a thread that has no tid: by the context pthread_id, or else by its name. */
static uint64_t substitute_thread_key(struct calls_state *state, const struct event *event)
{
	struct pass *pass = &state->pass;

	if (has_field(event, PTHREAD_ID))
		return field_signed(event, PTHREAD_ID);
	if (!state->has_warned)
		pass->reading->trace->warn(
			"",
			"the calls have no thread IDs, so those of several threads may be mixed up: record after `lttng add-context -u -t vpid -t vtid`");
	state->has_warned = true;
	return (uintptr_t)pass_text(pass, event, THREAD_NAME, NULL);
}

/*
 * Returns the event's thread. If events of the thread may have been lost, its open calls end first.
 * An exit passes the function's `address`, and an entry its `call_site`. The other is 0.
 */
static struct ust_thread *get_thread(struct calls_state *state, const struct event *event,
				     uint64_t address, uint64_t call_site)
{
	struct pass *pass = &state->pass;
	struct ust_process *process = get_process(state, event);
	int32_t tid = id_of(ctf_origin_value(event->raw, pass->class->origin.tid));
	uint64_t key = tid >= 0 ? (uint64_t)tid : substitute_thread_key(state, event);
	struct ust_thread *ust_thread =
		hash_table_get(&state->threads_by_id, (uintptr_t)process, key);
	struct thread *thread;

	if (!ust_thread || ust_thread->exec_count != process->exec_count) {
		ust_thread = add_thread(state, process, tid);
		hash_table_put(&state->threads_by_id, (uintptr_t)process, key, ust_thread);
	}
	thread = ust_thread->stack.thread;
	thread->name =
		pass_text(pass, event, THREAD_NAME, *thread->name ? thread->name : process->name);
	if (pass_complete_until(pass, ust_thread->gaps, ust_thread->stack.last_event) < pass->now ||
	    (pass_may_have_missed(pass, ust_thread->stack.last_event) &&
	     !stack_expects(&ust_thread->stack, address, call_site)))
		stack_unwind_all(&ust_thread->stack);
	ust_thread->gaps = pass->gaps;
	return ust_thread;
}

static void on_func_entry(void *arg, const struct event *event)
{
	struct calls_state *state = arg;
	uint64_t address = field_signed(event, ADDRESS), call_site = field_signed(event, CALL_SITE);
	struct ust_thread *ust_thread = get_thread(state, event, 0, call_site);

	stack_enter(&ust_thread->stack, address,
		    address_space_code_at(&ust_thread->process->space, &state->binaries, address),
		    call_site);
	ust_thread->stack.last_event = state->pass.now;
}

static void on_func_exit(void *arg, const struct event *event)
{
	struct calls_state *state = arg;
	uint64_t address = field_signed(event, ADDRESS);
	struct ust_thread *ust_thread = get_thread(state, event, address, 0);

	stack_leave(&ust_thread->stack, address);
	ust_thread->stack.last_event = state->pass.now;
}

static void on_load(void *arg, const struct event *event)
{
	struct calls_state *state = arg;

	address_space_load(&get_process(state, event)->space,
			   &(struct mapping){ .base = field_signed(event, BASE),
					      .size = field_signed(event, SIZE),
					      .path = pass_text(&state->pass, event, PATH, ""),
					      .is_pic = !has_field(event, IS_PIC) ||
							field_signed(event, IS_PIC) });
}

static void on_unload(void *state, const struct event *event)
{
	address_space_unload(&get_process(state, event)->space, field_signed(event, BASE));
}

static void on_build_id(void *state, const struct event *event)
{
	uint64_t elements[BUILD_ID_MAX];
	uint8_t bytes[BUILD_ID_MAX];
	size_t count = field_array(event, BUILD_ID, elements, BUILD_ID_MAX);
	struct build_id id;

	for (size_t i = 0; i < count; i++)
		bytes[i] = elements[i];
	id = build_id_of(bytes, count);
	address_space_set_build_id(&get_process(state, event)->space, field_signed(event, BASE),
				   &id);
}

static void on_procname(void *arg, const struct event *event)
{
	struct calls_state *state = arg;

	get_process(state, event)->name = pass_text(&state->pass, event, PROCESS_NAME, "");
}

/* Without pids, all processes look like one, so no dump may remove another's mappings. */
static void on_dump_start(void *state, const struct event *event)
{
	struct ust_process *process = get_process(state, event);

	if (process->pid >= 0)
		address_space_begin_dump(&process->space);
}

static void on_dump_end(void *state, const struct event *event)
{
	struct ust_process *process = get_process(state, event);

	process->exec_count += address_space_end_dump(&process->space);
}

#define PID_NS_FIELD [PID_NS] = { "pid_ns", FIELD_CONTEXT }

static const struct field_spec entry_fields[FIELD_COUNT] = {
	PID_NS_FIELD,
	[ADDRESS] = REQUIRED("addr"),
	[CALL_SITE] = OPTIONAL("call_site"),
	[THREAD_NAME] = { "procname", FIELD_CONTEXT | FIELD_TEXT },
	[PTHREAD_ID] = { "pthread_id", FIELD_CONTEXT },
};

static const struct field_spec exit_fields[FIELD_COUNT] = {
	PID_NS_FIELD,
	[ADDRESS] = OPTIONAL("addr"),
	[THREAD_NAME] = { "procname", FIELD_CONTEXT | FIELD_TEXT },
	[PTHREAD_ID] = { "pthread_id", FIELD_CONTEXT },
};

static const struct field_spec load_fields[FIELD_COUNT] = {
	PID_NS_FIELD,
	[BASE] = REQUIRED("baddr"),
	[SIZE] = REQUIRED("memsz"),
	[PATH] = REQUIRED_TEXT("path"),
	[IS_PIC] = OPTIONAL("is_pic"),
};

static const struct field_spec unload_fields[FIELD_COUNT] = {
	PID_NS_FIELD,
	[BASE] = REQUIRED("baddr"),
};

static const struct field_spec build_id_fields[FIELD_COUNT] = {
	PID_NS_FIELD,
	[BASE] = REQUIRED("baddr"),
	[BUILD_ID] = { "build_id", FIELD_PAYLOAD | FIELD_REQUIRED | FIELD_ARRAY },
};

static const struct field_spec procname_fields[FIELD_COUNT] = {
	PID_NS_FIELD,
	[PROCESS_NAME] = REQUIRED_TEXT("procname"),
};

static const struct field_spec dump_fields[] = { PID_NS_FIELD };

#define FUNC_ENTRY "lttng_ust_cyg_profile:func_entry lttng_ust_cyg_profile_fast:func_entry"

/* lttng_ust_dl:dlclose has no rule, because a library stays loaded while it has other users. */
static const struct event_rule rules[] = {
	{ FUNC_ENTRY, on_func_entry, .fields = FIELD_LIST(entry_fields) },
	{ "lttng_ust_cyg_profile:func_exit lttng_ust_cyg_profile_fast:func_exit", on_func_exit,
	  .fields = FIELD_LIST(exit_fields) },
	{ "lttng_ust_statedump:bin_info lttng_ust_lib:load lttng_ust_dl:dlopen lttng_ust_dl:dlmopen",
	  on_load, .fields = FIELD_LIST(load_fields) },
	{ "lttng_ust_lib:unload", on_unload, .fields = FIELD_LIST(unload_fields) },
	{ "lttng_ust_statedump:build_id lttng_ust_lib:build_id lttng_ust_dl:build_id", on_build_id,
	  .fields = FIELD_LIST(build_id_fields) },
	{ "lttng_ust_statedump:procname", on_procname, .fields = FIELD_LIST(procname_fields) },
	{ "lttng_ust_statedump:start", on_dump_start, .fields = FIELD_LIST(dump_fields) },
	{ "lttng_ust_statedump:end", on_dump_end, .fields = FIELD_LIST(dump_fields) },
	{ 0 },
};

bool calls_are_in_trace(const struct ctf_trace *trace)
{
	static const struct event_rule entry_rules[] = {
		{ FUNC_ENTRY, .fields = FIELD_LIST(entry_fields) },
		{ 0 },
	};

	return source_is_in_trace(&(struct event_source){ .rules = entry_rules }, trace);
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

void calls_run(struct calls *calls, struct ctf_reading *reading, const struct trace_clock *clocks,
	       void (*on_call)(void *arg, const struct call *call), void *arg)
{
	struct calls_state state = {
		.stacks = { .calls = calls, .pass = &state.pass, .on_call = on_call, .arg = arg },
		.binaries = { .calls = calls, .trace = reading->trace }
	};

	pass_open(&state.pass, reading, clocks, &calls->arena);
	pass_add_source(&state.pass, &(struct event_source){ .rules = rules });
	pass_run(&state.pass, &state);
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
