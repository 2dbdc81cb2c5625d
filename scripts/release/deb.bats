# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The Debian packages, with the distribution's libfabric and then with only AWS's.

load common
load host

# build_packages DIRECTORY [VARIABLE=VALUE]...: builds the packages in DIRECTORY, and checks that
# their tests passed.
build_packages() {
	unpack "$WORK/$1/$NAME"
	logged "${@:2}" dpkg-buildpackage --no-sign
	passed_quick_tests 1
	keep_client build/debian
	cd "$WORK" || return
}

@test "the packages build" {
	build_packages plain
}

@test "lintian finds no error and no warning" {
	as_user lintian --fail-on error,warning plain/*.changes
}

@test "the packages install, and work for an ordinary user once the source is gone" {
	rm -r "plain/$NAME"
	on_host dpkg --install plain/{efa-trace,efa-trace-mpi,libefa-tp0,libefa-tp-dev}_*.deb
	records_and_reads /usr
	reads_under_mpi /usr
	builds_user_program
	run -1 grep -E 'RPATH|RUNPATH' <(readelf --dynamic app)
}

@test "a job that nobody traces loads nothing of ours, or of LTTng's" {
	as_user LD_DEBUG=files efa-trace run -- fi_info -p tcp >traced 2>&1
	grep -q 'calling init: .*/efa-trace/libefa_tp-fi.so' traced
	grep -q 'calling init: .*/efa-trace/libefa_tp_hook.so' traced
	as_user LD_DEBUG=files fi_info -p tcp >bare 2>&1
	grep -q 'calling init: .*/libfabric.so' bare
	run -1 grep -E 'libefa_tp|liblttng' bare
}

@test "removing the packages leaves nothing" {
	[[ -n $(left_on_host) ]]
	on_host dpkg --purge efa-trace efa-trace-mpi libefa-tp0 libefa-tp-dev
	same "$(left_on_host)" ""
}

@test "the packages build where the only libfabric is AWS's, also without MPI" {
	use_aws_libfabric lib
	build_packages aws DEB_BUILD_OPTIONS=noopt DEB_BUILD_PROFILES=pkg.efa-trace.nompi
	grep -q '^FABRIC_CPPFLAGS = -I/opt/amazon/efa/include$' "aws/$NAME/build/debian/Makefile"
	run -1 compgen -G 'aws/efa-trace-mpi*'
	rm -r "aws/$NAME"
}

@test "the packages of either build install there, and find that libfabric" {
	for directory in plain aws; do
		on_host dpkg --install "$directory"/{efa-trace,libefa-tp0}_*.deb
		finds_aws_libfabric lib
		records_and_reads /usr
	done
}
