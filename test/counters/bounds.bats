# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# With counters, the trace and the traced process's memory stay small.

load common

@test "a million messages take under 1 MB" {
	record -o trace --level counters -- "$CLIENT" flood "$CALL_LOG"
	(($(du -sb trace | cut -f1) < 1000000))
	read_trace trace
	same "$(total send), $(total recv)" "1000000 8000000, 1000000 8000000"
}

# Prints the resident KiB of the process's largest table of counters. The limit on Size leaves out
# the tables of pending operations, which are larger.
counters_kib() {
	awk '/^[0-9a-f]+-/ { ours = /memfd:efa-trace/ } ours && $1 == "Size:" { size = $2 }
		ours && $1 == "Rss:" && size < 4096 && $2 > most { most = $2 } END { print most }' "/proc/$1/smaps"
}

# has_events COUNT NAME: checks that at least COUNT such events have reached the disk.
has_events() {
	(($("$EFA_TRACE" info trace --format json 2>/dev/null | jq ".by_name[\"efa:$2\"] // 0") + 0 >= $1))
}

@test "of 30,000 peers, those beyond the limit share a row, and totals stay exact" {
	local bytes
	in_background "${RECORD[@]}" -o trace --level counters --interval 100ms -- "$CLIENT" -d -l -q 2 many-peers "$CALL_LOG"
	await_client
	(($(counters_kib "${PIDS[0]}") > 1024 && $(counters_kib "${PIDS[0]}") < 2253))
	eventually has_events 256 count_peer
	release_client

	# The addresses would take most of this test's time to read.
	find trace -name 'setup_*' -delete
	read_trace trace
	bytes=$((300 * 5050))
	same "$(total send)" "30000 $bytes"
	totals | awk '$1 == "peer" && $3 == "send" { print $4, $5, $6 }' | sort -n >peers
	diff peers <(awk -v bytes=$bytes 'BEGIN {
		for (i = 1; i <= 4096; i++) { print i, 1, 1 + i % 100; bytes -= 1 + i % 100 }
		print -2, 30000 - 4096, bytes }' | sort -n)
	same "$(totals | awk '$1 == "error" { print $3, $4, $6, $7 }')" "atomic 38 1 1"

	# A periodic sample has only some of the peers, in turn. The last sample has all of them.
	same "$(events count_peer time | uniq -c | awk '$1 > 128 { print $1 }')" 4098
	(($(count count_endpoint state=open 'stale=[1-9].*')))
}

@test "at --max-size the periodic samples stop, and the totals are still written" {
	ADDRESSES=2000 start_client --level counters --interval 100ms --max-size 256K hang
	eventually has_events 1 record_window
	release_client
	printed_one_line "stopped at --max-size"
	read_trace trace
	same "$(total send), $(count count_endpoint state=closed)" "20 1280, 2"
	(($(events count_endpoint state=open at | tail -n 1) < $(events record_window at)))
}

@test "options that make no sense with counters are wrong usage" {
	run -2 "${RECORD[@]}" --interval 1 -- true
	contains "$output" "--interval needs --level counters"
	run -2 "${RECORD[@]}" --level counters --interval 1ms -- true
	contains "$output" "at least 100ms"
	run -2 "${RECORD[@]}" --level counters --delay 1 -- true
	contains "$output" "counters cover all of a run"
}
