# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Prints the values that the counters must have, computed from the op_* and wait_* events by the
# rules of docs/reference/events.md. With LATENCIES set, prints only the counted latencies that are
# wrong.

function size_of(len,    size) {
	if (len <= 0)
		return len
	for (size = 1; size < len; size *= 2)
		;
	return size
}

function payload(kind, len) {
	return (kind == "send" || kind == "recv") && len >= prefix[ep] ? len - prefix[ep] : len + 0
}

function rows(kind, peer, len) {
	by_size = "size " ep " " kind " " size_of(len)
	by_peer = "peer " ep " " kind " " peer
}

function add(kind, peer, len) {
	rows(kind, peer, len)
	count[by_size]++
	count[by_peer]++
	bytes[by_size] += len < 0 ? 0 : len
	bytes[by_peer] += len < 0 ? 0 : len
}

# Adds the bounds of an operation's counted time. The counters read the clock between the
# operation's two events, unless another thread completes the operation.
function add_time() {
	timed[by_size]++
	timed[by_peer]++
	most[by_size] += f["at"] - began[op]
	least[by_size] += thread[op] == f["vtid"] ? returned[op] - began[op] : 0
}

function add_error(kind, vendor, refused) {
	errors["error " ep " " kind " " f["status"] " " vendor " " refused]++
	if ((f["status"] != ECANCELED || vendor == PEER_ABORTED) && f["status"] != ENOMSG) {
		rows(kind, f["peer"], 0)
		count[by_peer] += 0
		failed[by_peer]++
	}
}

function received(    len) {
	len = payload("recv", f["len"])
	if (has(flags[op], PEEK) && !has(flags[op], DISCARD))
		return
	if (has(flags[op], MULTI_RECV) && !has(f["flags"], END_OPEN) && !len && $1 == "op_end")
		return
	add("recv", f["peer"], len)
	if (op in kinds && !has(flags[op], MULTI_RECV))
		add_time()
}

function ended() {
	ep = f["ep"]
	op = ep " " f["op"]
	if ($1 == "op_error")
		add_error(has(f["flags"], END_RECV) ? "recv" : f["kind"], f["vendor"], 0)
	if ($1 == "op_error" && f["status"] != ETRUNC)
		return
	if (has(f["flags"], END_RECV)) {
		received()
	} else if (op in kinds) {
		rows(kinds[op], f["peer"], payload(kinds[op], f["len"]))
		add_time()
	}
}

BEGIN {
	END_RECV = 4; END_OPEN = 8; MULTI_RECV = 32; PEEK = 64; DISCARD = 256
	ENOMSG = 42; ECANCELED = 125; ETRUNC = 265; PEER_ABORTED = 4127
}

{ ep = f["ep"]; op = ep " " f["op"] }

$1 == "setup_endpoint" { prefix[ep] = f["prefix"] + 0 }
$1 ~ /^op_(send|send_inject|recv|read|write|atomic)$/ {
	kinds[op] = $1 == "op_send_inject" ? "send" : substr($1, 4)
	flags[op] = f["flags"]
	thread[op] = f["vtid"]
	returned[op] = f["at"]
	began[op] = f["time_high"] * 2 ^ 32 + f["time32"]
	if ($1 == "op_recv")
		posted[ep]++
	else
		add(kinds[op], f["peer"], payload(kinds[op], f["len"]))
}
# With several threads, an end can come before its start.
$1 == "op_end" || $1 == "op_error" { ends[++end_count] = $0 }
$1 == "op_remote_write" { add("remote_write", f["peer"], f["len"] + 0) }
$1 == "op_refused" { add_error(f["kind"], 0, 1) }
$1 == "wait_busy" && f["ongoing"] == 0 {
	key = "busy " ep " " f["kind"]
	spins[key]++
	calls[key] += f["calls"]
	spun[key] += f["duration"]
}
$1 == "op_error" { vendors[op] = f["vendor"] }
$1 == "wait_peek" && f["ongoing"] == 0 {
	posted[ep] += f["calls"]
	repeats[op] = f["calls"]
}
$1 == "count_size" { counted["size " ep " " f["kind"] " " f["size"]] = f["sum"] + 0 }

END {
	for (e = 1; e <= end_count; e++) {
		$0 = ends[e]
		for (i = 2; i <= NF; i++)
			f[substr($i, 1, index($i, "=") - 1)] = substr($i, index($i, "=") + 1)
		ended()
	}
	for (op in repeats)
		errors["error " substr(op, 1, index(op, " ")) "recv " ENOMSG " " vendors[op] " 0"] += repeats[op]
	if (ENVIRON["LATENCIES"]) {
		for (key in most)
			if (counted[key] < least[key] || counted[key] > most[key])
				print key, "took", counted[key], "and not from", least[key], "to", most[key]
		exit
	}
	for (key in count)
		printf "%s %d %.0f %d%s\n", key, count[key], bytes[key], timed[key], key ~ /^peer/ ? " " failed[key] + 0 : ""
	for (key in errors)
		print key, errors[key]
	for (key in spins)
		printf "%s %d %d %.0f\n", key, spins[key], calls[key], spun[key]
	for (key in posted)
		print "posted", key, posted[key]
}
