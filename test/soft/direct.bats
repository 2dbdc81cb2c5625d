#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Unmodified libfabric on the software device's data path direct. The programs check their own data.
# They are traced, because the trace says which path each endpoint took.
# shellcheck disable=SC2030,SC2031 # Each test sets its own faults.

load ../trace/common

EFA_DIRECT=(-f efa-direct -q 3 -l)

setup_file() {
	start_daemon
	mpicc -O1 -o "$BATS_FILE_TMPDIR/traffic" "$SOURCE/test/trace/traffic.c"
}

setup() {
	prepare_jobs
	use_libfabric2
	export EFA_SOFT_DATA_PATH=direct JOB_SECONDS=30
}

# check_direct ENDPOINTS: checks that the trace has that many endpoints, all on data path direct.
check_direct() {
	same "$(count setup_endpoint packets=data_path_direct) $(count setup_endpoint)" "$1 $1"
}

# scenario ENDPOINTS [OPTION]... SCENARIO: runs the client, with its results in the file `output`.
scenario() {
	start_session
	client run "${@:2}" >output
	stop_session
	check_direct "$1"
	trace_matches_call_log
}

@test "the default is verbs, and a wrong EFA_SOFT_DATA_PATH is reported" {
	unset EFA_SOFT_DATA_PATH
	start_session
	client run counters
	stop_session
	same "$(events setup_endpoint packets | count_equal_lines)" "2 headers"
	EFA_SOFT_DATA_PATH=fast run ! job soft fi_info -p efa
	contains "$output" "software EFA device: EFA_SOFT_DATA_PATH must be verbs or direct, not 'fast'"
}

@test "efa: messages, reads, writes and atomics" {
	scenario 2 messages
	scenario 2 rma
	scenario 2 atomics
}

@test "efa: long messages on a NIC without RDMA" {
	EFA_SOFT_RDMA=none scenario 2 messages
}

@test "efa-direct: messages, reads and writes" {
	scenario 2 "${EFA_DIRECT[@]}" messages
	scenario 2 "${EFA_DIRECT[@]}" rma
}

@test "writes with immediate data, on each of two NICs" {
	EFA_SOFT_CARDS=2 scenario 4 stripes
}

# An old fi_pingpong cannot name a fabric. It gets efa-direct for rdm, and efa for dgram.
@test "fi_pingpong passes its data check at all sizes, on rdm and dgram endpoints" {
	start_session
	pingpong run -p efa -e rdm -c -S all -I 2
	pingpong run -p efa -e dgram -c -S all -I 2
	stop_session
	check_direct 4
}

@test "small rings wrap around many times, with eight threads on one endpoint" {
	FI_EFA_TX_SIZE=64 FI_EFA_RX_SIZE=64 FI_EFA_CQ_SIZE=128 scenario 2 threads
}

@test "Open MPI passes its data checks with more ranks than cores" {
	start_session
	mpi run 4 taskset -c "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" \
		"$BATS_FILE_TMPDIR/traffic" $((1 << 20)) >output
	stop_session
	same "$(grep -c '^passed' output)" 4
	check_direct 4
}

@test "a rank on data path direct and a rank on verbs reach each other" {
	start_session
	# shellcheck disable=SC2016 # Each rank expands the variable.
	mpi run 2 sh -c 'FI_EFA_USE_DATA_PATH_DIRECT=$OMPI_COMM_WORLD_RANK exec "$@"' sh \
		"$BATS_FILE_TMPDIR/traffic" $((1 << 20)) >output
	stop_session
	same "$(grep -c '^passed' output)" 2
	same "$(count setup_endpoint packets=data_path_direct) $(count setup_endpoint packets=headers)" "1 1"
}

@test "data arrives intact despite delay, reordering and loss" {
	export EFA_SOFT_FAULTS=delay=100us,reorder=2ms,loss=10%
	scenario 2 messages
	scenario 2 "${EFA_DIRECT[@]}" rma
}

@test "a peer that never answers, that stops answering, or that is killed" {
	export EFA_SOFT_FAULTS=timeout=50ms
	PEER_FAULTS=unreachable scenario 2 "${EFA_DIRECT[@]}" unreachable
	contains "$(<output)" "vendor status 15"
	PEER_FAULTS=silent_after=4 scenario 2 silenced
	contains "$(<output)" "vendor status"
	scenario 2 killed
	contains "$(<output)" "vendor status 9"
}

@test "blocking reads take their events from the completion channel, on both fabrics" {
	export EFA_SOFT_FAULTS=delay=2ms
	scenario 2 -b messages
	scenario 2 "${EFA_DIRECT[@]}" -b messages
}

@test "a CQ outlives its QPs, and a forked child opens its own" {
	scenario 40 reopen
	scenario 4 fork
}

@test "record gives every operation" {
	RUN_OPTIONS+=(-o trace)
	client record messages
	read_trace trace
	check_direct 2
	trace_matches_call_log
}
