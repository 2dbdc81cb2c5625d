# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Checks the complete trace of a job that ended normally against the rules of
# docs/reference/events.md. Prints each violation, and then a line of totals.

function wrong(what) { if (++faults <= 20) print "line " NR ": " what ": " $0 }

{ owner = "ep" in f ? f["ep"] : "domain" in f ? f["domain"] : "counter" in f ? f["counter"] : "" }

# Threads may record sequence numbers out of order, but none twice, and none beyond the final count.
"seq" in f {
	family = owner " " ($1 ~ /^packet/ ? "packets" : "ops")
	if (seen[family, f["seq"]]++)
		wrong("seq is repeated")
	numbered[family]++
	if (f["seq"] + 0 > highest[family])
		highest[family] = f["seq"] + 0
}

$1 == "setup_closed" {
	if (numbered[f["id"] " ops"] + 0 != f["last_op_seq"] + 0 ||
	    numbered[f["id"] " packets"] + 0 != f["last_packet_seq"] + 0)
		wrong("the counts differ from the events before")
}

$1 == "setup_card" { gid[f["vpid"], f["card"]] = f["gid"] }
$1 == "setup_handle" { ah_gid[f["vpid"], f["card"], f["ah"]] = f["gid"] }
$1 == "setup_endpoint" { endpoints[f["ep"]]++ }

$1 ~ /^op_(send|send_inject|recv|read|write|atomic)$/ {
	if (!(f["ep"] in endpoints))
		wrong("no setup_endpoint came before")
	operations++
	completions_due[f["ep"] " op " f["op"]] += !has(f["flags"], 16)
	if ($1 ~ /^op_send/)
		sends++
	if ($1 == "op_recv") {
		receives++
		may_be_left[f["ep"] " op " f["op"]] = 1
	}
}
($1 == "op_end" || $1 == "op_error") && !has(f["flags"], 8) { completions_due[f["ep"] " op " f["op"]]-- }
$1 == "send_begin_msg_context" { sends-- }
$1 == "recv_begin_msg_context" { receives-- }

function identity() {
	return f["len"] " " f["type"] " " f["msg_id"] " " \
		("send_id" in f ? f["send_id"] " " f["recv_id"] : "")
}

# Identify a packet by every field that both its sender and its receiver record.
$1 ~ /^packet_send/ {
	packet[f["ep"], f["wr"]] = ah_gid[f["vpid"], f["card"], f["ah"]] " " f["peer_qpn"] \
		" from " f["qpn"] " " identity()
	in_flight[packet[f["ep"], f["wr"]]]++
}
$1 ~ /^packet_recv/ {
	packets++
	in_flight[gid[f["vpid"], f["card"]] " " f["qpn"] " from " f["peer_qpn"] " " identity()]--
}
$1 == "packet_error" && f["kind"] == "send" { failed[f["ep"], f["wr"]] = 1 }

$1 ~ /^packet_(send|send_ids|read|write)$/ {
	posted[f["ep"] " wr " f["wr"]]++
	type[f["ep"] " wr " f["wr"]] = f["type"]
	posts++
}
$1 ~ /^post_(send|read|write)$/ { posts-- }
$1 == "packet_done" || $1 == "packet_error" && f["kind"] != "recv" {
	posted[f["ep"] " wr " f["wr"]]--
	completions++
}
$1 == "handle_tx_completion" { completions-- }

$1 == "record_options" && f["events"] == "" { without_upstream = 1 }

END {
	$0 = ""
	for (family in numbered)
		if (numbered[family] != highest[family])
			wrong("seq has gaps in the " family)
	for (op in completions_due)
		if (completions_due[op] < 0 || completions_due[op] > may_be_left[op])
			wrong("endpoint " op " lacks " completions_due[op] " completions")
	# An endpoint may close while a handshake is on its way.
	for (which in posted)
		if (posted[which] < 0 || posted[which] && type[which] != "HANDSHAKE")
			wrong("posts less completions is " posted[which] " for endpoint " which)
	for (which in failed)
		in_flight[packet[which]]--
	for (which in in_flight)
		if (in_flight[which] < 0 || in_flight[which] && which !~ /HANDSHAKE/)
			wrong("sent less received is " in_flight[which] " for " which)
	if (!without_upstream && (sends || receives || posts || completions))
		wrong("upstream events differ in number: " sends " " receives " " posts " " completions)
	print faults + 0, "faults in", operations + 0, "operations and", packets + 0, "packets"
}
