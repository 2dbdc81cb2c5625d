# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Joins and clocks where a receiver does not know its senders, on hosts whose clocks differ.

load common

# Each transfer is one write, so that no other write has its immediate data until that wraps.
job_on_hosts() {
	MAY_FAIL=${END_MS-} HOSTS=1 SIZES=16384 EAGER=0 record_gpu_job "$@"
}

# writes_are_joined PERCENT INTACT-TRACE: checks that $TRACE joins this share of its writes'
# completions, and that each latency is the true one, within its bound. The hosts share a kernel, so
# babeltrace2's cycles are on one clock.
writes_are_joined() {
	local result
	babeltrace2 --clock-cycles "$2" >cycles.txt 2>/dev/null
	efa_trace query "$TRACE" --format csv "SELECT src_endpoint, src_op, dst_pid, latency_ns, clock_error_ns
		FROM messages WHERE protocol = 'write'" 2>/dev/null | sed 1d >writes.csv
	result=$("$SOURCE/test/gpu/check-writes" cycles.txt writes.csv)
	echo "# $result" >&3
	[[ $result =~ ^"0 wrong of "([0-9]+)$ ]] || fail "$result" || return
	((BASH_REMATCH[1] * 100 >= $1 * $(babeltrace2 "$TRACE" 2>/dev/null | grep -c efa:op_remote_write) && BASH_REMATCH[1])) ||
		fail "$(efa_trace report "$TRACE")"
}

no_nic_is_slow() {
	diagnose "$TRACE"
	check_findings 'map(select(.cause == "network")) | length' 0
}

@test "after --delay, with and without packets, and with a clock that is 100 us ahead" {
	for level in packets ops; do
		STEPS=10000 END_MS=2000 job_on_hosts 3 --level "$level" --delay 0.5s
		offset_clock node1 100000
		writes_are_joined 50 trace
		no_nic_is_slow
	done
}

@test "in a snapshot that has overwritten its start, with a clock that is 5 ms ahead" {
	local intact
	STEPS=10000 END_MS=2500 job_on_hosts 3 --level ops --flight --buffer 256K
	intact=$TRACE
	(($(babeltrace2 "$intact" | grep -c efa:op_remote_write) < $(truth .transfers) * 9 / 10))
	offset_clock node2 5000000
	writes_are_joined 20 "$intact"
	no_nic_is_slow
}

@test "in a snapshot under data path direct, with a clock that is an hour ahead and drifts" {
	local intact
	EFA_SOFT_DATA_PATH=direct STEPS=10000 END_MS=2500 job_on_hosts 3 --flight --buffer 1M
	intact=$TRACE
	offset_clock node2 3600000000000 30
	writes_are_joined 20 "$intact"
}

@test "after lost events, while the immediate data wraps" {
	# A packet from a CPU that is seldom used would cover most of the run.
	wrap_commands_in taskset -c "$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)"
	CHANNELS=1 CHUNKS=4 STEPS=150 job_on_hosts 3 --level ops --buffer 256K
	# The sequence number has 10 bits.
	(($(truth .transfers) > 3 * 2048))
	offset_clock node1 100000
	writes_are_joined 100 trace
	"$SOURCE/test/messages/drop-packets" 1 1 skewed
	contains "$(efa_trace report skewed)" "events that the tracer lost"
	writes_are_joined 40 trace
}

@test "the completions of writes fit the clocks where data goes only one way" {
	PATTERN=pipeline STEPS=10000 END_MS=2000 CHUNKS=8 job_on_hosts 4 --level ops --delay 0.5s
	offset_clock node1 2000000
	writes_are_joined 50 trace
	no_nic_is_slow
}

# The few messages that go back are those of the setup, which were read late, and so fit loosely.
@test "a clock that is ahead is no slow NIC, although only one direction has prompt messages" {
	PATTERN=pipeline CHUNKS=1 CHANNELS=1 STEPS=400 COMPUTE_MS=0 job_on_hosts 5
	offset_clock node2 100000
	no_nic_is_slow
}

@test "eager sends with equal immediate data are joined if each completed before the next" {
	same "$(efa_trace query "$SOURCE/test/fixtures/gpu/healthy-eager" --format csv \
		'SELECT count(*) FROM messages WHERE bytes = 4104' 2>/dev/null | sed 1d)" 1141
}
