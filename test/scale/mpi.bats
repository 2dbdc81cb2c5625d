# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# efa-trace-mpi gives the same results as efa-trace, which other tests check against known answers.

load "$SOURCE/test/doctor/common"
load "$SOURCE/test/system/common"

LAUNCH=(timeout -k 5 60 "${MPIRUN_SHM[@]}")

# under_mpi RANKS ARGUMENT...
under_mpi() {
	"${LAUNCH[@]}" -n "$1" "$BUILD/efa-trace-mpi" "${@:2}" </dev/null
}

# mpi_agrees RANKS ARGUMENT...: checks that both programs print the same JSON, and leaves it in the
# file `together`.
mpi_agrees() {
	efa_trace "${@:2}" --format json >alone 2>/dev/null
	under_mpi "$@" --format json >together 2>warnings || fail "$(<warnings)" || return
	[[ -s alone ]] && diff alone together
}

generate() {
	"$BUILD/bench/bin/generate" "$1" --pattern halo --ranks 60 --hosts 5 --rounds 60 --straggler 17 --skew 3000000 "${@:2}" >known.json
}

has_known_totals() {
	same "$(jq -c '[.ranks, .hosts, .messages, .bytes]' together)" "$(jq -c '[.ranks, .hosts, .messages, .bytes]' known.json)"
}

@test "a training job with a slow rank, and one with a stopped rank" {
	local fault
	for fault in straggler stopped; do
		"$BUILD/bench/bin/generate" "$fault" --pattern nccl --ranks 20 --hosts 5 --rounds 60 "--$fault" 13 >known.json
		mpi_agrees 3 doctor "$fault"
		same "$(jq '.findings[0].rank' together)" 13
		mpi_agrees 2 report "$fault" --by peer --threads 3
		same "$(jq .transfers together)" "$(jq .transfers known.json)"
	done
}

@test "a generated job, on fewer ranks than hosts and on more" {
	generate trace
	mpi_agrees 1 report trace
	mpi_agrees 2 report trace --by peer
	has_known_totals
	mpi_agrees 7 report trace --by tag --begin 200ms --threads 3
	mpi_agrees 3 doctor trace
	same "$(jq -c '.findings[0] | [.kind, .rank]' together)" '["straggler",17]'
	mpi_agrees 4 messages trace --sort wire --where 'dst_rank > 30'
	mpi_agrees 3 messages trace --id "$(jq 'map(select(.src_host != .dst_host))[0].id' together)"
	mpi_agrees 6 info trace
	same "$(jq .events together)" "$(jq .events known.json)"
}

@test "latency pairs events across hosts, in the order of a single reader" {
	generate trace --skew 0
	mpi_agrees 3 latency trace --from efa:op_send --to efa:op_end --key tag --by hostname --pair oldest --limit 50
	(($(jq .count together) > 0))
	mpi_agrees 2 latency trace --from efa:op_recv --to efa:op_end --key hostname,ep,op --over 1ms
	same "$(jq .count together)" "$(jq .messages known.json)"
}

@test "a recorded job with every protocol, whole and with lost events" {
	needs_root
	HOSTS=1 STYLES=0xf ROUNDS=30 record_ranks 3
	mpi_agrees 3 report trace
	same "$(jq .messages together)" "$(cat logs/*.log | grep -c '^send')"
	mpi_agrees 2 messages trace
	mpi_agrees 3 messages trace --id "$(jq 'map(select(.protocol == "longcts"))[0].id' together)"
	truncate -s -3000 "$(find trace/node1 -type f -printf '%s %p\n' | sort -n | tail -n 1 | cut -d ' ' -f 2-)"
	mpi_agrees 3 doctor trace
	contains "$(<warnings)" trace/node1/
}

@test "an error on another rank's host keeps the name of its NIC" {
	needs_root
	HOSTS=1 diagnose_scenario 2 truncation
	# glibc then overwrites what is freed.
	MALLOC_PERTURB_=90 mpi_agrees 2 doctor trace
	same "$(jq -c '.findings[0] | [.kind, .rank, .nic != null]' together)" '["completion_error",1,true]'
}

@test "a hang whose ranks are on three hosts" {
	needs_root
	HOSTS=1 IDLE=1 diagnose_scenario 3 chain
	mpi_agrees 3 doctor trace
	same "$(jq -c '.findings[0] | [.kind, .rank]' together)" '["no_progress",0]'
	rm -r trace/node0
	mpi_agrees 2 report trace
	contains "$(<warnings)" "node0: this host recorded a part of the job, which is missing"
	contains "$(<together)" "1 of the job's 3 ranks: 0"
}

@test "libfabric's own events, and traces of other programs" {
	mpi_agrees 3 report "$SOURCE/test/fixtures/upstream/mpi4"
	mkdir others
	cp -r "$SOURCE/test/fixtures/upstream" others
	"$SOURCE/test/read/make-sample" odd others/odd
	"$SOURCE/test/read/make-sample" two others/two
	lossy_trace others/kernel
	mpi_agrees 3 info others
	same "$(jq .lost_events together)" 728
}

@test "each rank has a disk of its own, with two hosts, a copy of one, or nothing" {
	local disk ranks=() hosts
	generate trace
	hosts=(trace/*)
	mkdir -p a/trace b/trace c/trace d e/trace
	cp -r "${hosts[@]:0:2}" a/trace
	cp -r "${hosts[@]:2:2}" b/trace
	cp -r "${hosts[@]:3:2}" c/trace
	for disk in d a b b c e; do
		ranks+=(: -n 1 --wdir "$PWD/$disk" "$BUILD/efa-trace-mpi" report trace --format json)
	done
	"${LAUNCH[@]}" "${ranks[@]:1}" >together 2>warnings </dev/null
	has_known_totals
	efa_trace report trace --format json | diff - together
	contains "$(<warnings)" "rank 0, on $HOSTNAME, has no part of the trace"
	same "$(grep -o 'rank [0-9]*, on' warnings | sort | paste -sd' ')" "rank 0, on rank 5, on"
}

@test "a time of day is that of rank 0, whatever zone the others are in" {
	local begin
	generate trace --skew 0
	begin=$(TZ=UTC babeltrace2 trace | tee events | sed -nE '30000s/^\[([0-9:.]+)\].*/\1/p')
	set -- "$BUILD/efa-trace-mpi" info trace --begin "$begin" --format json
	"${LAUNCH[@]}" -n 1 env TZ=UTC "$@" : -n 1 env TZ=UTC+5 "$@" >together </dev/null
	same "$(jq .events together)" "$(awk -v begin="[$begin]" '$1 >= begin' events | wc -l)"
}

@test "a damaged node is named, and the others are reported" {
	local hosts
	generate trace
	hosts=(trace/*)
	find "${hosts[1]}" -name metadata -delete
	echo nonsense >"$(find "${hosts[2]}" -name metadata)"
	mpi_agrees 3 report trace
	same "$(jq .ranks together)" 36
	contains "$(<together)" "24 of the job's 60 ranks: 12-35"
	same "$(grep -c "${hosts[1]}" warnings) $(grep -c "${hosts[2]}" warnings)" "1 1"
}

@test "an error that all ranks see is printed once" {
	generate trace --rounds 1
	run -2 under_mpi 3 report trace --by colour
	same "$(grep -c 'by colour' <<<"$output")" 1
	run -1 under_mpi 3 info trace --where 'lenn > 1'
	same "$output" "efa-trace-mpi: no event has a field 'lenn': the nearest is 'len'"
	run -1 under_mpi 2 doctor nowhere
	same "$output" "efa-trace-mpi: cannot read nowhere: No such file or directory"
	run -2 "${LAUNCH[@]}" -n 1 "$BUILD/efa-trace-mpi" info trace : -n 1 "$BUILD/efa-trace-mpi" report trace
	contains "$output" "give every rank the same arguments"
}

@test "the help has examples of this program, and names its page" {
	run -0 under_mpi 1 --help
	contains "${output#*Example:}" " efa-trace-mpi doctor "
	run -0 under_mpi 1 report --help
	contains "${output#*Example:}" "srun --ntasks-per-node 1 efa-trace-mpi report ~/trace --by peer"
	contains "$output" "\`man efa-trace-mpi\`"
}

@test "a rank that fails alone ends the others" {
	generate trace
	cc -shared -fPIC -o fail_reallocarray.so "$SOURCE/test/scale/fail_reallocarray.c"
	run -1 "${LAUNCH[@]}" -n 2 "$BUILD/efa-trace-mpi" report trace : \
		-n 1 env "LD_PRELOAD=$PWD/fail_reallocarray.so" ASAN_OPTIONS=verify_asan_link_order=0 "$BUILD/efa-trace-mpi" report trace
	contains "$output" "rank 2, on $HOSTNAME, has failed"
	contains "$output" "memory"
}
