/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What EFA's vendor codes (`prov_errno`) mean. From 4096 on they are libfabric's, not the NIC's. */

#ifndef DOCTOR_STATE_VENDOR_ERRORS_H
#define DOCTOR_STATE_VENDOR_ERRORS_H

#include <stdbool.h>
#include <stdint.h>

#include "analysis/doctor/state/cause.h"

#define VENDOR_FLUSHED 1
#define VENDOR_TOO_SHORT 11
#define VENDOR_LOST 13
#define VENDOR_UNREACHABLE 15

enum error_class {
	ERROR_OTHER,
	/* The peer's NIC has never answered. */
	ERROR_UNREACHABLE,
	/* The peer's NIC has stopped answering. */
	ERROR_LOST,
	/* The receiver was not ready. */
	ERROR_RNR,
};

struct vendor_error {
	int32_t code;
	/* NULL for a code that is not known. */
	const char *description;
	enum error_class error_class;
	enum fault_cause cause;
	const char *advice;
	/* A peer that has exited or closed its endpoint gives this code. */
	bool may_mean_exit;
};

/* Never returns NULL. */
const struct vendor_error *vendor_error_of(int32_t code);

/* Whether the error says that the peer's NIC does not answer. */
static inline bool is_silence(const struct vendor_error *error)
{
	return error->error_class == ERROR_UNREACHABLE || error->error_class == ERROR_LOST;
}

#endif /* DOCTOR_STATE_VENDOR_ERRORS_H */
