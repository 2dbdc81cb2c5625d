/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* docs/messages.md and docs/system.md list these columns. The functions keep their order. */

#include "config.h"

#include "output/tables/records.h"

/* clang-format off */
#define NUMBER(name) { name, COLUMN_PLAIN }
#define TEXT(name) { name, COLUMN_TEXT }
#define HEX(name) { name, COLUMN_HEX }
#define TIME(name) { name, COLUMN_TIME }
#define SPAN(name) { name, COLUMN_DURATION }
#define TABLE(name) { #name, name, COUNT_OF(name) }

static const struct column ops[] = {
	TEXT("host"), NUMBER("pid"), NUMBER("tid"), NUMBER("rank"), NUMBER("endpoint"), TEXT("nic"),
	NUMBER("peer_rank"), TEXT("kind"), HEX("context"), HEX("tag"), NUMBER("bytes"),
	TIME("begin_ns"), TIME("end_ns"), NUMBER("status"), NUMBER("op"), HEX("flags"),
	NUMBER("vendor"), NUMBER("maybe_ended"), NUMBER("message_id"),
}, packets[] = {
	TEXT("host"), NUMBER("pid"), NUMBER("rank"), TEXT("nic"), NUMBER("peer_rank"),
	TEXT("direction"), TEXT("type"), NUMBER("bytes"), TIME("time_ns"), NUMBER("status"),
	NUMBER("message_id"), NUMBER("endpoint"), NUMBER("vendor"),
}, messages[] = {
	NUMBER("id"), NUMBER("src_rank"), NUMBER("dst_rank"), TEXT("src_host"), TEXT("dst_host"),
	NUMBER("src_pid"), NUMBER("dst_pid"), HEX("tag"), NUMBER("bytes"), TEXT("protocol"),
	TIME("send_ns"), TIME("recv_ns"), SPAN("latency_ns"), TEXT("basis"), SPAN("queued_ns"),
	SPAN("wire_ns"), SPAN("unmatched_ns"), SPAN("transfer_ns"), SPAN("unpolled_ns"),
	SPAN("clock_error_ns"), NUMBER("within_clock_error"), TIME("recv_begin_ns"),
	NUMBER("mpi_tag"), HEX("data"), NUMBER("src_endpoint"), NUMBER("dst_endpoint"),
	NUMBER("src_op"), NUMBER("dst_op"), TEXT("src_nic"), TEXT("dst_nic"),
}, endpoints[] = {
	TEXT("host"), NUMBER("pid"), NUMBER("rank"), NUMBER("endpoint"), TEXT("nic"),
	TEXT("provider"), TEXT("fabric"), TEXT("type"), TEXT("address"), TEXT("packets"),
	NUMBER("software"), TIME("begin_ns"), TEXT("command"),
}, nics[] = {
	TEXT("host"), TEXT("nic"), TEXT("gid"), NUMBER("software"), NUMBER("retrans_pkts"),
	NUMBER("retrans_timeout_events"), NUMBER("unresponsive_remote_events"),
	NUMBER("impaired_remote_conn_events"), NUMBER("rx_drops"),
}, regions[] = {
	TEXT("host"), NUMBER("pid"), NUMBER("rank"), TEXT("nic"), NUMBER("region"), HEX("address"),
	NUMBER("bytes"), HEX("access"), HEX("key"), TEXT("memory"), TIME("begin_ns"),
	SPAN("duration_ns"), TIME("end_ns"),
}, calls[] = {
	TEXT("host"), NUMBER("pid"), NUMBER("tid"), TEXT("thread"), TEXT("function"), HEX("address"),
	TEXT("binary"), NUMBER("depth"), TIME("begin_ns"), TIME("end_ns"), SPAN("duration_ns"),
	SPAN("self_ns"), NUMBER("returned"),
}, thread_states[] = {
	TEXT("host"), NUMBER("pid"), NUMBER("tid"), TEXT("thread"), TEXT("state"), NUMBER("cpu"),
	TIME("begin_ns"), TIME("end_ns"), SPAN("duration_ns"), TEXT("syscall"),
	NUMBER("preempted_by"),
}, interrupts[] = {
	TEXT("host"), NUMBER("cpu"), TEXT("kind"), NUMBER("irq"), TEXT("name"), TIME("begin_ns"),
	TIME("end_ns"), SPAN("duration_ns"),
}, kernel_memory[] = {
	TEXT("host"), NUMBER("pid"), NUMBER("tid"), TEXT("thread"), TIME("time_ns"), NUMBER("bytes"),
}, disk_io[] = {
	TEXT("host"), TEXT("disk"), NUMBER("pid"), NUMBER("tid"), TEXT("direction"), NUMBER("sector"),
	NUMBER("bytes"), TIME("begin_ns"), TIME("end_ns"),
};
/* clang-format on */

const struct record_table record_tables[RECORD_KINDS] = {
	TABLE(ops),	   TABLE(packets),	 TABLE(messages), TABLE(endpoints),
	TABLE(nics),	   TABLE(regions),	 TABLE(calls),	  TABLE(thread_states),
	TABLE(interrupts), TABLE(kernel_memory), TABLE(disk_io),
};

const char *const basis_names[2] = { "inferred", "exact" };

#define FILL(cells, table, ...)                                           \
	do {                                                              \
		const struct ctf_value row[] = { __VA_ARGS__ };           \
                                                                          \
		_Static_assert(COUNT_OF(row) == COUNT_OF(table) &&        \
				       COUNT_OF(row) <= RECORD_CELLS_MAX, \
			       "a cell for each column");                 \
		memcpy(cells, row, sizeof(row));                          \
	} while (0)

static struct ctf_value rank_of(const struct endpoint *endpoint)
{
	return value_of_rank(endpoint ? process_of(endpoint) : NULL);
}

static struct ctf_value pid_of(const struct endpoint *endpoint)
{
	return value_of_number(process_of(endpoint)->pid);
}

static struct ctf_value host_name(const struct endpoint *endpoint)
{
	return value_of_name(host_of(endpoint)->name);
}

static struct ctf_value nic_name(const struct endpoint *endpoint)
{
	return value_of_name(endpoint->domain->nic);
}

static struct ctf_value id_of(uint64_t message)
{
	return value_if(message != NO_MESSAGE, value_unsigned(message));
}

void op_cells(const struct job *job, const struct op *op, struct ctf_value *cells)
{
	const struct endpoint *endpoint = op->endpoint;

	FILL(cells, ops, host_name(endpoint), pid_of(endpoint),
	     value_if(op->tid, value_signed(op->tid)), rank_of(endpoint),
	     value_unsigned(endpoint->id), nic_name(endpoint), rank_of(op->peer),
	     value_of_text(op_kind_names[op->kind]),
	     value_if(op->begin != NO_TIME || op->context, value_unsigned(op->context)),
	     value_if(op->flags & FLAG_TAGGED, value_unsigned(op->tag)), value_of_size(op->bytes),
	     value_of_time(op->begin), value_of_time(op->end), value_of_number(op->status),
	     value_if(op->number, value_unsigned(op->number)), value_unsigned(op->flags),
	     value_if(op->status > 0, value_signed(op->vendor)), value_signed(op->maybe_ended),
	     id_of(op_message_id(job, op)));
}

void packet_cells(const struct packet *packet, struct ctf_value *cells)
{
	const struct endpoint *endpoint = packet->endpoint;

	FILL(cells, packets, host_name(endpoint), pid_of(endpoint), rank_of(endpoint),
	     nic_name(endpoint), rank_of(packet->peer),
	     value_of_text(packet->sent ? "send" : "recv"), value_of_text(packet->type),
	     value_of_size(packet->bytes), value_of_time(packet->time),
	     value_of_number(packet->status), id_of(packet->message), value_unsigned(endpoint->id),
	     value_if(packet->status > 0, value_signed(packet->vendor)));
}

void message_cells(const struct message *m, struct ctf_value *cells)
{
	FILL(cells, messages, value_unsigned(m->id), rank_of(m->src), rank_of(m->dst),
	     host_name(m->src), host_name(m->dst), pid_of(m->src), pid_of(m->dst),
	     value_if(m->tagged, value_unsigned(m->tag)), value_of_size(m->bytes),
	     value_of_text(protocol_names[m->protocol]), value_signed(m->send_begin),
	     value_signed(m->recv_end), value_signed(m->recv_end - m->send_begin),
	     value_of_text(basis_names[m->exact]), value_of_time(message_phase(m, PHASE_QUEUED)),
	     value_of_time(message_phase(m, PHASE_WIRE)),
	     value_of_time(message_phase(m, PHASE_UNMATCHED)),
	     value_of_time(message_phase(m, PHASE_TRANSFER)),
	     value_if(message_phase(m, PHASE_WIRE) != NO_TIME && m->shows_gaps,
		      value_signed(m->unpolled)),
	     value_if(m->clock_error != CLOCK_UNKNOWN, value_signed(m->clock_error)),
	     value_signed(message_is_within_clock_error(m)), value_of_time(m->recv_begin),
	     value_if(message_tag_info(m).is_mpi, value_signed(message_tag_info(m).mpi_tag)),
	     value_if(m->has_data, value_unsigned(m->data)), value_unsigned(m->src->id),
	     value_unsigned(m->dst->id), value_unsigned(m->send_op),
	     value_if(m->recv_op, value_unsigned(m->recv_op)), nic_name(m->src), nic_name(m->dst));
}

void endpoint_cells(const struct model *model, const struct endpoint *endpoint,
		    struct ctf_value *cells)
{
	static const char *const types[] = { NULL, "msg", "dgram", "rdm" };
	static const char *const seen[] = { "no_card", "headers", "no_headers",
					    "hidden_by_data_path_direct", "untapped" };
	const struct domain *domain = endpoint->domain;
	bool is_described = !model->job.is_upstream;

	FILL(cells, endpoints, host_name(endpoint), pid_of(endpoint), rank_of(endpoint),
	     value_unsigned(endpoint->id), nic_name(endpoint), value_of_name(domain->provider),
	     value_of_name(domain->fabric), value_of_text(types[endpoint->type]),
	     value_of_name(endpoint->address),
	     value_if(is_described, value_of_text(seen[endpoint->packets])),
	     value_if(is_described, value_signed(domain->software)),
	     value_if(is_described,
		      value_signed(clock_align(&model->clocks.each[host_of(endpoint)->number],
					       endpoint->enable_time))),
	     value_of_name(process_of(endpoint)->command));
}

void nic_cells(const struct nic *nic, struct ctf_value *cells)
{
	FILL(cells, nics, value_of_name(nic->host->name), value_of_name(nic->name),
	     value_of_name(nic->gid), value_signed(nic->software),
	     value_of_number(nic->hw_deltas[0]), value_of_number(nic->hw_deltas[1]),
	     value_of_number(nic->hw_deltas[2]), value_of_number(nic->hw_deltas[3]),
	     value_of_number(nic->hw_deltas[4]));
}

void region_cells(const struct region *region, struct ctf_value *cells)
{
	static const char *const memories[256] = { "system", "cuda",   "rocr",
						   "ze",     "neuron", "synapseai" };
	const struct process *process = region->domain->process;

	FILL(cells, regions, value_of_name(process->host->name), value_of_number(process->pid),
	     value_of_number(process->rank), value_of_name(region->domain->nic),
	     value_unsigned(region->number), value_unsigned(region->address),
	     value_unsigned(region->bytes), value_unsigned(region->access),
	     value_unsigned(region->key), value_of_text(memories[region->memory]),
	     value_of_time(region->begin), value_of_time(region->duration),
	     value_of_time(region->closed));
}

static struct ctf_value host_in(const struct ctf_trace_class *trace_class)
{
	return value_of_name(ctf_host_name(trace_class));
}

static const struct thread *or_nobody(const struct thread *thread)
{
	static const struct thread nobody = { .pid = -1, .tid = -1 };

	return thread ?: &nobody;
}

#define THREAD_CELLS(thread)                                            \
	value_of_number((thread)->pid), value_of_number((thread)->tid), \
		value_of_name((thread)->name)
#define SPAN_CELLS(thing)                                         \
	value_signed((thing)->begin), value_signed((thing)->end), \
		value_signed((thing)->end - (thing)->begin)

void call_cells(const struct call *call, struct ctf_value *cells)
{
	const struct function *function = call->path->function;

	FILL(cells, calls, host_in(call->thread->trace_class), THREAD_CELLS(call->thread),
	     value_of_text(function->name), value_unsigned(call->address),
	     value_of_name(function->binary), value_unsigned(call->depth), SPAN_CELLS(call),
	     value_signed(call->self), value_signed(call->has_returned));
}

void thread_state_cells(const struct thread_state *state, struct ctf_value *cells)
{
	FILL(cells, thread_states, host_in(state->thread->trace_class), THREAD_CELLS(state->thread),
	     value_of_text(thread_activity_names[state->activity]),
	     value_of_number(state->cpu ? (int64_t)state->cpu->id : -1), SPAN_CELLS(state),
	     value_of_name(state->syscall), value_of_number(or_nobody(state->preempted_by)->tid));
}

void interrupt_cells(const struct interrupt *interrupt, struct ctf_value *cells)
{
	FILL(cells, interrupts, host_in(interrupt->cpu->trace_class),
	     value_unsigned(interrupt->cpu->id),
	     value_of_text(interrupt->is_soft ? "soft" : "hard"), value_signed(interrupt->irq),
	     value_of_name(interrupt->name), SPAN_CELLS(interrupt));
}

void memory_change_cells(const struct memory_change *change, struct ctf_value *cells)
{
	FILL(cells, kernel_memory, host_in(change->trace_class),
	     THREAD_CELLS(or_nobody(change->thread)), value_signed(change->time),
	     value_signed(change->bytes));
}

void disk_request_cells(const struct disk_request *request, struct ctf_value *cells)
{
	const struct thread *thread = or_nobody(request->thread);

	FILL(cells, disk_io, host_in(request->disk->trace_class),
	     value_of_text(request->disk->name), value_of_number(thread->pid),
	     value_of_number(thread->tid), value_of_text(request->is_write ? "write" : "read"),
	     value_unsigned(request->sector), value_unsigned(request->bytes),
	     value_if(request->begin != CTF_NO_TIME, value_signed(request->begin)),
	     value_signed(request->end));
}

static bool passes(const struct message *message, const void *filter)
{
	struct ctf_value cells[RECORD_CELLS_MAX];

	message_cells(message, cells);
	return filter_passes_row(filter, cells);
}

bool selection_of(struct selection *selection, struct filter *filter, struct errmsg *errmsg)
{
	const struct record_table *table = &record_tables[RECORD_MESSAGES];
	struct filter_column columns[RECORD_CELLS_MAX];

	*selection = (struct selection){ filter ? passes : NULL, filter };
	for (size_t i = 0; i < table->count; i++) {
		const char *name = table->columns[i].name;
		bool is_text = table->columns[i].kind == COLUMN_TEXT;

		if (!strcmp(name, "protocol"))
			columns[i] =
				(struct filter_column){ name, true, protocol_names, PROTOCOLS };
		else if (!strcmp(name, "basis"))
			columns[i] = (struct filter_column){ name, true, basis_names,
							     COUNT_OF(basis_names) };
		else
			columns[i] = (struct filter_column){ name, .is_text = is_text };
	}
	return !filter || filter_bind_columns(filter, columns, table->count, errmsg);
}
