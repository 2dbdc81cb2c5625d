# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Builds with clang at -O0, since its warnings do not depend on optimisation. .ci/run checks gcc's.

load common

@test "clang builds the whole tree with no warning, and make check passes" {
	unpack source
	logged ./configure --with-lttng --with-mpi --enable-werror CC=clang CFLAGS=-O0
	logged OMPI_CC=clang make bench-programs check-programs
	for file in efa-trace efa-trace-mpi prov/efa/.libs/libefa_tp{-fi,_hook}.so; do
		contains "$(readelf --string-dump .comment "$file")" clang
	done
	logged make check
	passed_quick_tests 1
}
