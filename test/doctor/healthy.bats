# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The doctor reports no problem for healthy jobs. HEALTHY_RUNS is the number of runs of each job.
# Runs alone: a rank that loses its CPU to another test does straggle, and the doctor says so.

load common

setup_file() {
	build_mpi_scenario
}

# is_healthy COMMAND...: the runs alternate between --level packets and --level ops.
is_healthy() {
	local run levels=(packets ops)
	for ((run = 0; run < ${HEALTHY_RUNS:-20}; run++)); do
		rm -rf trace
		record --strict --level "${levels[run % 2]}" -o trace -- "$@" >out || fail "$(<stderr.txt)" || return
		diagnose trace
		problems_are || return
		(($(jq .duration_ns findings.json) > 0))
	done
}

@test "fi_pingpong" {
	is_healthy "${PINGPONG[@]}" 2000
}

@test "NetPIPE, with receives posted in advance" {
	is_healthy "${MPIRUN[@]}" -n 2 NPopenmpi -a -n 10 -p 0 -u 1000000 -o np.out
}

@test "Open MPI with more ranks than cores" {
	is_healthy "${MPIRUN[@]}" -n "$(($(nproc) < 8 ? $(nproc) + 2 : 8))" "$BATS_FILE_TMPDIR/scenario"
}

@test "a job that is ended, or has a snapshot taken, during its traffic" {
	SLEEP_US=0 start_client --strict --flight steady
	efa_trace snapshot trace >/dev/null
	sleep 0.7
	kill -TERM -- "-$PID"
	finish_with_failure
	for snapshot in trace/snapshot-*; do
		diagnose "$snapshot"
		problems_are
	done
}
