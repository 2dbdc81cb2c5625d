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

struct efa_tp_library;

/* One import of a function that the object does not define itself. */
struct efa_tp_import_slot {
	const struct efa_tp_library *library;
	const char *name;
	/* The function that it is bound to, or NULL if lazy binding has yet to find that. */
	void *target;
};

/* How many objects the dynamic loader has ever added and removed, and how many it has now. */
struct efa_tp_load_state {
	unsigned long long adds, subs;
	size_t count;
};

/* A pass over the imports of all objects that were loaded between two states. */
struct efa_tp_import_pass {
	struct efa_tp_load_state since, until;
	/* `file` is empty for the program. */
	bool (*is_wanted)(const char *file);
	/* Returns the function that the import leads to from now on, or NULL to leave it. */
	void *(*visit)(const struct efa_tp_import_slot *slot);
};

/* Its `count` is 0. efa_tp_imports_visit() fills that in. */
struct efa_tp_load_state efa_tp_imports_load_state(void);

/* Waits for any dlopen() of another thread, whose objects are listed before they are relocated. */
void efa_tp_imports_await_loader(void);

/*
 * Call efa_tp_imports_await_loader() after reading `until`. The callbacks must not call the dynamic
 * loader. Returns EAGAIN if `until` is no longer the current state, or else 0 or an errno value.
 */
int efa_tp_imports_visit(struct efa_tp_import_pass *pass);

/* Returns whether the library depends directly on the one called `soname`. */
bool efa_tp_imports_needs(const struct efa_tp_library *library, const char *soname);

#endif /* EFA_TP_CORE_IMPORTS_H */
