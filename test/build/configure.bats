# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Where configure looks for its dependencies, and how it reports those that it cannot use.

load ../lib
load build
load ust

setup_file() {
	share_source
	# Cache the checks that come before LTTng's, which give the same result in every test.
	configure_in "$BATS_FILE_TMPDIR/first" --disable-dependency-tracking --cache-file="$BATS_FILE_TMPDIR/cache"
	sed -i '/^ac_cv_env_/d' "$BATS_FILE_TMPDIR/cache"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export HOME=$BATS_TEST_TMPDIR/home
	cp "$BATS_FILE_TMPDIR/cache" .
}

configure() {
	configure_in . --cache-file=cache --disable-dependency-tracking "$@"
}

# configure_fails REASON OPTION...
configure_fails() {
	run -1 configure "${@:2}"
	contains "$output" "$1"
	contains "$output" "install liblttng-ust-dev"
	contains "$output" "2.13 or later"
	[[ ! -e Makefile ]]
}

# Prints the library flags of the configuration.
libs() {
	grep '^Libs:' efa-tp.pc
}

@test "a directory with no LTTng-UST stops configure, though the system has one" {
	mkdir empty
	configure_fails "there is no LTTng-UST under $PWD/empty" --with-lttng="$PWD/empty"
}

@test "a system with no LTTng-UST stops configure" {
	mkdir -p hidden/lttng
	echo '#error no such file' >hidden/lttng/ust-version.h
	PKG_CONFIG_LIBDIR=$PWD/hidden configure_fails "is missing" --with-lttng CPPFLAGS="-I$PWD/hidden"
}

@test "a directory with LTTng-UST 2.12 stops configure, though the system's is newer" {
	copy_ust old
	sed -i 's/\(define LTTNG_UST_MINOR_VERSION\).*/\1 12/' old/include/lttng/ust-version.h
	configure_fails "older than 2.13" --with-lttng="$PWD/old"
}

@test "a system with LTTng-UST 2.12 stops configure" {
	printf '%s\n' 'Name: UST' 'Description: old' 'Version: 2.12.1' >lttng-ust.pc
	PKG_CONFIG_PATH=$PWD configure_fails "LTTng-UST 2.12.1 is older than 2.13" --with-lttng
}

@test "a libfabric older than 1.17 stops configure" {
	mkdir -p old/include/rdma
	sed 's/\(define FI_MAJOR_VERSION\).*/\1 1/; s/\(define FI_MINOR_VERSION\).*/\1 11/' \
		/usr/include/rdma/fabric.h >old/include/rdma/fabric.h
	run -1 configure --with-libfabric="$PWD/old"
	contains "$output" "libfabric 1.11 is older than 1.17"
}

@test "a directory that compiler flags cannot name stops configure, with a remedy" {
	copy_ust "my lttng"
	run -1 configure --with-lttng="$PWD/my lttng"
	contains "$output" "give --with-lttng a link to it"
}

@test "a prefix that make or a search path cannot name stops configure" {
	for character in \" \' \` \\ \$ \# : \; ','; do
		run -1 configure --prefix="/a${character}b"
		contains "$output" "cannot name the prefix '/a${character}b': choose one"
	done
	run -1 configure --libdir=/a:b
	contains "$output" "cannot name the libdir '/a:b'"
}

@test "MPICC may be a bare name" {
	run -1 configure --with-mpi MPICC=false
	contains "$output" "MPI is missing"
}

@test "DIR may be relative, and may hold unpacked packages" {
	copy_ust unpacked/usr
	mv unpacked/usr/lib{,64}
	configure --with-lttng=unpacked
	contains "$(libs)" "-L$PWD/unpacked/usr/lib64 "
}

@test "without DIR, an LTTng-UST in ~/lttng is used if the system has none" {
	copy_ust "$HOME/lttng"
	PKG_CONFIG_LIBDIR=$PWD configure --with-lttng
	contains "$(libs)" "-L$HOME/lttng/lib "
}

@test "without DIR, PKG_CONFIG_PATH chooses the LTTng-UST" {
	copy_ust chosen
	printf '%s\n' "prefix=$PWD/chosen" 'Name: UST' 'Description: mine' 'Version: 2.13.0' >lttng-ust.pc
	PKG_CONFIG_PATH=$PWD configure --with-lttng
	contains "$(libs)" "-L$PWD/chosen/lib "
}

@test "--with-lttng=/usr puts no system directory ahead of a program's LD_LIBRARY_PATH" {
	configure --with-lttng=/usr
	contains "$(libs)" "-llttng-ust"
	run -1 grep -e '-rpath,/usr' efa-tp.pc
}
