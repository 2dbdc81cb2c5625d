dnl SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
AC_PREREQ([2.69])
AC_INIT([efa-trace], [0.1.0])
AC_CONFIG_SRCDIR([prov/efa/src/efa_tp_def.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])

dnl This comes before Automake's checks, which start a background sleep of a second that would
dnl outlive an error exit.
EFA_CHECK_DIRECTORIES

AM_INIT_AUTOMAKE([1.13 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
dnl Leave out the default flag "u", about which current versions of ar warn.
: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
LT_INIT([disable-static])

AC_ARG_ENABLE([tools],
	[AS_HELP_STRING([--disable-tools],
		[build only what runs inside the traced process])],
	[], [enable_tools=yes])
AM_CONDITIONAL([ENABLE_TOOLS], [test "$enable_tools" != no])

AC_ARG_ENABLE([private-plugin],
	[AS_HELP_STRING([--enable-private-plugin],
		[install the plug-in in LIBDIR/efa-trace, where no libfabric loads it unasked])])
AS_IF([test "$enable_private_plugin" = yes], [plugin_directory=efa-trace], [plugin_directory=libfabric])
AC_SUBST([plugin_directory])
AC_DEFINE_UNQUOTED([PLUGIN_DIRECTORY], ["$plugin_directory"], [The plug-in's directory, under LIBDIR.])

AC_ARG_ENABLE([werror],
	[AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
WARN_CFLAGS="-Wall -Wextra"
dnl Rows of tables leave their last fields zero. Only clang warns of that in a designated
dnl initializer.
AC_CHECK_DECL([__clang__], [WARN_CFLAGS="$WARN_CFLAGS -Wno-missing-field-initializers"])
AS_IF([test "$enable_werror" = yes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AC_SUBST([WARN_CFLAGS])

EFA_CHECK_FABRIC
EFA_CHECK_LTTNG
EFA_CHECK_LTTNG_CTL
EFA_RELOCATE

dnl The command reads CTF 2 with Jansson, answers SQL with SQLite, and names functions with libdw.
AS_IF([test "$enable_tools" != no], [
	efa_remedy="or give --disable-tools to build only what runs inside the traced process"
	AC_CHECK_HEADER([jansson.h], [],
		[AC_MSG_ERROR([Jansson is missing: install libjansson-dev or jansson-devel, $efa_remedy])])
	AC_CHECK_DECL([SQLITE_DBCONFIG_DQS_DML], [],
		[AC_MSG_ERROR([SQLite 3.29 or later is missing: install libsqlite3-dev or sqlite-devel, $efa_remedy])],
		[#include <sqlite3.h>])
	AC_CHECK_HEADER([elfutils/libdwfl.h], [],
		[AC_MSG_ERROR([libdw is missing: install libdw-dev or elfutils-devel, $efa_remedy])])
])

EFA_CHECK_MPI

dnl Only the unit tests need cmocka.
AC_CHECK_HEADER([cmocka.h], [have_cmocka=yes], [have_cmocka=no], [
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

AC_CONFIG_FILES([
	Makefile
	efa-tp.pc:prov/efa/efa-tp.pc.in
	efa-tp-uninstalled.pc:prov/efa/efa-tp-uninstalled.pc.in
	prov/efa/src/efa_tp_config.h
])
AC_OUTPUT

AC_MSG_NOTICE([tracepoints: $lttng_summary])
AC_MSG_NOTICE([efa-trace record: $record_summary])
AC_MSG_NOTICE([efa-trace-mpi: $have_mpi])
