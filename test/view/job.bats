# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The pages of recorded jobs.

load ../doctor/common
load common

export VIEWS="Overview,Timeline,Matrix,Latency by size,Cards,Events,Counts"

@test "an Open MPI job, in every view" {
	mpicc -O1 -o serial_mpi "$SOURCE/test/messages/serial_mpi.c"
	mkdir logs
	record --strict -o trace -- "${MPIRUN[@]}" -n 4 ./serial_mpi logs 16
	page trace
	contains "$(<told)" "software device) for a browser, with every detail"
	TYPE=efa:op_send FIELD=seq passes everyView overview timeline slowest matrix latency cards histogram eventTable search counts

	page trace --ranks 0,3
	RANKS=0,3 passes overview matrix
}

@test "a hang's findings lead to their moment" {
	patient 2 wrong_tag
	page trace
	passes findings
}

@test "a kernel trace lines up with the job, and shows what preempted a slow message" {
	serial 2
	read -r pid sent latency < <(rows trace 'SELECT dst_pid, send_ns, latency_ns FROM messages ORDER BY latency_ns DESC LIMIT 1' 2>/dev/null | tr , ' ')
	origin=$(babeltrace2 -o ctf-metadata "$(dirname "$(find trace -name metadata)")" | sed -nE 's/^\toffset = ([0-9]+);/\1/p')
	kernel_trace trace/kernel "$HOSTNAME" <<-END
		$((sent - origin)) 0 lttng_statedump_process_state tid=$pid pid=$pid name=serial
		$((sent - origin + 1)) 0 sched_switch next_tid=$pid next_comm=serial
		$((sent - origin + latency / 4)) 0 sched_switch prev_tid=$pid prev_comm=serial next_tid=77 next_comm=hog
		$((sent - origin + latency * 3 / 4)) 0 sched_switch prev_tid=77 prev_comm=hog prev_state=1 next_tid=$pid next_comm=serial
	END
	# The kernel's session has measured the same clock's origin as 3 ms later.
	sed -i "s/offset = 0;/offset = $((origin + 3000000));/" trace/kernel/metadata
	page trace
	passes preemption
}

@test "a page keeps to its size, still has the slowest messages, and says how to get the rest" {
	"$BUILD/bench/bin/generate" "a job's trace" --pattern ring --ranks 4 --hosts 1 --rounds 1500 --straggler 2 --level packets >/dev/null
	page "a job's trace" --max-size 1M
	contains "$(<told)" "part of the detail"
	size=$(stat -c %s page.html)
	((size <= 1 << 20 && size > 3 << 18)) || fail "$size bytes"
	PARTIAL=1 passes overview findings slowest matrix counts leftOut
}

@test "1,000 ranks on 5 hosts" {
	"$BUILD/bench/bin/generate" trace --pattern halo --ranks 1000 --hosts 5 --rounds 2 >/dev/null
	page trace
	passes manyRanks histogram
}
