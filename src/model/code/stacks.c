/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The recorder writes a process's stacks in one piece, and snapshots repeat them. */

#include "config.h"

#include "model/code/stacks.h"

#include <stdlib.h>

#include "base/compare.h"
#include "model/code/user_code.h"
#include "model/topology/objects.h"
#include "model/topology/pack.h"

#define LOST_FRAMES "the trace has lost some of its frames"

/* The latest stacks of one process, while its host is read. */
struct latest_stacks {
	/* The field `time`, which identifies them. */
	uint64_t taken;
	bool has_resumed;
	struct stack_list list;
};

struct stack_pass {
	struct stack_list *result;
	const struct job *job;
	const struct host *host;
	bool only_latest;
	/* By process number. */
	struct latest_stacks *latest;
	/* The stack whose frames are being read, or NULL; and how many it should have. */
	struct thread_stack *current;
	size_t expected;
	struct buffer text;
};

enum {
	STACK_PID,
	STACK_TID,
	STACK_TIME,
	STACK_SINCE,
	STACK_FRAMES,
	STACK_DEPTH,
	STACK_ADDRESS,
	STACK_LINE,
};

static void pack_stack(struct packer *packer, const struct job *job, struct thread_stack *stack)
{
	pack_value(packer, *stack);
	pack_process(packer, job, &stack->process);
	pack_string(packer, &stack->reason);
	pack_string(packer, &stack->name);
	pack_string(packer, &stack->state);
	pack_string(packer, &stack->wchan);
	pack_string(packer, &stack->missing);
	pack_array(packer, stack->frames, stack->frame_count);
	for_each(frame, stack->frames, stack->frame_count) {
		pack_string(packer, &frame->function);
		pack_string(packer, &frame->file);
	}
}

/* Packs `stacks`, or unpacks onto its end. */
static void pack_list(struct packer *packer, const struct job *job, struct stack_list *stacks)
{
	for (size_t i = 0, count = pack_number(packer, stacks->count); i < count; i++)
		pack_stack(packer, job,
			   is_unpacking(packer) ?
				   arena_push(&stacks->arena, stacks->each, stacks->count) :
				   &stacks->each[i]);
}

static void pack_result(struct packer *packer, void *arg)
{
	struct stack_pass *pass = arg;

	pack_list(packer, pass->job, pass->result);
}

/* Appends a deep copy of the stacks to the result. */
static void keep(struct stack_pass *pass, struct stack_list *stacks)
{
	struct packer packer = { .arena = &pass->result->arena };

	pack_list(&packer, pass->job, stacks);
	packer.in = packer.out.data;
	pack_list(&packer, pass->job, pass->result);
	buffer_free(&packer.out);
}

static void end_stack(struct stack_pass *pass)
{
	if (pass->current && pass->current->frame_count < pass->expected)
		pass->current->missing = LOST_FRAMES;
	pass->current = NULL;
}

static const struct process *process_of_event(const struct stack_pass *pass,
					      const struct event *event)
{
	return host_object(pass->host, OBJECT_PID, field(event, STACK_PID), 0);
}

static const char *copy_text(struct stack_pass *pass, struct stack_list *stacks,
			     const struct event *event, const char *name)
{
	return arena_strdup(&stacks->arena, field_text(event, name, &pass->text));
}

static void on_stack(void *state, const struct event *event)
{
	struct stack_pass *pass = state;
	const struct process *process = process_of_event(pass, event);
	struct latest_stacks *latest = process ? &pass->latest[process->number] : NULL;
	uint64_t taken = field(event, STACK_TIME);
	int32_t tid = field(event, STACK_TID);
	struct stack_list *stacks;

	/* While two sessions record, each event is followed by its copy. */
	if (latest && pass->current && pass->current->process == process &&
	    pass->current->tid == tid && taken == latest->taken)
		return;
	end_stack(pass);
	if (!latest || taken < latest->taken)
		return;
	stacks = &latest->list;
	if (taken > latest->taken) {
		if (!pass->only_latest)
			keep(pass, stacks);
		stacks_free(stacks);
		*latest = (struct latest_stacks){ .taken = taken };
	}
	for_each(stack, stacks->each, stacks->count)
		if (stack->tid == tid)
			return;
	pass->expected = field(event, STACK_FRAMES);
	pass->current = arena_push(&stacks->arena, stacks->each, stacks->count);
	*pass->current = (struct thread_stack){
		.process = process,
		.tid = tid,
		.time = cycles_to_time(event, taken),
		.since = cycles_to_time(event, field(event, STACK_SINCE)),
		.reason = copy_text(pass, stacks, event, "reason"),
		.name = copy_text(pass, stacks, event, "name"),
		.state = copy_text(pass, stacks, event, "state"),
		.wchan = copy_text(pass, stacks, event, "wchan"),
		.missing = copy_text(pass, stacks, event, "missing"),
	};
}

/* A stack ends at its first lost frame. Two sessions may each have the same frame. */
static void on_frame(void *state, const struct event *event)
{
	struct stack_pass *pass = state;
	struct thread_stack *stack = pass->current;
	struct latest_stacks *latest = stack ? &pass->latest[stack->process->number] : NULL;
	struct stack_frame *frame;

	if (!stack || process_of_event(pass, event) != stack->process ||
	    (int32_t)field(event, STACK_TID) != stack->tid ||
	    field(event, STACK_TIME) != latest->taken ||
	    field(event, STACK_DEPTH) != stack->frame_count)
		return;
	frame = arena_push(&latest->list.arena, stack->frames, stack->frame_count);
	frame->address = field(event, STACK_ADDRESS);
	if (frame->address)
		return;
	frame->function = copy_text(pass, &latest->list, event, "function");
	frame->file = copy_text(pass, &latest->list, event, "file");
	frame->line = field(event, STACK_LINE);
}

static void on_resumed(void *state, const struct event *event)
{
	struct stack_pass *pass = state;
	const struct process *process = process_of_event(pass, event);

	if (process && field(event, STACK_TIME) >= pass->latest[process->number].taken)
		pass->latest[process->number].has_resumed = true;
}

static const struct field_spec fields[] = {
	[STACK_PID] = { "pid", 0 },	    [STACK_TID] = { "tid", 0 },
	[STACK_TIME] = { "time", 0 },	    [STACK_SINCE] = { "since", 0 },
	[STACK_FRAMES] = { "frames", 0 },   [STACK_DEPTH] = { "depth", 0 },
	[STACK_ADDRESS] = { "address", 0 }, [STACK_LINE] = { "line", 0 },
};

static const struct event_rule rules[] = {
	{ "efa:record_stack", .handle = on_stack },
	{ "efa:record_frame", .handle = on_frame },
	{ "efa:record_resumed", .handle = on_resumed },
	{ 0 },
};

static const struct event_source stack_source = { rules, FIELD_LIST(fields) };

static void keep_latest(struct stack_pass *pass, const struct process *process)
{
	struct latest_stacks *latest = &pass->latest[process->number];
	bool has_called_exit = process->exit.has_ended && !process->exit.is_abrupt;

	for_each(stack, latest->list.each, latest->list.count)
		stack->holds_at_end = !latest->has_resumed && !has_called_exit;
	keep(pass, &latest->list);
	stacks_free(&latest->list);
}

static int by_process_and_time(const void *left, const void *right)
{
	const struct thread_stack *a = left, *b = right;

	return COMPARE(a->process->number, b->process->number)			     ?:
		       COMPARE(a->time, b->time)				     ?:
		       COMPARE(a->tid != a->process->pid, b->tid != b->process->pid) ?:
		       COMPARE(a->tid, b->tid);
}

void stacks_read(struct stack_list *stacks, const struct job *job, const struct clocks *clocks,
		 bool only_latest)
{
	struct stack_pass pass = { .result = stacks, .job = job, .only_latest = only_latest };
	bool has_stacks = source_is_in_trace(&stack_source, job->trace);
	struct binder binder;

	pass.latest = memory_zalloc(job->process_count + 1, sizeof(*pass.latest));
	binder_open(&binder, job->trace);
	binder_add(&binder, &stack_source);
	for_each(host, job->hosts, job->host_count) {
		pass.host = host;
		if (has_stacks && job_reads_host(job, host))
			binder_read(&binder, host_streams(host, &clocks->each[host->number]), 1,
				    &pass);
		end_stack(&pass);
	}
	binder_close(&binder);
	for_each(process, job->processes, job->process_count)
		keep_latest(&pass, *process);
	comm_reduce(job->trace->comm, &stacks->arena, pack_result, &pass);
	if (stacks->count)
		qsort(stacks->each, stacks->count, sizeof(*stacks->each), by_process_and_time);
	buffer_free(&pass.text);
	free(pass.latest);
}

void stacks_free(struct stack_list *stacks)
{
	arena_free(&stacks->arena);
	*stacks = (struct stack_list){ 0 };
}

const struct thread_stack *stacks_of(const struct stack_list *stacks, const struct process *process,
				     size_t *count)
{
	size_t first = 0;

	for (size_t end = stacks->count; first < end;) {
		size_t middle = (first + end) / 2;

		if (stacks->each[middle].process->number < process->number)
			first = middle + 1;
		else
			end = middle;
	}
	for (*count = 0; first + *count < stacks->count; ++*count)
		if (stacks->each[first + *count].process != process)
			break;
	return *count ? &stacks->each[first] : NULL;
}

struct code_location *stack_locations(const struct thread_stack *stack, struct locations *locations,
				      size_t *count)
{
	struct code_location *each = NULL;

	*count = 0;
	for_each(frame, stack->frames, stack->frame_count) {
		struct code_location python = { frame->function, frame->file, .line = frame->line };
		const struct code_location *at = &python;

		if (frame->address)
			at = location_of(locations, stack->process, frame->address);
		else
			python.is_user_code = is_user_source(frame->file);
		for (; at; at = at->inlined_in) {
			each = memory_resize(each, *count + 1, sizeof(*each));
			each[(*count)++] = *at;
		}
	}
	return each;
}
