/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What no pattern names is the user's, so a library of the application's counts, wherever it is. */

#include "config.h"

#include "model/code/user_code.h"

#include <fnmatch.h>
#include <string.h>

/* clang-format off */
static const char *const system_binaries[] = {
	/* C, C++, Fortran and OpenMP. */
	"\\[*", "ld-*.so*", "libc[.-]*", "libm[.-]*", "libdl[.-]*", "librt[.-]*", "libpthread[.-]*",
	"libgcc_s[.-]*", "libstdc++[.-]*", "libc++*", "libgfortran[.-]*", "libifcore*", "libflang*",
	"libgomp[.-]*", "libomp[.-]*", "libiomp5[.-]*", "lib[at]san.so*", "libffi[.-]*",
	/* MPI. */
	"libmpi[._-]*", "libmpich*", "libmpifort*", "libmpicxx*", "libopen-pal*", "libopen-rte*",
	"libmca_*", "mca_*.so", "libpmi*", "libevent[._-]*", "libhwloc*", "libuc[mpst].so*",
	/* The network, GPUs, and tracing. */
	"libfabric[.-]*", "lib*-fi.so", "libibverbs*", "libefa[._-]*", "librdmacm*", "libnccl*",
	"libnixl*", "libcuda[.-]*", "libcudart*", "liblttng-*", "liburcu*",
	/* Python. */
	"python", "python[0-9]*", "libpython[0-9]*", NULL
};

static const char *const system_directories[] = {
	"/usr/include/*", "*/include/c++/*", "*/sysroot/usr/include/*", "*/lib/gcc/*/include/*",
	"*/lib/python[0-9]*/*", "*/lib64/python[0-9]*/*", "*/site-packages/*", "*/dist-packages/*",
	"<frozen *", NULL
};
/* clang-format on */

static bool matches_any(const char *const *patterns, const char *text)
{
	for (; *patterns; patterns++)
		if (!fnmatch(*patterns, text, 0))
			return true;
	return false;
}

bool is_user_binary(const char *path)
{
	return !matches_any(system_binaries, basename(path)) && is_user_source(path);
}

bool is_user_source(const char *path)
{
	return !matches_any(system_directories, path);
}

bool is_startup_function(const char *symbol)
{
	return !strcmp(symbol, "_start");
}
