# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# A trace stays within its size limit, and still has the whole run's totals and its last events. A
# round of test/soak/load.c is 10,000 messages.
# shellcheck disable=SC2016 # Scripts for other shells.

load common

MIB=1048576

# bytes_in DIRECTORY...
bytes_in() {
	find "$@" -type f ! -path '*/.efa-trace/*' -printf '%s\n' | awk '{ sum += $1 } END { print sum + 0 }'
}

# Prints the number of sends, from the last samples in $EVENTS.
counted_sends() {
	events count_size kind=send ep size count | awk '{ last[$1 " " $2] = $3 } END { for (row in last) sum += last[row]; print sum }'
}

@test "by default the trace takes a tenth of the disk, and the job's own file fits" {
	on_disk 200M '"$@"; rm disk/result' "${RECORD[@]}" -o disk/trace -- sh -c \
		'"$0" 20 && head -c 170M /dev/zero >disk/result' "$BUILD/test/bin/load"
	printed_one_line "stopped at --max-size (by default 20" "totals and the last moments"
	size=$(bytes_in copy)
	((size <= 20 * MIB && size > 15 * MIB))
	read_trace copy/trace/*/session-2
	same "$(counted_sends) $(events record_limit reason flight | sort -u)" "200000 max_size 1"
	# The first message and the last are there in full.
	babeltrace2 copy 2>/dev/null | grep -E 'efa:op_send: .* tag = 0x(0|130000270F),|efa:record_snapshot' >ends
	same "$(grep -c 'tag = 0x0,' ends) $(grep -c 270F, ends) $(grep -c 'reason = "end"' ends)" "1 1 1"
	same "$("$EFA_TRACE" report copy --format json | jq .totals.messages)" 200000
}

@test "nodes on one disk share the default limit" {
	on_disk 200M 'for node in one two; do
			unshare --uts sh -c "hostname $node && exec \"\$@\"" sh "$@" & jobs="${jobs-} $!"
		done; wait $jobs' "${RECORD[@]}" -o disk/trace -- sh -c \
		'touch "up.$$"; until [ "$(ls up.* | wc -l)" = 2 ]; do sleep 0.05; done; exec "$0" 10' "$BUILD/test/bin/load"
	for node in one two; do
		size=$(bytes_in copy/trace/"$node" copy/trace/snapshot-1/"$node")
		((size <= 10 * MIB && size > 7 * MIB))
	done
	same "$(cd copy/trace && echo snapshot-*)" snapshot-1
	same "$("$EFA_TRACE" info copy --format json | jq .limited_hosts)" 2
}

@test "--max-size none lifts the limit" {
	on_disk 100M '"$@"' "${RECORD[@]}" -o disk/trace --max-size none --level ops --buffer 32M -- "$BUILD/test/bin/load" 6
	[[ $(<stderr.txt) != *stopped* ]]
	(($(bytes_in copy) > 10 * MIB))
	same "$(babeltrace2 copy | grep -c efa:op_send:)" 60000
}

@test "every reader says what was left out" {
	record -o trace --max-size 2M -- "$BUILD/test/bin/load" 5 >/dev/null
	for command in info dump report 'report --format csv' messages doctor 'latency --from efa:op_send --to efa:op_end --key op' \
		'view -o page.html' 'export -o export.json' 'diff trace'; do
		read -ra words <<<"$command"
		"$EFA_TRACE" "${words[0]}" trace "${words[@]:1}" >printed 2>&1 || fail "$command: $(tail -n 3 printed)"
		grep -q "size limit" printed || fail "$command is silent"
	done
	contains "$("$EFA_TRACE" query trace 'SELECT count(*) FROM events' 2>&1)" "reached the size limit of 2"
	# No message is missing before the time that `info` gives.
	whole_until=$("$EFA_TRACE" info trace --format json | sed -E 's/.*"whole_until_ns":([0-9]+)([0-9]{9}).*/\1.\2/;q')
	babeltrace2 trace/*/ust --end "$whole_until" | sed -nE 's/.*efa:op_send: .* tag = (0x[0-9A-F]+),.*/\1/p' >tags
	(($(wc -l <tags) > 100 && $(tail -n 1 tags) + 1 == $(wc -l <tags)))
}

@test "a limit with no room for a flight recorder keeps the totals and what is pending" {
	in_background "${RECORD[@]}" -o trace --max-size 256K -- sh -c '"$0" 2 && exec "$@"' \
		"$BUILD/test/bin/load" "$CLIENT" hang "$CALL_LOG"
	await_client
	kill -KILL "${PIDS[@]}"
	finish_with_failure
	printed_one_line "from there has only totals;"
	LOSSY=1 read_trace trace
	same "$(counted_sends) $(count record_pending)" "20020 3"
}

@test "past the limit, a snapshot can be asked for, and top works" {
	in_background "${RECORD[@]}" -o trace --max-size 4M -- sh -c '"$0" 3 && exec "$@"' \
		"$BUILD/test/bin/load" "$CLIENT" hang "$CALL_LOG"
	await_client
	same "$("${LIMITED[@]}" "$EFA_TRACE" snapshot trace)" trace/snapshot-1
	contains "$("${LIMITED[@]}" "$EFA_TRACE" top trace --interval 100ms)" "2 processes here"
	release_client
	read_trace trace/snapshot-1
	same "$(count record_pending)" 3
}

@test "a flight recorder's snapshots stay within the default limit, and the latest is kept" {
	on_disk 100M '! "$@"' "${RECORD[@]}" -o disk/trace --flight --stall 0.3 -- sh -c \
		'for _ in 1 2 3 4 5 6; do "$0" 3 && { timeout -s KILL 1 "$@" || true; }; done; exit 1' \
		"$BUILD/test/bin/load" "$CLIENT" hang "$CALL_LOG"
	printed_one_line "early snapshots were removed"
	(($(bytes_in copy) <= 10 * MIB))
	[[ ! -e copy/trace/snapshot-1 ]]
	count_trace "copy/trace/$(sed -n 's/.*doctor disk.trace.//p' stderr.txt)"
	((COUNTED > 1000))
}

@test "endless setup events do not fill the disk either" {
	for level in counters packets; do
		rm -rf disk copy
		touch "$CALL_LOG.go"
		REGIONS=400000 on_disk 50M '"$@"' "${RECORD[@]}" -o disk/trace --level "$level" -- "$CLIENT" hang "$CALL_LOG"
		printed_one_line "stopped at --max-size"
		(($(bytes_in copy) <= 6 * MIB))
		same "$("$EFA_TRACE" report copy --format json | jq .totals.messages)" 20
	done
}

@test "on a node with many idle CPUs, the busy ones get the snapshot's space" {
	echo 0-63 >possible
	on_disk 100M 'mount --bind possible /sys/devices/system/cpu/possible; ! "$@"' \
		"${RECORD[@]}" -o disk/trace --flight -- sh -c '"$0" 5; exit 1' "$BUILD/test/bin/load"
	size=$(bytes_in copy)
	((size > MIB && size <= 5 * MIB))
}

@test "diff --fail-over compares whole runs, or fails" {
	record -o whole -- "$BUILD/test/bin/load" 5 >/dev/null
	record -o bare --max-size none -- "$BUILD/test/bin/load" 5 >/dev/null
	record -o cut --max-size 2M -- "$BUILD/test/bin/load" 5 >/dev/null
	same "$("$EFA_TRACE" diff whole cut --format csv | grep -m 1 -o ',50000,50000,')" ,50000,50000,
	run -1 "$EFA_TRACE" diff bare cut --fail-over 100000%
	contains "$output" "its messages are only a part"
}
