#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Checks the generator's pattern `nccl` against its known answers and the real aws-ofi-nccl.

load common

# kinds_of_call TRACE: prints each kind of operation in the trace, with its flags and length.
kinds_of_call() {
	read_trace "$1"
	over_events gpu/shape.awk | sed -nE 's/^rank [0-9]+ (op_.*) seq=.*/\1/p' | sort -u
}

@test "the generator makes the kinds of call that the real plug-in does" {
	generate_gpu_job --ranks 4 --hosts 1 --rounds 3
	kinds_of_call "$SOURCE/test/fixtures/gpu/healthy-killed" >real
	kinds_of_call trace >ours
	grep -q op_write real
	diff real ours
}

@test "babeltrace2 finds the known traffic, and only the stopped rank and the one before it do not poll" {
	local level
	for level in ops packets; do
		generate_gpu_job --ranks 7 --hosts 3 --rounds 4 --rails 3 --stopped 1 --straggler 4 --level "$level"
		read_trace trace
		same "$(wc -l <"$EVENTS") $(truth '.transfers, .bytes' | xargs)" "$(truth .events) 29 11403264"
		same "$(count op_write flags=0x2 len=131072) $(count op_remote_write) $(count op_write len=64)" "87 87 34"
		same "$(count op_end flags=0x40)" "$(count 'op_(write|send)')"
		same "$(babeltrace2 trace | awk '/efa:wait_idle/ { print $3, $8 }' | sort -u | xargs)" \
			"node1 0 node1 1 node2 0 node2 1 node2 2"
	done
}
