/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* libefa_tp-fi.so in a build without LTTng. It offers libfabric no hook, and so costs nothing. */

#include <stddef.h>

#include "fabric/provider.h"

EFA_TP_EXPORT struct fi_provider *fi_prov_ini(void)
{
	return NULL;
}
