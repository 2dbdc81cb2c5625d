# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# What `make check` and `make installcheck` share. They print TAP, and need no tool of the other
# tests. EFA_TRACE is the command to try, by default that in BUILD.

EFA_TRACE=${EFA_TRACE:-$BUILD/efa-trace}
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
cd "$WORK" || exit
number=0 failures=0

efa_trace() {
	timeout -k 5 100 "$EFA_TRACE" "$@"
}

# expect NAME COMMAND...
expect() {
	local output
	if output=$("${@:2}" 2>&1); then
		echo "ok $((++number)) $1"
	else
		echo "not ok $((++number)) $1"
		echo "# ${output//$'\n'/$'\n'# }"
		failures=$((failures + 1))
	fi
}

# prints PATTERN ARGUMENT...: efa-trace succeeds, and a line of its output matches.
prints() {
	efa_trace "${@:2}" >printed && grep -Eq -- "$1" printed && return
	echo "expected to find: $1"
	head -c 2000 printed
	return 1
}

# matches_call_log TRACE CALL_LOG: the client wrote its own calls down, and the bytes of each send.
matches_call_log() {
	efa_trace query --format csv "$1" "SELECT kind, count(*), sum(bytes * (kind = 'send'))
		FROM ops GROUP BY kind ORDER BY kind" >ops || return
	awk '$2 ~ /^(send|recv|read|write|atomic)$/ { calls[$2]++ } $2 == "send" { bytes[$2] += $6 }
		END { for (kind in calls) printf "%s,%d,%d\n", kind, calls[kind], bytes[kind] }' "$2" | sort >calls
	[[ -s calls ]] && tail -n +2 ops | diff calls -
}

finish() {
	echo "1..$number"
	((failures == 0))
}
