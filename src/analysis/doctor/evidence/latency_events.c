/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * A transfer ended some time between the last poll that found nothing and the read of its
 * completion. If those are far apart, it shows only that the NIC was at least so fast.
 */

#include "config.h"

#include "analysis/doctor/evidence/latency_events.h"

/* The transfer seems to have taken between `least` and `most`. */
static struct latency_stats one_transfer(enum latency_measure measure, uint64_t bytes,
					 int64_t least, int64_t most, int64_t clock_error)
{
	return (struct latency_stats){
		.key = { .measure = measure, .size_class = latency_size_class(bytes) },
		.count = 1,
		.upper_ns = time_sum(most, clock_error),
		.total_ns = MAX(least - clock_error, 0),
		.timed_count = least >= most / 2,
		.lower_ns = MAX(least - clock_error, 0),
		.apparent_ns = least,
		.busy_ns = least,
	};
}

/* Leaves out of `busy_ns` what the transfers that ended earlier have covered. */
static void count_busy_once(struct latency_stats *stats, struct span span, int64_t *busy_until)
{
	if (!stats->timed_count)
		return;
	stats->busy_ns = time_clamp(span.end - MAX(span.begin, *busy_until));
	*busy_until = MAX(*busy_until, span.end);
}

void latency_events_add_op(struct hash_table *table, const struct evidence *evidence,
			   const struct op *op)
{
	const struct endpoint *endpoint = op->endpoint;
	enum latency_measure measure = completion_measure(endpoint, op->kind, op->bytes);
	bool shows_gaps = evidence->model->job.enabled.poll_gaps;
	struct latency_stats stats;
	int64_t duration;

	/* With FI_DELIVERY_COMPLETE, a send waits for its receive. */
	if (measure == LATENCY_MEASURES || op->begin == NO_TIME || op->flags & FLAG_SILENT ||
	    (measure == LATENCY_SEND && op->flags & FLAG_DELIVERY_COMPLETE) ||
	    !latency_is_of_nics(endpoint, op->peer))
		return;
	duration = time_clamp(op->end - op->begin);
	stats = one_transfer(measure, op->bytes, shows_gaps ? op->polled_ns : duration, duration,
			     0);
	/* Gaps are known for a domain, in which a process may poll only its receive CQ. */
	stats.initiator_may_be_late = !shows_gaps || endpoint->tx_cq != endpoint->rx_cq;
	stats.target_may_be_late = measure == LATENCY_RMA && !endpoint->is_direct;
	count_busy_once(&stats, (struct span){ op->begin, op->end },
			&evidence->endpoints[endpoint->number].tx_busy_until);
	latency_stats_add_path(table, &stats, endpoint, op->peer);
}

void latency_events_add_message(struct hash_table *table, const struct evidence *evidence,
				const struct message *message)
{
	bool is_read =
		message->protocol == PROTOCOL_LONGREAD || message->protocol == PROTOCOL_RUNTREAD;
	struct span pause = message->receiver_pause;
	int64_t latency = time_clamp(message->recv_end - message->send_begin);
	int64_t paused = pause.end > message->send_begin ?
				 pause.end - MAX(pause.begin, message->send_begin) :
				 0;
	struct latency_stats stats;

	if (message->recv_begin > message->send_begin || message->protocol == PROTOCOL_SHM ||
	    message->bytes == NO_SIZE || !message->src->gid || message->src == message->dst)
		return;
	stats = one_transfer(LATENCY_ONE_WAY, message->bytes,
			     time_clamp(latency - MAX(message->unpolled, paused)), latency,
			     message->clock_error);
	count_busy_once(&stats, (struct span){ message->send_begin, message->recv_end },
			&evidence->endpoints[message->dst->number]
				 .rx_busy_until[message->protocol == PROTOCOL_WRITE]);
	/* The receiver is the initiator of a read, so the clocks' error has the other sign there.
	 */
	if (is_read)
		stats.apparent_ns = stats.lower_ns;
	latency_stats_add_path(table, &stats, is_read ? message->dst : message->src,
			       is_read ? message->src : message->dst);
}

void latency_events_add_packet(struct hash_table *table, const struct packet_time *packet)
{
	struct latency_stats stats =
		one_transfer(LATENCY_PACKET, packet->bytes, packet->polled_ns,
			     time_clamp(packet->span.end - packet->span.begin), 0);

	if (packet->endpoint->gid && (!packet->peer || packet->peer->gid != packet->endpoint->gid))
		latency_stats_add_path(table, &stats, packet->endpoint, packet->peer);
}
