# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Helpers for the quick tests of `make check` and `make installcheck`. Those print TAP, and need
# neither bats nor the other tests' tools. EFA_TRACE is the command to test, by default the one in
# BUILD.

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

# prints PATTERN ARGUMENT...: checks that efa-trace succeeds, and that a line of its output matches.
prints() {
	efa_trace "${@:2}" >printed && grep -Eq -- "$1" printed && return
	echo "expected to find: $1"
	head -c 2000 printed
	return 1
}

# matches_call_log TRACE CALL_LOG: compares the number of calls of each kind, and the bytes sent,
# with the client's own log.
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
