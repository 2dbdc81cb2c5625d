# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The clock of the tables of calls and of the kernel, beside a job on several hosts.

load ../read/common
load ../view/common

SKEW=50000000
# Each host's kernel session measures the origin of its clock so much later than the job's did.
LATER=3000000

# job HOSTS: writes `trace`, in which the last host's clock is SKEW ahead of the first's.
job() {
	timeout 100 "$BUILD/bench/bin/generate" trace --pattern ring --ranks 2 --hosts "$1" \
		--rounds 12 --skew "$SKEW" >/dev/null
}

# around_first_send HOST: adds a trace with one row of each table, from 1000 ns before the call of
# the host's first send until 1000 ns after. Prints that send's time on the host's own clock.
around_first_send() {
	local metadata origin cycles begin end
	metadata=$(grep -rl --include metadata "hostname = \"$1\"" trace)
	origin=$(sed -n 's/.*freq = 1000000000; offset = \([0-9]*\);.*/\1/p' "$metadata")
	timeout 100 babeltrace2 "$(dirname "$metadata")" >events
	cycles=$(awk '/efa:op_send:/ && !seen++' events |
		sed -E 's/.*time32 = ([0-9]+).*time_high = ([0-9]+).*/\2 << 32 | \1/')
	begin=$(((cycles) - 1000)) end=$(((cycles) + 1000))
	kernel_trace "trace/kernel-$1" "$1" <<-END
		$begin 0 lttng_ust_cyg_profile:func_entry vpid=7 vtid=7 addr=16
		$end 0 lttng_ust_cyg_profile:func_exit vpid=7 vtid=7 addr=16
		$begin 0 sched_switch next_tid=7
		$end 0 sched_switch prev_tid=7 prev_state=1
		$begin 1 irq_handler_entry irq=30
		$end 1 irq_handler_exit irq=30
		$((cycles)) 0 kmem_kmalloc ptr=1 bytes_alloc=8
		$begin 0 block_rq_issue dev=1 nr_sector=8
		$end 0 block_rq_complete dev=1 nr_sector=8
	END
	sed -i "s/offset = 0;/offset = $((origin + LATER));/" "trace/kernel-$1/metadata"
	echo $((origin + (cycles)))
}

SPANS="SELECT 'calls' AS name, host, begin_ns, end_ns FROM calls
	UNION ALL SELECT 'states', host, begin_ns, end_ns FROM thread_states
	UNION ALL SELECT 'interrupts', host, begin_ns, end_ns FROM interrupts
	UNION ALL SELECT 'memory', host, time_ns - 1000, time_ns + 1000 FROM kernel_memory
	UNION ALL SELECT 'disk', host, begin_ns, end_ns FROM disk_io"
SENDS="SELECT host, min(begin_ns) AS send FROM ops WHERE kind = 'send' GROUP BY host"
# The fit may find a slight drift, which rounds each time differently.
JOINED="SELECT host, count(DISTINCT name) FROM ($SPANS) JOIN ($SENDS) USING (host)
	WHERE abs(send - begin_ns - 1000) <= 1 AND abs(end_ns - send - 1000) <= 1 GROUP BY host"

@test "with several hosts, every table is on the clock of ops" {
	local sends
	job 2
	sends=("$(around_first_send node0)" "$(around_first_send node1)")
	((sends[1] - sends[0] > SKEW * 9 / 10))
	has_rows trace "$JOINED" <<<$'node0,5\nnode1,5'

	# The ranks send at about the same true time. This holds without a table of the job's, too.
	has_rows trace "SELECT max(begin_ns) - min(begin_ns) < $((SKEW / 100)) FROM calls" <<<1

	efa_trace export trace -o trace.db
	same "$(sqlite3 -csv trace.db "$JOINED" | tr -d '\r')" $'node0,5\nnode1,5'

	page trace
	same "$(in_page '[.detail.calls.rows[][0]] | sort | .[1] - .[0]')" \
		"$(rows trace 'SELECT max(begin_ns) - min(begin_ns) FROM calls')"
}

@test "a range of time is on the aligned clock too" {
	local own aligned
	job 2
	own=$(around_first_send node0)
	aligned=$(rows trace "SELECT send FROM ($SENDS) WHERE host = 'node0'")
	# The first host's clock is behind, and is the one that is moved.
	((aligned - own > SKEW * 9 / 10))
	has_rows trace "SELECT count(*) FROM ($SPANS)" --begin "@$((aligned - LATER / 2))" --end "@$((aligned + LATER / 2))" <<<5
	has_rows trace "SELECT count(*) FROM ($SPANS)" --begin "@$((own - 2 * LATER))" --end "@$((own + 2 * LATER))" <<<0
}

@test "the times of a single host, or of a host outside the job, are as recorded" {
	local send
	job 1
	send=$(around_first_send node0)
	has_rows trace "SELECT DISTINCT begin_ns FROM ($SPANS)" <<<$((send + LATER - 1000))

	rm -r trace
	job 2
	kernel_trace trace/kernel-other other <<<$'100 0 irq_handler_entry irq=1\n200 0 irq_handler_exit irq=1'
	has_rows trace 'SELECT begin_ns, end_ns FROM interrupts' <<<100,200
}
