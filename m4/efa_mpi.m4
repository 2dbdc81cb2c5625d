dnl SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only

dnl Finds the compiler wrapper that builds efa-trace-mpi. Without one, the rest is still built.
AC_DEFUN([EFA_CHECK_MPI], [
	AC_ARG_WITH([mpi],
		[AS_HELP_STRING([--without-mpi], [do not build efa-trace-mpi, though there is an mpicc])],
		[], [with_mpi=check])
	AC_ARG_VAR([MPICC], [MPI's C compiler, for efa-trace-mpi])
	have_mpi=no
	dnl The build machine's mpicc is useless when cross-compiling.
	AS_IF([test "$cross_compiling$with_mpi" = yescheck && test -z "$MPICC"], [with_mpi=no])
	AS_IF([test "$with_mpi" != no && test "$enable_tools" != no], [
		dnl AC_PATH_PROG would replace a MPICC that is not a full path.
		AS_IF([test -z "$MPICC"], [AC_PATH_PROG([MPICC], [mpicc], [],
			[$PATH:/opt/amazon/openmpi/bin:/usr/lib64/openmpi/bin])])
		AC_MSG_CHECKING([whether MPI 3 links])
		efa_saved_cc=$CC
		CC=${MPICC:-false}
		AC_LINK_IFELSE([AC_LANG_PROGRAM([#include <mpi.h>],
			[MPI_Request request; return MPI_Ibarrier(MPI_COMM_WORLD, &request);])],
			[have_mpi=yes])
		CC=$efa_saved_cc
		AC_MSG_RESULT([$have_mpi])
	])
	AS_IF([test "$with_mpi$have_mpi" = yesno],
		[AC_MSG_ERROR([MPI is missing: install libopenmpi-dev or openmpi-devel, or set MPICC])])
	AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])
])
