/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the three rules for stragglers share: slow_rank_*.c and slow_nic.c. */

#ifndef DOCTOR_RULES_STRAGGLER_H
#define DOCTOR_RULES_STRAGGLER_H

/* The values of finding.variant. */
enum straggler_variant {
	STRAGGLER_RANK,
	STRAGGLER_HOST,
	STRAGGLER_NIC,
	/* One of two NICs. */
	STRAGGLER_PATH,
};

#endif /* DOCTOR_RULES_STRAGGLER_H */
