# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Events that decode correctly, but hold values that no tracer writes. test/soak/damage tries many
# more.
# shellcheck disable=SC2016 # The variables of Perl, awk and jq.

load ../read/common

# copy NAME: copies a fixture to `trace`.
copy() {
	cp -r "$SOURCE/test/fixtures/schema-1/$1" trace
}

# forge EVENT FIELD VALUE [COUNT]: sets the field in the first COUNT such events of `trace`, or in
# all of them.
forge() {
	"$BUILD/test/bin/list-offsets" trace | awk -F '\t' -v event="$1" -v field="$2" -v count="${4:--1}" \
		'$5 == event && $6 == field && count && count--' >offsets
	[[ -s offsets ]]
	perl -F'\t' -se 'open my $file, "+<", $F[0] or die; seek $file, $F[1], 0;
		print $file substr pack("Q<", $value), 0, $F[2]' -- -value="$3" offsets
}

sql() {
	efa_trace query trace --format csv "$1" | tail -n +2
}

@test "no duration extends beyond the event that reports it" {
	copy mpi
	forge efa:wait_gap duration $((1 << 61))
	forge efa:setup_pin duration $((1 << 61))
	run -0 efa_trace doctor trace --format json
	same "$(jq '.duration_ns as $job | [.findings[] | select(.cost_ns < 0 or .cost_ns > $job)]' <<<"$output")" "[]"
	# The job took under 3 s.
	same "$(value 'pin_ns as $ns | $ns > 0 and $ns < 3e9' report trace)" true
	rm -r trace
	copy trace
	forge efa:setup_region duration $((1 << 63))
	same "$(sql 'SELECT count(*) FROM regions WHERE duration_ns BETWEEN 1 AND 2e9')" "$(oracle trace | grep -c 'efa:setup_region:')"
}

# Without its last host, the ring has traffic in only one direction, so no clock can be fitted.
@test "a clock that is off by no more than the kernels' bound gives no slow NIC and no lateness" {
	local options
	for options in "--rounds 100 --straggler 7" "--rounds 300"; do
		rm -rf trace
		# shellcheck disable=SC2086
		timeout 100 "$BUILD/bench/bin/generate" trace --pattern ring --ranks 8 --hosts 8 --level ops $options
		rm -r trace/node7
		forge efa:record_clock sync_error 500000
		# Otherwise the order of the setup events would reveal the offset.
		forge efa:setup_endpoint time 1
		perl -pi -e 's/offset = \K(\d+)/$1 - 1000000/e' trace/node0/metadata
		same "$(sql 'SELECT min(latency_ns) > 1e6, max(clock_error_ns) FROM messages WHERE src_rank = 0')" 1,1000000
		same "$(value 'findings[].kind' doctor trace)" incomplete_trace
	done
}

@test "an impossible count is ignored, and the next sample is used" {
	copy hung
	efa_trace report trace --format json | jq .totals >whole
	forge efa:count_size count $((1 << 62)) 1
	forge efa:count_size buckets $((1 << 63)) 3
	efa_trace report trace --format json | jq .totals >forged
	same "$(jq '.groups[] | select(.kind == "send") | .count' forged)" "$(grep -c ' send ' "$SOURCE/test/fixtures/schema-1/hung.journal")"
	diff whole forged
}

@test "a msg_id that a PEER_ERROR packet withdraws holds up no later message" {
	timeout 100 "$BUILD/bench/bin/generate" trace --pattern ring --ranks 2 --hosts 1 --rounds 20
	forge efa:packet_recv type 12 1
	same "$(sql "SELECT count(*) FROM packets WHERE type = 'PEER_ERROR'")" 1
	same "$(sql "SELECT count(*), sum(src_op = dst_op + 1) FROM messages WHERE basis = 'exact'")" 39,39
}

@test "an unknown kind of operation is reported as unknown" {
	copy hung
	forge efa:count_size kind 8
	same "$(value 'totals.groups[].kind' report trace)" unknown
}

@test "FI_ECANCELED with vendor code 4127 is an error, in events and in counters" {
	copy trace
	forge efa:op_error status 125 1
	same "$(value errors report trace)" 1
	forge efa:op_error vendor 4127 1
	same "$(value errors report trace)" 2
	contains "$(efa_trace doctor trace)" "one side aborted the transfer"
	rm -r trace
	copy hung/fixture
	same "$(value errors report trace)" 0
	forge efa:count_error vendor 4127
	same "$(value errors report trace)" 3
	same "$(value 'findings[0].kind' doctor trace)" completion_error
}

@test "credits of a process that is not known, to a peer that is not known" {
	cp -r "$SOURCE/test/fixtures/gpu/healthy-killed" trace
	forge efa:setup_domain domain 7 8
	forge efa:setup_address table 7
	run -0 efa_trace doctor trace
	same "$(sql 'SELECT count(*) FROM waits WHERE caused_by IS NOT NULL')" 0
}
