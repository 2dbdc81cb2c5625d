# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The RPMs, built with Debian's rpmbuild. Its database has no installed packages, so the tests only
# read the dependencies and do not resolve them.

load common
load host

# build_packages DIRECTORY [OPTION]...: builds the RPMs in DIRECTORY, with the checks that Fedora's
# macros add.
build_packages() {
	logged rpmbuild -ta --nodeps --define "_topdir $WORK/$1" --define 'optflags -O0' --noclean \
		--define '__arch_install_post /usr/lib/rpm/check-rpaths; /usr/lib/rpm/check-buildroot' \
		"${@:2}" "$NAME.tar.gz"
	passed_quick_tests 1
	keep_client "$1/BUILD/$NAME"
	cp "$1/BUILD/$NAME/Makefile" "$1"
	rm -r "$1"/BUILD*
}

# needs DIRECTORY PACKAGE
needs() {
	rpm --query --requires --package "$1"/RPMS/*/"$2"-[0-9]*.rpm
}

# place_mpi DIRECTORY: links mpicc into DIRECTORY/bin, where an RPM-based system has it.
place_mpi() {
	on_host mkdir -p "$1/bin"
	on_host ln -s /usr/bin/mpicc.openmpi "$1/bin/mpicc"
}

@test "the packages build, and only efa-trace-mpi needs an MPI" {
	place_mpi /usr/lib64/openmpi
	build_packages plain
	contains "$(needs plain efa-trace)" liblttng-ust.so.1
	run -1 grep -E 'mpi|fabric|verbs' <(needs plain efa-trace)
	same "$(needs plain efa-trace-mpi | grep mpi)" openmpi
}

@test "the packages install, and work for an ordinary user once the source is gone" {
	on_host rpm --install --nodeps plain/RPMS/*/*.rpm
	records_and_reads /usr
	reads_under_mpi /usr
	builds_user_program PKG_CONFIG_PATH=/usr/lib64/pkgconfig LD_LIBRARY_PATH=/usr/lib64
	on_host test ! -e /usr/lib64/libfabric
}

@test "the packages find a libfabric that AWS's installer adds later" {
	use_aws_libfabric lib64
	finds_aws_libfabric lib64
}

@test "removing the packages leaves nothing" {
	[[ -n $(left_on_host) ]]
	on_host rpm --erase efa-trace efa-trace-devel efa-trace-mpi
	same "$(left_on_host)" ""
}

@test "the packages build with AWS's libfabric and MPI, and an LTTng that is in no package" {
	place_mpi /opt/amazon/openmpi
	copy_lttng lttng
	on_host cp -a lttng /opt
	build_packages aws --define 'lttng /opt/lttng'
	grep -q '^FABRIC_LIBS = -L/opt/amazon/efa/lib64 ' aws/Makefile
	run -1 grep -E 'mpi|fabric|lttng' <(needs aws efa-trace)
	same "$(needs aws efa-trace-mpi | grep mpi)" openmpi40-aws
}

@test "those packages install, and work with that libfabric, MPI and LTTng" {
	on_host rpm --install --nodeps aws/RPMS/*/*.rpm
	rm daemons
	finds_aws_libfabric lib64
	records_and_reads /usr
	reads_under_mpi /usr
	same "$(sort -u daemons)" /opt/lttng/bin/lttng-sessiond
}
