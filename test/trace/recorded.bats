# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Checks the client's known traffic from `efa-trace record` through to the reading commands. These
# tests are meant mainly for a real NIC.

load ../lib
load ../session
load ../jobs
load nic

setup() {
	prepare_jobs
	export LTTNG_HOME=$BATS_TEST_TMPDIR LSAN_OPTIONS=detect_leaks=0
	RUN_OPTIONS+=(--strict -o trace)
}

# query SQL
query() {
	timeout 100 "$BUILD/efa-trace" query trace --format csv "$1" | tail -n +2 | paste -sd' '
}

# BYTES,COUNT of the messages: six variants at the smallest size and four at each other size, each
# tagged and untagged.
SENT="24,12 4000,8 30000,8 200000,8 2097152,8"

@test "each message is joined exactly, and the NIC's counters are read" {
	client record messages
	same "$(query "SELECT bytes, count(*) FROM messages WHERE basis = 'exact' GROUP BY 1")" "$SENT"
	same "$(query 'SELECT DISTINCT name, software FROM "efa:setup_card"')" "$(nic_name 0),$(is_software)"
	same "$(query "SELECT DISTINCT nic FROM \"efa:record_counter\" WHERE name = 'rx_drops'")" "$(nic_name 0)"
	run -0 timeout 100 "$BUILD/efa-trace" report trace
	contains "$output" "44 messages"
}

@test "on libfabric's default data path, the trace has each operation, and has the packets or says why not" {
	[[ -z ${ON_NIC-} ]] || RUN_OPTIONS=(--strict -o trace)
	client record messages
	read_trace trace
	same "$(events 'op_send.*' len | sort -n | uniq -c | awk '{ print $2 "," $1 }' | paste -sd' ')" "$SENT"
	trace_matches_call_log
	local packets
	packets=$(events setup_endpoint packets | sort -u)
	echo "# packets: $packets" >&3
	if [[ $packets == hidden_by_data_path_direct ]]; then
		same "$(count 'packet_.*')" 0
	else
		[[ $packets == @(headers|data_path_direct) ]]
		same "$(count packet_recv type=EAGER_MSGRTM) $(count packet_missed)" "10 0"
		same "$(query "SELECT bytes, count(*) FROM messages WHERE basis = 'exact' GROUP BY 1")" "$SENT"
	fi
}

@test "the NIC's work queues fit the plug-in's rings of WRs" {
	run -0 job soft "$BUILD/test/bin/list-nics"
	[[ $output =~ send_queue=([0-9]+)\ receive_queue=([0-9]+) ]]
	((BASH_REMATCH[1] <= 8192 && BASH_REMATCH[2] <= 32768))
}
