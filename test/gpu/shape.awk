# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# For over_events(). Reduces a trace to what does not depend on timing: how often each rank made each
# kind of call. An endpoint is named by its position among those of its CQ. The immediate data loses
# its communicator, whose number depends on the order in which the connections were made.

function bits(hex, first, count,    bit, value) {
	for (bit = first + count - 1; bit >= first; bit--)
		value = 2 * value + has(hex, 2^bit)
	return value
}

function add(what) {
	calls["rank " rank[f["vpid"]] " " $1 " " what]++
}

$1 == "setup_process" { rank[f["vpid"]] = f["rank"] }
$1 == "setup_domain" { add(f["fabric"]) }
$1 == "setup_queue" { add(f["format"] " size=" f["size"]) }
$1 == "setup_region" { add("len=" f["len"] " access=" f["access"]) }
$1 == "setup_endpoint" {
	position[f["ep"]] = bound[f["tx_queue"]]++
	add(position[f["ep"]] " caps=" f["caps"])
}
$1 ~ /^op_(send|recv|write|read)$/ {
	add("endpoint=" position[f["ep"]] " flags=" f["flags"] " len=" f["len"] " stripes=" bits(f["data"], 28, 4) \
		" index=" bits(f["data"], 25, 3) " seq=" bits(f["data"], 0, 10))
}

END {
	for (call in calls)
		print call ": " calls[call]
}
