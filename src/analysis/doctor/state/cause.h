/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where a fault probably lies. */

#ifndef DOCTOR_STATE_CAUSE_H
#define DOCTOR_STATE_CAUSE_H

enum fault_cause {
	CAUSE_UNKNOWN,
	CAUSE_APPLICATION,
	CAUSE_NETWORK,
	/* The machine's limits, or how the job was launched. */
	CAUSE_ENVIRONMENT,
	CAUSES,
};

#endif /* DOCTOR_STATE_CAUSE_H */
