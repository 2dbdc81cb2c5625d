# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The pages of recorded jobs.

load ../doctor/common
load common

export VIEWS="Overview,Timeline,Matrix,Latency by size,NICs,Events,Counts"

@test "an Open MPI job, in every view" {
	mpicc -O1 -o serial_mpi "$SOURCE/test/messages/serial_mpi.c"
	mkdir logs
	record --strict -o trace -- "${MPIRUN[@]}" -n 4 ./serial_mpi logs 16
	page trace
	contains "$(<view.stderr)" "software device) for a browser, with every detail"
	TYPE=efa:op_send FIELD=seq page_passes everyView overview timeline slowest matrix latency nics histogram eventTable search counts

	page trace --ranks 0,3
	RANKS=0,3 page_passes overview matrix
}

@test "a hang's findings lead to their moment" {
	diagnose_scenario 2 wrong_tag
	page trace
	page_passes findings

	# The receive is still pending long after it was posted.
	begin=$(rows trace 'SELECT max(begin_ns) FROM ops')
	page trace --begin "@$((begin + 100000000))" --end "@$((begin + 100000010))"
	same "$(in_page '[.span, (.detail.ops.rows[] | .[2], .[3])]')" "[10,1,1]"
}

@test "a page of a range has everything that overlaps it, at the same times as the whole trace, though the clocks differ" {
	"$BUILD/bench/bin/generate" trace --pattern ring --ranks 4 --hosts 4 --rounds 100 --straggler 2 --skew 3000000 >/dev/null
	IFS=, read -r id begin end < <(rows trace 'SELECT id, send_ns, recv_ns FROM messages WHERE src_rank = 3 ORDER BY send_ns LIMIT 1 OFFSET 50')
	mv -- trace -trace
	efa_trace view -o page.html --begin "@$begin" --end "@$end" -- -trace
	same "$(in_page .directoryWord)" ./-trace
	same "$(in_page '.detail.messages.rows | sort_by(.[2])[] | .[:3] | @csv')" \
		"$(rows ./-trace "SELECT send_ns - $begin, latency_ns, id FROM messages WHERE send_ns <= $end AND recv_ns >= $begin ORDER BY id")"
	same "$(in_page "[.detail.packets.rows[] | select(.[1] == $id)] | length")" "$(rows ./-trace "SELECT count(*) FROM packets WHERE message_id = $id")"

	page ./-trace --max-size 1
	same "$(in_page '[(.job.slowest | length), .job.slowest - [.detail.messages.rows[][2]]]')" "[100,[]]"
}

@test "a kernel trace lines up with the job, and shows what preempted a slow message" {
	record_ranks 2
	read -r pid sent latency < <(rows trace 'SELECT dst_pid, send_ns, latency_ns FROM messages ORDER BY latency_ns DESC LIMIT 1' 2>/dev/null | tr , ' ')
	origin=$(babeltrace2 -o ctf-metadata "$(dirname "$(find trace -name metadata)")" | sed -nE 's/^\toffset = ([0-9]+);/\1/p')
	kernel_trace trace/kernel "$HOSTNAME" <<-END
		$((sent - origin)) 0 lttng_statedump_process_state tid=$pid pid=$pid name=serial
		$((sent - origin + 1)) 0 sched_switch next_tid=$pid next_comm=serial
		$((sent - origin + latency / 4)) 0 sched_switch prev_tid=$pid prev_comm=serial next_tid=77 next_comm=hog
		$((sent - origin + latency * 3 / 4)) 0 sched_switch prev_tid=77 prev_comm=hog prev_state=1 next_tid=$pid next_comm=serial
	END
	# The kernel's session has measured the origin of the same clock as 3 ms later.
	sed -i "s/offset = 0;/offset = $((origin + 3000000));/" trace/kernel/metadata
	page trace
	page_passes preemption
}

@test "a page keeps to its size, still has the slowest messages, and says how to get the rest" {
	"$BUILD/bench/bin/generate" "a job's trace" --pattern ring --ranks 4 --hosts 1 --rounds 1500 --straggler 2 --level packets >/dev/null
	page "a job's trace" --max-size 1M
	contains "$(<view.stderr)" "part of the detail"
	size=$(stat -c %s page.html)
	((size <= 1 << 20 && size > 3 << 18)) || fail "$size bytes"
	PARTIAL=1 page_passes overview findings slowest matrix counts

	page "a job's trace" --max-size 1M --event 'efa:op_*' --where 'seq > 10 && (op & 1)'
	CHOSEN="name GLOB 'efa:op_*' AND fields ->> 'seq' > 10 AND fields ->> 'op' & 1" page_passes leftOut
}

@test "1,000 ranks on 5 hosts" {
	"$BUILD/bench/bin/generate" trace --pattern halo --ranks 1000 --hosts 5 --rounds 2 >/dev/null
	page trace --max-size 2M
	page_passes manyRanks histogram
}
