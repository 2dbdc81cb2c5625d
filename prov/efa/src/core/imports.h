/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Redirects the calls that one loaded library makes into others. */

#ifndef EFA_TP_CORE_IMPORTS_H
#define EFA_TP_CORE_IMPORTS_H

#include "core/base.h"

struct efa_tp_import {
	const char *name;
	/* Unless NULL, receives the function that the library would have called, if it has one. */
	void *real;
	/* What it calls from now on, or NULL to leave the import as it is. */
	void *replacement;
};

/* Works on the library that holds the address `code`. Returns 0 or an errno value. */
int efa_tp_imports_redirect(const void *code, const struct efa_tp_import *imports, size_t count);

#endif /* EFA_TP_CORE_IMPORTS_H */
