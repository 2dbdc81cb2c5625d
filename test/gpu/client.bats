#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Checks test/bin/nccl_like against recordings of the real aws-ofi-nccl, and its account of its own
# traffic against babeltrace2's.

load common

shape() {
	read_trace "$1"
	over_events gpu/shape.awk | sort
}

# has_shape_of FIXTURE
has_shape_of() {
	shape "$SOURCE/test/fixtures/gpu/$1" >real
	shape trace >ours
	grep -q op_recv real
	diff real ours
}

# total EVENT [FIELD=VALUE]...: prints the sum of the events' lengths.
total() {
	events "$@" len | awk '{ sum += $1 } END { printf "%d\n", sum }'
}

@test "a ring that is ended while it computes makes the same calls as the real plug-in" {
	FAULT=hang CULPRIT=-1 FAULT_STEP=1 HANG_MS=1000 record_gpu_job 4
	same "$ENDING $(truth '.transfers, .bytes' | xargs)" "hung 96 25165824"
	has_shape_of healthy-killed
}

@test "a sender whose receiver has stopped makes no more calls" {
	PATTERN=pipeline FAULT=stop HANG_MS=1000 record_gpu_job 2
	same "$(truth '[.transfers, .received, .ranks[].state] | join(" ")')" "8 8 unfinished faulted"
	(($(truth '.ranks[0].wait_ns') > 500000000))
	read_trace trace
	same "$(total op_write flags=0x2)" "$(truth .bytes)"
	same "$(events 'op_.*|wait_.*' "vpid=$(truth '.ranks[0].pid')" event | tail -n 1)" op_end
}

@test "the truth is the trace's, in a tree on several hosts with mixed sizes" {
	HOSTS=1 RANKS_PER_HOST=3 RAILS=3 PATTERN=tree SIZES=0,8,5000,300000,1000000 record_gpu_job 5
	same "$ENDING $(truth '.transfers, .received' | xargs)" "finished 160 160"
	same "$(echo trace/*)" "trace/node0 trace/node1"
	read_trace trace
	same "$(count op_send flags=0x2)" "$(truth .eager)"
	same $(($(total op_remote_write) + $(total op_read))) "$(truth .bytes)"
}

@test "a snapshot of a job with a killed rank can get a clock offset" {
	HOSTS=1 FAULT=kill-midway HANG_MS=300 record_gpu_job 3 --flight
	same "$(truth '.ranks[1].state')" faulted
	before=$(babeltrace2 --clock-seconds "$TRACE/node1" | sed -nE '1s/^\[([0-9]+)\.([0-9]+).*/\1\2/p')
	offset_clock node1 100000
	same "$(babeltrace2 --clock-seconds "$TRACE/node1" | sed -nE '1s/^\[([0-9]+)\.([0-9]+).*/\1\2/p')" $((before + 100000))
}

@test "each protocol delivers all of its data" {
	local settings
	for settings in EARLY=1 'FLUSH=1 GROUP=3' PROTOCOL=rdma-old 'PROTOCOL=sendrecv FLUSH=1' \
		PROTOCOL=nixl-{read,write,plain-write}; do
		# shellcheck disable=SC2086,SC2163 # A list of assignments.
		(export $settings && SIZES=4096,262144 STEPS=2 record_gpu_job 3 --level counters)
		same "$settings: $(truth '[.ranks[].state] | unique[]')" "$settings: finished"
		same "$(truth '.completed_bytes')" "$(truth .bytes)"
		(($(truth .received) > 0))
	done
}
