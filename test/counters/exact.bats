# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Counters agree with a full trace.
# Runs on each libfabric.
# shellcheck disable=SC2016 # Scripts for other shells.

load common

# Each argument is the options and the scenario of one run of the client.
RUN_SCENARIOS=(bash -ec 'for scenario; do rm -f call_log; "$BUILD/test/bin/client" $scenario call_log >/dev/null; done' run)

# The spins of several threads overlap, so their times are compared only in a single-threaded
# scenario.
without_spins() {
	grep -v '^busy'
}

@test "every row equals what the events of the same run add up to" {
	EFA_SOFT_CARDS=2 record -o trace --level counters --interval 100ms --event 'efa:op_*,efa:wait_busy,efa:wait_peek' -- \
		"${RUN_SCENARIOS[@]}" '-r messages' rma atomics matching peeks stripes counters threads '-q 1 -l messages' killed
	read_trace trace
	totals >counted
	diff <(without_spins <counted) <(over_events counters/expected.awk | without_spins | sort)
	same "$(LATENCIES=1 over_events counters/expected.awk)" ""
	same "$(awk '$1 == "size" { print $3 }' counted | sort -u | paste -sd' ')" "atomic read recv remote_write send write"
	grep -q '^size [0-9]* recv -1 ' counted
	grep -q '^error [0-9]* send ' counted
	grep -q '^error [0-9]* recv 265 ' counted
}

@test "the time spent on -FI_EAGAIN equals what the events add up to" {
	record -o trace --level counters --event 'efa:wait_busy' -- "${RUN_SCENARIOS[@]}" waits
	read_trace trace
	same "$(totals | grep '^busy')" "$(over_events counters/expected.awk | sort)"
	(($(events count_busy kind=send calls | sort -n | tail -n 1) >= 1000))
}

# Sums over all endpoints, because their IDs differ between runs.
by_size() {
	awk '$1 == "size" { key = $3 " " $4; count[key] += $5; bytes[key] += $6; timed[key] += $7 }
		END { for (key in count) print key, count[key], bytes[key], timed[key] }' | sort
}

@test "with no other event enabled, the counts are those of a full trace of another run" {
	record -o full --level ops -- "${RUN_SCENARIOS[@]}" messages rma atomics
	read_trace full
	over_events counters/expected.awk | by_size >expected
	record -o trace --level counters -- "${RUN_SCENARIOS[@]}" messages rma atomics
	printed_one_line "from 6 processes (software device) in trace; next: efa-trace doctor trace"
	read_trace trace
	diff <(totals | by_size) expected
	same "$(cut -d' ' -f1 expected | uniq | paste -sd' ')" "atomic read recv remote_write send write"
	same "$(count '(op|wait|packet)_.*')" 0
	same "$(events record_options level interval)" "counters 30000000000"
	same "$(events count_endpoint state=closed ep | sort)" "$(events setup_endpoint ep | sort -u)"
	(($(count setup_address) && $(count record_counter name=retrans_pkts)))
}
