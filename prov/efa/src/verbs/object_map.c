/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Holds the two maps. */

#include "verbs/object_map.h"

struct efa_tp_map efa_tp_object_map;
struct efa_tp_map efa_tp_qpn_map;
