# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# report, messages, diff, query and export, against the client's logs and babeltrace2.
# shellcheck disable=SC2154 # bats sets stderr.

load common

setup_file() {
	BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR prepare_recording
	EFA_SOFT_FAULTS=loss=2% record_ranks 3
	load_truth
	all_are_right
}

setup() {
	prepare_recording
	cp -r "$BATS_FILE_TMPDIR"/{trace,db} .
}

query() {
	efa_trace query "${TRACE:-trace}" --format csv "$1" | sed 1d | tr , ' '
}

# groups BY KEYS: a line for each group of the report.
groups() {
	report ".groups[] | [$2] | join(\" \")" --by "$1"
}

@test "the report fits a screen, and says that the device was software" {
	run -0 --separate-stderr efa_trace report trace
	same "$stderr" ""
	((${#lines[@]} <= 40 && $(wc -L <<<"$output") <= 100))
	contains "$output" "serial: 3 ranks on 1 host"
	contains "$output" "The device was software"
	contains "$output" "$(sql "SELECT count(*) FROM log WHERE side = 'send'") joined exactly"
	contains "$output" " retrans_pkts"
	same "$(report '"\(.software) \(.registrations) \(.rnr_resends) \(.packets)"')" \
		"true 3 $(babeltrace2 trace | grep -c 'packet_error.* vendor = 10 ' || true) $(babeltrace2 trace | grep -cE 'efa:packet_(send|read|write)')"
	contains "$(efa_trace report trace --format csv 2>&1 >/dev/null)" "The device was software"
}

@test "--by groups the report, and --where and --begin select its messages" {
	local sent="FROM log WHERE side = 'send'"
	same "$(groups rank '.pid, .count, .bytes' | sort)" "$(sql "SELECT pid, count(*), sum(bytes) $sent GROUP BY pid" | sort)"
	same "$(groups peer '.src_pid, .dst_pid, .count' | sort)" \
		"$(sql "SELECT s.pid, r.pid, count(*) FROM log s JOIN log r USING (serial) WHERE s.side = 'send' AND r.side = 'recv' GROUP BY 1, 2" | sort)"
	for by in host nic; do
		same "$(groups "$by" '.host, .count')" "$HOSTNAME $(sql "SELECT count(*) $sent")"
	done
	groups size '.min_bytes, .max_bytes, .count' >sizes
	(($(wc -l <sizes) > 8))
	while read -r least most count; do
		same "$count" "$(sql "SELECT count(*) $sent AND bytes BETWEEN $least AND $most")"
	done <sizes
	same "$(groups protocol '.protocol, .count, .max_ns' | sort)" "$(sql 'SELECT protocol, count(*), max(latency_ns) FROM messages GROUP BY 1')"
	same "$(efa_trace report trace --by tag | grep -c '^0xFEDC00000000000[012] ')" 3
	same "$(report .messages --where 'bytes > 10000 && protocol != "write"')" "$(sql "SELECT count(*) FROM messages WHERE bytes > 10000 AND protocol != 'write'")"
	same "$(report .messages --begin "@$(sql 'SELECT send_ns FROM messages ORDER BY 1 DESC LIMIT 1 OFFSET 99')")" 100
	for threads in 1 2 6; do
		efa_trace report trace --by peer --format json --threads "$threads" | cksum
	done | uniq >sums
	same "$(wc -l <sums)" 1
}

@test "messages lists the slowest first, or in the order asked for" {
	ids() { efa_trace messages trace --format json "$@" 2>/dev/null | jq '.[].id'; }
	same "$(ids)" "$(sql 'SELECT id FROM messages ORDER BY latency_ns DESC, id')"
	same "$(ids --sort wire --reverse --limit 7 --threads 4 --where 'src_rank == 1')" "$(sql 'SELECT id FROM messages WHERE src_rank = 1 ORDER BY wire_ns, id LIMIT 7')"
	same "$(efa_trace messages trace | awk '/ rank / { print $1 }')" "$(ids --limit 20)"
	run -1 efa_trace messages trace --where 'latency > 5'
	contains "$output" "the nearest is 'latency_ns'"
	run -1 efa_trace messages trace --where 'protocol == "eagre"'
	contains "$output" 'the nearest is "eager"'
	run -1 efa_trace messages trace --id 999999999
	contains "$output" "no message 999999999"
}

@test "messages --id follows one message through both ranks, with each of its packets" {
	read -r id bytes latency < <(sql "SELECT id, bytes, latency_ns FROM messages WHERE protocol = 'longcts' ORDER BY id DESC LIMIT 1")
	efa_trace messages trace --id "$id" --format json >path 2>/dev/null
	steps() { jq -r "[.steps[] | select(.status == 0 and $1)] | $2" path; }
	same "$(jq -r '[.steps[].step] | unique | join(" ")' path)" "packet_recv packet_send recv_begin recv_end send_begin send_end"
	same "$(steps '.step == "packet_send"' 'map(.type) | sort')" "$(steps '.step == "packet_recv"' 'map(.type) | sort')"
	# The packets carry the payload, and up to 100 bytes of header each.
	extra=$(($(steps '.step == "packet_recv"' 'map(.bytes) | add') - bytes))
	((extra > 0 && extra < 100 * $(steps '.step == "packet_recv"' length)))
	same "$(jq '.steps | map(.step) as $s | .[($s | index("send_begin")) + 1:($s | index("recv_end")) + 1] | map(.step_ns) | add' path)" "$latency"
	run -0 efa_trace messages trace --id "$id"
	contains "$output" "posts CTS,"
	contains "$output" "polls the last of"

	id=$(sql "SELECT id FROM messages WHERE protocol = 'longread' LIMIT 1")
	run -0 efa_trace messages trace --id "$id"
	contains "$output" "posts RDMA_READ"
	contains "$output" "polls EOR"
}

@test "query has the documented tables, and export writes them too" {
	same "$(query "SELECT pid, op, bytes FROM ops WHERE kind IN ('send', 'write') AND end_ns >= begin_ns AND status = 0 ORDER BY 1, 2")" \
		"$(sql "SELECT pid, op, bytes FROM log WHERE side = 'send' ORDER BY 1, 2")"
	same "$(query "SELECT count(*) FROM packets WHERE direction = 'recv'")" "$(babeltrace2 trace | grep -cE 'efa:packet_(recv|remote_write)')"
	same "$(query "SELECT count(*) FROM packets WHERE type GLOB '*RTM' AND (message_id IS NULL OR message_id NOT IN (SELECT id FROM messages))")" 0
	same "$(query 'SELECT e.rank, e.provider, count(r.bytes), max(r.bytes) FROM endpoints e JOIN regions r USING (pid) GROUP BY 1')" \
		"$(seq -f '%g efa 1 67108864' 0 2)"
	same "$(query 'SELECT count(*), sum(retrans_pkts) > 0, count(impaired_remote_conn_events) FROM nics')" "3 1 0"
	same "$(query "SELECT count(*) FROM columns WHERE table_name = 'messages' AND name GLOB '*_ns'")" 10

	same "$(query 'CREATE VIEW v AS SELECT * FROM endpoints; SELECT count(*) FROM v')" 3

	efa_trace export trace -o out.db
	for table in 'ops(host, pid, tid, rank, endpoint, nic, peer_rank, kind, context, tag, bytes, begin_ns, end_ns, status)' \
		'packets(host, pid, rank, nic, peer_rank, direction, type, bytes, time_ns, status, message_id)' \
		'messages(id, src_rank, dst_rank, src_host, dst_host, src_pid, dst_pid, tag, bytes, protocol, send_ns, recv_ns, latency_ns, basis, queued_ns, wire_ns, unmatched_ns, transfer_ns)'; do
		columns=${table#*(}
		statement="SELECT ${columns%)} FROM ${table%(*}"
		diff <(sqlite3 -csv out.db "$statement" | tr , ' ' | sort) <(query "$statement" | sort)
	done
}

@test "export for Perfetto has a track for each rank, and an arrow for each message" {
	efa_trace export trace -o out.json
	same "$(jq -r '.traceEvents[] | select(.name == "process_name") | .args.name' out.json)" $'rank 0\nrank 1\nrank 2'
	same "$(jq -r '[.traceEvents[] | select(.name == "message")] | group_by(.id)[] | "\(.[0].id) \(map(.ph) | add) \(.[0].pid - 1) \(.[1].pid - 1) \((.[1].ts - .[0].ts) * 1000 | round)"' out.json)" \
		"$(sql "SELECT id, 'sf', src_rank, dst_rank, latency_ns FROM messages ORDER BY id")"
	same "$(jq '[.traceEvents[] | select(.ph == "e" and .name == "write")] | length' out.json)" "$(babeltrace2 trace | grep -c efa:op_write)"
	contains "$(jq -r '.traceEvents[] | select(.name == "thread_name") | .args.name' out.json)" "software device"
	# Perfetto draws an arrow only if each of its ends lies in a slice.
	jq -e '[.traceEvents[] | select(.ph == "X") | [.pid, .ts]] == [.traceEvents[] | select(.name == "message") | [.pid, .ts]]' out.json
}

@test "diff finds a slower device in the wire phase, and --fail-over fails for it" {
	STYLES=1 BANDS=1 ROUNDS=10 EFA_SOFT_FAULTS=delay=1ms record_ranks 2
	mv trace before
	STYLES=1 BANDS=1 ROUNDS=10 EFA_SOFT_FAULTS=delay=60ms record_ranks 2
	run -1 --separate-stderr efa_trace diff before trace --fail-over 10% --format json
	contains "$stderr" "B is over 10% slower than A in 1 of 1 groups"
	same "$(jq -r '.changes[] | select(.max_bytes == 64 and .verdict == "slower" and .b_p50_ns - .a_p50_ns > 3e7) | .measure' <<<"$output")" $'latency\nwire'
	run -0 efa_trace diff before trace --fail-over 100000%
	run -0 efa_trace diff trace before --fail-over 10%
	contains "$output" faster
	run -0 efa_trace diff trace trace --fail-over 0
	[[ $output != *slower* ]]
	run -1 efa_trace diff before trace --fail-over 10% --where 'bytes > 1000'
	contains "$output" "nothing can be compared"
	run -2 efa_trace diff before
}

@test "diff compares a change with the spread, and says when there are too few messages" {
	verdict() { efa_trace diff "$@" --format json | jq -r '.changes[] | select(.max_bytes == 64 and .measure == "latency") | .verdict'; }
	STYLES=1 BANDS=1 ROUNDS=6 EFA_SOFT_FAULTS=reorder=100ms record_ranks 2
	mv trace before
	STYLES=1 BANDS=1 ROUNDS=6 EFA_SOFT_FAULTS=reorder=100ms,delay=2ms record_ranks 2
	same "$(verdict before trace)" "within spread"
	run -0 efa_trace diff before trace --fail-over 0
	same "$(verdict before trace --where 'src_rank == 0 && tag == 0xFEDC000000000000 && bytes < 12')" "too few"
}

@test "the report of a failed job says where it failed, and diff --fail-over fails" {
	record -o good -- "$CLIENT" messages call_log1 >/dev/null
	EFA_SOFT_FAULTS=timeout=50ms PEER_FAULTS=silent_after=4 record -o bad -- "$CLIENT" silenced call_log2 >/dev/null
	(($(grep -c ' error ' call_log2) > 0))
	same "$(TRACE=bad report '"\(.errors) \(.unjoined_sends_by_cause.failed) \(.unjoined_sends_by_cause.lost)"')" "$(grep -c ' error ' call_log2) $(grep -c ' error ' call_log2) 0"
	[[ $(efa_trace report bad) == *"first failed: pid "*", send of "*" to pid "*"(vendor code "* ]]
	run -1 efa_trace diff good bad --fail-over 100000%
	contains "$output" "in B, more operations failed"
}

@test "what was not recorded is unknown, and the report says what is missing" {
	same "$(report '"\(.pins) \(.eagain_calls) \(.not_seen)"')" \
		"$(babeltrace2 trace | grep -c efa:setup_pin) $(babeltrace2 trace | sed -nE 's/.*wait_busy.* calls = ([0-9]+),.*ongoing = 0.*/\1/p' | awk '{ sum += $1 } END { print sum + 0 }') []"
	metadata=$(find trace -name metadata)
	babeltrace2 -o ctf-metadata "${metadata%/*}" | sed -E 's/"efa:(wait|setup|record|packet)_/"other:\1_/' >text
	cp text "$metadata"
	same "$(report '[.software, .nics, .eagain_calls, .registrations, .packets, .unexpected, .counters.rx_drops] | unique | .[]')" null
	contains "$(report '.not_seen[]')" "for lack of the events efa:setup_*"
	contains "$(efa_trace report trace)" "does not say whether the device was a NIC or software"
}

@test "--by nic and --by tag tell NICs and tags apart" {
	rm -r trace
	EFA_SOFT_CARDS=2 record -o trace -- "$CLIENT" stripes call_log >/dev/null
	same "$(groups nic '.nic, .count')" "$(seq -f "efa_soft_%g $(($(grep -c ' remote_write ' call_log) / 2))" 0 1)"
	TAGS=1000000 STYLES=1 BANDS=1 ROUNDS=600 record_ranks 2
	for threads in 1 4; do
		same "$(report '.groups | "\(length) \(map(.count) | add) \(.[-1].others)"' --by tag --threads "$threads")" "4097 9600 1"
	done
}

@test "libfabric's own traces give the counts of their README, and no injected send is unfinished" {
	local upstream=$SOURCE/test/fixtures/upstream checked=0
	while read -r name sent received; do
		TRACE=$upstream/$name
		same "$name $(query "SELECT sum(kind = 'send'), sum(kind = 'recv'), sum(end_ns IS NULL), (SELECT count(*) FROM messages) FROM ops")" "$name $sent $received 0 $sent"
		checked=$((checked + 1))
	done < <(sed -nE 's/^\| ([a-z0-9-]+) \|.*\| ([0-9]+) \| ([0-9]+) \|$/\1 \2 \3/p' "$upstream/README.md")
	same "$checked" 6
	TRACE=$upstream/mpi4
	same "$(report .unexpected)" 105
	same "$(query "SELECT count(*) FROM messages WHERE protocol = 'longread'")" "$(babeltrace2 "$TRACE" | grep -c longread_read_posted)"
	# These messages are joined by length and time, so their tags are an independent check.
	same "$(query 'SELECT count(*) FROM messages m JOIN ops o ON o.message_id = m.id WHERE o.tag = m.tag')" 255
	TRACE=$upstream/longcts
	same "$(query 'SELECT protocol, count(*) FROM messages WHERE bytes = 262144')" "longcts 20"
}

@test "the fixture opens, a trace without EFA events is refused, and a truncated trace still gives a report" {
	local fixture=$SOURCE/test/fixtures/schema-1
	same "$(TRACE=$fixture/trace report .messages)" "$(grep -cE ' (send|remote_write) ' "$fixture/journal")"
	"$SOURCE/test/read/make-sample" odd odd
	for command in report messages 'export -o x.json' 'query SELECT(1)FROM(ops)'; do
		read -ra words <<<"$command"
		run -1 efa_trace "${words[0]}" odd "${words[@]:1}"
		contains "$output" "no events of libfabric's EFA provider"
	done
	for stream in trace/*/ust/uid/*/*/events_*; do
		truncate -s $(($(stat -c %s "$stream") / 2 + 7)) "$stream"
	done
	cp -r "$BATS_FILE_TMPDIR/logs" .
	load_truth
	none_is_wrong
	(($(report '.messages + .unjoined_receives') > 0 && JOINED < SENDS))
	contains "$(efa_trace report trace 2>&1)" "the parts of the trace that are damaged"
}

# Only libfabric 1.22 to 2.5 send packets without a header to a zero-copy receiver. The trace is a
# recording of 2.3 on the software device, with the library's path replaced.
@test "a send that waited for a zero-copy receiver's handshake is joined like the others" {
	TRACE=$SOURCE/test/messages/zero-copy
	same "$(query 'SELECT src_op, dst_op, bytes FROM messages WHERE wire_ns > 0 ORDER BY 1')" \
		"$(babeltrace2 "$TRACE" | sed -nE 's/.*efa:op_send.* op = ([0-9]+),.* len = ([0-9]+),.*/\1 \1 \2/p')"
}
