/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Small cases for the matcher, each written as the match events that the replay would produce. */

#include "config.h"

#include "../unit.h"

#include "mock_job.h"

#define A 1
#define B 2
#define ANY PEER_UNSPEC

#define TAG 7
#define OTHER_TAG 8
#define MEDIUM_LEN 12000
#define LONG_LEN (1 << 20)

/* EAGER_RTW, the packet of a short emulated write. */
#define PACKET_EAGER_WRITE 70

#define STEP_NS 1000
#define SECOND_NS INT64_C(1000000000)

#define WITH_HEADERS .has_headers = true

static struct mock_job mock;
static int64_t now;
static uint64_t last_op;
static uint32_t next_msg_id[ENDPOINTS];

static void start_with(struct mock_options options)
{
	mock_job_init(&mock, options);
	now = SECOND_NS;
	last_op = 0;
	memset(next_msg_id, 0, sizeof(next_msg_id));
}

#define start(...) start_with((struct mock_options){ .has_directed_recv = true, __VA_ARGS__ })

static struct match_event *add(enum match_kind kind, uint32_t src)
{
	return mock_job_add(&mock, kind, now += STEP_NS, src);
}

static struct match_event *send_msg(uint32_t src, uint64_t tag, uint64_t len)
{
	struct match_event *send = add(MATCH_SEND, src);

	send->traffic = TRAFFIC_TAGGED;
	send->op = ++last_op;
	send->tag = tag;
	send->len = len;
	send->send.begin = now - STEP_NS / 2;
	if (mock.options.has_headers && src < ENDPOINTS) {
		send->flags = MATCH_HAS_MSG_ID;
		send->msg_id = next_msg_id[src]++;
		send->protocol = len == LONG_LEN   ? PROTOCOL_LONGCTS :
				 len == MEDIUM_LEN ? PROTOCOL_MEDIUM :
						     PROTOCOL_EAGER;
		send->packet_time = now - STEP_NS / 4;
	}
	return send;
}

static struct match_event *end_send(const struct match_event *send)
{
	struct match_event *end = add(MATCH_SEND_END, send->src);

	end->op = send->op;
	end->len = send->len;
	return end;
}

/* The receiver polls the send's first packet, if the trace shows packets. Returns `send`. */
static struct match_event *arrive(struct match_event *send)
{
	if (mock.options.has_headers) {
		struct match_event *arrival = add(MATCH_ARRIVAL, send->src);

		arrival->traffic = send->traffic;
		arrival->protocol = send->protocol;
		arrival->msg_id = send->msg_id;
		arrival->tag = send->tag;
		arrival->packet_time = now;
	}
	return send;
}

/* A message arrives whose sender has lost the events of its send. */
static void arrive_without_send(uint32_t src, enum protocol protocol)
{
	arrive(&(struct match_event){ .src = src,
				      .traffic = TRAFFIC_TAGGED,
				      .protocol = protocol,
				      .msg_id = next_msg_id[src]++,
				      .tag = TAG });
}

/* Returns the time at which a receive is posted. The replay has no event for that. */
static int64_t post(void)
{
	return now += STEP_NS;
}

static struct match_event *complete(int64_t posted, uint32_t src, uint64_t tag, uint64_t len)
{
	struct match_event *recv = add(MATCH_RECV, src);

	recv->traffic = TRAFFIC_TAGGED;
	recv->op = ++last_op;
	recv->tag = tag;
	recv->len = len;
	recv->receive.begin = recv->receive.take_begin = posted;
	recv->receive.returned = posted + 1;
	recv->receive.end = now;
	return recv;
}

/* Posts a receive, which finds an unexpected message. */
static struct match_event *recv_msg(uint32_t src, uint64_t tag, uint64_t len)
{
	return complete(post(), src, tag, len);
}

/* The receiver found its CQ empty after the post. */
static struct match_event *after_idle(struct match_event *recv)
{
	recv->receive.cq_empty_at = recv->receive.returned;
	return recv;
}

static struct match_event *with_data(struct match_event *event, uint64_t data)
{
	event->flags |= MATCH_HAS_DATA;
	event->data = data;
	return event;
}

static struct match_event *write_data(uint32_t src, uint32_t data)
{
	struct match_event *write = with_data(send_msg(src, data, 64), data);

	write->traffic = TRAFFIC_WRITE;
	write->protocol = PROTOCOL_WRITE;
	write->flags &= ~MATCH_HAS_MSG_ID;
	return write;
}

static struct match_event *complete_write(uint32_t src, uint32_t data)
{
	struct match_event *recv = with_data(recv_msg(src, data, 64), data);

	recv->traffic = TRAFFIC_WRITE;
	recv->op = 0;
	recv->receive.begin = recv->receive.returned = recv->receive.take_begin = NO_TIME;
	return recv;
}

/* The receiver notices a gap in its events. */
static void lose_rx_events(void)
{
	add(MATCH_HOST_LOSS, PEER_UNSPEC)->dst = PEER_UNSPEC;
	add(MATCH_RX_LOSS, PEER_UNSPEC);
}

static const struct message *message_of(const struct match_event *event)
{
	struct outcome outcome = mock_job_outcome(&mock, event);

	assert_int_equal(outcome.reports, 1);
	return outcome.message;
}

#define assert_joined(send, recv)                                     \
	do {                                                          \
		assert_non_null(message_of(send));                    \
		assert_ptr_equal(message_of(send), message_of(recv)); \
	} while (0)

#define assert_unjoined(event, why)                                          \
	do {                                                                 \
		assert_null(message_of(event));                              \
		assert_int_equal(mock_job_outcome(&mock, event).cause, why); \
	} while (0)

TEST(a_message_has_the_times_of_both_sides)
{
	struct match_event *send, *recv;
	const struct message *message;
	int64_t arrived;

	start(WITH_HEADERS);
	send = arrive(send_msg(A, TAG, 8));
	arrived = now;
	recv = recv_msg(A, TAG, 8);
	mock_job_run(&mock);

	assert_joined(send, recv);
	message = message_of(send);
	assert_int_equal(message->id, 10 * send->op + A);
	assert_int_equal(message->dst->number, RECEIVER);
	assert_int_equal(message->protocol, PROTOCOL_EAGER);
	assert_true(message->exact && message->tagged);
	assert_int_equal(message->send_begin, send->send.begin);
	assert_int_equal(message->packet_posted, send->packet_time);
	assert_int_equal(message->packet_arrived, arrived);
	assert_int_equal(message->recv_end, recv->receive.end);
	assert_int_equal(message_phase(message, PHASE_UNMATCHED), recv->receive.begin - arrived);
}

TEST(directed_receives_take_each_source_and_tag_in_order)
{
	for (int has_headers = 0; has_headers < 2; has_headers++) {
		struct match_event *sends[4], *recvs[4];

		start(.has_headers = has_headers);
		sends[0] = arrive(send_msg(A, TAG, 8));
		sends[1] = arrive(send_msg(B, TAG, 8));
		sends[2] = arrive(send_msg(A, OTHER_TAG, 8));
		sends[3] = arrive(send_msg(A, TAG, 8));
		recvs[2] = recv_msg(A, OTHER_TAG, 8);
		recvs[1] = recv_msg(B, TAG, 8);
		recvs[0] = recv_msg(A, TAG, 8);
		recvs[3] = recv_msg(A, TAG, 8);
		mock_job_run(&mock);

		for (int i = 0; i < 4; i++)
			assert_joined(sends[i], recvs[i]);
		assert_int_equal(mock.messages[0].exact, has_headers);
		assert_int_equal(mock.messages[0].unmatched_count, 4);
	}
}

TEST(an_untagged_message_is_not_one_with_tag_0)
{
	struct match_event *untagged, *tagged, *recv;

	start();
	untagged = send_msg(A, 0, 8);
	untagged->traffic = TRAFFIC_UNTAGGED;
	tagged = send_msg(A, 0, 8);
	recv = recv_msg(A, 0, 8);
	mock_job_run(&mock);

	assert_joined(tagged, recv);
	assert_unjoined(untagged, UNJOINED_UNRECEIVED);
}

TEST(a_receive_waits_for_a_send_whose_call_returns_late)
{
	for (int has_headers = 0; has_headers < 2; has_headers++) {
		struct match_event *send, *recv;

		start(.has_headers = has_headers);
		send = arrive(send_msg(A, TAG, 8));
		recv = recv_msg(A, TAG, 8);
		send->time = now + SECOND_NS / 2;
		mock_job_run(&mock);

		assert_joined(send, recv);
	}
}

TEST(clock_error_never_makes_a_message_arrive_before_its_send)
{
	struct match_event *send, *recv;

	start(.clock_error = 10 * STEP_NS);
	recv = recv_msg(A, TAG, 8);
	recv->receive.waiting_since = recv->receive.end - 100;
	send = send_msg(A, TAG, 8);
	mock_job_run(&mock);

	assert_joined(send, recv);
	assert_int_equal(message_of(send)->recv_end, send->send.begin);
	assert_int_equal(message_of(send)->waiting_since, send->send.begin - 100);
	assert_int_equal(message_of(send)->clock_error, 10 * STEP_NS);
}

/* Two messages that are alike arrive, B's first, and two receives from any source take them. */
static void run_two_alike(bool are_unexpected, struct match_event *sends[2],
			  struct match_event *recvs[2])
{
	int64_t posted[2] = { post(), post() };

	sends[1] = send_msg(A, TAG, 8);
	sends[0] = arrive(send_msg(B, TAG, 8));
	arrive(sends[1]);
	for (int i = 0; i < 2; i++)
		recvs[i] = complete(are_unexpected ? post() : posted[i], ANY, TAG, 8);
	mock_job_run(&mock);
}

TEST(a_receive_from_any_source_takes_the_first_to_arrive)
{
	struct match_event *sends[2], *recvs[2];

	for (int is_recent = 0; is_recent < 2; is_recent++) {
		start(WITH_HEADERS, .libfabric = is_recent ? 119 : 118);
		run_two_alike(!is_recent, sends, recvs);
		assert_joined(sends[0], recvs[0]);
		assert_joined(sends[1], recvs[1]);
	}
}

TEST(a_search_by_peer_makes_unexpected_messages_ambiguous)
{
	struct match_event *sends[2], *recvs[2];

	start(WITH_HEADERS, .libfabric = 119);
	run_two_alike(true, sends, recvs);
	for (int i = 0; i < 2; i++) {
		assert_unjoined(sends[i], UNJOINED_AMBIGUOUS);
		assert_unjoined(recvs[i], UNJOINED_AMBIGUOUS);
	}

	/* Without FI_DIRECTED_RECV there is one queue of unexpected messages. */
	start_with((struct mock_options){ WITH_HEADERS, .libfabric = 119 });
	run_two_alike(true, sends, recvs);
	assert_joined(sends[0], recvs[0]);
}

TEST(ambiguity_ends_once_all_of_its_messages_are_taken)
{
	struct match_event *alike[2], *ambiguous[2], *other, *other_recv, *later, *later_recv;

	start();
	alike[0] = send_msg(A, TAG, 8);
	alike[1] = send_msg(B, TAG, 8);
	other = send_msg(A, TAG, 16);
	ambiguous[0] = recv_msg(ANY, TAG, 8);
	other_recv = recv_msg(ANY, TAG, 16);
	ambiguous[1] = recv_msg(B, TAG, 8);
	later = send_msg(B, TAG, 8);
	later_recv = recv_msg(ANY, TAG, 8);
	mock_job_run(&mock);

	for (int i = 0; i < 2; i++) {
		assert_unjoined(alike[i], UNJOINED_AMBIGUOUS);
		assert_unjoined(ambiguous[i], UNJOINED_AMBIGUOUS);
	}
	assert_joined(other, other_recv);
	assert_joined(later, later_recv);
}

TEST(length_and_immediate_data_tell_senders_apart)
{
	struct match_event *sends[4], *recvs[4];

	start();
	sends[0] = send_msg(A, TAG, 8);
	sends[1] = send_msg(B, TAG, 16);
	sends[2] = with_data(send_msg(A, OTHER_TAG, 8), 100);
	sends[3] = with_data(send_msg(B, OTHER_TAG, 8), 200);
	recvs[1] = recv_msg(ANY, TAG, 16);
	recvs[0] = recv_msg(ANY, TAG, 8);
	recvs[3] = with_data(recv_msg(ANY, OTHER_TAG, 8), 200);
	recvs[2] = with_data(recv_msg(ANY, OTHER_TAG, 8), 100);
	mock_job_run(&mock);

	for (int i = 0; i < 4; i++)
		assert_joined(sends[i], recvs[i]);
}

TEST(open_mpi_names_the_source_even_where_other_senders_may_be_missing)
{
	for (int is_open_mpi = 0; is_open_mpi < 2; is_open_mpi++) {
		struct match_event *send, *recv;

		start(.is_lossy = true, .is_open_mpi = is_open_mpi);
		send = with_data(send_msg(B, TAG, 8), B);
		recv = with_data(recv_msg(ANY, TAG, 8), B);
		mock_job_run(&mock);

		if (is_open_mpi)
			assert_joined(send, recv);
		else
			assert_unjoined(recv, UNJOINED_LOST);
	}
}

TEST(messages_that_may_overtake_each_other_are_joined_only_if_they_differ)
{
	struct match_event *sends[3], *recvs[3];

	start();
	for (int i = 0; i < 3; i++) {
		sends[i] = send_msg(A, TAG, i == 2 ? 16 : 8);
		sends[i]->flags |= MATCH_UNORDERED;
	}
	for (int i = 3; i--;)
		recvs[i] = recv_msg(A, TAG, sends[i]->len);
	mock_job_run(&mock);

	assert_joined(sends[2], recvs[2]);
	assert_unjoined(recvs[1], UNJOINED_AMBIGUOUS);
	assert_unjoined(recvs[0], UNJOINED_AMBIGUOUS);
}

TEST(a_short_receive_passes_a_directed_one_that_has_a_long_message)
{
	struct match_event *long_send, *short_send, *long_recv, *short_recv;
	int64_t posted;

	start(WITH_HEADERS);
	long_send = arrive(send_msg(A, TAG, LONG_LEN));
	short_send = arrive(send_msg(A, TAG, 8));
	posted = post();
	short_recv = recv_msg(ANY, TAG, 8);
	short_recv->flags |= MATCH_PASSED_EARLIER;
	long_recv = complete(posted, A, TAG, LONG_LEN);
	mock_job_run(&mock);

	assert_joined(short_send, short_recv);
	assert_joined(long_send, long_recv);
}

TEST(sends_assumed_to_use_shm_count_once_when_their_packets_appear)
{
	struct match_event *assumed, *send, *recv;

	start(WITH_HEADERS);
	assumed = add(MATCH_SEND, A);
	send = arrive(send_msg(A, TAG, 8));
	*assumed = *send;
	assumed->time -= STEP_NS;
	assumed->flags = MATCH_MAYBE_SHM;
	assumed->protocol = PROTOCOL_SHM;
	recv = recv_msg(A, TAG, 8);
	mock_job_run(&mock);

	assert_joined(send, recv);
	assert_int_equal(message_of(send)->protocol, PROTOCOL_EAGER);
}

/* A send under data path direct. `bound` is the msg_id in its event. Returns the true send. */
static struct match_event number_send(struct match_event *send, enum numbering numbering,
				      uint32_t bound)
{
	struct match_event truth = *send;

	send->flags = numbering == NUMBERED_EXACTLY ? MATCH_HAS_MSG_ID : 0;
	send->send.numbering = numbering;
	send->msg_id = bound;
	send->protocol = PROTOCOL_UNKNOWN;
	send->packet_time = NO_TIME;
	return truth;
}

static struct match_event *assume_shm(struct match_event *send)
{
	send->flags = MATCH_MAYBE_SHM;
	send->protocol = PROTOCOL_SHM;
	return send;
}

TEST(without_posts_sends_assumed_to_use_shm_are_joined_by_their_numbers)
{
	struct match_event *sends[3], truths[3];

	start(WITH_HEADERS, .lacks_posts = true);
	for (uint32_t i = 0; i < 3; i++) {
		sends[i] = send_msg(A, TAG + i % 2, 8);
		truths[i] = number_send(sends[i], NUMBERED_EXACTLY, i);
		assume_shm(sends[i]);
		if (i == 1)
			arrive(&truths[0]);
	}
	arrive(&truths[1]);
	arrive(&truths[2]);
	truths[0] = *recv_msg(A, TAG, 8);
	truths[1] = *recv_msg(A, TAG + 1, 8);
	truths[2] = *recv_msg(A, TAG, 8);
	mock_job_run(&mock);

	for (int i = 0; i < 3; i++) {
		const struct message *message = message_of(sends[i]);

		assert_joined(sends[i], &truths[i]);
		assert_int_equal(message->protocol, PROTOCOL_EAGER);
		assert_int_equal(message_phase(message, PHASE_QUEUED), NO_TIME);
		assert_int_equal(message_phase(message, PHASE_WIRE),
				 message->packet_arrived - sends[i]->send.begin);
	}
}

/* One thread's call overlaps two calls of another. Its event comes only after its arrival. */
TEST(sends_of_overlapping_calls_find_their_arrivals_by_tag)
{
	struct match_event *sends[4], *recvs[4], truths[3];

	start(WITH_HEADERS, .lacks_posts = true);
	sends[0] = send_msg(A, TAG, 8);
	truths[0] = number_send(sends[0], NUMBERED_AT_LEAST, 0);
	truths[1] = (struct match_event){ .src = A,
					  .traffic = TRAFFIC_TAGGED,
					  .protocol = PROTOCOL_EAGER,
					  .msg_id = next_msg_id[A]++,
					  .tag = TAG + 1 };
	sends[2] = send_msg(A, TAG, 8);
	truths[2] = number_send(sends[2], NUMBERED_AT_LEAST, 1);
	for (int i = 0; i < 3; i++)
		arrive(&truths[i]);
	sends[1] = send_msg(A, TAG + 1, 8);
	number_send(sends[1], NUMBERED_AT_LEAST, 0);
	sends[1]->send.begin = sends[0]->send.begin + 1;
	next_msg_id[A]--;
	sends[3] = send_msg(A, TAG + 1, 8);
	truths[0] = number_send(sends[3], NUMBERED_EXACTLY, 3);
	arrive(&truths[0]);
	for (int i = 0; i < 4; i++)
		recvs[i] = recv_msg(A, TAG + i % 2, 8);
	mock_job_run(&mock);

	for (int i = 0; i < 4; i++)
		assert_joined(sends[i], recvs[i]);
}

/* Checks that two overlapping sends with one tag, and their receives, are unjoined. */
static void check_overtaking_sends(uint8_t flags, int64_t lost_at, enum unjoined_cause cause)
{
	struct match_event *sends[2], *recvs[2], truths[2];

	start(WITH_HEADERS, .lacks_posts = true);
	for (uint32_t i = 0; i < 2; i++) {
		sends[i] = send_msg(A, TAG, 8);
		truths[i] = number_send(sends[i], NUMBERED_AT_LEAST, 0);
		sends[i]->flags |= flags;
		sends[i]->send.lost_at = lost_at;
	}
	for (int i = 0; i < 2; i++) {
		arrive(&truths[i]);
		recvs[i] = recv_msg(A, TAG, 8);
	}
	mock_job_run(&mock);

	for (int i = 0; i < 2; i++) {
		assert_unjoined(sends[i], cause);
		assert_unjoined(recvs[i], cause);
	}
}

TEST(sends_of_overlapping_calls_are_unjoined_if_they_share_a_tag_or_follow_a_loss)
{
	check_overtaking_sends(MATCH_UNORDERED, NO_TIME, UNJOINED_AMBIGUOUS);
	check_overtaking_sends(0, 1, UNJOINED_LOST);
}

TEST(an_upstream_receive_names_its_message_by_msg_id)
{
	struct match_event *sends[2], *recv;

	start();
	for (int i = 0; i < 2; i++) {
		sends[i] = send_msg(A, 0, 8);
		sends[i]->traffic = TRAFFIC_UNTAGGED;
		sends[i]->flags = MATCH_HAS_MSG_ID;
		sends[i]->msg_id = i;
	}
	recv = recv_msg(A, TAG, 8);
	recv->flags = MATCH_HAS_MSG_ID;
	recv->msg_id = 1;
	mock_job_run(&mock);

	assert_joined(sends[1], recv);
	assert_int_equal(message_of(recv)->tag, TAG);
	assert_unjoined(sends[0], UNJOINED_UNRECEIVED);
}

TEST(unreceived_messages_say_whether_they_arrived)
{
	struct match_event *waiting, *in_flight;

	start(WITH_HEADERS);
	waiting = arrive(send_msg(A, TAG, 8));
	in_flight = send_msg(B, OTHER_TAG, 16);
	add(MATCH_CLOSED, PEER_UNSPEC);
	mock_job_run(&mock);

	assert_unjoined(waiting, UNJOINED_UNRECEIVED);
	assert_unjoined(in_flight, UNJOINED_UNRECEIVED);
	assert_int_equal(mock.unreceived_count, 2);
	for_each(unreceived, mock.unreceived, 2) {
		const struct match_event *send = unreceived->src->number == A ? waiting : in_flight;

		assert_int_equal(unreceived->send_op, send->op);
		assert_int_equal(unreceived->tag, send->tag);
		assert_int_equal(unreceived->bytes, send->len);
		assert_int_equal(unreceived->packet_arrived != NO_TIME, send == waiting);
	}
}

TEST(a_message_that_an_unjoined_receive_may_have_taken_is_not_unreceived)
{
	struct match_event *second, *recv;

	start(WITH_HEADERS, .is_lossy = true);
	lose_rx_events();
	arrive(send_msg(A, TAG, 8));
	second = arrive(send_msg(A, TAG, 8));
	/* The event of its post was lost. */
	recv = complete(0, A, TAG, 8);
	recv->flags |= MATCH_FAILED;
	mock_job_run(&mock);

	assert_unjoined(recv, UNJOINED_LOST);
	assert_int_equal(mock.unreceived_count, 1);
	assert_int_equal(mock.unreceived[0].send_op, second->op);
}

TEST(an_untraced_peer_is_a_cause_of_its_own)
{
	struct match_event *send, *recv;

	start();
	send = send_msg(A, TAG, 8);
	send->dst = send->real_dst = PEER_UNTRACED;
	recv = recv_msg(PEER_UNTRACED, TAG, 8);
	mock_job_run(&mock);

	assert_unjoined(send, UNJOINED_UNTRACED);
	assert_unjoined(recv, UNJOINED_UNTRACED);
}

TEST(writes_are_joined_by_their_immediate_data_in_any_order)
{
	struct match_event *writes[4], *recvs[4];

	start();
	writes[0] = write_data(A, 100);
	writes[1] = write_data(A, 200);
	writes[2] = write_data(A, 300);
	writes[3] = write_data(A, 300);
	for (int i = 4; i--;)
		recvs[i] = complete_write(ANY, writes[i]->data);
	mock_job_run(&mock);

	for (int i = 0; i < 2; i++) {
		assert_joined(writes[i], recvs[i]);
		assert_unjoined(writes[2 + i], UNJOINED_AMBIGUOUS);
		assert_unjoined(recvs[2 + i], UNJOINED_AMBIGUOUS);
	}
	assert_int_equal(message_of(writes[0])->protocol, PROTOCOL_WRITE);
	assert_false(message_of(writes[0])->exact);
}

TEST(on_efa_direct_a_completed_send_is_ahead_of_later_ones)
{
	struct match_event *writes[2], *recvs[2];

	for (int is_direct = 0; is_direct < 2; is_direct++) {
		start(.is_direct = is_direct);
		for (int i = 0; i < 2; i++)
			end_send(writes[i] = write_data(A, 100));
		for (int i = 0; i < 2; i++)
			recvs[i] = complete_write(ANY, 100);
		mock_job_run(&mock);

		for (int i = 0; i < 2; i++) {
			if (is_direct)
				assert_joined(writes[i], recvs[i]);
			else
				assert_unjoined(recvs[i], UNJOINED_AMBIGUOUS);
		}
	}
}

TEST(an_emulated_write_gets_the_time_of_its_own_packet)
{
	struct match_event *write, *packets[2], *recv;

	start(WITH_HEADERS);
	assert_int_equal(packet_types[PACKET_EAGER_WRITE].kind, OP_WRITE);
	write = write_data(A, 100);
	write->type = PACKET_EAGER_WRITE;
	write->packet_len = 96;
	/* The first is the packet of a write without immediate data. */
	for (int i = 0; i < 2; i++) {
		packets[i] = add(MATCH_ARRIVAL, A);
		packets[i]->traffic = TRAFFIC_WRITE;
		packets[i]->type = PACKET_EAGER_WRITE;
		packets[i]->packet_len = i ? 96 : 88;
		packets[i]->packet_time = now;
	}
	recv = complete_write(A, 100);
	mock_job_run(&mock);

	assert_joined(write, recv);
	assert_true(message_of(write)->exact);
	assert_int_equal(message_of(write)->packet_arrived, packets[1]->packet_time);
}

TEST(failed_sends_are_passed_over)
{
	struct match_event *never_posted, *undelivered, *failure, *send, *recv;

	start(WITH_HEADERS);
	never_posted = send_msg(B, TAG, 8);
	never_posted->flags = MATCH_FAILED;
	never_posted->cause = UNJOINED_FAILED;
	undelivered = send_msg(B, TAG, 8);
	failure = add(MATCH_SEND_END, B);
	failure->flags = MATCH_HAS_MSG_ID | MATCH_FAILED;
	failure->msg_id = undelivered->msg_id;
	send = arrive(send_msg(A, TAG, 8));
	recv = recv_msg(ANY, TAG, 8);
	mock_job_run(&mock);

	assert_unjoined(never_posted, UNJOINED_FAILED);
	assert_unjoined(undelivered, UNJOINED_FAILED);
	assert_joined(send, recv);
	assert_int_equal(mock.unreceived_count, 0);
}

TEST(without_headers_a_failed_send_may_have_been_delivered)
{
	struct match_event *failed, *send, *recv;

	start();
	failed = send_msg(A, TAG, 8);
	end_send(failed)->flags |= MATCH_FAILED;
	send = send_msg(A, TAG, 8);
	recv = recv_msg(A, TAG, 8);
	mock_job_run(&mock);

	assert_unjoined(failed, UNJOINED_FAILED);
	assert_unjoined(send, UNJOINED_LOST);
	assert_unjoined(recv, UNJOINED_LOST);
}

TEST(with_headers_a_lost_send_costs_only_its_own_message)
{
	struct match_event *send, *recvs[2];

	start(WITH_HEADERS, .is_lossy = true);
	arrive_without_send(A, PROTOCOL_EAGER);
	send = arrive(send_msg(A, TAG, 8));
	send->send.lost_at = send->time;
	recvs[0] = recv_msg(A, TAG, 8);
	recvs[1] = recv_msg(A, TAG, 8);
	mock_job_run(&mock);

	assert_unjoined(recvs[0], UNJOINED_LOST);
	assert_joined(send, recvs[1]);
}

TEST(after_a_loss_a_receive_that_waited_brings_its_tag_back_in_sync)
{
	struct match_event *stale, *unsure, *sends[3], *recvs[3], *other_tag;
	int64_t posted;

	start(WITH_HEADERS, .is_lossy = true);
	lose_rx_events();
	/* This receive may have taken a message that arrived during the gap. */
	arrive(send_msg(A, TAG, 8));
	unsure = recv_msg(A, TAG, 8);
	/* A receive whose events were lost takes this message. */
	stale = arrive(send_msg(A, TAG, 8));
	posted = post();
	sends[0] = arrive(send_msg(A, TAG, 8));
	recvs[0] = after_idle(complete(posted, A, TAG, 8));
	for (int i = 1; i < 3; i++)
		sends[i] = arrive(send_msg(A, TAG, 8));
	for (int i = 1; i < 3; i++)
		recvs[i] = recv_msg(A, TAG, 8);
	arrive(send_msg(A, OTHER_TAG, 8));
	other_tag = recv_msg(A, OTHER_TAG, 8);
	mock_job_run(&mock);

	assert_unjoined(unsure, UNJOINED_LOST);
	assert_unjoined(stale, UNJOINED_LOST);
	for (int i = 0; i < 3; i++)
		assert_joined(sends[i], recvs[i]);
	assert_unjoined(other_tag, UNJOINED_LOST);
}

TEST(after_a_loss_two_arrivals_during_the_wait_prove_nothing)
{
	struct match_event *recv;
	int64_t posted;

	start(WITH_HEADERS, .is_lossy = true);
	lose_rx_events();
	posted = post();
	arrive(send_msg(A, TAG, 8));
	arrive(send_msg(A, TAG, 8));
	recv = after_idle(complete(posted, A, TAG, 8));
	mock_job_run(&mock);

	assert_unjoined(recv, UNJOINED_LOST);
}

TEST(after_a_loss_a_long_message_is_known_by_the_completions_of_sends)
{
	for (int ends_before_post = 0; ends_before_post < 2; ends_before_post++) {
		struct match_event *earlier, *send, *recv;
		int64_t posted;

		start(WITH_HEADERS, .is_lossy = true);
		earlier = send_msg(A, TAG, LONG_LEN);
		lose_rx_events();
		if (ends_before_post)
			end_send(earlier);
		send = arrive(send_msg(A, TAG, LONG_LEN));
		posted = post();
		if (!ends_before_post)
			end_send(earlier);
		recv = complete(posted, A, TAG, LONG_LEN);
		end_send(send);
		mock_job_run(&mock);

		if (ends_before_post)
			assert_joined(send, recv);
		else
			assert_unjoined(recv, UNJOINED_LOST);
	}
}

TEST(without_headers_lost_sends_may_arrive_for_a_while)
{
	for (int is_late = 0; is_late < 2; is_late++) {
		struct match_event *first, *send, *recv;
		int64_t posted;

		start(.is_lossy = true);
		first = send_msg(A, OTHER_TAG, 8);
		first->send.lost_at = first->time;
		now += is_late ? DELIVERY_MAX_NS : 0;
		posted = post();
		send = send_msg(A, TAG, 8);
		send->send.lost_at = first->time;
		recv = after_idle(complete(posted, A, TAG, 8));
		mock_job_run(&mock);

		if (is_late)
			assert_joined(send, recv);
		else
			assert_unjoined(recv, UNJOINED_LOST);
	}
}

TEST(after_a_loss_an_empty_cq_rules_out_earlier_writes)
{
	struct match_event *unsure, *stale, *write, *recv;
	int64_t idle;

	start(.is_lossy = true);
	stale = write_data(A, 100);
	end_send(stale);
	now += CQ_LAG_MAX_NS;
	lose_rx_events();
	write_data(A, 200);
	unsure = complete_write(A, 200);
	idle = now;
	write = write_data(A, 100);
	recv = complete_write(A, 100);
	recv->receive.cq_empty_at = idle;
	mock_job_run(&mock);

	assert_unjoined(unsure, UNJOINED_LOST);
	assert_unjoined(stale, UNJOINED_LOST);
	assert_joined(write, recv);
}

TEST(a_long_message_without_its_send_may_be_that_of_a_passed_receive)
{
	struct match_event *first, *recvs[2];
	int64_t posted;

	start(WITH_HEADERS, .is_lossy = true);
	posted = post();
	arrive_without_send(A, PROTOCOL_LONGCTS);
	first = arrive(send_msg(A, TAG, 8));
	arrive(send_msg(A, TAG, 8));
	for (int i = 0; i < 2; i++) {
		recvs[i] = recv_msg(ANY, TAG, 8);
		recvs[i]->flags |= MATCH_PASSED_EARLIER;
	}
	complete(posted, A, TAG, LONG_LEN);
	mock_job_run(&mock);

	assert_unjoined(first, UNJOINED_AMBIGUOUS);
	assert_unjoined(recvs[1], UNJOINED_AMBIGUOUS);
}

TEST(after_a_loss_a_receive_that_passed_another_brings_nothing_in_sync)
{
	struct match_event *send, *recv, *passed;
	int64_t posted[2];

	start(WITH_HEADERS, .is_lossy = true);
	lose_rx_events();
	posted[0] = post();
	posted[1] = post();
	arrive(send_msg(A, TAG, LONG_LEN));
	send = arrive(send_msg(A, TAG, 8));
	recv = after_idle(complete(posted[1], ANY, TAG, 8));
	recv->flags |= MATCH_PASSED_EARLIER;
	arrive(send_msg(A, TAG, LONG_LEN));
	passed = complete(posted[0], A, TAG, LONG_LEN);
	mock_job_run(&mock);

	assert_joined(send, recv);
	assert_unjoined(passed, UNJOINED_LOST);
}

TEST(after_a_loss_long_sends_may_complete_in_any_order)
{
	for (uint32_t src = A; src <= B; src++) {
		struct match_event *taken, *other, *recv;

		/* The receive takes a message whose arrival was lost. */
		start(WITH_HEADERS, .is_lossy = true);
		taken = send_msg(A, TAG, LONG_LEN);
		lose_rx_events();
		other = arrive(send_msg(src, TAG, LONG_LEN));
		recv = recv_msg(src == A ? A : ANY, TAG, LONG_LEN);
		end_send(other);
		end_send(taken);
		mock_job_run(&mock);

		assert_unjoined(recv, UNJOINED_LOST);
	}
}

TEST(after_a_loss_a_long_message_is_a_candidate_until_its_send_completes)
{
	struct match_event *sends[3], *recvs[2];

	start(.is_lossy = true);
	lose_rx_events();
	sends[0] = send_msg(A, TAG, LONG_LEN);
	sends[1] = send_msg(A, TAG, LONG_LEN);
	recvs[0] = recv_msg(A, TAG, LONG_LEN);
	sends[2] = send_msg(A, TAG, LONG_LEN);
	end_send(sends[0]);
	recvs[1] = recv_msg(A, TAG, LONG_LEN);
	recv_msg(A, TAG, LONG_LEN);
	end_send(sends[2]);
	now += SECOND_NS;
	send_msg(A, OTHER_TAG, 8);
	end_send(sends[1]);
	mock_job_run(&mock);

	assert_unjoined(recvs[0], UNJOINED_LOST);
	assert_unjoined(recvs[1], UNJOINED_LOST);
}

TEST(a_long_message_whose_send_never_completes_gives_way_to_a_later_one)
{
	struct match_event *send, *recv;

	start(WITH_HEADERS, .is_lossy = true);
	lose_rx_events();
	arrive_without_send(A, PROTOCOL_LONGCTS);
	for (int i = 0; i < 3; i++) {
		send = arrive(send_msg(A, TAG, LONG_LEN));
		recv = recv_msg(A, TAG, LONG_LEN);
		end_send(send);
	}
	mock_job_run(&mock);

	assert_joined(send, recv);
}

TEST(a_queue_that_lacks_a_later_message_is_not_in_sync)
{
	struct match_event *long_send, *long_recv, *recv;

	start(WITH_HEADERS, .is_lossy = true);
	lose_rx_events();
	arrive(send_msg(B, TAG, 8));
	long_send = arrive(send_msg(A, TAG, LONG_LEN));
	arrive(send_msg(A, TAG, 8));
	/* This takes B's message, but A's short one is forgotten too. */
	recv_msg(ANY, TAG, 8);
	long_recv = recv_msg(A, TAG, LONG_LEN);
	end_send(long_send);
	arrive(send_msg(A, TAG, 8));
	recv = recv_msg(A, TAG, 8);
	mock_job_run(&mock);

	assert_joined(long_send, long_recv);
	assert_unjoined(recv, UNJOINED_LOST);
}

static void add_packet(uint32_t src, uint32_t msg_id)
{
	struct match_event *event = add(MATCH_PACKET, src);

	event->msg_id = msg_id;
	event->packet = memory_zalloc(1, sizeof(*event->packet));
	event->packet->time = now;
}

TEST(packets_get_their_message_before_its_send_and_after_its_join)
{
	struct match_event *send;

	start(WITH_HEADERS);
	add_packet(B, 0);
	add_packet(A, 0);
	send = arrive(send_msg(A, TAG, MEDIUM_LEN));
	recv_msg(A, TAG, MEDIUM_LEN);
	add_packet(A, 0);
	mock_job_run(&mock);

	assert_int_equal(mock.packet_count, 3);
	assert_int_equal(mock.packets[0].message, message_of(send)->id);
	assert_int_equal(mock.packets[1].message, message_of(send)->id);
	assert_int_equal(mock.packets[2].message, NO_MESSAGE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_message_has_the_times_of_both_sides),
		cmocka_unit_test(directed_receives_take_each_source_and_tag_in_order),
		cmocka_unit_test(an_untagged_message_is_not_one_with_tag_0),
		cmocka_unit_test(a_receive_waits_for_a_send_whose_call_returns_late),
		cmocka_unit_test(clock_error_never_makes_a_message_arrive_before_its_send),
		cmocka_unit_test(a_receive_from_any_source_takes_the_first_to_arrive),
		cmocka_unit_test(a_search_by_peer_makes_unexpected_messages_ambiguous),
		cmocka_unit_test(ambiguity_ends_once_all_of_its_messages_are_taken),
		cmocka_unit_test(length_and_immediate_data_tell_senders_apart),
		cmocka_unit_test(open_mpi_names_the_source_even_where_other_senders_may_be_missing),
		cmocka_unit_test(
			messages_that_may_overtake_each_other_are_joined_only_if_they_differ),
		cmocka_unit_test(a_short_receive_passes_a_directed_one_that_has_a_long_message),
		cmocka_unit_test(sends_assumed_to_use_shm_count_once_when_their_packets_appear),
		cmocka_unit_test(
			without_posts_sends_assumed_to_use_shm_are_joined_by_their_numbers),
		cmocka_unit_test(sends_of_overlapping_calls_find_their_arrivals_by_tag),
		cmocka_unit_test(
			sends_of_overlapping_calls_are_unjoined_if_they_share_a_tag_or_follow_a_loss),
		cmocka_unit_test(an_upstream_receive_names_its_message_by_msg_id),
		cmocka_unit_test(unreceived_messages_say_whether_they_arrived),
		cmocka_unit_test(
			a_message_that_an_unjoined_receive_may_have_taken_is_not_unreceived),
		cmocka_unit_test(an_untraced_peer_is_a_cause_of_its_own),
		cmocka_unit_test(writes_are_joined_by_their_immediate_data_in_any_order),
		cmocka_unit_test(on_efa_direct_a_completed_send_is_ahead_of_later_ones),
		cmocka_unit_test(an_emulated_write_gets_the_time_of_its_own_packet),
		cmocka_unit_test(failed_sends_are_passed_over),
		cmocka_unit_test(without_headers_a_failed_send_may_have_been_delivered),
		cmocka_unit_test(with_headers_a_lost_send_costs_only_its_own_message),
		cmocka_unit_test(after_a_loss_a_receive_that_waited_brings_its_tag_back_in_sync),
		cmocka_unit_test(after_a_loss_two_arrivals_during_the_wait_prove_nothing),
		cmocka_unit_test(after_a_loss_a_long_message_is_known_by_the_completions_of_sends),
		cmocka_unit_test(without_headers_lost_sends_may_arrive_for_a_while),
		cmocka_unit_test(after_a_loss_an_empty_cq_rules_out_earlier_writes),
		cmocka_unit_test(a_long_message_without_its_send_may_be_that_of_a_passed_receive),
		cmocka_unit_test(after_a_loss_a_receive_that_passed_another_brings_nothing_in_sync),
		cmocka_unit_test(after_a_loss_long_sends_may_complete_in_any_order),
		cmocka_unit_test(
			after_a_loss_a_long_message_is_a_candidate_until_its_send_completes),
		cmocka_unit_test(
			a_long_message_whose_send_never_completes_gives_way_to_a_later_one),
		cmocka_unit_test(a_queue_that_lacks_a_later_message_is_not_in_sync),
		cmocka_unit_test(packets_get_their_message_before_its_send_and_after_its_join),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
