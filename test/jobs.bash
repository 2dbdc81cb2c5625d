# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Runs real programs on the software device. The argument HOW is `soft` for an untraced run, or
# `run` for a traced one. With ON_NIC set, they run on the machine's NIC: see trace/nic.bash.

# shellcheck source=scripts/lib/mpi.bash
source "$SOURCE/scripts/lib/mpi.bash"

# For setup(). Gives the test a software fabric of its own.
prepare_jobs() {
	export EFA_SOFT_FABRIC=$BATS_TEST_TMPDIR FI_TCP_IFACE=lo
	# By default the provider fills 100 MB of buffers for each endpoint, which takes a while.
	export FI_EFA_RX_SIZE=512 FI_EFA_TX_SIZE=512
	CALL_LOG=$BATS_TEST_TMPDIR/call_log
	RUN_OPTIONS=(--soft)
	[[ -z ${ON_NIC-} ]] || RUN_OPTIONS=(--force-verbs)
	cd "$BATS_TEST_TMPDIR" || return
}

# launcher HOW: sets the caller's array `launch` to the efa-trace command that starts a program.
launcher() {
	launch=()
	[[ ${ON_NIC:-$1} != @(soft|stand-in) ]] || launch=("$BUILD/efa-trace" soft --)
	[[ $1 == soft ]] || launch+=("$BUILD/efa-trace" "$1" "${RUN_OPTIONS[@]}" --)
}

# job HOW COMMAND...
job() {
	local launch
	launcher "$1"
	timeout -k 5 "${JOB_SECONDS:-100}" env LD_PRELOAD="$(sanitizer_runtime) ${JOB_PRELOAD-}" \
		"${launch[@]}" "${@:2}" 3>&-
}

# client HOW [OPTION]... SCENARIO: runs test/client with a new $CALL_LOG.
client() {
	rm -f "$CALL_LOG"
	job "$1" "$BUILD/test/bin/client" "${@:2}" "$CALL_LOG"
}

# pingpong HOW ARGUMENT...: runs both ends of fi_pingpong, and prints the client's output.
pingpong() {
	local port server status=0
	port=$(free_port)
	job "$1" fi_pingpong -B "$port" "${@:2}" >/dev/null &
	server=$!
	wait_for_port "$port" "$server"
	job "$1" fi_pingpong -P "$port" "${@:2}" 127.0.0.1 || status=$?
	wait "$server" && return "$status"
}

# mpi HOW RANKS COMMAND...
mpi() {
	local launch
	launcher "$1"
	# Open MPI leaks from modules that it has unloaded, which no suppression can name.
	LSAN_OPTIONS=detect_leaks=0 timeout -k 5 200 "${MPIRUN[@]}" -n "$2" -x LD_PRELOAD="$(sanitizer_runtime)" \
		"${launch[@]}" "${@:3}" 3>&-
}

# Prints libfabric's major and minor version, such as 1.17.
libfabric_version() {
	fi_info --version | sed -nE 's/^libfabric: ([0-9]+\.[0-9]+).*/\1/p'
}

# Checks that the trace holds exactly the operations and completions in the client's call log.
trace_matches_call_log() {
	[[ -s $CALL_LOG ]]
	diff <(sort "$CALL_LOG") <(over_events trace/operations.awk | sort)
}

# Checks that the trace follows the rules of docs/reference/events.md, and that each sent packet was
# received.
trace_is_sound() {
	local report
	report=$(over_events trace/audit.awk)
	[[ $report =~ ^"0 faults in "[1-9] ]] || fail "$report"
}

# check_scenario [OPTION]... SCENARIO: checks that tracing changes none of the client's results, and
# that the trace holds exactly what the client did.
check_scenario() {
	client soft "$@" >untraced
	start_session
	client run "$@" >traced
	stop_session
	[[ -s traced ]]
	diff <(sort untraced) <(sort traced)
	trace_matches_call_log
	trace_is_sound
}
