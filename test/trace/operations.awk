# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Prints a trace's operations in the format of test/client's call log.

{ key = f["ep"] " " f["op"] }

$1 ~ /^op_(send|send_inject|recv|read|write|atomic)$/ {
	context[key] = "context" in f ? f["context"] : "0x0"
	kind = $1 == "op_send_inject" ? "send" : substr($1, 4)
	line = f["vpid"] " " kind " " context[key] " " f["flags"] " " f["peer"] " " f["len"]
	split("tag ignore addr key data datatype atomic_op fetch", rest, " ")
	for (i = 1; i in rest; i++)
		if (rest[i] in f)
			line = line " " f[rest[i]]
	print line
	lines[key] = line
}

# Defers a completion's line until END, because another thread may record the completion before the
# posting thread records the start.
function later(what, rest) {
	ends++
	start[ends] = f["vpid"] " " what
	which[ends] = key
	finish[ends] = rest
}

$1 == "op_end" && !has(f["flags"], 4) { later("sent", "") }
$1 == "op_end" && has(f["flags"], 4) { later("received", " " f["peer"] " " f["len"] " " (has(f["flags"], 2) ? f["data"] : "0x0")) }
$1 == "op_error" { later("error", " " f["status"] " " f["vendor"]) }
$1 == "op_error" { errors[key] = " " f["status"] " " f["vendor"] }
# The client repeats a peek with the same context.
$1 == "wait_peek" && f["ongoing"] == 0 {
	for (i = 0; i < f["calls"] + 0; i++) {
		print lines[key]
		later("error", errors[key])
	}
}
$1 == "op_cancel" { later("cancel", "") }
$1 == "op_remote_write" { print f["vpid"], "remote_write", f["len"], f["data"] }

END {
	for (i = 1; i <= ends; i++)
		print start[i], context[which[i]] finish[i]
}
