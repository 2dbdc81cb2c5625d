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

@test "eager sends, and the receiver's reads from itself, are the real plug-in's" {
	STEPS=1 PATTERN=pipeline CHANNELS=1 CHUNKS=4 SIZES=4096,0 COMPUTE_FIRST=1 FAULT=slow SLOW_MS=1000 \
		record_gpu_job 2 --level ops
	same "$(truth .eager)" 4
	has_shape_of eager
}

@test "stripes, grouped receives and flushes are the real plug-in's" {
	STEPS=1 RAILS=3 CHANNELS=1 GROUP=3 FLUSH=1 SIZES=0,200000,300000,1000001 record_gpu_job 2 --level ops
	has_shape_of grouped
}

@test "early completion is the real plug-in's" {
	STEPS=1 EARLY=1 PATTERN=tree record_gpu_job 2 --level ops
	has_shape_of early
}

@test "the SENDRECV protocol is the real plug-in's" {
	STEPS=1 PROTOCOL=sendrecv FLUSH=1 record_gpu_job 2 --level ops
	has_shape_of sendrecv
}

@test "credits by send are those of v1.16" {
	STEPS=1 PROTOCOL=rdma-old PATTERN=pipeline CHANNELS=1 CHUNKS=4 SIZES=4096,262144 FLUSH=1 COMPUTE_FIRST=1 \
		FAULT=slow SLOW_MS=1000 record_gpu_job 2 --level ops
	has_shape_of v1.16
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

@test "a snapshot of a job with a stopped rank can get a clock offset" {
	HOSTS=1 FAULT=stop-midway HANG_MS=300 record_gpu_job 3 --flight
	same "$(truth '.ranks[1].state')" faulted
	before=$(babeltrace2 --clock-seconds "$TRACE/node1" | sed -nE '1s/^\[([0-9]+)\.([0-9]+).*/\1\2/p')
	offset_clock node1 100000
	same "$(babeltrace2 --clock-seconds "$TRACE/node1" | sed -nE '1s/^\[([0-9]+)\.([0-9]+).*/\1\2/p')" $((before + 100000))
}

# nixl_moves PROTOCOL EVENT FLAGS
nixl_moves() {
	PROTOCOL=$1 SIZES=4096,262145 CHUNKS=4 STEPS=2 record_gpu_job 3 --level ops
	same "$ENDING $(truth '.transfers, .bytes' | xargs)" "finished 16 2129928"
	read_trace trace
	same "$(total "$2" "flags=$3")" 2129928
	same "$(count op_send len=26)" 4
	# Six endpoints have 1,024 each, and each handshake and notification is replaced.
	same "$(count op_recv len=8192)" $((6 * 1024 + 4 + 4))
}

@test "NIXL's agents read or write their data, and send one notification a step" {
	nixl_moves nixl-read op_read 0x0
	nixl_moves nixl-write op_write 0x2
	nixl_moves nixl-plain-write op_write 0x0
}
