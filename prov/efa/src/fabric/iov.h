/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The total length of an I/O vector. */

#ifndef EFA_TP_FABRIC_IOV_H
#define EFA_TP_FABRIC_IOV_H

#include <stdint.h>
#include <sys/uio.h>

static inline uint64_t efa_tp_iov_len(const struct iovec *iov, size_t count)
{
	uint64_t len = 0;

	for (size_t i = 0; iov && i < count; i++)
		len += iov[i].iov_len;
	return len;
}

#endif /* EFA_TP_FABRIC_IOV_H */
