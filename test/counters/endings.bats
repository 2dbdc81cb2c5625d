# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Counts of jobs that hang, are killed or fork, with and without the flight recorder.

load common

@test "a process that is stopped and then killed has all its counts, and what was pending" {
	FORK=1 start_client --level counters hang
	kill -STOP "${PIDS[0]}"
	kill -KILL "${PIDS[0]}"
	finish 137
	read_trace trace
	same "$(total send), $(total recv)" "20 1280, 20 1280"
	same "$(events count_endpoint "pid=${PIDS[0]}" state pending posted | tail -n 1)" "ended 3 13"
	same "$(events count_pending pid kind count len tag | tail -n 1)" "${PIDS[0]} recv 3 100 0xABC0000000000000"
	same "$(events record_pending len time | sort | head -n 1)" "$(events count_pending len since | tail -n 1)"
	same "$(count record_pending)" 3
	# The forked child cancelled its own copy of a receive.
	same "$(count count_error)" 0
}

has_twenty_sends() {
	[[ $("$EFA_TRACE" query trace --format csv 'select sum(n) from
		(select max(count) as n from "efa:count_size" where kind = 1 group by ep)' 2>/dev/null) == *$'\n'20 ]]
}

@test "an idle job's counts reach the disk, and survive SIGKILL to every process at once" {
	start_client --level counters --interval 200ms hang
	eventually has_twenty_sends
	# shellcheck disable=SC2046
	{
		kill -STOP $(marked_pids efa-warden) $(marked_pids efa-recorder)
		kill -KILL $(marked_pids efa-warden) $(marked_pids efa-recorder) $(marked_pids efa-trace) "${PIDS[@]}"
	}
	finish 137
	eventually nothing_runs
	read_trace trace
	same "$(total send), $(total recv)" "20 1280, 20 1280"
	same "$(events count_endpoint state | sort -u)" open
}

@test "an endpoint's last sample has the operations that were pending when it closed" {
	start_client --level counters --flight steady
	release_client
	printed_one_line "recorded " "next: efa-trace doctor trace"
	read_trace trace
	same "$(total recv | cut -d' ' -f1)" "$(awk '/rounds/ { sum += $2 } END { print sum }' out)"
	same "$(events count_endpoint state=closed pending | sort | paste -sd' ')" "0 1"
	same "$(events count_pending tag count | tail -n 1)" "0xABC0000000000000 1"
	same "$(count 'op_.*')" 0
}

@test "a snapshot has the latest events, and the totals of killed processes too" {
	ROUNDS=3000 start_client --level counters --flight --buffer 64K hang
	kill -KILL "${PIDS[0]}"
	finish 137
	printed_one_line "beside the whole run's counters" "next: efa-trace doctor trace/snapshot-1"
	read_trace trace/snapshot-1
	same "$(total send), $(total recv)" "6000 384000, 6000 384000"
	(($(count op_send) > 0 && $(count op_send) < 6000 && $(count packet_send)))
	same "$(count record_pending)" 3
	same "$(events count_endpoint ep | sort -u)" "$(events setup_endpoint ep | sort -u)"

	rm -r trace/snapshot-*
	read_trace trace
	same "$(total send), $(total recv)" "6000 384000, 6000 384000"
	same "$(events count_endpoint ep | sort -u)" "$(events setup_endpoint ep | sort -u)"
}
