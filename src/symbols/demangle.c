/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* libstdc++ is loaded on demand, so that only machines with C++ programs need it. */

#include "config.h"

#include "symbols/demangle.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);

static void find_demangler(void)
{
	void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

	if (library)
		demangle = dlsym(library, "__cxa_demangle");
}

const char *symbol_demangle(const char *name, struct arena *arena)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	char *plain = NULL;
	int status;

	if (!strncmp(name, "_Z", 2)) {
		pthread_once(&once, find_demangler);
		plain = demangle ? demangle(name, NULL, NULL, &status) : NULL;
	}
	name = arena_strdup(arena, plain ?: name);
	free(plain);
	return name;
}
