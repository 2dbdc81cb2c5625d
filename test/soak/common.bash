# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Helpers for `long` and `kills`: a private directory and namespaces, a job of two ranks, and the
# results.
# shellcheck disable=SC2034 # Those scripts use the variables.

SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck source=test/processes.bash
source "$SOURCE/test/processes.bash"
# shellcheck source=scripts/lib/loopback.bash
source "$SOURCE/scripts/lib/loopback.bash"

declare -A MODE_OPTIONS=([packets]="" [ops]="--level ops" [counters]="--level counters --interval 1s"
	[flight]="--flight" [both]="--level counters --interval 1s --flight")
RANKS=2 ROUND=10000
passed=0 failed=0

clean_up() {
	for MARK in "STARTED_BY_SOAK=$WORK" "$DAEMON_MARK"; do
		WAIT_SECONDS=0 check_no_process_left >/dev/null 2>&1 || true
	done
	rm -rf "$WORK"
}

# begin BUILD ARGUMENT...: call this with the script's arguments. Sets RESULT to the line that an
# untraced round prints.
begin() {
	local private=()
	((EUID)) || private=("$SOURCE/test/private")
	restart_on_loopback "${private[@]}" "$0" "$@"
	BUILD=$(cd "$1" && pwd)
	EFA_TRACE=$BUILD/efa-trace LOAD=$BUILD/test/bin/load
	WORK=$(mktemp -d -t efa-soak.XXXXXX)
	# MARK identifies the job's processes. DAEMON_MARK identifies a daemon that starts before
	# the job.
	MARK=STARTED_BY_SOAK=$WORK DAEMON_MARK=DAEMON_OF_SOAK=$WORK
	trap clean_up EXIT
	# A library of Debian's libfabric would otherwise turn SIGTERM into exit(1).
	export IPATH_NO_BACKTRACE=1
	export LTTNG_HOME=$WORK EFA_SOFT_FABRIC=$WORK FI_EFA_RX_SIZE=512 FI_EFA_TX_SIZE=512
	cd "$WORK" || return
	RESULT=$(timeout 100 "$EFA_TRACE" soft -- "$LOAD" 2 | grep -vx 'done' | uniq)
	[[ $RESULT =~ ^"$ROUND messages, "([0-9]+)" bytes, digest "[0-9a-f]+$ ]]
	ROUND_BYTES=${BASH_REMATCH[1]}
}

# start_rank RANK SECONDS COMMAND...: starts a rank as mpirun would, but does not end it when
# another rank dies. Writes pid.RANK, out.RANK and stderr.RANK, and status.RANK once the rank has
# ended.
start_rank() {
	: >"out.$1"
	(
		status=0
		# shellcheck disable=SC2016
		timeout -k 5 "$2" env --default-signal "$MARK" "PMIX_NAMESPACE=$PWD" \
			OMPI_COMM_WORLD_{RANK="$1",LOCAL_RANK="$1",SIZE="$RANKS"} \
			sh -c 'echo $$ >"$0"; exec "$@"' "pid.$1" "${@:3}" \
			>>"out.$1" 2>"stderr.$1" || status=$?
		echo "$status" >"status.$1"
	) 2>/dev/null &
}

# start_ranks SECONDS COMMAND...
start_ranks() {
	local rank
	for ((rank = 0; rank < RANKS; rank++)); do
		start_rank "$rank" "$@"
	done
}

# add_failure TEXT: makes the next report_result fail, and print TEXT.
failures=()
add_failure() {
	failures+=("$*")
}

# report_result NAME
report_result() {
	if ((${#failures[@]})); then
		echo "not ok $1"
		printf '#   %s\n' "${failures[@]}"
		failed=$((failed + 1))
	else
		echo "ok $1"
		passed=$((passed + 1))
	fi
	failures=()
}

print_totals() {
	echo "$passed passed, $failed failed"
	((passed && !failed))
}

# check_rank RANK: checks that the rank ran to its end, and that each round had the untraced result.
check_rank() {
	[[ $(uniq "out.$1") == "$RESULT"$'\n'done ]] ||
		add_failure "rank $1 printed: $(uniq "out.$1" | tail -n 3), and on stderr: $(<"stderr.$1")"
}

# Prints the number of messages in the rounds that the ranks have reported.
messages_sent() {
	echo $(($(cat out.* | grep -cxF "$RESULT") * ROUND))
}
