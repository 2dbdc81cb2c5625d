/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What shows of one NIC: straggler and retransmits. */

#include "config.h"

#include <stdlib.h>

#include "analysis/doctor/details.h"
#include "analysis/doctor/findings.h"
#include "analysis/doctor/phrases.h"

/* The values of speed.size. */
#define SIZES 33

/* By its address. */
struct nic_stats {
	const struct endpoint *first;
	uint64_t operations;
	struct latency_stats speeds[SIZES];
};

struct cards {
	struct nic_stats **each;
	size_t count;
	struct hash_table by_gid;
};

static struct cards cards_of(struct doctor *doctor)
{
	struct cards cards = { 0 };
	const struct latency_stats *speed;

	each_subject(subject, doctor) {
		for_each(endpoint, subject->endpoints, subject->endpoint_count) {
			struct nic_stats *card = hash_table_get(&cards.by_gid, (*endpoint)->gid, 0);

			if (!(*endpoint)->gid)
				continue;
			if (!card) {
				card = arena_new(&doctor->arena, struct nic_stats);
				card->first = *endpoint;
				*arena_push(&doctor->arena, cards.each, cards.count) = card;
				hash_table_put(&cards.by_gid, (*endpoint)->gid, 0, card);
			}
			card->operations += doctor->evidence.doings[(*endpoint)->number].ended;
		}
	}
	for (size_t at = 0; (speed = hash_table_next(&doctor->evidence.speeds, &at));) {
		struct nic_stats *card = hash_table_get(&cards.by_gid, speed->endpoint->gid, 0);

		if (card)
			speed_add(&card->speeds[speed->size], speed);
	}
	return cards;
}

/* The median of the NICs' best times for each size, or 0 where too few have sent such. */
static void find_norms(const struct cards *cards, int64_t norms[SIZES])
{
	int64_t *times = memory_zalloc(cards->count + 1, sizeof(*times));

	for (unsigned int size = 0; size < SIZES; size++) {
		size_t count = 0;

		for_each(card, cards->each, cards->count)
			if ((*card)->speeds[size].count >= REPEATS)
				times[count++] = (*card)->speeds[size].least;
		norms[size] = count >= PEERS_MIN ? MAX(low_median(times, count), 1) : 0;
	}
	free(times);
}

/* Damaged counters can make it negative. */
static int64_t within_job(const struct doctor *doctor, double time)
{
	return (int64_t)MAX(0, MIN(time, (double)doctor->diagnosis->duration));
}

/* A busy host delays some messages. Only a slow NIC delays even the fastest. */
static void examine_speed(struct doctor *doctor, const struct nic_stats *card, const int64_t *norms)
{
	const struct latency_stats *worst = NULL;
	double sum = 0, most = 0;
	struct finding *finding;
	int64_t cost;

	for_each(speed, card->speeds, SIZES) {
		int64_t norm = norms[speed - card->speeds];
		double excess = (double)(speed->least - norm) * (double)speed->count;

		if (!norm || speed->count < REPEATS || speed->least / FACTOR < norm ||
		    speed->least - norm < PAUSE_NS)
			continue;
		sum += excess;
		worst = excess > most ? speed : worst;
		most = MAX(most, excess);
	}
	cost = within_job(doctor, sum);
	if (!worst || !is_noteworthy(doctor, cost))
		return;
	subject_at(doctor, card->first)->is_straggler = true;
	finding = finding_add(
		doctor,
		&(struct finding){
			STRAGGLER, .symptom = 2, .stage = STAGE_NETWORK, .blame = CAUSE_NETWORK,
			.is_problem = is_substantial(doctor, cost), .is_inferred = true,
			.process = process_of(card->first), .origin = process_of(card->first),
			.nic = card->first->domain->nic, .time = NO_TIME, .cost = cost });
	if (!finding)
		return;
	buffer_format(&finding->summary, "The NIC of %s is consistently slower than the others.",
		      NAME(finding->process));
	buffer_format(&finding->evidence,
		      "The fastest of its %s of up to %s took %s. The median NIC's took %s.",
		      COUNT(worst->count, doctor->is_counted ? "send" : "message"),
		      text_size(UINT64_C(1) << MIN(2 * (worst - card->speeds), 63)).text,
		      LONG(worst->least), LONG(norms[worst - card->speeds]));
	if (doctor->is_counted)
		buffer_put(&finding->evidence,
			   " A process that always reads its completions late looks the same.");
	finding->advice =
		"check that its host is in the others' placement group, or replace the host";
	detail_command(finding, "report", "--by nic");
}

/* What its messages took beyond the fastest of their size is put down to the resends. */
static void examine_counters(struct doctor *doctor, const struct nic *nic,
			     const struct nic_stats *card)
{
	int64_t resent = MAX(nic->hw_deltas[HW_RETRANS_PKTS], 0), rise = 0, cost = NO_COST;
	const char *separator = "";
	struct finding *finding;

	for (enum hw_counter counter = 0; counter < HW_COUNTERS; counter++)
		rise = MAX(rise, nic->hw_deltas[counter]);
	if (!rise)
		return;
	if (card && resent >= REPEATS && (uint64_t)resent >= card->operations / RARE) {
		double excess = 0;

		for_each(speed, card->speeds, SIZES)
			excess +=
				(double)speed->total - (double)speed->least * (double)speed->count;
		cost = within_job(doctor, excess) ?: NO_COST;
	}
	finding = finding_add(doctor,
			      &(struct finding){ RETRANSMITS,
						 .stage = resent ? STAGE_NETWORK : STAGE_SYMPTOM,
						 .blame = resent ? CAUSE_NETWORK : CAUSE_UNKNOWN,
						 .is_problem = is_substantial(doctor, cost),
						 .process = card ? process_of(card->first) : NULL,
						 .host = nic->host, .nic = nic->name,
						 .time = NO_TIME, .cost = cost, .interest = rise });
	if (!finding)
		return;
	if (resent)
		buffer_format(&finding->summary, "The NIC sent %s again", COUNT(resent, "packet"));
	else
		buffer_put(&finding->summary, "The NIC counted trouble");
	if (card)
		buffer_format(&finding->summary, ", during %s",
			      COUNT(card->operations, "operation"));
	buffer_char(&finding->summary, '.');
	for (enum hw_counter counter = 0; counter < HW_COUNTERS; counter++) {
		if (nic->hw_deltas[counter] <= 0)
			continue;
		buffer_format(&finding->evidence, "%s%s rose by %" PRId64,
			      *separator ? separator : "Its ", hw_counter_names[counter],
			      nic->hw_deltas[counter]);
		separator = ", ";
	}
	buffer_put(&finding->evidence, ". A NIC counts for other jobs too.");
	if (cost != NO_COST)
		buffer_put(&finding->evidence, " The cost is an estimate.");
	finding->advice =
		"keep the hosts in one placement group; if one NIC stands out, replace its host";
	detail_query(finding, "* FROM nics", NULL, NULL);
}

void examine_cards(struct doctor *doctor)
{
	struct cards cards = cards_of(doctor);
	int64_t norms[SIZES];

	find_norms(&cards, norms);
	for_each(card, cards.each, cards.count)
		examine_speed(doctor, *card, norms);
	for_each(nic, doctor->job->nics, doctor->job->nic_count)
		examine_counters(doctor, *nic,
				 hash_table_get(&cards.by_gid, gid_of_text((*nic)->gid), 0));
	hash_table_free(&cards.by_gid, NULL);
}
