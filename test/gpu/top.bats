#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# efa-trace top on jobs that use libfabric as aws-ofi-nccl and NIXL do.
# shellcheck disable=SC2016 # Programs of jq.

load common
load ../counters/top

# hang_job RANKS [OPTION OF RECORD]...: returns once the job has hung for half a second.
hang_job() {
	FAULT=stop HANG_MS=500 start_gpu_job "$1" --level counters "${@:2}"
	await_gpu_job
	same "$ENDING" hung
}

# has_rows EXPECTED FILTER [OPTION]...
has_rows() {
	[[ $(rows "${@:2}") == "$1" ]]
}

@test "a stopped ring on four rails has one row for each rank, and nothing pending" {
	RAILS=4 CULPRIT=2 hang_job 4
	run -0 top trace "${QUICK[@]}"
	same "${lines[0]}" "trace: nccl_like (software device), 4 processes here"
	same "$(xargs <<<"${lines[1]}")" "rank pid out/s in/s p50 p99 pending oldest standing idle unpolled again% errors"
	same "$(awk 'NR > 3 { print $1 }' <<<"$output" | xargs)" "all 0 1 2 3"
	eventually has_rows "0,192,0,false 1,192,0,false 2,192,0,false 3,192,0,false" \
		'.[] | [.rank, .standing, .pending, .oldest_ns != null] | join(",")' --by rank
	eventually has_rows true 'all(.idle_ns > 500000000)' --by rank
	eventually has_rows "2 true" '.[0].rank, (.[1:] | all(.unpolled_ns == null))' --by rank --sort unpolled

	# The connection manager's 32 receives are on the first rail.
	same "$(rows '.[] | select(.rank == 0 and .kind == "recv") | [.nic, .standing, .pending] | join(",")')" \
		"efa_soft_0,72,0 efa_soft_1,40,0 efa_soft_2,40,0 efa_soft_3,40,0"
	rows '.[] | select(.kind == "remote_write") | .bytes' --by kind >received
	top trace --format prometheus --by rank >metrics
	end_gpu_job

	same "$(<received)" "$(truth '.ranks[].received_bytes' | xargs)"
	promtool_accepts metrics
	same "$(grep -c 'nic=\|kind=' metrics)" 0
	same "$(metric standing_receives), $(metric pending_operations)" "192 192 192 192, 0 0 0 0"
	same "$(metric idle_seconds | wc -w)" 4
	read_trace trace
	for rank in 0 1 2 3; do
		same "$(metric bytes_total "rank=\"$rank\"")" "$(bytes_of "$rank" 'send|write') $(bytes_of "$rank" 'recv|remote_write')"
	done
}

# bytes_of RANK KINDS: prints the bytes of the rank's last readings, as babeltrace2 reads them.
bytes_of() {
	events count_size "pid=$(truth ".ranks[$1].pid")" ep kind size bytes |
		awk -v kinds="^($2)$" '$2 ~ kinds { last[$1, $2, $3] = $4 } END { for (row in last) sum += last[row]; print sum }'
}

@test "SENDRECV's tagged receives are pending behind its standing buffers" {
	PROTOCOL=sendrecv PATTERN=pipeline CULPRIT=0 hang_job 2
	# Rank 1 has posted a step's receives: two chunks on each of two channels.
	eventually has_rows "1,32,4,true 0,32,0,false" \
		'.[] | [.rank, .standing, .pending, .oldest_ns != null] | join(",")' --by rank --sort oldest
	end_gpu_job
}

@test "a NIXL rank that has stopped is idle longest, here and in its node's row, while others read on" {
	local here=("${LIMITED[@]}")
	needs_root
	PROTOCOL=nixl-read STEPS=100000 FAULT=stop CULPRIT=2 HANG_MS=100000 END_MS=300 \
		start_gpu_job 3 --level counters --interval 100ms
	await_gpu_job
	eventually has_rows "2 2048 0" '.[0] | select(.idle_ns > 300000000) | .rank, .standing, .pending' --by rank --sort idle
	eventually has_rows true '.[1] | .in_bytes_per_s > 10 * .out_bytes_per_s and .p50_ns > 0' --by rank

	wrap_commands_in unshare --uts sh -c 'hostname elsewhere && exec "$@"' sh
	eventually has_rows ",6144,0,true,true" \
		'.[] | [.pid, .standing, .pending, .p50_ns > 0, .idle_ns > 1000000000] | @csv' --by rank
	LIMITED=("${here[@]}")
	end_gpu_job
}
