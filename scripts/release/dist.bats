# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Runs `make distcheck` as an ordinary user, since root could write to the read-only source.

load common

@test "make distcheck passes, and records a job both from the build and from the installation" {
	unpack source
	logged ./configure --with-lttng
	logged make distcheck DISTCHECK_CONFIGURE_FLAGS='--enable-werror CFLAGS=-O0'
	passed_quick_tests 2
	contains "$(<"$LOG")" "# test/bin/soft-verbs"
}
