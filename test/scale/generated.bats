# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Checks babeltrace2 and efa-trace against the known answers of generated jobs.
# shellcheck disable=SC2016 # jq's variables.

load "$SOURCE/test/lib"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# generate OPTION...: writes a new `trace`, and its answers into known.json.
generate() {
	rm -rf trace
	timeout 100 "$BUILD/bench/bin/generate" trace --ranks 14 --hosts 3 --rounds 12 "$@" >known.json
}

# answer SUB-COMMAND FILTER
answer() {
	timeout 100 "$BUILD/efa-trace" "$1" trace --format json | jq -c "$2"
}

# for_each_job CHECK [OPTION]...
for_each_job() {
	local pattern level
	for pattern in halo alltoall ring; do
		for level in ops packets; do
			echo "$pattern at level $level"
			generate --pattern "$pattern" --level "$level" "${@:2}"
			"$1"
		done
	done
}

events_are_known() {
	timeout 100 babeltrace2 trace >events
	same "$(wc -l <events)" "$(jq .events known.json)"
	same "$(answer info .events)" "$(jq .events known.json)"
}

totals_are_known() {
	local totals='.ranks, .hosts, .messages, .bytes'
	same "$(answer report "[$totals, .unjoined_sends, .unjoined_receives, .lost_events, .software]")" \
		"$(jq -c "[$totals, 0, 0, 0, true]" known.json)"
}

straggler_is_found() {
	same "$(answer doctor '.findings[0] | [.kind, .rank, .severity]')" \
		"$(jq -c '["straggler", .straggler, "problem"]' known.json)"
}

has_no_problem() {
	same "$(answer doctor '.findings | map(select(.severity == "problem"))')" '[]'
}

@test "babeltrace2 and info count the known events" {
	for_each_job events_are_known --straggler 5
}

@test "report gives the known totals, with every message joined" {
	for_each_job totals_are_known --bytes 300 --straggler 5 --skew 3000000
}

@test "the smallest jobs, where a rank's neighbours coincide" {
	for_each_job totals_are_known --ranks 2 --hosts 1 --rounds 1
	for_each_job totals_are_known --ranks 4 --hosts 4
}

@test "a file of many CTF packets, over more than 32 bits of time" {
	generate --pattern ring --level packets --ranks 2 --hosts 2 --rounds 4000
	events_are_known
	totals_are_known
}

@test "doctor finds the straggler" {
	for_each_job straggler_is_found --straggler 5
}

@test "doctor finds no problem without a straggler" {
	for_each_job has_no_problem
}

@test "doctor finds a straggler whose delay has reached only its neighbours" {
	generate --pattern halo --ranks 1000 --hosts 10 --straggler 55 --level ops
	same "$(answer doctor '.findings[0] | [.kind, .rank]')" '["straggler",55]'
}
