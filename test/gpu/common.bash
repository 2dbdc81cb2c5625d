# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Records jobs of test/bin/nccl_like, whose settings are variables that main.c lists:
#
#   PATTERN=tree FAULT=stop CULPRIT=3 record_gpu_job 8
#   same "$(report .transfers)" "$(truth .transfers)"
# shellcheck disable=SC2016,SC2034 # Scripts for other shells; the bats files use the variables.

load "$SOURCE/test/doctor/common"

# record_gpu_job RANKS [OPTION OF RECORD]...: records a job into `trace`, on libfabric 2. If the job
# hangs, or END_MS is up, its ranks get SIGTERM. With --flight, a snapshot is taken first.
#
# With HOSTS=1, each RANKS_PER_HOST (1) ranks get a host name, from node0, and a network namespace.
# RANK_ENV_N lists variables for rank N alone. This gives rank 1 a slow NIC:
#
#   RANK_ENV_1=EFA_SOFT_FAULTS=card=1,delay=20ms
#
# Sets TRACE to the trace or the snapshot, and ENDING to `finished`, `hung` or `running`.
record_gpu_job() {
	start_gpu_job "$@"
	await_gpu_job
	[[ " $* " != *" --flight "* || $ENDING == finished ]] || snapshot_gpu_job
	end_gpu_job
}

# Runs ranks FIRST to LAST, each with COMMAND. Its arguments are FIRST LAST COMMAND...
RUN_RANKS='for ((rank = $1; rank <= $2; rank++)); do
	own=RANK_ENV_$rank
	env "RANK=$rank" "LOCAL_RANK=$((rank - $1))" ${!own-} "${@:3}" &
done
wait'

# The parts of record_gpu_job, for a test that looks at a running job. Give the settings to
# start_gpu_job.
start_gpu_job() {
	local first last per_host=$1
	use_libfabric2
	if [[ -n ${HOSTS-} ]]; then
		needs_root
		per_host=${RANKS_PER_HOST:-1}
	fi
	GPU_ENV=(env "WORLD_SIZE=$1" "RAILS=${RAILS:-2}" "EFA_SOFT_CARDS=${RAILS:-2}" "PROTOCOL=${PROTOCOL:-rdma}"
		"HANG_MS=${HANG_MS:-1500}" "END_MS=${END_MS:-0}")
	# NIXL and the older releases keep more receives posted than prepare_jobs allows.
	[[ ${PROTOCOL-} != @(nixl-*|rdma-old) ]] || GPU_ENV+=(FI_EFA_RX_SIZE=2048)
	GPU_CLIENT=("$BUILD/test/bin/nccl_like" logs) GPU_HOSTS=() TRACE=trace
	rm -rf logs trace
	mkdir logs
	: >stderr.txt
	for ((first = 0; first < $1; first += per_host)); do
		last=$((first + per_host < $1 ? first + per_host - 1 : $1 - 1))
		"${LIMITED[@]}" ${HOSTS:+unshare --uts --net sh -c 'hostname "$0" && exec "$@"' "node$((first / per_host))"} \
			"${GPU_ENV[@]}" bash -c "$RUN_RANKS" bash "$first" "$last" \
			"${RECORD[@]}" --strict -o trace "${@:2}" -- "${GPU_CLIENT[@]}" 2>>stderr.txt 3>&- &
		GPU_HOSTS+=($!)
	done
}

await_gpu_job() {
	ENDING=$("${LIMITED[@]}" "${GPU_ENV[@]}" "${GPU_CLIENT[@]}" await) || fail "the job is stuck: $(<stderr.txt)"
}

snapshot_gpu_job() {
	TRACE=$(efa_trace snapshot trace)
}

# Writes truth.json. Fails if a rank crashed, as it does on wrong data, or if an operation failed in a
# job with no FAULT. MAY_FAIL allows the latter, for a fault of the device.
end_gpu_job() {
	local pids
	"${GPU_ENV[@]}" "${GPU_CLIENT[@]}" truth >truth.json
	if [[ $ENDING != finished ]]; then
		mapfile -t pids < <(grep -Fxf <(truth '.ranks[].pid') <(marked_pids nccl_like))
		# One may end by itself in between, when its peer is gone.
		kill -TERM "${pids[@]}" 2>/dev/null || true
	fi
	wait "${GPU_HOSTS[@]}"
	"${GPU_ENV[@]}" "${GPU_CLIENT[@]}" truth >truth.json
	[[ -n ${MAY_FAIL-} || $(truth '[.ranks[].state] | index("faulted") or all(. != "failed")') == true ]] ||
		fail "$(<stderr.txt)" || return
	[[ $ENDING != crashed ]] || fail "$(<stderr.txt)"
}

# truth FILTER: prints the result of jq's FILTER on what the job did. truth.c lists the keys, and
# job.h describes them. `transfers` and `bytes` count what was started, also if it never arrived.
truth() {
	jq -r "$1" truth.json
}

# rows_of SQL: prints the result of a query of $TRACE on one line.
rows_of() {
	efa_trace query "$TRACE" "$1" --format json 2>/dev/null | jq -r '[.[][] | if type == "number" then . + 0 else . end] | join(" ")'
}

# transfers_are COUNT BYTES: checks `report` and the table `transfers`.
transfers_are() {
	same "$(report '"\(.transfers) \(.transfer_bytes)"')" "$1 $2"
	same "$(rows_of 'SELECT count(*), sum(bytes) FROM transfers')" "$1 $2"
}

# everyone_waits_for RANK RANKS: checks the waits at the end of $TRACE, of which each other rank has one.
everyone_waits_for() {
	same "$(rows_of 'SELECT caused_by, count(*) AS waits, count(DISTINCT rank) AS ranks FROM waits
		WHERE end_ns IS NULL GROUP BY 1')" "$1 $(($2 - 1)) $(($2 - 1))"
}

# offset_clock HOST OFFSET-NS [PPM]: puts a host's clock ahead, such as that of node1, in a copy of
# $TRACE. Sets TRACE to the copy.
offset_clock() {
	[[ $TRACE == skewed ]] || { rm -rf skewed && cp -r "$TRACE" skewed; }
	TRACE=skewed
	skew "$1" "$2" "${3:-0}"
}

# generate_gpu_job OPTION...: writes an invented ring into `trace`, for more ranks than can run here.
# `truth` then has its ranks, hosts, events, transfers, bytes, straggler and stopped.
#
#   generate_gpu_job --ranks 4096 --hosts 512 --rounds 3 --stopped 2900
generate_gpu_job() {
	TRACE=trace
	rm -rf trace
	timeout 100 "$BUILD/bench/bin/generate" trace --pattern nccl "$@" >truth.json
}
