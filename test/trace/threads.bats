#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Many threads at once. `.ci/run` also runs this file under ThreadSanitizer, which no_races needs.
# Runs on each libfabric.

load common

export TSAN_OPTIONS="exitcode=0 log_path=races"
# When glibc's cache of stacks is full, an exiting thread frees the storage of threads that exited
# earlier, under a lock that ThreadSanitizer cannot see. This cache holds the stacks of all our
# threads.
export GLIBC_TUNABLES=glibc.pthread.stack_cache_size=$((1 << 30))

# ThreadSanitizer cannot see the RCU with which LTTng publishes and removes its probes. So a report
# is ignored if LTTng itself made one of the two accesses. A suppression would also hide races in
# our own code, where LTTng's thread calls it.
no_races() {
	local by_lttng='of size [^\n]*\n *#0 [^\n]*libtsan[^\n]*\n *#1 [^\n]*liblttng-ust'
	same "$(find . -name 'races.*' -exec cat {} + |
		awk -v RS='==================' "/WARNING|ERROR|FATAL/ && !/$by_lttng/")" ""
}

@test "eight threads on one endpoint" {
	check_scenario threads
	same "$(events op_send 'tag=0x[1-8]' vtid | sort | uniq -c | awk '{ print $1 }' | count_equal_lines)" "16 200"
	no_races
}

@test "four threads peek on one endpoint and find nothing" {
	start_session
	client run peeks
	stop_session
	same "$(events wait_peek ongoing=0 'tag=0x2.' calls | count_equal_lines)" "4 499"
	no_races
}

rounds() {
	grep -c '0: thread 8 is done' output || true
}

rounds_reach() {
	(($(rounds) >= $1))
}

@test "sessions start and stop while threads send, and domains open and close" {
	touch output
	client run churn >output 2>errors &
	local program=$! trace traces=()
	for _ in 1 2 3 4; do
		start_session
		# The round after the current one is traced completely.
		eventually rounds_reach $(($(rounds) + 2))
		lttng destroy >/dev/null
		traces+=("$TRACE")
	done
	touch "$CALL_LOG.stop"
	wait $program || fail "$(<errors)"
	same "$(<errors)" ""
	no_races
	for trace in "${traces[@]}"; do
		babeltrace2 "$trace" >text
		(($(grep -c 'efa:op_send: .* tag = 0x8,' text) >= 200))
		same "$(grep -o ' pid = [0-9]*' text | sort -u | wc -l)" 2
	done
}
