/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* All times are on the aligned clock. */

#include "config.h"

#include "output/tables/fabric.h"

#include "output/tables/cells.h"
#include "output/tables/mpi.h"

static struct ctf_value value_of_message_id(uint64_t id)
{
	return value_if(id != NO_MESSAGE, value_unsigned(id));
}

/* A completion without its call in the trace has a context only if that is not 0. */
static struct ctf_value op_context(const struct op *op)
{
	return value_if(op->begin != NO_TIME || op->context, value_unsigned(op->context));
}

static const struct mpi_site *op_site(const struct op_row *row)
{
	const struct op *op = row->op;

	return op->site ? mpi_site_find(&row->model->mpi, process_of(op->endpoint), op->site) :
			  NULL;
}

/* clang-format off */
#define OP_COLUMNS(COLUMN) \
	COLUMN(host, TEXT, endpoint_host(row->op->endpoint), \
	       "The name of the host, or NULL if the trace does not give it.") \
	COLUMN(pid, INTEGER, endpoint_pid(row->op->endpoint), \
	       "The ID of the process, or NULL if the trace does not give it.") \
	COLUMN(tid, INTEGER, value_if(row->op->tid, value_signed(row->op->tid)), \
	       "The ID of the thread that made the call, or NULL if it is not known.") \
	COLUMN(rank, INTEGER, endpoint_rank(row->op->endpoint), \
	       "The rank of the process, or NULL if it has none.") \
	COLUMN(endpoint, INTEGER, value_unsigned(row->op->endpoint->id), \
	       "The ID of the endpoint, which is the field `ep` of its events.") \
	COLUMN(nic, TEXT, endpoint_nic(row->op->endpoint), \
	       "The name of the NIC, or NULL if it is not known.") \
	COLUMN(peer_rank, INTEGER, endpoint_rank(row->op->peer), \
	       "The rank of the peer, or NULL for a receive from any source and for a peer whose " \
	       "rank is not known.") \
	COLUMN(kind, TEXT, value_of_text(op_kind_names[row->op->kind]), \
	       "`send`, `recv`, `read`, `write` or `atomic`, or NULL if it is not known.") \
	COLUMN(context, HEX, op_context(row->op), \
	       "The context that the application gave, or NULL if the trace does not show it.") \
	COLUMN(tag, HEX, value_if(row->op->flags & FLAG_TAGGED, value_unsigned(row->op->tag)), \
	       "The libfabric tag, which for a completed receive is that of its message, or NULL " \
	       "for an untagged operation.") \
	COLUMN(bytes, INTEGER, value_of_size(row->op->bytes), \
	       "The length in bytes without any `FI_MSG_PREFIX`, which for a completed receive is " \
	       "that of its message, or NULL if it is not known.") \
	COLUMN(begin_ns, TIME, value_of_time(row->op->begin), \
	       "When the call began, in ns since 1970, or NULL if only the completion is in the " \
	       "trace.") \
	COLUMN(end_ns, TIME, value_of_time(row->op->end), \
	       "When the completion was read, or when a call without one returned, in ns since " \
	       "1970, or NULL if the operation is unfinished.") \
	COLUMN(status, INTEGER, value_of_number(row->op->status), \
	       "0 for success, or else the error number of the completion, or NULL if the trace " \
	       "has no completion.") \
	COLUMN(op, INTEGER, value_if(row->op->number, value_unsigned(row->op->number)), \
	       "The number of the call on its endpoint, which is the field `op` of its events, or " \
	       "NULL if it is not known.") \
	COLUMN(flags, HEX, value_unsigned(row->op->flags), \
	       "The field `flags` of the event that began the operation.") \
	COLUMN(vendor, INTEGER, value_if(row->op->status > 0, value_signed(row->op->vendor)), \
	       "The `prov_errno` of an error completion, or NULL without an error.") \
	COLUMN(maybe_ended, INTEGER, value_signed(row->op->maybe_ended), \
	       "1 if the completion may be among lost events, and else 0.") \
	COLUMN(message_id, INTEGER, value_of_message_id(op_message_id(&row->model->job, row->op)), \
	       "The ID of the message of a send or of a write with immediate data, even if it is " \
	       "unjoined, or NULL for any other operation.") \
	COLUMN(call, TEXT, value_of_call(op_site(row)), \
	       "The MPI call that its thread was in, or NULL if there was none or it is not known.") \
	COLUMN(file, TEXT, value_of_file(row->model, op_site(row)), \
	       "The source file of that call, or NULL if it is not known.") \
	COLUMN(line, INTEGER, value_of_line(row->model, op_site(row)), \
	       "The line of that call, or NULL if it is not known.") \
	COLUMN(site_id, INTEGER, value_if(row->op->site, value_unsigned(row->op->site)), \
	       "That call's `site_id` in `mpi_sites`, or NULL.")

DEFINE_TABLE(ops_table, struct op_row, OP_COLUMNS, NO_COLUMNS,
	     .name = "ops",
	     .description = "One row for each send, receive, read, write or atomic operation. "
			    "Repeated peeks that found nothing have no row.");
/* clang-format on */

/* clang-format off */
#define PACKET_COLUMNS(COLUMN) \
	COLUMN(host, TEXT, endpoint_host(row->endpoint), \
	       "The name of the host, or NULL if the trace does not give it.") \
	COLUMN(pid, INTEGER, endpoint_pid(row->endpoint), \
	       "The ID of the process, or NULL if the trace does not give it.") \
	COLUMN(rank, INTEGER, endpoint_rank(row->endpoint), \
	       "The rank of the process, or NULL if it has none.") \
	COLUMN(nic, TEXT, endpoint_nic(row->endpoint), \
	       "The name of the NIC, or NULL if it is not known.") \
	COLUMN(peer_rank, INTEGER, endpoint_rank(row->peer), \
	       "The rank of the peer, or NULL if it is not known.") \
	COLUMN(direction, TEXT, value_of_text(row->sent ? "send" : "recv"), \
	       "`send` for a packet that was posted, or `recv` for one that was polled.") \
	COLUMN(type, TEXT, value_of_text(row->type), \
	       "The type of the packet, such as `EAGER_TAGRTM`, or NULL if it is not known.") \
	COLUMN(bytes, INTEGER, value_of_size(row->bytes), \
	       "The length of the packet in bytes, or NULL if it is not known.") \
	COLUMN(time_ns, TIME, value_of_time(row->time), \
	       "When the packet was posted or polled, in ns since 1970, or NULL if the trace does " \
	       "not show that.") \
	COLUMN(status, INTEGER, value_of_number(row->status), \
	       "The `enum ibv_wc_status` of its completion, or NULL if that is not in the trace.") \
	COLUMN(message_id, INTEGER, value_of_message_id(row->message), \
	       "The ID of the message that the packet serves, even if it is unjoined, or NULL if " \
	       "there is none or it is not known.") \
	COLUMN(endpoint, INTEGER, value_unsigned(row->endpoint->id), \
	       "The ID of the endpoint, which is the field `ep` of its events.") \
	COLUMN(vendor, INTEGER, value_if(row->status > 0, value_signed(row->vendor)), \
	       "The NIC's own error code, or NULL without an error.")

DEFINE_TABLE(packets_table, struct packet, PACKET_COLUMNS, NO_COLUMNS,
	     .name = "packets",
	     .description = "One row for each packet that the provider posted to the NIC or "
			    "polled from it. A resend is a row of its own. Under data path direct, a "
			    "sent packet has the time of its completion, and no peer, length or "
			    "header.");
/* clang-format on */

/* By enum endpoint_type. */
static const char *const endpoint_types[] = { NULL, "msg", "dgram", "rdm" };

/* By enum packets_seen. */
static const char *const packets_seen[] = { "no_card",	       "headers",
					    "no_headers",      "hidden_by_data_path_direct",
					    "untapped",	       "data_path_direct",
					    "data_path_direct" };

/* libfabric's own tracepoints have no setup events, so they do not describe an endpoint. */
static struct ctf_value if_described(const struct endpoint_row *row, struct ctf_value value)
{
	return value_if(!row->model->job.is_upstream, value);
}

static int64_t aligned_enable_time(const struct endpoint_row *row)
{
	return clock_align(&row->model->clocks.each[host_of(row->endpoint)->number],
			   row->endpoint->enable_time);
}

/* clang-format off */
#define ENDPOINT_COLUMNS(COLUMN) \
	COLUMN(host, TEXT, endpoint_host(row->endpoint), \
	       "The name of the host, or NULL if the trace does not give it.") \
	COLUMN(pid, INTEGER, endpoint_pid(row->endpoint), \
	       "The ID of the process, or NULL if the trace does not give it.") \
	COLUMN(rank, INTEGER, endpoint_rank(row->endpoint), \
	       "The rank of the process, or NULL if it has none.") \
	COLUMN(endpoint, INTEGER, value_unsigned(row->endpoint->id), \
	       "The ID of the endpoint, which is the field `ep` of its events.") \
	COLUMN(nic, TEXT, endpoint_nic(row->endpoint), \
	       "The name of the NIC, or NULL if it is not known.") \
	COLUMN(provider, TEXT, value_of_name(row->endpoint->domain->provider), \
	       "The libfabric provider, such as `efa` or `shm`, or NULL if it is not known.") \
	COLUMN(fabric, TEXT, value_of_name(row->endpoint->domain->fabric), \
	       "The name of the fabric, such as `efa` or `efa-direct`, or NULL if it is not known.") \
	COLUMN(type, TEXT, value_of_text(endpoint_types[row->endpoint->type]), \
	       "`rdm`, `dgram` or `msg`, or NULL if it is not known.") \
	COLUMN(address, TEXT, value_of_name(row->endpoint->address), \
	       "The endpoint's address, as `fi_av_straddr()` gives it, or NULL if it is not known.") \
	COLUMN(packets, TEXT, \
	       if_described(row, value_of_text(packets_seen[row->endpoint->packets])), \
	       "What the plug-in could see of the endpoint's packets: `headers`, `no_headers`, " \
	       "`data_path_direct` for completions without posts, `hidden_by_data_path_direct`, " \
	       "`untapped`, or `no_card` without a NIC, or NULL for libfabric's own tracepoints.") \
	COLUMN(software, INTEGER, \
	       if_described(row, value_signed(row->endpoint->domain->software)), \
	       "1 on the software device and else 0, or NULL for libfabric's own tracepoints.") \
	COLUMN(begin_ns, TIME, if_described(row, value_signed(aligned_enable_time(row))), \
	       "When `fi_enable()` was called, in ns since 1970, or NULL for libfabric's own " \
	       "tracepoints.") \
	COLUMN(command, TEXT, value_of_name(process_of(row->endpoint)->command), \
	       "The name of the program, or NULL if it is not known.")

DEFINE_TABLE(endpoints_table, struct endpoint_row, ENDPOINT_COLUMNS, NO_COLUMNS,
	     .name = "endpoints",
	     .description = "One row for each libfabric endpoint. In a trace of libfabric's own "
			    "tracepoints, each process counts as one endpoint.");
/* clang-format on */

/* clang-format off */
#define NIC_COLUMNS(COLUMN) \
	COLUMN(host, TEXT, value_of_name(row->host->name), \
	       "The name of the host, or NULL if the trace does not give it.") \
	COLUMN(nic, TEXT, value_of_name(row->name), \
	       "The name of the verbs device, or NULL if it is not known.") \
	COLUMN(gid, TEXT, value_of_name(row->gid), \
	       "The NIC's GID, written as an IPv6 address, or NULL if it is not known.") \
	COLUMN(software, INTEGER, value_signed(row->software), \
	       "1 for the software device, and else 0.") \
	COLUMN(retrans_pkts, INTEGER, value_of_number(row->hw_deltas[HW_RETRANS_PKTS]), \
	       "How many packets the NIC retransmitted, or NULL if the counter was not sampled.") \
	COLUMN(retrans_timeout_events, INTEGER, \
	       value_of_number(row->hw_deltas[HW_RETRANS_TIMEOUT_EVENTS]), \
	       "How many retransmission timeouts the NIC had, or NULL if the counter was not " \
	       "sampled.") \
	COLUMN(unresponsive_remote_events, INTEGER, \
	       value_of_number(row->hw_deltas[HW_UNRESPONSIVE_REMOTE_EVENTS]), \
	       "How often the NIC found a peer unresponsive, or NULL if the counter was not " \
	       "sampled.") \
	COLUMN(impaired_remote_conn_events, INTEGER, \
	       value_of_number(row->hw_deltas[HW_IMPAIRED_REMOTE_CONN_EVENTS]), \
	       "How often the NIC found a connection impaired, or NULL if the counter was not " \
	       "sampled.") \
	COLUMN(rx_drops, INTEGER, value_of_number(row->hw_deltas[HW_RX_DROPS]), \
	       "How many received packets the NIC dropped, or NULL if the counter was not " \
	       "sampled.") \
	COLUMN(tx_pkts, INTEGER, value_of_number(row->hw_deltas[HW_TX_PKTS]), \
	       "How many packets the NIC sent, or NULL if the counter was not sampled.")

DEFINE_TABLE(nics_table, struct nic, NIC_COLUMNS, NO_COLUMNS,
	     .name = "nics",
	     .description = "One row for each NIC, with how much its hardware counters rose "
			    "during the job.");
/* clang-format on */

/* By enum fi_hmem_iface. Any value of a uint8_t may come from the trace. */
static const char *const memory_names[256] = {
	"system", "cuda", "rocr", "ze", "neuron", "synapseai"
};

/* clang-format off */
#define REGION_COLUMNS(COLUMN) \
	COLUMN(host, TEXT, value_of_name(row->domain->process->host->name), \
	       "The name of the host, or NULL if the trace does not give it.") \
	COLUMN(pid, INTEGER, value_of_number(row->domain->process->pid), \
	       "The ID of the process, or NULL if the trace does not give it.") \
	COLUMN(rank, INTEGER, value_of_rank(row->domain->process), \
	       "The rank of the process, or NULL if it has none.") \
	COLUMN(nic, TEXT, value_of_name(row->domain->nic), \
	       "The name of the NIC, or NULL if it is not known.") \
	COLUMN(region, INTEGER, value_unsigned(row->number), \
	       "The number of the region, which is the field `region` of its events.") \
	COLUMN(address, HEX, value_unsigned(row->address), \
	       "The address at which the region starts.") \
	COLUMN(bytes, INTEGER, value_unsigned(row->bytes), \
	       "The length of the region in bytes.") \
	COLUMN(access, HEX, value_unsigned(row->access), \
	       "The access flags that the application gave.") \
	COLUMN(key, HEX, value_unsigned(row->key), \
	       "The region's remote key.") \
	COLUMN(memory, TEXT, value_of_text(memory_names[row->memory]), \
	       "`system`, `cuda`, `rocr`, `ze`, `neuron` or `synapseai`, or NULL for another kind " \
	       "of memory.") \
	COLUMN(begin_ns, TIME, value_of_time(row->begin), \
	       "When the registration began, in ns since 1970, or NULL if the trace does not show " \
	       "that.") \
	COLUMN(duration_ns, DURATION, value_of_time(row->duration), \
	       "How long the registration took, in ns, or NULL if the trace does not show that.") \
	COLUMN(end_ns, TIME, value_of_time(row->closed), \
	       "When the region was closed, in ns since 1970, or NULL if the trace does not show " \
	       "that.")

DEFINE_TABLE(regions_table, struct region, REGION_COLUMNS, NO_COLUMNS,
	     .name = "regions",
	     .description = "One row for each memory region that the application registered.");
/* clang-format on */
