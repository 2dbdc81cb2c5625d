dnl SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
dnl EFA_LTTNG_LINKS(WHAT, LIBS, PROGRAM, IF-SO, IF-NOT)
AC_DEFUN([EFA_LTTNG_LINKS], [
	efa_save_CPPFLAGS=$CPPFLAGS
	efa_save_LIBS=$LIBS
	CPPFLAGS="$LTTNG_CPPFLAGS $CPPFLAGS"
	LIBS="$2 $LIBS"
	AC_MSG_CHECKING([for $1 2.13 or later])
	AC_LINK_IFELSE([$3], [AC_MSG_RESULT([yes]); $4], [AC_MSG_RESULT([no]); $5])
	CPPFLAGS=$efa_save_CPPFLAGS
	LIBS=$efa_save_LIBS
])

dnl EFA_CHECK_LTTNG: handles --with-lttng[=DIR].
dnl
dnl Sets EFA_TP_LTTNG (0 or 1), LTTNG_CPPFLAGS, LTTNG_LIBS, LTTNG_USER_LIBS for efa-tp.pc, and
dnl lttng_summary. For an LTTng that is not the system's, also sets lttng_private to the directory
dnl of its libraries, and lttng_search to the linker flags for that directory.
AC_DEFUN([EFA_CHECK_LTTNG], [
AC_ARG_WITH([lttng],
	[AS_HELP_STRING([--with-lttng@<:@=DIR@:>@],
		[turn the tracepoints on, with the LTTng-UST 2.13 or later that is installed under DIR @<:@default: no@:>@])],
	[], [with_lttng=no])

lttng_remedy="install liblttng-ust-dev (Debian, Ubuntu) or lttng-ust-devel (RPM), version 2.13 or later, or build it in your home directory as docs/lttng.md shows and give --with-lttng=DIR"
lttng_triplet=`$CC -print-multiarch 2>/dev/null`

# Looks at the files, not at lttng-ust.pc, whose paths are wrong in a tree that
# was moved or unpacked from packages.
efa_lttng_under() {
	lttng_include=
	lttng_lib=
	for efa_dir in include "include/$lttng_triplet"; do
		test -f "$[]1/$efa_dir/lttng/tracepoint.h" && lttng_include=$[]1/${efa_dir%/}
	done
	for efa_dir in lib lib64 "lib/$lttng_triplet"; do
		test -f "$[]1/$efa_dir/liblttng-ust.so" && lttng_lib=$[]1/${efa_dir%/}
	done
	test -n "$lttng_include" && test -n "$lttng_lib" || return 1

	# Without this check, the version test would find the system's header in place of the
	# missing one.
	test -f "$lttng_include/lttng/ust-version.h" ||
		AC_MSG_ERROR([the LTTng-UST under $[]1 is older than 2.13: $lttng_remedy])
	# The toolchain searches /usr anyway. A DT_RPATH of the system's directory would override
	# LD_LIBRARY_PATH for every library of a user's program.
	test "$[]1" -ef /usr && return
	EFA_CHECK_FLAG_DIRECTORY([$[]1], [--with-lttng])
	LTTNG_CPPFLAGS="-I$lttng_include"
	test "$lttng_include" = "$[]1/include" || LTTNG_CPPFLAGS="$LTTNG_CPPFLAGS -I$[]1/include"
	# A user's program keeps its own kind of run path. That may be DT_RUNPATH, so the program
	# links directly with each library of LTTng-UST.
	LTTNG_USER_LIBS="-L$lttng_lib -Wl,-rpath,$lttng_lib -Wl,--push-state,--no-as-needed,-llttng-ust-tracepoint,-llttng-ust-common,--pop-state $LTTNG_LIBS"
	# DT_RPATH, unlike DT_RUNPATH, also finds what liblttng-ust itself needs.
	lttng_search="-L$lttng_lib -Wl,-rpath,$lttng_lib -Wl,--disable-new-dtags"
	LTTNG_LIBS="$lttng_search $LTTNG_LIBS"
	lttng_private=$lttng_lib
	lttng_summary="on, with the LTTng-UST under $[]1"
}

efa_lttng_find() {
	if pkg-config --exists lttng-ust 2>/dev/null; then
		efa_version=`pkg-config --modversion lttng-ust`
		pkg-config --atleast-version=2.13 lttng-ust ||
			AC_MSG_ERROR([LTTng-UST $efa_version is older than 2.13: $lttng_remedy])
		efa_dir=`pkg-config --variable=prefix lttng-ust`
		test "$efa_dir" = /usr || efa_lttng_under "$efa_dir"
		return
	fi
	for efa_place in "$prefix" "$HOME/lttng" "$HOME/.local" "$HOME"; do
		efa_lttng_under "$efa_place" && return
	done
}

EFA_TP_LTTNG=1
LTTNG_LIBS="-llttng-ust -llttng-ust-common -ldl"
LTTNG_USER_LIBS=$LTTNG_LIBS
lttng_summary="on"
lttng_private=
lttng_search=
AS_CASE([$with_lttng],
	[no], [
		EFA_TP_LTTNG=0
		LTTNG_LIBS=
		LTTNG_USER_LIBS=
		lttng_summary="off (give --with-lttng to turn them on)"
	],
	[yes|""], [efa_lttng_find],
	[
		EFA_ABSOLUTE([with_lttng])
		efa_lttng_under "$with_lttng" || efa_lttng_under "$with_lttng/usr" ||
			AC_MSG_ERROR([there is no LTTng-UST under $with_lttng: $lttng_remedy])
	])

AS_IF([test "$EFA_TP_LTTNG" = 1], [
	EFA_LTTNG_LINKS([LTTng-UST], [$LTTNG_LIBS], [AC_LANG_PROGRAM([[
#include <lttng/ust-version.h>
#if LTTNG_UST_MAJOR_VERSION == 2 && LTTNG_UST_MINOR_VERSION < 13
#error too old
#endif
#include <lttng/tracef.h>
]], [[lttng_ust_tracef("configure");]])], [:],
		[AC_MSG_ERROR([LTTng-UST, or the liburcu headers that it needs, is missing or older than 2.13: $lttng_remedy])])
])

AC_DEFINE_UNQUOTED([LTTNG_HELPER_PREFIX], ["${lttng_private:+$lttng_private/}"],
	[The directory of LTTng's libraries with a slash, or nothing if the loader finds them.])
AC_SUBST([with_lttng])
AC_SUBST([EFA_TP_LTTNG])
AC_SUBST([LTTNG_CPPFLAGS])
AC_SUBST([LTTNG_LIBS])
AC_SUBST([LTTNG_USER_LIBS])
AM_CONDITIONAL([HAVE_LTTNG], [test "$EFA_TP_LTTNG" = 1])
])

dnl EFA_CHECK_LTTNG_CTL: looks for the library that `efa-trace record` drives LTTng with.
dnl
dnl Sets LTTNG_CTL_LIBS and record_summary. The rest of the product builds without it.
AC_DEFUN([EFA_CHECK_LTTNG_CTL], [
record_summary=off
LTTNG_CTL_LIBS="$lttng_search -llttng-ctl"
AS_IF([test "$EFA_TP_LTTNG" = 1 && test "$enable_tools" != no], [
	EFA_LTTNG_LINKS([liblttng-ctl], [$LTTNG_CTL_LIBS],
		[AC_LANG_PROGRAM([[#include <lttng/lttng.h>]],
			[[return lttng_snapshot_output_set_local_path("/", 0);]])],
		[record_summary=on
		AC_DEFINE([HAVE_LTTNG_CTL], [1], [Define if efa-trace can record.])],
		[record_summary="off (install liblttng-ctl-dev or lttng-tools-devel, 2.13 or later)"])
])
AC_SUBST([LTTNG_CTL_LIBS])
AM_CONDITIONAL([HAVE_LTTNG_CTL], [test "$record_summary" = on])
])
