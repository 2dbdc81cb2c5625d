/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* With model/sink/activity.h, every figure that the doctor judges by. docs/doctor.md states them.
 */

#ifndef DOCTOR_THRESHOLDS_H
#define DOCTOR_THRESHOLDS_H

/* A wait that has lasted this long at the end is stuck. In start-up, a shorter one is normal. */
#define STUCK_NS 500000000

/* A smaller cost is no problem, and processes that end within this time end together. */
#define BRIEF_NS 100000000

/* A cost of this share of the job's time is a problem. A tenth of it and of BRIEF_NS is a note. */
#define SHARE_PERCENT 20

/* By so much, one must exceed its peers to stand out. */
#define FACTOR 3

/* So many must be alike for one to stand out. */
#define PEERS_MIN 3

/* So many times are no accident. */
#define REPEATS 10

/* What happens less than once in so many times is rare. */
#define RARE 100

/* Messages that wait for a receive at one endpoint. */
#define FLOOD 1000

#endif /* DOCTOR_THRESHOLDS_H */
