# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Open MPI jobs that hang or are slow. The second to last rank is at fault: see scenario_mpi.c.

load common

setup_file() {
	build_mpi_scenario
}

@test "the wrong tag, with all others waiting in a collective" {
	diagnose_mpi_hang 4 wrong_tag
	first_finding_is unmatched_message 3
	first_finding_says "Rank 3 has waited * for MPI tag 42 from rank 2, which sent MPI tag 41"
	check_findings '.[] | select(.kind == "unfinished_op") | .ranks[]' "0 1 2 3"
}

@test "MPI_Ssend head to head" {
	diagnose_mpi_hang 2 head_to_head
	first_finding_is deadlock 0
	first_finding_says "Rank 0 waits for rank 1 to match its MPI_Ssend with tag 42"
}

@test "the killed rank is blamed, and not the ranks that mpirun then ends" {
	run ! record --strict -o trace -- "${MPIRUN[@]}" -n 4 "$BATS_FILE_TMPDIR/scenario" crash
	diagnose trace
	first_finding_is rank_exited 2
	check_findings '.[0].ranks[]' 2
}

@test "a straggler in an allreduce" {
	record --strict -o trace -- "${MPIRUN[@]}" -n 4 "$BATS_FILE_TMPDIR/scenario" straggler
	diagnose trace
	first_finding_is straggler 2
	# It sleeps 58 ms longer than the others in each of 30 rounds, and rank 1 is never its partner.
	same "$(efa_trace query trace --format csv 'SELECT rank FROM waits WHERE caused_by == 2 GROUP BY 1
		HAVING sum(end_ns - begin_ns) > 0.7 * 30 * 58e6' | tr -d '\r' | xargs)" "rank 0 1 3"
}

@test "the wrong tag before a barrier, whose root receives from any source" {
	BARRIER=1 diagnose_mpi_hang 4 wrong_tag
	first_finding_is unmatched_message 3
}

@test "one rank calls another collective" {
	diagnose_mpi_hang 4 other_collective
	first_finding_says "MPI_Barrier*MPI_Allreduce*Call the same collectives"
}

@test "a send that is skipped before a collective" {
	diagnose_mpi_hang 4 skipped_send
	first_finding_says "Rank 2 entered its collective without sending what rank 3 waits for"
}

@test "MPI_Abort" {
	run ! "${LIMITED[@]}" "${MPIRUN[@]}" -n 4 "${RECORD[@]}" --strict -o trace -- "$BATS_FILE_TMPDIR/scenario" abort
	eventually nothing_runs
	diagnose trace
	first_finding_is rank_exited 2
	first_finding_says "Rank 2 exited with status 3"
}

@test "a master that waits for equally fast workers is no problem" {
	record --strict -o trace -- "${MPIRUN[@]}" -n 4 "$BATS_FILE_TMPDIR/scenario" farm
	diagnose trace
	problems_are
}
