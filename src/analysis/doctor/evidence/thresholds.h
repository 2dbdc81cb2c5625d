/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Every figure that the doctor judges by. The manual's table is generated from the comments
 * "@threshold NAME (unit): sentence", and from the value in each "#define NAME".
 */

#ifndef DOCTOR_EVIDENCE_THRESHOLDS_H
#define DOCTOR_EVIDENCE_THRESHOLDS_H

#include "model/sink/activity.h"

/** @threshold STUCK_NS (ns): A wait that has lasted this long when the trace ends is stuck. */
#define STUCK_NS 500000000

/**
 * @threshold SHARE_PERCENT (%): Lost time of this share of the job's time is a problem, and a tenth
 * of that is a note.
 */
#define SHARE_PERCENT 20

/**
 * @threshold BRIEF_NS (ns): Less lost time than this is never a problem, and processes that end
 * within this time of each other count as ending together.
 */
#define BRIEF_NS 100000000

/**
 * @threshold FACTOR (times): A rank or a NIC stands out if it differs from its peers by this
 * factor.
 */
#define FACTOR 3

/** @threshold PEERS_MIN (ranks or NICs): A straggler is only found among this many or more. */
#define PEERS_MIN 3

/** @threshold REPEATS (times): The least number of occurrences that counts as a pattern. */
#define REPEATS 10

/** @threshold RARE (calls or packets): What happens less than once in this many is rare. */
#define RARE 100

/** @threshold FLOOD (messages): This many unmatched messages at one endpoint are a flood. */
#define FLOOD 1000

/**
 * @threshold LONG_MESSAGE (bytes): A longer message moves only while both sides poll, with
 * libfabric's default settings.
 */
#define LONG_MESSAGE 65536

/* The model needs the next two as well, so model/sink/activity.h has their values. */

/** @threshold PAUSE_NS (ns): The shortest time between two calls that counts as a pause. */

/**
 * @threshold LONG_PAUSE_NS (ns): A shorter pause counts only if such pauses are not rare, since the
 * scheduler may have caused it, and a shorter run of -FI_EAGAIN is normal.
 */

#endif /* DOCTOR_EVIDENCE_THRESHOLDS_H */
