/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Redirects the calls that one loaded library makes into others. */

#ifndef EFA_TP_CORE_IMPORTS_H
#define EFA_TP_CORE_IMPORTS_H

#include "core/base.h"

struct efa_tp_import {
	const char *name;
	/*
	 * NULL, or the address of a function pointer. The pointer is set to the function that the
	 * library would have called, if the library imports `name`.
	 */
	void *real;
	/* The function that the library calls from now on, or NULL to leave the import as it is. */
	void *replacement;
};

/* Patches the library that contains the address `code`. Returns 0 or an errno value. */
int efa_tp_imports_redirect(const void *code, const struct efa_tp_import *imports, size_t count);

#endif /* EFA_TP_CORE_IMPORTS_H */
