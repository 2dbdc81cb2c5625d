# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Transfers and bandwidth, against what the client has counted and the README of the fixtures.

load common

FIXTURES=$SOURCE/test/fixtures/gpu

has_true_transfers() {
	transfers_are "$(truth .transfers)" "$(truth .bytes)"
}

@test "recordings of aws-ofi-nccl have their known transfers, and nothing unfinished" {
	local name transfers bytes
	while read -r name transfers bytes; do
		TRACE=$FIXTURES/$name
		transfers_are "$transfers" "$bytes"
		[[ $(report '.runtimes[]') == aws-ofi-nccl* ]]
		[[ $name == healthy-killed ]] || same "$(report '[.unfinished[]] | add')" 0
	done <<-END
		healthy-eager 3840 15728640
		healthy-killed 96 25165824
		eager 4 8192
		grouped 24 9000006
		early 8 2097152
		sendrecv 16 4194304
		v1.16 4 532480
	END
}

@test "a recording of NIXL has its reads as data" {
	TRACE=$FIXTURES/nixl-read-slow-card
	transfers_are 640 41943040
	same "$(report '.runtimes[], .read_bytes, .write_bytes, ([.unfinished[]] | add)' | xargs)" "NIXL 41943040 0 0"
	same "$(rows_of 'SELECT DISTINCT src_rank, dst_rank FROM transfers ORDER BY 2')" "0 1 0 2"
	efa_trace report "$TRACE" >report.txt
	grep -q '^transfers  *640, with 40 MiB read' report.txt
	grep -q 'for the slowest, efa_soft_1' report.txt
}

@test "stripes merge, for mixed sizes on 1 to 4 rails" {
	for RAILS in 1 2 3 4; do
		RAILS=$RAILS EARLY=$((RAILS % 2)) SIZES=8,5000,131072,300000,1048576 STEPS=3 record_gpu_job 3
		has_true_transfers
	done
}

@test "bandwidth by rank, peer and rail has the bytes that the client moved" {
	local level
	for level in ops counters; do
		PATTERN=tree RAILS=3 SIZES=262144,786432 STEPS=3 record_gpu_job 4 --level "$level"
		same "$(report .transfer_bytes)" "$(truth .bytes)"
		same "$(report '[.bandwidth[].bytes]' --by rank)" "$(truth '[.ranks[].bytes]')"
		same "$(report '[.bandwidth[].bytes]' --by peer)" "$(truth '[.ranks[].peer_bytes[] | select(. > 0)]')"
		same "$(report '[.bandwidth[].bytes]' --by nic)" "$(truth '[.ranks[].rail_bytes[:3]] | transpose | map(add)')"
	done
}

@test "start-up ends with the first transfer, and is no part of a rate" {
	local first last
	COMPUTE_MS=300 STEPS=2 record_gpu_job 2
	read -r first last < <(babeltrace2 --clock-seconds trace | grep 'efa:op_write.* len = 131072' |
		sed -nE '1p; $p' | sed -E 's/^\[([0-9]+)\.([0-9]+).*/\1\2/' | xargs)
	same "$(report ".startup_ns > 300e6, (.steady_ns - $((last - first)) | . > 0 and . < 250e6)" | xargs)" "true true"
	same "$(report '.bandwidth | all(.span_ns < '$((last - first + 250000000))' and
		(.bytes_per_s * .span_ns / 1e9 / .bytes - 1 | fabs < 0.001))' --by rank)" true
}

@test "NIXL's writes are data, with and without immediate data" {
	for PROTOCOL in nixl-write nixl-plain-write; do
		PROTOCOL=$PROTOCOL record_gpu_job 3
		same "$(report '.runtimes[], .write_bytes, .transfer_bytes' | xargs)" "NIXL $(truth '.bytes, .bytes' | xargs)"
	done
}

@test "a trace that is too long for memory needs TMPDIR, and says so" {
	generate_gpu_job --ranks 8 --hosts 1 --rounds 3000
	same "$(report .transfers)" "$(truth .transfers)"
	TMPDIR=$PWD/missing run -1 efa_trace report trace
	[[ $output == *"needs a temporary file in $PWD/missing (set TMPDIR)"* ]]
}
