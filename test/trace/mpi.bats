#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Open MPI and NetPIPE, traced.
# Runs on each libfabric.

load common

setup_file() {
	start_daemon
	mpicc -O1 -o "$BATS_FILE_TMPDIR/traffic" "$SOURCE/test/trace/traffic.c"
}

# Open MPI keeps the MPI tag in the low bits of libfabric's. The program's are 0x7A000 to 0x7AFFF.
point_to_point() {
	events "$1" "${@:2}" 'tag=0x.*7A...' vpid tag len | while read -r pid tag len; do
		echo "${RANK_OF[$pid]} $((tag & 0xfffff)) $len"
	done | sort
}

# check_ranks RANKS LARGEST
check_ranks() {
	start_session
	mpi run "$1" "$BATS_FILE_TMPDIR/traffic" "$2" >output
	stop_session
	same "$(grep -c '^passed' output)" "$1"
	same "$(events setup_process rank ranks | sort -n)" "$(seq -f "%g $1" 0 $(($1 - 1)))"

	local pid rank RANK_OF=()
	while read -r pid rank; do
		RANK_OF[pid]=$rank
	done < <(events setup_process pid rank)
	same "$(point_to_point 'op_send.*')" "$(sed -n 's/^sent //p' output | sort)"
	same "$(point_to_point op_end 'flags=0x.*[57]')" "$(sed -n 's/^received //p' output | sort)"
	trace_is_sound
}

@test "2 ranks, from 0 B to 64 MiB" {
	check_ranks 2 $((64 << 20))
	same "$(count op_send len=67108864)" 2
}

@test "8 ranks, with wildcards and collectives" {
	check_ranks 8 $((1 << 20))
}

@test "3 ranks on a NIC without RDMA" {
	use_no_rdma
	check_ranks 3 $((4 << 20))
}

@test "NetPIPE passes its integrity check" {
	command -v NPopenmpi || skip "NetPIPE is not installed"
	start_session
	run -0 mpi run 2 NPopenmpi -i -n 3 -u 2000000 -o np.out
	stop_session
	contains "$output" "1572865 bytes      3 times -->  Integrity check passed"
	[[ $output != *failed* ]]
	trace_is_sound
}
