# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# efa-trace top, on the terminal and for Prometheus.
# shellcheck disable=SC2016,SC2154 # Programs of jq; bats sets stderr.

load common
load top

is_unpolled() {
	[[ $(rows '.[] | select(.kind == "recv") | .unpolled_ns != null') == "$1" ]]
}

@test "a hung MPI job, with one rank stopped" {
	mpicc -o mpi_hang "$SOURCE/test/record/mpi_hang.c"
	in_background "${MPIRUN[@]}" -n 2 "${RECORD[@]}" -o trace --level counters -- ./mpi_hang
	await_client
	eventually eval '[[ $(rows "map(.pending) | add") == 2 ]]'
	kill -STOP "${PIDS[1]}"
	eventually is_unpolled "false true"
	same "$(rows '.[] | [.rank, .pid, .kind, .count, .bytes, .ops_per_s, .pending, .oldest_ns > 0] | join(",")')" \
		"0,${PIDS[0]},send,100,400,0,0,false 0,${PIDS[0]},recv,100,400,0,1,true 1,${PIDS[1]},send,100,400,0,0,false 1,${PIDS[1]},recv,100,400,0,1,true"

	run -0 top trace "${QUICK[@]}" --sort unpolled
	same "$(awk 'NR > 2 { print $1 }' <<<"$output" | paste -sd' ')" "rank all 1 0"
	same "$(rows '.[] | [.rank, .nic, .kind, .count, .bytes, .pending, .standing] | @csv' --by rank)" \
		"0,,,200,800,1,0 1,,,200,800,1,0"
	# The released columns come first, in their order.
	same "$(top trace "${QUICK[@]}" --format csv | sed -n '1 { s/\r//; p }')" \
		rank,pid,nic,kind,ops_per_s,bytes_per_s,p50_ns,p99_ns,pending,oldest_ns,again_percent,unpolled_ns,errors,status,vendor,count,bytes,command,node,age_ns,idle_ns,standing,out_bytes_per_s,in_bytes_per_s

	run -0 top trace "${QUICK[@]}" --by nic --sort oldest
	same "${lines[0]}" "trace: mpi_hang (software device), 2 processes here"
	same "$(awk 'NR > 3 { print $1, $4 }' <<<"$output" | head -n 2 | paste -sd,)" "all send,all recv"
	same "$(awk 'NR > 5 { print $4 }' <<<"$output" | paste -sd' ')" "recv recv send send"

	top trace --format prometheus >metrics
	promtool_accepts metrics
	same "$(metric bytes_total 'rank="1".*kind="send"')" 400
	same "$(metric latency_seconds_count 'kind="recv"')" "100 100"
	same "$(metric latency_seconds_bucket 'kind="recv",le="68.719476736"')" "100 100"
	same "$(metric pending_operations 'kind="recv"')" "1 1"

	kill -KILL "${PIDS[@]}"
	finish_with_failure
	read_trace trace
	same "$(total send), $(total recv)" "200 800, 200 800"
	# A peer's number leads to its address, as in any trace.
	same "$(events count_peer kind=send pid peer | sort -u)" "$(events setup_address vpid peer | sort -u |
		grep -Fxf <(events count_peer kind=send pid peer))"
}

@test "a running job's rates and latencies, with its names escaped, and a metrics file until it ends" {
	local name=$'a"b\\c\n\e[2J\xff\xc2\x9b' watcher
	cp "$CLIENT" "$name"
	in_background "${RECORD[@]}" -o "$name.out" --level counters -- "./$name" steady "$CALL_LOG"
	await_client
	ln -s "$name.out" trace
	eventually eval '[[ $(rows "map(.ops_per_s > 0 and .p50_ns > 0 and .p99_ns >= .p50_ns and
		(.bytes_per_s - 64 * .ops_per_s | fabs) < 64) | all") == true ]]'

	eventually eval '[[ $(rows "map(.kind as \$kind | [.out_bytes_per_s, .in_bytes_per_s] ==
		if \$kind == \"send\" then [.bytes_per_s, 0] else [0, .bytes_per_s] end and .bytes_per_s > 0) | all") == true ]]'

	top "$name.out" "${QUICK[@]}" >shown
	contains "$(<shown)" 'a"b\c\x0a\x1b[2J\xff\xc2\x9b.out: a"b\c\x0a\x1b[2J'
	same "$(tr -d ' -~\n' <shown)" ""

	# A terminal of 9 lines has room for two of the four rows, beside the sums.
	"${LIMITED[@]}" script -qec "stty rows 9; ${EFA_TRACE@Q} top trace --by nic --interval 10ms -n 2" /dev/null >shown 3>&-
	same "$(grep -c $'\e\\[H\e\\[Jtrace: ' shown) $(grep -c '^and 2 more' shown)" "2 2"

	mkdir collector
	top trace "${QUICK[@]}" --format prometheus -o collector/efa.prom 2>ended &
	watcher=$!
	# Each update is a new file, so a hard link keeps one complete version.
	eventually ln collector/efa.prom metrics
	eventually test ! collector/efa.prom -ef metrics
	promtool_accepts metrics
	contains "$(<metrics)" 'command="a\"b\\c\\x0a\\x1b[2J\\xff\\xc2\\x9b"'

	run -1 top trace --format prometheus -o collector
	contains "$output" "collector is no plain file"
	run -1 top trace --format prometheus -o nowhere/efa.prom
	contains "$output" "cannot write nowhere/efa.prom"
	"${LIMITED[@]}" "$EFA_TRACE" top trace "${QUICK[@]}" --format prometheus -o stopped.prom 3>&- &
	eventually ln stopped.prom first.prom
	eventually test ! stopped.prom -ef first.prom
	kill -TERM $!
	wait $! || same $? 143
	[[ ! -e stopped.prom ]]
	release_client
	wait "$watcher"
	contains "$(<ended)" "has ended"
	same "$(ls collector)" ""
}

@test "from another host, each node has a row, and only its own host writes its metrics" {
	needs_root
	in_background unshare --uts sh -c 'hostname far && exec "$@"' sh \
		"${RECORD[@]}" -o trace --level counters --interval 100ms -- "$CLIENT" hang "$CALL_LOG"
	await_client
	eventually eval '[[ $(rows ".[] | [.node, .pid, .kind, .count, .bytes, .pending, .ops_per_s] | @csv") == \
		"\"far\",,\"send\",20,1280,0,0 \"far\",,\"recv\",20,1280,3,0" ]]'
	contains "$(top trace "${QUICK[@]}")" "0 processes here and 2 on 1 other node"
	run -1 top trace --format prometheus
	contains "$output" "does not run on this node"
	release_client
}

@test "16 untagged receives are standing buffers and 15 are pending, and a pool hides no other receive" {
	local state='sort_by(.pid != $first) | .[] | [.standing, .pending, .oldest_ns != null] | join(",")'
	POOL=16 FEW=15 start_client --level counters standing
	state="${PIDS[0]} as \$first | $state"
	same "$(rows "$state" --by rank)" "16,0,false 0,15,true"
	same "$(rows "map(select(.kind == \"recv\")) | $state")" "16,0,false 0,15,true"
	top trace --format prometheus >metrics
	same "$(metric standing_receives "pid=\"${PIDS[0]}\"")" 16
	same "$(metric pending_operations "pid=\"${PIDS[0]}\".*recv")" 0
	same "$(metric oldest_pending_seconds "pid=\"${PIDS[0]}\".*recv")" 0.000000000

	# Both pools are older than these receives.
	post_behind_pool
	same "$(rows "$state" --by rank)" "16,2,true 0,15,true"
	same "$(rows '.[].pid' --by rank --sort oldest)" "${PIDS[1]} ${PIDS[0]}"

	# Each process has completed one send and one receive.
	top trace --format prometheus --by kind >metrics
	same "$(metric latency_seconds_count)" "1 1 1 1"
	top trace --format prometheus --by rank >metrics
	same "$(metric latency_seconds_count)" "1 1"
	release_client
}

@test "a process that has completed nothing has no idle time, and its single receive is pending" {
	ROUNDS=0 RECEIVES=1 start_client --level counters hang
	same "$(rows 'sort_by(.pending) | .[] | [.idle_ns, .pending] | @csv' --by rank)" ",0 ,1"
	top trace --format prometheus >metrics
	promtool_accepts metrics
	same "$(metric idle_seconds)" ""
	release_client
}

@test "errors show, and stay counted once their endpoint has closed" {
	in_background "${RECORD[@]}" -o trace --level counters -- "$CLIENT" truncation "$CALL_LOG"
	await_client
	same "$(rows '.[] | select(.errors > 0) | [.kind, .errors, .status, .count] | join(",")')" "recv,1,265,1"
	same "$(rows '.[] | select(.errors > 0) | [.pid, .errors, .status] | join(",")' --by rank)" "${PIDS[0]},1,265"
	contains "$(top trace "${QUICK[@]}")" "latest error: recv of pid ${PIDS[0]}, status 265"
	release_client
}

@test "top says why there is nothing to show" {
	run -1 top
	contains "$output" "cannot read efa-trace.out"
	run -2 top --by peer
	contains "$output" "rank, kind or nic"
	run -2 top -o file
	contains "$output" "-o needs --format prometheus"
	in_background "${RECORD[@]}" -o trace --flight -- sh -c 'echo up; until [ -e "$0" ]; do sleep 0.02; done' "$CALL_LOG.go"
	eventually has_lines 1 up
	run -1 top trace
	contains "$output" "keeps no counters: record it with --level counters"
	release_client
	run -1 top trace
	contains "$output" "no job is recording in trace"
}
