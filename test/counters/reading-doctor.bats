# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The doctor on counters, alone and under efa-trace-mpi. The scenarios are in test/doctor.
# shellcheck disable=SC2034 # The checks use DIAGNOSES.
# shellcheck disable=SC2030,SC2031 # Each test sets its own HANG_MS.

load ../doctor/common

# start_scenario NAME PROCESSES SCENARIO [OPTION OF RECORD]...: records and diagnoses a scenario in
# the background, in the directory NAME.
start_scenario() {
	mkdir "$1"
	(cd "$1" && EFA_SOFT_FABRIC=$PWD diagnose_scenario "$2" "$3" --level counters "${@:4}") 3>&- &
	STARTED_PIDS+=($!)
}

# select_scenario NAME: waits for all started scenarios, and points the following checks at NAME.
select_scenario() {
	local pid
	for pid in "${STARTED_PIDS[@]}"; do wait "$pid"; done
	STARTED_PIDS=() DIAGNOSES=(findings.json)
	cd "$BATS_TEST_TMPDIR/$1" || return
}

# mpi_agrees RANKS ARGUMENT...
mpi_agrees() {
	diff <(efa_trace "${@:2}" --format json) <(timeout -k 5 60 "${MPIRUN_SHM[@]}" \
		-n "$1" "$BUILD/efa-trace-mpi" "${@:2}" --format json </dev/null 3>&-)
}

@test "hangs" {
	# So many processes may start up to half a second apart.
	export HANG_MS=2000
	IDLE=9 start_scenario killed 3 chain
	start_scenario away 2 no_polling
	start_scenario handshake 2 no_handshake
	EFA_SOFT_FAULTS=timeout=100s RANK_ENV_1="EFA_SOFT_FAULTS=silent_after=20,timeout=100s HANG_MS=3000" start_scenario silent 2 ping_pong
	ORDERLY=1 start_scenario listener 2 listener
	start_scenario counters 2 on_counters

	select_scenario killed
	first_finding_is rank_exited 0
	first_finding_says "Rank 0 was ended by signal 9*rank 1 waited for tag 42 from rank 0"
	problems_are rank_exited:0 unfinished_op:1
	select_scenario away
	first_finding_is no_progress 1
	problems_are no_progress:1 unfinished_op:0
	select_scenario handshake
	first_finding_is backpressure 0
	first_finding_says "the handshake of rank 1 never came"
	costs_at_least 700
	select_scenario silent
	first_finding_is peer_lost 1
	check_findings '.[0].basis, any(.kind == "deadlock")' "inferred false"
	select_scenario counters
	first_finding_is deadlock 0
	select_scenario listener
	check_findings '.[] | .kind, .severity' "incomplete_trace note"
	first_finding_says "only counters"
}

@test "failures, and the wrong provider or NIC" {
	export HANG_MS=1200
	EFA_SOFT_FAULTS=timeout=100ms RANK_ENV_1=EFA_SOFT_FAULTS=unreachable start_scenario unreachable 2 ping_pong
	start_scenario truncated 2 truncation
	RANK_ENV_1=EFA_SOFT_FAULTS=max_qp=4 start_scenario limit 2 too_many
	PROVIDER='tcp;ofi_rxm' start_scenario tcp 2 ring
	EFA_SOFT_CARDS=4 RANK_ENV_1=EFA_SOFT_FAULTS=loss=50% start_scenario lossy 2 ring

	select_scenario unreachable
	first_finding_is peer_unreachable 1
	select_scenario truncated
	first_finding_is completion_error 1
	first_finding_says "longer than the buffer*1 operation of rank 1"
	same "$(report .errors)" 1
	select_scenario limit
	first_finding_is setup_failed 1
	select_scenario tcp
	first_finding_is not_efa 0
	first_finding_says "It finished 80 operations there"
	select_scenario lossy
	check_findings '.[] | select(.kind == "retransmits") | .rank, (.summary | endswith("during 80 operations."))' "1 true"
	check_findings '.[] | select(.kind == "nic_imbalance") | .nic, .cost_ns == null' "efa_soft_0 true"
}

@test "a slow rank, and ranks that all compute equally long" {
	SLEEP_US=2000 RANK_ENV_2=SLEEP_US=42000 start_scenario slow 4 ring
	SLEEP_US=20000 start_scenario alike 3 ring
	select_scenario slow
	first_finding_is straggler 2
	costs_at_least 500
	select_scenario alike
	problems_are
}

@test "Open MPI: a healthy job, and a straggler in an allreduce" {
	build_mpi_scenario
	record --strict --level counters -o trace -- "${MPIRUN[@]}" -n 4 "$BATS_FILE_TMPDIR/scenario"
	diagnose trace
	problems_are
	record --strict --level counters -o slow -- "${MPIRUN[@]}" -n 4 "$BATS_FILE_TMPDIR/scenario" straggler
	diagnose slow
	first_finding_is straggler 2
}

@test "efa-trace-mpi says the same of a hang on three hosts" {
	needs_root
	HOSTS=1 IDLE=1 diagnose_scenario 3 chain --level counters
	problems_are no_progress:0 unfinished_op:1
	same "$(report '[.hosts, .messages, .unfinished.recv] | join(" ")')" "3 6 2"
	mpi_agrees 2 report trace --by peer
	mpi_agrees 4 doctor trace
}

@test "a job that went on after its snapshot is diagnosed from its counters" {
	start_client --level counters --flight steady
	efa_trace snapshot trace >/dev/null
	sleep 0.6
	release_client
	diagnose trace
	problems_are
	check_findings '.[] | select(.kind == "incomplete_trace") | .summary | test("went on after its latest snapshot")' true
}
