/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The 32-bit IDs by which events refer to processes and libfabric objects. */

#ifndef EFA_TP_CORE_ID_H
#define EFA_TP_CORE_ID_H

#include <stdint.h>

/* Returns a number that no other caller on this host gets, and never 0. */
uint32_t efa_tp_unique_id(void);

#endif /* EFA_TP_CORE_ID_H */
