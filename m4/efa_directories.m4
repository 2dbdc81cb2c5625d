dnl SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
dnl Checks the names of the directories that configure is given, and finds the relative paths
dnl between them.

dnl EFA_ABSOLUTE(VARIABLE): also expands the tilde of --with-lttng=~/lttng, which no shell does.
AC_DEFUN([EFA_ABSOLUTE], [AS_CASE([$$1],
	["~"|"~"/*], [$1=$HOME${$1@%:@?}],
	[/*], [],
	[$1=`pwd`/$$1])])

dnl EFA_CHECK_FLAG_DIRECTORY(DIRECTORY, OPTION)
AC_DEFUN([EFA_CHECK_FLAG_DIRECTORY], [AS_CASE([$1], [*[[\ \	,:]]*],
	[AC_MSG_ERROR([compiler flags cannot name '$1': give $2 a link to it, with no space, comma or colon in its path])])])

dnl EFA_CHECK_DIRECTORIES: sets efa_prefix, efa_libdir and so on to the values that make will
dnl expand.
AC_DEFUN([EFA_CHECK_DIRECTORIES], [
# efa_directory NAME: expands prefix and exec_prefix, which the other directories' defaults refer
# to.
efa_directory() {
	eval "efa_value=\$$[]1"
	AS_CASE([$[]1=$efa_value],
		[prefix=NONE], [efa_value=$ac_default_prefix],
		[exec_prefix=NONE], [efa_value=$efa_prefix],
		[*='${prefix}'*], [efa_value=$efa_prefix${efa_value@%:@*\}}],
		[*='${exec_prefix}'*], [efa_value=$efa_exec_prefix${efa_value@%:@*\}}])
	# Automake's rules cannot quote the first six. Search paths and -Wl, are split at the others.
	AS_CASE([$efa_value], [*[[\"\'\`\\\$\@%:@:\;,]]*], [AC_MSG_ERROR(
		[make and search paths cannot name the $[]1 '$efa_value': choose one with no quote, backslash, dollar, hash, colon, semicolon or comma])])
	eval "efa_$[]1=\$efa_value"
}
for efa_name in prefix exec_prefix bindir libdir includedir; do
	efa_directory $efa_name
done
])

dnl EFA_RELOCATE: keeps efa-tp.pc, and the path to an LTTng under the prefix, valid after a move.
dnl
dnl Sets the pc_* of efa-tp.pc.in, lttng_from_libdir and the conditional LTTNG_IN_PREFIX.
AC_DEFUN([EFA_RELOCATE], [
# efa_relative_path FROM TO
efa_relative_path() {
	realpath --canonicalize-missing --no-symlinks --relative-to="$[]1/" "$[]2/"
}

pc_prefix='${pcfiledir}'/`efa_relative_path "$efa_libdir/pkgconfig" "$efa_prefix"`
pc_libdir=`efa_relative_path "$efa_prefix" "$efa_libdir" | sed 's/ /\\\\ /g'`
pc_includedir=`efa_relative_path "$efa_prefix" "$efa_includedir" | sed 's/ /\\\\ /g'`
pc_rpath='-Wl,-rpath,${libdir}'
# A package under /usr is never moved, and the loader already searches its directory.
AS_IF([test "$efa_prefix" = /usr], [pc_prefix=/usr pc_rpath=])

pc_lttng_cflags=$LTTNG_CPPFLAGS
pc_lttng_libs=$LTTNG_USER_LIBS
lttng_from_libdir=
efa_moves=0
AS_CASE([$lttng_private], ["$efa_prefix"/*], [
	lttng_from_libdir=`efa_relative_path "$efa_libdir" "$lttng_private"`
	efa_moves=1
	efa_in_prefix="s:\\(-I\\|-L\\|,\\)$efa_prefix/:\\1\${prefix}/:g"
	pc_lttng_cflags=`AS_ECHO(["$pc_lttng_cflags"]) | sed "$efa_in_prefix"`
	pc_lttng_libs=`AS_ECHO(["$pc_lttng_libs"]) | sed "$efa_in_prefix"`
])
AC_DEFINE_UNQUOTED([LTTNG_IN_PREFIX], [$efa_moves], [1 if LTTng moves with the installation.])
AM_CONDITIONAL([LTTNG_IN_PREFIX], [test "$efa_moves" = 1])
m4_foreach_w([efa_name],
	[pc_prefix pc_libdir pc_includedir pc_rpath pc_lttng_cflags pc_lttng_libs lttng_from_libdir],
	[AC_SUBST(efa_name)])
])
