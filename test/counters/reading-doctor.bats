# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The doctor on counters, alone and under efa-trace-mpi. test/doctor has the patients.
# shellcheck disable=SC2034 # The checks use DIAGNOSES.
# shellcheck disable=SC2030,SC2031 # Each test sets its own HANG_MS.

load ../doctor/common

# admit NAME PROCESSES AILMENT [OPTION OF RECORD]...: in the background, and in the directory NAME.
admit() {
	mkdir "$1"
	(cd "$1" && EFA_SOFT_FABRIC=$PWD patient "$2" "$3" --level counters "${@:4}") 3>&- &
	ADMITTED+=($!)
}

# visit NAME: the checks that follow are of that one.
visit() {
	local pid
	for pid in "${ADMITTED[@]}"; do wait "$pid"; done
	ADMITTED=() DIAGNOSES=(findings.json)
	cd "$BATS_TEST_TMPDIR/$1" || return
}

# agree RANKS ARGUMENT...
agree() {
	diff <(efa_trace "${@:2}" --format json) <(timeout -k 5 60 "${MPIRUN_SHM[@]}" \
		-n "$1" "$BUILD/efa-trace-mpi" "${@:2}" --format json </dev/null 3>&-)
}

@test "hangs" {
	# So many that start at once may do so half a second apart.
	export HANG_MS=2000
	IDLE=9 admit killed 3 chain
	admit away 2 no_polling
	admit handshake 2 no_handshake
	EFA_SOFT_FAULTS=timeout=100s AS_1="EFA_SOFT_FAULTS=silent_after=20,timeout=100s HANG_MS=3000" admit silent 2 ping_pong
	ORDERLY=1 admit listener 2 listener
	admit counters 2 on_counters

	visit killed
	first_is rank_exited 0
	says "Rank 0 was ended by signal 9*rank 1 waited for tag 42 from rank 0"
	problems_are rank_exited:0 unfinished_op:1
	visit away
	first_is no_progress 1
	problems_are no_progress:1 unfinished_op:0
	visit handshake
	first_is backpressure 0
	says "the handshake of rank 1 never came"
	costs_at_least 700
	visit silent
	first_is peer_lost 1
	found '.[0].basis, any(.kind == "deadlock")' "inferred false"
	visit counters
	first_is deadlock 0
	visit listener
	found '.[] | .kind, .severity' "incomplete_trace note"
	says "only counters"
}

@test "failures, and the wrong provider or NIC" {
	export HANG_MS=1200
	EFA_SOFT_FAULTS=timeout=100ms AS_1=EFA_SOFT_FAULTS=unreachable admit unreachable 2 ping_pong
	admit truncated 2 truncation
	AS_1=EFA_SOFT_FAULTS=max_qp=4 admit limit 2 too_many
	PROVIDER='tcp;ofi_rxm' admit tcp 2 ring
	EFA_SOFT_CARDS=4 AS_1=EFA_SOFT_FAULTS=loss=50% admit lossy 2 ring

	visit unreachable
	first_is peer_unreachable 1
	visit truncated
	first_is completion_error 1
	says "longer than the buffer*1 operation of rank 1"
	same "$(report .errors)" 1
	visit limit
	first_is setup_failed 1
	visit tcp
	first_is not_efa 0
	says "It finished 80 operations there"
	visit lossy
	found '.[] | select(.kind == "retransmits") | .rank, (.summary | endswith("during 80 operations."))' "1 true"
	found '.[] | select(.kind == "nic_imbalance") | .nic, .cost_ns == null' "efa_soft_0 true"
}

@test "a slow rank, and ranks that all compute alike" {
	NAP=2000 AS_2=NAP=42000 admit slow 4 ring
	NAP=20000 admit alike 3 ring
	visit slow
	first_is straggler 2
	costs_at_least 500
	visit alike
	problems_are
}

@test "Open MPI: a healthy job, and a straggler in an allreduce" {
	build_mpi_patient
	record --strict --level counters -o trace -- "${MPIRUN[@]}" -n 4 "$BATS_FILE_TMPDIR/patient"
	diagnose trace
	problems_are
	record --strict --level counters -o slow -- "${MPIRUN[@]}" -n 4 "$BATS_FILE_TMPDIR/patient" straggler
	diagnose slow
	first_is straggler 2
}

@test "efa-trace-mpi says the same of a hang on three hosts" {
	needs_root
	HOSTS=1 IDLE=1 patient 3 chain --level counters
	problems_are no_progress:0 unfinished_op:1
	same "$(report '[.hosts, .messages, .unfinished.recv] | join(" ")')" "3 6 2"
	agree 2 report trace --by peer
	agree 4 doctor trace
}

@test "a job that went on after its snapshot is judged by its counters" {
	start_client --level counters --flight steady
	efa_trace snapshot trace >/dev/null
	sleep 0.6
	release_client
	diagnose trace
	problems_are
	found '.[] | select(.kind == "incomplete_trace") | .summary | test("went on after its latest snapshot")' true
}
