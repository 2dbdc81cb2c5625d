/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* straggler, of a rank or a host: it keeps pausing for longer than its like, which wait for it. */

#include "config.h"

#include <stdlib.h>

#include "analysis/doctor/details.h"
#include "analysis/doctor/findings.h"
#include "analysis/doctor/phrases.h"
#include "base/compare.h"

/* Of those that make about as many calls as most do. */
struct norm {
	int64_t calls, paused, waited;
	size_t count;
};

int64_t low_median(int64_t *values, size_t count)
{
	qsort(values, count, sizeof(*values), by_int64);
	return count ? values[(count - 1) / 2] : 0;
}

static bool is_comparable(const struct rank_state *subject, const struct norm *norm)
{
	int64_t calls = subject->activity->calls;

	return calls >= REPEATS && calls * FACTOR >= norm->calls && calls <= norm->calls * FACTOR;
}

/* With half of them slow, the norm is still that of the others. */
static struct norm norm_of(const struct doctor *doctor)
{
	int64_t *paused = memory_zalloc(2 * doctor->count + 1, sizeof(*paused)),
		*waited = paused + doctor->count;
	struct norm norm = { 0 };
	size_t count = 0;

	each_subject(subject, doctor)
		if (subject->activity->calls >= REPEATS)
			paused[count++] = subject->activity->calls;
	norm.calls = low_median(paused, count);
	each_subject(subject, doctor) {
		if (!is_comparable(subject, &norm))
			continue;
		paused[norm.count] = subject->activity->paused_ns;
		waited[norm.count++] = -subject->activity->waited_ns;
	}
	norm.paused = low_median(paused, norm.count);
	norm.waited = -low_median(waited, norm.count);
	free(paused);
	return norm;
}

/* In a large job, a delay reaches only the neighbours for a long while. */
static struct norm norm_around(const struct doctor *doctor, const struct rank_state *subject,
			       struct norm norm)
{
	int64_t *waited = memory_zalloc(subject->account_count + 1, sizeof(*waited)), median;
	size_t count = 0;

	for_each(account, subject->accounts, subject->account_count)
		if ((*account)->kind == PAIR_LATE_SEND && !(*account)->code && (*account)->other)
			waited[count++] =
				subject_of(doctor, (*account)->other)->activity->waited_ns;
	median = low_median(waited, count);
	norm.waited = MAX(norm.waited, median);
	free(waited);
	return norm;
}

static int64_t cost_of(const struct rank_state *subject, const struct norm *norm)
{
	return MIN(subject->activity->paused_ns - norm->paused,
		   norm->waited - subject->activity->waited_ns);
}

static const struct pair_event *longest_pause(const struct rank_state *subject)
{
	const struct pair_event *longest = NULL;

	for_each(account, subject->accounts, subject->account_count)
		if ((*account)->kind <= PAIR_UNPOLLED && !(*account)->code &&
		    (!longest || (*account)->worst.duration > longest->duration))
			longest = &(*account)->worst;
	return longest;
}

static bool straggles(const struct doctor *doctor, const struct rank_state *subject,
		      const struct norm *norm)
{
	const struct pair_event *longest = longest_pause(subject);

	return is_comparable(subject, norm) && pauses_regularly(subject) && longest &&
	       longest->duration <= cost_of(subject, norm) / FACTOR &&
	       usual_waits(subject) <= norm->waited / FACTOR &&
	       is_noteworthy(doctor, cost_of(subject, norm));
}

static void tell(struct doctor *doctor, const struct rank_state *subject, const struct norm *norm,
		 bool is_of_host)
{
	const struct activity *activity = subject->activity;
	int64_t cost = cost_of(subject, norm);
	struct finding *finding = finding_add(
		doctor,
		&(struct finding){ STRAGGLER, .symptom = is_of_host, .stage = STAGE_STRAGGLER,
				   .blame = is_of_host ? CAUSE_ENVIRONMENT : CAUSE_APPLICATION,
				   .is_problem = is_substantial(doctor, cost),
				   .process = subject->process, .origin = subject->process,
				   .time = longest_pause(subject)->time, .cost = cost });

	if (!finding)
		return;
	if (is_of_host)
		buffer_format(&finding->summary, "All ranks of the host %.64s are",
			      subject->process->host->name);
	else
		buffer_format(&finding->summary, "%s is", NAME(subject->process));
	buffer_format(&finding->summary,
		      " consistently slower than the others, which waited %s longer.",
		      LONG(norm->waited - activity->waited_ns));
	buffer_format(
		&finding->evidence,
		"%s spent %s between its calls, in %s, and waited %s. The median of %zu processes spent %s, and those that it held up waited %s.",
		NAME(subject->process), LONG(activity->paused_ns), COUNT(activity->pauses, "pause"),
		LONG(activity->waited_ns), norm->count, LONG(norm->paused), LONG(norm->waited));
	finding->advice =
		is_of_host ? "look for other load or throttling on that host, or replace it" :
			     "balance the work, and check that it has a CPU and a GPU to itself";
	detail_command(finding, "report", is_of_host ? "--by host" : "--by peer");
}

void examine_stragglers(struct doctor *doctor)
{
	struct norm norm = norm_of(doctor);
	struct {
		size_t slow, sound;
	} *hosts = memory_zalloc(doctor->job->host_count + 1, sizeof(*hosts));

	doctor->usual_pause = norm.count >= PEERS_MIN ? norm.paused : 0;
	for_each(subject, doctor->subjects, norm.count >= PEERS_MIN ? doctor->count : 0) {
		struct norm own = norm_around(doctor, subject, norm);

		subject->is_straggler = straggles(doctor, subject, &own);
		hosts[subject->process->host->number].slow += subject->is_straggler;
		hosts[subject->process->host->number].sound +=
			!subject->is_straggler && is_comparable(subject, &norm);
	}
	each_subject(subject, doctor) {
		uint32_t host = subject->process->host->number;
		struct norm own = norm_around(doctor, subject, norm);

		if (subject->is_straggler)
			tell(doctor, subject, &own, hosts[host].slow > 1 && !hosts[host].sound);
	}
	free(hosts);
}
