# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The parts of scripts/check-hardware that can be tested without a NIC.

load ../lib

CHECK=("$SOURCE/scripts/check-hardware" --build "$BUILD")

@test "without a NIC the script says so, and tests nothing" {
	SYSFS_PATH=$BATS_TEST_TMPDIR run -1 timeout 60 "${CHECK[@]}"
	contains "$output" "this machine has no EFA NIC, so nothing was tested"
	[[ $output != *passed* ]]
}

@test "the script does not mistake a preloaded software device for the NIC that sysfs shows" {
	export SYSFS_PATH=$BATS_TEST_TMPDIR
	mkdir -p "$SYSFS_PATH"/{drivers/efa,class/infiniband/rdmap0s6/device}
	ln -s "$SYSFS_PATH/drivers/efa" "$SYSFS_PATH/class/infiniband/rdmap0s6/device/driver"
	run -1 timeout 60 env LD_PRELOAD="$(sanitizer_runtime)" "$BUILD/efa-trace" soft -- "${CHECK[@]}"
	contains "$output" "the software device hides the NICs"
}

@test "a rehearsal is labelled, follows the NIC's capabilities, and ends with its totals" {
	cd "$BATS_TEST_TMPDIR"
	# The tests below say TEST, because bats would take a line that starts with @test for a test
	# of this file.
	sed 's/^TEST/@test/' >few.bats <<-'END'
		load "$SOURCE/test/trace/common"
		TEST "one node, and no shm" {
			check_scenario counters
			same "$(events setup_card gid | sort -u | wc -l)" 1
			(($(count 'packet_recv.*' 'type=.*RTM') >= 9))
		}
		TEST "writes" {
			needs_nic_that_can write
		}
		TEST "fails" {
			false
		}
	END
	# Print more than a pipe holds, so that a reader that exits after the first line would kill
	# the script.
	printf '#!/bin/sh\necho "mpirun (Open MPI) 4.0.0"\nseq 50000\n' >mpirun
	chmod +x mpirun
	# The nested tests start with an empty environment.
	run -1 env -i PATH="$PWD:${PATH#"$BATS_LIBEXEC:"}" EFA_SOFT_RDMA=read timeout 200 \
		"${CHECK[@]}" --rehearse few.bats 3>&-
	contains "$output" "# skip the NIC lacks: write"
	contains "$output" $'MPI            mpirun (Open MPI) 4.0.0\nNIC            efa_soft_0 part=0xefa2'
	contains "$output" "A REHEARSAL on the software device: no NIC was tested."
	same "${lines[-1]}" "1 passed, 1 failed, 1 skipped"
	same "$(<"$BUILD/hardware.log")" "$output"
}
