dnl SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
dnl EFA_CHECK_FABRIC: finds the headers of libfabric and rdma-core.
dnl
dnl Sets FABRIC_CPPFLAGS and FABRIC_LIBS, and defines LIBFABRIC_DIRECTORIES. Only tests link with
dnl libfabric: the plug-in serves whichever release has loaded it.
AC_DEFUN([EFA_CHECK_FABRIC], [
AC_ARG_WITH([libfabric],
	[AS_HELP_STRING([--with-libfabric=DIR],
		[libfabric's prefix @<:@default: /opt/amazon/efa if it is there, else the system's@:>@])])
efa_aws=/opt/amazon/efa
AS_CASE([$with_libfabric], [yes|no|""], [
	with_libfabric=
	test "$cross_compiling" != yes && test -f "$efa_aws/include/rdma/fabric.h" &&
		with_libfabric=$efa_aws
], [EFA_ABSOLUTE([with_libfabric])])

FABRIC_LIBS=-lfabric
fabric_directories=$efa_aws/lib64:$efa_aws/lib
AS_IF([test -n "$with_libfabric"], [
	test -f "$with_libfabric/include/rdma/fabric.h" ||
		AC_MSG_ERROR([there is no include/rdma/fabric.h under $with_libfabric: give --with-libfabric the prefix that libfabric was installed to])
	EFA_CHECK_FLAG_DIRECTORY([$with_libfabric], [--with-libfabric])
	fabric_lib=$with_libfabric/lib
	test -f "$with_libfabric/lib64/libfabric.so" && fabric_lib=$with_libfabric/lib64
	FABRIC_CPPFLAGS="-I$with_libfabric/include"
	FABRIC_LIBS="-L$fabric_lib -Wl,-rpath,$fabric_lib -lfabric"
	test "$with_libfabric" = "$efa_aws" || fabric_directories=$fabric_lib:$fabric_directories
])

efa_save_CPPFLAGS=$CPPFLAGS
CPPFLAGS="$FABRIC_CPPFLAGS $CPPFLAGS"
AC_MSG_CHECKING([for libfabric 1.17 or later])
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[
#include <rdma/fabric.h>
#include <rdma/providers/fi_prov.h>
#if FI_MAJOR_VERSION == 1 && FI_MINOR_VERSION < 17
#error too old
#endif
]])], [AC_MSG_RESULT([yes])], [
	AC_MSG_RESULT([no])
	AC_COMPUTE_INT([efa_minor], [FI_MINOR_VERSION], [#include <rdma/fabric.h>], [efa_minor=17])
	AC_COMPUTE_INT([efa_major], [FI_MAJOR_VERSION], [#include <rdma/fabric.h>], [efa_major=0])
	test "$efa_major" = 1 && test "$efa_minor" -lt 17 &&
		AC_MSG_ERROR([libfabric 1.$efa_minor is older than 1.17: install a newer one, such as that of AWS's EFA installer, and give --with-libfabric=DIR])
	AC_MSG_ERROR([the headers of libfabric 1.17 or later are missing: install libfabric-dev (Debian, Ubuntu) or libfabric-devel (RPM), or give --with-libfabric=DIR])
])
AC_CHECK_HEADER([infiniband/efadv.h], [],
	[AC_MSG_ERROR([the headers of rdma-core are missing: install libibverbs-dev (Debian, Ubuntu) or rdma-core-devel (RPM)])])
CPPFLAGS=$efa_save_CPPFLAGS

AC_SUBST([FABRIC_CPPFLAGS])
AC_SUBST([FABRIC_LIBS])
AC_DEFINE_UNQUOTED([LIBFABRIC_DIRECTORIES], ["$fabric_directories"],
	[Where to look for libfabric if the loader finds none, with colons between.])
])
