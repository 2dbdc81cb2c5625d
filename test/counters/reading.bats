# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# report, diff and view of counters. In each round of the scenario `ring`, each rank sends to both
# of its neighbours.
# shellcheck disable=SC2016 # Scripts for other shells, and jq's variables.

load common
load ../doctor/common
load ../view/common

ring() {
	PROGRAM=scenario SCENARIO=ring record_ranks "$1" --level counters "${@:2}"
}

# groups KEYS [OPTION]...: prints the values of KEYS for each of the report's groups.
groups() {
	report "[.totals.groups[] | [$1] | join(\" \")] | join(\", \")" "${@:2}"
}

# refuses WORDS ARGUMENT...
refuses() {
	run -1 efa_trace "${@:2}"
	contains "$output" "$1"
}

@test "a ring's known traffic, in each grouping, from a copy too, and on the page" {
	EFA_SOFT_CARDS=3 RANK_ENV_1=NIC_INDEX=1 RANK_ENV_2=NIC_INDEX=2 ROUNDS=30 BYTES=1000 ring 3
	cp -r "trace/$HOSTNAME" trace/copy
	same "$(report '[.messages, .bytes, .ops.send, .ops.recv, .unfinished.recv, .errors] | join(" ")')" "180 180000 180 180 0 0"
	same "$(report '[.p50_ns, .max_ns, .phases, .groups, .packets, .unjoined_sends] | unique | tojson')" "[null]"
	same "$(groups '.kind, .min_bytes, .max_bytes, .count, .timed' --by size)" "send 513 1024 180 180, recv 513 1024 180 180"
	same "$(groups '.host, .kind, .bytes' --by host)" "$HOSTNAME send 180000, $HOSTNAME recv 180000"
	same "$(groups '.rank, .count' --by rank)" "0 60, 0 60, 1 60, 1 60, 2 60, 2 60"
	same "$(efa_trace report trace --by nic --format csv 2>/dev/null | cut -d, -f2-5 | grep -v recv | paste -sd' ')" \
		"nic,kind,count,bytes efa_soft_0,send,60,60000 efa_soft_1,send,60,60000 efa_soft_2,send,60,60000"
	same "$(efa_trace report trace --by peer | awk '$5 == "send" { print $2 $4, $6 }' | paste -sd,)" "01 30,02 30,10 30,12 30,20 30,21 30"
	run -0 efa_trace report trace
	contains "$output" "from its call until its completion is read"
	[[ $output != *latency* ]]

	refuses "know no protocol or tag" report trace --by tag
	refuses "know no protocol or tag" report trace --by protocol
	refuses "no messages for --where" report trace --where 'bytes > 1'
	refuses "no reading of them lies in that time" report trace --end 1ms
	refuses "only counters, and so no single message" messages trace
	refuses "record both at one --level" diff trace "$SOURCE/test/fixtures/schema-1/trace"

	page trace
	RING="3 30 1000" page_passes countedRing
}

@test "each kind and size, and each sum of times, is what babeltrace2 reads" {
	record -o trace --level counters -- bash -ec 'for each in messages rma; do
		rm -f call_log; "$BUILD/test/bin/client" $each call_log >/dev/null; done'
	read_trace trace
	same "$(report '.totals.groups[] | "\(.kind) \(.max_bytes // -1) \(.count) \(.bytes // 0) \(.timed)"' --by size | sort)" \
		"$(totals | awk '$1 == "size" { key = $3 " " $4; count[key] += $5; bytes[key] += $6; timed[key] += $7 }
			END { for (key in count) print key, count[key], bytes[key], timed[key] }' | sort)"
	same "$(report '.totals.groups | [(map(.completion_sum_ns) | add), (map(.completion_max_ns) | max)] | join(" ")')" \
		"$(events count_size ep kind size sum max | awk '{ sums[$1 " " $2 " " $3] = $4; most = $5 > most ? $5 : most }
			END { for (key in sums) sum += sums[key]; printf "%.0f %.0f", sum, most }')"
}

@test "diff finds a slower NIC, whose delay the percentiles show; lost samples, and a range of time" {
	ring 2
	mv trace fast
	EFA_SOFT_FAULTS=delay=20ms ROUNDS=40 ring 2 --interval 100ms
	same "$(report '.totals.groups[0] | .kind, .completion_min_ns >= 20e6, (.completion_p50_ns | . > 18.7e6 and . < 60e6)' | paste -sd' ')" "send true true"
	run -1 --separate-stderr efa_trace diff fast trace --fail-over 10% --format json
	same "$(jq -r '.a_messages, .b_messages, (.changes[] | select(.max_bytes == 64) | .measure, .verdict)' <<<"$output" | paste -sd' ')" \
		"80 160 send_completion slower recv_completion slower"
	efa_trace diff trace fast --fail-over 10%

	# The counts before and after a point in time add up to the total.
	middle=$(babeltrace2 --clock-seconds trace | sed -nE 's/^\[([0-9]+)\.([0-9]+)\].*efa:count_size.*/\1\2/p' | awk '{ each[NR] = $0 } END { print each[int(NR / 2)] }')
	before=$(report .ops.send --end "@$middle") after=$(report .ops.send --begin "@$((middle + 1))")
	((before > 0 && after > 0))
	same "$((before + after))" 160
	same "$(report '[.unfinished, .totals.groups[0].completion_max_ns] | tojson' --begin "@$middle")" "[null,null]"

	samples=$(report .totals.readings)
	"$SOURCE/test/counters/drop-samples" 2 3 trace
	same "$(report "[.ops.send, .messages, .bytes, .totals.readings < $samples] | join(\" \")" 2>/dev/null)" "160 160 10240 true"

	# Without the last samples, nothing is known about the job's end.
	"$SOURCE/test/counters/drop-samples" 3 1000 trace
	contains "$(report '.not_seen[]' 2>/dev/null)" "what 2 endpoints did after the last reading"
	diagnose trace 2>/dev/null
	problems_are
}

@test "a killed job's totals are shown beside the snapshot's events, and are counted once" {
	EFA_SOFT_FAULTS=loss=1% ROUNDS=3000 start_client --level counters --flight --buffer 64K hang
	kill -KILL "${PIDS[0]}"
	finish 137
	pins=$(babeltrace2 "trace/$HOSTNAME" | grep -c setup_pin)
	for directory in trace trace/snapshot-1 "trace/$HOSTNAME"; do
		same "$(TRACE=$directory report '.totals | [.messages, .bytes, .ops.send, .unfinished.recv] | join(" ")')" "6000 384000 6000 3"
	done
	same "$(report '[.messages > 0, .messages < 6000, .pins] | join(" ")')" "true true $pins"
	same "$(efa_trace diff trace trace/snapshot-1 --format json | jq -r '.a_messages, .b_messages' | uniq)" 6000
	diagnose trace/snapshot-1
	check_findings '.[] | select(.kind == "retransmits") | .summary | endswith("during 6000 operations.")' true
	page trace
	MESSAGES=6000 page_passes totalsBesideDetail
}
