# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Checks the phases against injected delays, and the clock alignment against a known offset and
# drift.
# Runs on each libfabric.

load common

# Much longer than a time slice, so that a busy machine does not change the result.
DELAY_US=150000

# shows_in PHASE: checks that the delay is in the median of PHASE, and in no other phase.
shows_in() {
	local phase median
	for phase in queued wire unmatched transfer; do
		median=$(efa_trace query trace --format csv "SELECT percentile(${phase}_ns, 50) / 1000 FROM messages" | tail -n 1)
		[[ $phase != "$1" ]] || median=$((median - DELAY_US))
		((${median#-} <= DELAY_US / 10)) || fail "$phase is off by $median us: $(efa_trace messages trace)" || return
	done
}

@test "a delay in the device is wire time" {
	DELAY=0 ROUNDS=7 RANK_ENV_0=EFA_SOFT_FAULTS=delay=${DELAY_US}us record_ranks 2
	shows_in wire
}

@test "a delay before the receive is unmatched time" {
	DELAY=$DELAY_US LATE=1 ROUNDS=7 record_ranks 2
	shows_in unmatched
	same "$(report .unexpected)" 7
}

@test "a delay in the sender is queued time" {
	DELAY=$DELAY_US IN_SENDER=1 ROUNDS=7 record_ranks 2
	shows_in queued
}

@test "wire time says when the receiver was not polling" {
	DELAY=$DELAY_US ASLEEP=1 ROUNDS=7 record_ranks 2
	shows_in wire
	(($(report '100 * .unpolled_ns / .phases.wire.sum_ns | floor') > 85))
	contains "$(efa_trace report trace)" "the receiver was not polling"
	contains "$(efa_trace messages trace --limit 3)" "not polling"
}

# The hosts share a kernel, so babeltrace2's cycles give the true latency of each message that has an end.
true_latencies_are_within_the_bound() {
	babeltrace2 --clock-cycles trace | perl -ne '
		next unless /^\[0*(\d+)\].* efa:op_(send|end).* ep = (\d+),.* op = (\d+),(?: time32 = (\d+))?/;
		print "$3,$4,", $2 eq "end" ? $1 : $1 - ($1 - $5) % 2**32, ",$2\n"' >cycles.csv
	TRACE=skewed load_truth
	all_are_right
	sqlite3 db 'CREATE TABLE cycles (ep INT, op INT, at INT, what)' '.import --csv cycles.csv cycles' 'CREATE INDEX by_call ON cycles (ep, op)' \
		"CREATE TABLE errors AS SELECT abs(latency_ns - (e.at - s.at)) AS error, clock_error_ns AS bound FROM messages
		JOIN cycles s ON s.ep = src_endpoint AND s.op = src_op AND s.what = 'send'
		JOIN cycles e ON e.ep = dst_endpoint AND e.op = dst_op AND e.what = 'end'"
	echo "# the worst error and its bound: $(sql 'SELECT max(error), bound FROM errors') ns" >&3
	same "$(sql "SELECT count(*), sum(bound = '' OR error > bound + 2) FROM errors")" "$SENDS 0"
	same "$(sql 'SELECT count(*) FROM messages WHERE latency_ns < 0 OR wire_ns < 0')" 0
}

@test "with one clock 5 ms off and drifting 50 ppm, the true latencies are within the stated bound" {
	needs_root
	HOSTS=1 STYLES=0xf BANDS=4 ROUNDS=300 PAUSE=2000 record_ranks 2
	cp -r trace skewed
	skew node1 5000000 50
	true_latencies_are_within_the_bound
	(($(sql 'SELECT bound FROM errors ORDER BY bound LIMIT 1 OFFSET (SELECT count(*) / 2 FROM errors)') < 500000))
	(($(TRACE=skewed report '.clocks[1].offset_ns - .clocks[0].offset_ns - 5e6 | fabs | floor') < 600000))
	contains "$(efa_trace report skewed)" "now within"
	same "$(efa_trace messages skewed --where within_clock_error --limit 5 | grep -c ' rank .*~')" \
		"$(sql 'SELECT min(5, count(*)) FROM messages WHERE wire_ns < clock_error_ns')"
	same "$(sql "SELECT count(*) FROM messages WHERE within_clock_error != (wire_ns < clock_error_ns)")" 0
	for threads in 1 4; do
		efa_trace messages skewed --format csv --threads "$threads" 2>/dev/null | cksum
	done | uniq >sums
	same "$(wc -l <sums)" 1
}

@test "without packets, among three hosts with one an hour behind, the true latencies are within the bound" {
	needs_root
	HOSTS=1 STYLES=0x5 BANDS=4 ROUNDS=100 PAUSE=2000 record_ranks 3 --level ops
	cp -r trace skewed
	skew node1 5000000 50
	skew node2 -3600000000000 20
	true_latencies_are_within_the_bound
}

@test "a call of over 2^32 ns has its whole duration, in the tables and in latency and path" {
	local took
	took=$(record --strict -o trace -- "$CLIENT" slow-call "$CALL_LOG" | sed -n 's/.*took //p')
	read_trace trace
	read -r ep op high low < <(events op_send len=77 ep op time_high time32)
	expected=$(($(events op_end "ep=$ep" "op=$op" at | sed 's/^0*//') - (high << 32 | low)))
	((expected >= 4400000000 && expected <= took))

	same "$(efa_trace query trace --format csv "SELECT end_ns - begin_ns FROM ops WHERE kind = 'send' AND bytes = 77" | sed 1d)" "$expected"
	(($(efa_trace query trace --format csv 'SELECT latency_ns FROM messages WHERE bytes = 77' | sed 1d) >= 4400000000))
	same "$(efa_trace latency trace --from efa:op_send --to efa:op_end --key ep,op --where 'len == 77' --format json | jq .max_ns)" "$expected"
	same "$(efa_trace path trace --event 'efa:op_*' --where "ep == $ep && op == $op" --format json | jq '.[-1].total_ns')" "$expected"
	same "$(efa_trace path trace --event 'efa:op_*' --key ep,op --where "ep == $ep && op == $op" --format json | jq '.[0].max_ns')" "$expected"
}
