/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* All times are on the aligned clock. Text marks a time that is within the clocks' error with ~. */

#include "config.h"

#include "output/tables/messages.h"

#include "analysis/report.h"
#include "output/tables/cells.h"
#include "output/tables/where.h"

/* By message.exact. */
static const char *const basis_names[] = { "inferred", "exact" };

static int64_t latency_of(const struct message *message)
{
	return message->recv_end - message->send_begin;
}

static struct ctf_value phase_of(const struct message *message, enum phase phase)
{
	return value_of_time(message_phase(message, phase));
}

static struct ctf_value unpolled_of(const struct message *message)
{
	return value_if(message_phase(message, PHASE_WIRE) != NO_TIME && message->shows_gaps,
			value_signed(message->unpolled));
}

static struct ctf_value clock_error_of(const struct message *message)
{
	return value_if(message->clock_error != CLOCK_UNKNOWN, value_signed(message->clock_error));
}

static struct ctf_value mpi_tag_of(const struct message *message)
{
	struct tag_info info = message_tag_info(message);

	return value_if(info.is_mpi, value_signed(info.mpi_tag));
}

static struct ctf_value tag_text_of(const struct message *message, struct buffer *scratch)
{
	if (!message->tagged)
		return (struct ctf_value){ 0 };
	return value_of_copy(scratch, tag_text(message->tag, message_tag_info(message)).text);
}

static struct ctf_value marked_duration(int64_t ns, bool is_marked, struct buffer *scratch)
{
	if (ns == NO_TIME || !is_marked)
		return value_of_time(ns);
	return value_printf(scratch, "~%s", duration_text(ns).text);
}

static struct ctf_value marked_latency(const struct message *message, struct buffer *scratch)
{
	return marked_duration(latency_of(message), latency_of(message) < message->clock_error,
			       scratch);
}

static struct ctf_value marked_wire(const struct message *message, struct buffer *scratch)
{
	return marked_duration(message_phase(message, PHASE_WIRE),
			       message_is_within_clock_error(message), scratch);
}

static bool is_mostly_unpolled(const struct message *message)
{
	return message->unpolled && message->unpolled > message_phase(message, PHASE_WIRE) / 2;
}

/* clang-format off */
#define MESSAGE_COLUMNS(COLUMN) \
	COLUMN(id, INTEGER, value_unsigned(row->message->id), \
	       "The ID of the message, which is the same in every command.") \
	COLUMN(src_rank, INTEGER, endpoint_rank(row->message->src), \
	       "The sender's rank, or NULL if it has none.") \
	COLUMN(dst_rank, INTEGER, endpoint_rank(row->message->dst), \
	       "The receiver's rank, or NULL if it has none.") \
	COLUMN(src_host, TEXT, endpoint_host(row->message->src), \
	       "The name of the sender's host, or NULL if the trace does not give it.") \
	COLUMN(dst_host, TEXT, endpoint_host(row->message->dst), \
	       "The name of the receiver's host, or NULL if the trace does not give it.") \
	COLUMN(src_pid, INTEGER, endpoint_pid(row->message->src), \
	       "The sender's process ID, or NULL if the trace does not give it.") \
	COLUMN(dst_pid, INTEGER, endpoint_pid(row->message->dst), \
	       "The receiver's process ID, or NULL if the trace does not give it.") \
	COLUMN(tag, HEX, value_if(row->message->tagged, value_unsigned(row->message->tag)), \
	       "The libfabric tag, or NULL for an untagged message.") \
	COLUMN(bytes, INTEGER, value_of_size(row->message->bytes), \
	       "The length in bytes without any `FI_MSG_PREFIX`, or NULL if it is not known.") \
	COLUMN(protocol, TEXT, value_of_text(protocol_names[row->message->protocol]), \
	       "`eager`, `medium`, `longcts`, `longread`, `runtread`, `write`, `direct` or `shm`, " \
	       "or NULL if the trace does not show it.") \
	COLUMN(send_ns, TIME, value_signed(row->message->send_begin), \
	       "When the sender's call began, in ns since 1970.") \
	COLUMN(recv_ns, TIME, value_signed(row->message->recv_end), \
	       "When the receiver read the completion, in ns since 1970.") \
	COLUMN(latency_ns, DURATION, value_signed(latency_of(row->message)), \
	       "The time from `send_ns` to `recv_ns`, in ns, which is the sum of the four phases.") \
	COLUMN(basis, TEXT, value_of_text(basis_names[row->message->exact]), \
	       "`exact` if a packet identifies the send, or `inferred` if address, tag, size and " \
	       "order do.") \
	COLUMN(queued_ns, DURATION, phase_of(row->message, PHASE_QUEUED), \
	       "The time from the sender's call until it posted the first packet, in ns, or NULL " \
	       "if the trace does not show the post, as under data path direct.") \
	COLUMN(wire_ns, DURATION, phase_of(row->message, PHASE_WIRE), \
	       "The time from that post, or from the call under data path direct, until the " \
	       "receiver polled the packet, in ns, or NULL if the trace does not show the packet.") \
	COLUMN(unmatched_ns, DURATION, phase_of(row->message, PHASE_UNMATCHED), \
	       "The time from that poll until the receive was posted, or 0 if it was posted " \
	       "earlier, in ns, or NULL if the trace does not show the packet.") \
	COLUMN(transfer_ns, DURATION, phase_of(row->message, PHASE_TRANSFER), \
	       "The rest of the time until the receiver read the completion, in ns, or NULL if the " \
	       "trace does not show the packet.") \
	COLUMN(unpolled_ns, DURATION, unpolled_of(row->message), \
	       "The part of `wire_ns` that lies in the receiver's last gap of over 100 us between " \
	       "polls, in ns, or NULL without packets or without `efa:wait_gap`.") \
	COLUMN(clock_error_ns, DURATION, clock_error_of(row->message), \
	       "How far the two hosts' aligned clocks may differ, in ns, or NULL if no bound is " \
	       "known.") \
	COLUMN(within_clock_error, INTEGER, \
	       value_signed(message_is_within_clock_error(row->message)), \
	       "1 if `wire_ns`, or without it `latency_ns`, is less than the clocks' error, and " \
	       "else 0.") \
	COLUMN(recv_begin_ns, TIME, value_of_time(row->message->recv_begin), \
	       "When the receive was posted, in ns since 1970, or NULL if there was none or the " \
	       "trace lacks it.") \
	COLUMN(mpi_tag, INTEGER, mpi_tag_of(row->message), \
	       "The MPI tag, which is negative for a collective, or NULL unless the sender " \
	       "uses Open MPI or MPICH.") \
	COLUMN(data, HEX, value_if(row->message->has_data, value_unsigned(row->message->data)), \
	       "The immediate data, or NULL if the message has none.") \
	COLUMN(src_endpoint, INTEGER, value_unsigned(row->message->src->id), \
	       "The ID of the sending endpoint, which is the field `ep` of its events.") \
	COLUMN(dst_endpoint, INTEGER, value_unsigned(row->message->dst->id), \
	       "The ID of the receiving endpoint, which is the field `ep` of its events.") \
	COLUMN(src_op, INTEGER, value_unsigned(row->message->send_op), \
	       "The number of the send on its endpoint, which is the field `op` of its events.") \
	COLUMN(dst_op, INTEGER, \
	       value_if(row->message->recv_op, value_unsigned(row->message->recv_op)), \
	       "The number of the receive on its endpoint, or NULL if there was none or it is not " \
	       "known.") \
	COLUMN(src_nic, TEXT, endpoint_nic(row->message->src), \
	       "The name of the sender's NIC, or NULL if it is not known.") \
	COLUMN(dst_nic, TEXT, endpoint_nic(row->message->dst), \
	       "The name of the receiver's NIC, or NULL if it is not known.")

#define MESSAGE_TEXT_COLUMNS(COLUMN) \
	COLUMN(from, TEXT, endpoint_process(row->job, row->message->src, scratch), \
	       "The sender.") \
	COLUMN(to, TEXT, endpoint_process(row->job, row->message->dst, scratch), \
	       "The receiver.") \
	COLUMN(tag_text, TEXT, tag_text_of(row->message, scratch), \
	       "The tag, with its meaning to the runtime.", \
	       .heading = "tag") \
	COLUMN(marked_latency, DURATION, marked_latency(row->message, scratch), \
	       "The latency, with its mark.", \
	       .heading = "latency") \
	COLUMN(marked_wire, DURATION, marked_wire(row->message, scratch), \
	       "The phase `wire`, with its mark.", \
	       .heading = "wire") \
	COLUMN(remark, TEXT, value_of_text(is_mostly_unpolled(row->message) ? "not polling" : ""), \
	       "Says if the receiver did not poll for most of the phase `wire`.", \
	       .heading = "")

DEFINE_TABLE(messages_table, struct message_row, MESSAGE_COLUMNS, MESSAGE_TEXT_COLUMNS,
	     .name = "messages",
	     .description = "One row for each send, or write with immediate data, that is "
			    "joined to its receive. `messages` prints these columns in CSV and "
			    "JSON, and `--where` can name them.",
	     .text_layout = "id from to tag_text bytes protocol basis marked_latency queued_ns "
			    "marked_wire unmatched_ns transfer_ns remark");
/* clang-format on */

/* By enum message_step_kind. */
static const char *const step_names[] = { "send_begin", "packet_send", "packet_recv",
					  "recv_begin", "recv_end",    "send_end" };

static int64_t time_since_previous(const struct message_step_row *row)
{
	return row->previous ? row->step->time - row->previous->time : NO_TIME;
}

static struct ctf_value marked_step(const struct message_step_row *row, struct buffer *scratch)
{
	int64_t ns = time_since_previous(row);
	bool changes_host =
		row->previous && host_of(row->previous->endpoint) != host_of(row->step->endpoint);

	return marked_duration(ns, changes_host && ns < row->detail->message.clock_error, scratch);
}

/* clang-format off */
#define STEP_COLUMNS(COLUMN) \
	COLUMN(time_ns, TIME, value_signed(row->step->time), \
	       "When the step happened, in ns since 1970.") \
	COLUMN(step_ns, DURATION, value_of_time(time_since_previous(row)), \
	       "The time since the row before, in ns, or NULL in the first row.") \
	COLUMN(host, TEXT, endpoint_host(row->step->endpoint), \
	       "The name of the host, or NULL if the trace does not give it.") \
	COLUMN(pid, INTEGER, endpoint_pid(row->step->endpoint), \
	       "The ID of the process, or NULL if the trace does not give it.") \
	COLUMN(rank, INTEGER, endpoint_rank(row->step->endpoint), \
	       "The rank of the process, or NULL if it has none.") \
	COLUMN(step, TEXT, value_of_text(step_names[row->step->kind]), \
	       "`send_begin`, `packet_send`, `packet_recv`, `recv_begin`, `recv_end` or " \
	       "`send_end`.") \
	COLUMN(type, TEXT, value_of_text(row->step->type), \
	       "The type of the packet, or NULL if it is not known or the step is no packet.") \
	COLUMN(bytes, INTEGER, value_of_size(row->step->bytes), \
	       "The length of the packet or the message in bytes, or NULL if the step has none.") \
	COLUMN(status, INTEGER, value_of_number(row->step->status), \
	       "The status of a packet's or the send's completion, which is 0 for success and in " \
	       "other steps, or NULL if that completion is not in the trace.")

#define STEP_TEXT_COLUMNS(COLUMN) \
	COLUMN(marked_step, DURATION, marked_step(row, scratch), \
	       "The time since the row before, with its mark.", \
	       .heading = "step") \
	COLUMN(who, TEXT, endpoint_process(row->detail->job, row->step->endpoint, scratch), \
	       "The process.") \
	COLUMN(what, TEXT, value_of_text(row->what), \
	       "What the process did.")

DEFINE_TABLE(message_steps_table, struct message_step_row, STEP_COLUMNS, STEP_TEXT_COLUMNS,
	     .name = "messages.steps",
	     .description = "One row for each call, packet and completion of the message that "
			    "`messages --id` names, in order of time.",
	     .text_layout = "time_ns marked_step who what");
/* clang-format on */

static bool passes(const struct message *message, const void *filter)
{
	return table_row_passes(&messages_table, filter,
				&(struct message_row){ .message = message });
}

bool selection_from_filter(struct selection *selection, struct filter *filter,
			   struct errmsg *errmsg)
{
	static const struct filter_column enums[] = {
		{ "protocol", true, protocol_names, PROTOCOLS },
		{ "basis", true, basis_names, COUNT_OF(basis_names) },
	};

	*selection = (struct selection){ filter ? passes : NULL, filter };
	return !filter ||
	       table_bind_filter(&messages_table, filter, enums, COUNT_OF(enums), errmsg);
}
