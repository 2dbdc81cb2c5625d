# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# What the scripts of CONTRIBUTING.md make of a machine that is unlike ours.
# shellcheck disable=SC2016 # Scripts for other shells.

load ../lib

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir bin
	PATH=$PWD/bin:$PATH
}

# stand_in PROGRAM COMMAND
stand_in() {
	printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
	chmod +x "bin/$1"
}

@test "only Open MPI 4 gets the options that would stop Open MPI 5" {
	stand_in mpirun 'echo "mpirun (Open MPI) 4.1.4"'
	source "$SOURCE/scripts/lib/mpi.bash"
	contains "${MPIRUN[*]}" "--mca osc pt2pt --mca oob_tcp_if_include lo"
	stand_in mpirun 'echo "mpirun (Open MPI) 5.0.4"'
	source "$SOURCE/scripts/lib/mpi.bash"
	run -1 grep -e osc -e oob <<<"${MPIRUN[*]}"
}

@test "CI keeps a LIBFABRIC2 that is set, and fetches one only for itself" {
	source "$SOURCE/scripts/lib/packages.bash"
	stand_in micromamba 'echo "$@" >fetched'
	mkdir mine
	LIBFABRIC2=$PWD/mine
	choose_libfabric2
	run -1 install_libfabric2
	contains "$output" "no libfabric.so.1 in $PWD/mine."
	touch mine/libfabric.so.1
	install_libfabric2
	[[ ! -e fetched ]]
	unset LIBFABRIC2
	choose_libfabric2
	install_libfabric2
	contains "$(<fetched)" "--prefix $PWD/build/libfabric2 "
}

@test "without micromamba or LIBFABRIC2, CI goes on without libfabric 2, and says so" {
	source "$SOURCE/scripts/lib/packages.bash"
	unset LIBFABRIC2
	PATH=$PWD/bin choose_libfabric2 2>said
	contains "$(<said)" "The tests of libfabric 2 will skip"
	[[ ! -v LIBFABRIC2 ]]
	PATH=$PWD/bin install_libfabric2
}

@test "CI keeps an MPI that is named, fetches the other, and goes on without micromamba" {
	source "$SOURCE/scripts/lib/packages.bash"
	unset MPICH OPENMPI5
	PATH=$PWD/bin choose_other_mpis 2>said
	contains "$(<said)" "The tests that need MPICH will skip"
	[[ ! -v MPICH && ! -v OPENMPI5 ]]
	stand_in micromamba 'echo "$@" >>fetched'
	MPICH=$PWD/mine
	choose_other_mpis
	run -1 install_other_mpis
	contains "$output" "no bin/mpicc in $PWD/mine."
	install -D /dev/null mine/bin/mpicc
	rm -f fetched
	install_other_mpis
	[[ $(<fetched) == "create "*"--prefix $PWD/build/openmpi5 "*" openmpi=5 libfabric=2.6 mpi4py" && $(wc -l <fetched) == 1 ]]
}

@test "CI adds up the totals of its steps, and its last line tells of skips" {
	run -0 bash -c 'source "$SOURCE/scripts/lib/steps.bash"; tests echo "3 passed, 0 failed"; totals'
	same "${lines[-1]}" "3 passed, 0 failed"
	run -1 bash -c 'source "$SOURCE/scripts/lib/steps.bash"; tests echo "3 passed, 0 failed, 2 skipped"
		tests echo "1 passed, 1 failed"; tests echo crashed; totals'
	same "${lines[-1]}" "4 passed, 2 failed, 2 skipped"
}
