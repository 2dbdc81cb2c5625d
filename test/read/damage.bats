# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Input that is truncated, damaged, too large, or not a trace at all.
# shellcheck disable=SC2154 # bats sets stderr.

load common
load ../system/common

refused() {
	run -1 --separate-stderr efa_trace info "$1"
	same "$output" ""
	contains "$stderr" "$2"
}

@test "a stream that is cut anywhere gives every whole event before the cut" {
	sample odd
	oracle odd >whole
	cp odd/stream original
	# The three events end at these bytes.
	for ((size = 1; size < 60; size++)); do
		head -c "$size" original >odd/stream
		run -0 --separate-stderr efa_trace dump odd
		same "$output" "$(head -n $(((size >= 26) + (size >= 44))) whole)"
		((size == 26 || size == 44)) || contains "$stderr" "odd/stream: at byte "
	done
}

@test "a truncated stream of LTTng's gives every event before the cut, and the other streams stay whole" {
	cp -r "$FIXTURE" trace
	oracle trace | cut -d' ' -f1,3- >whole
	local before=-1 now
	for size in 3 40 84 1000 1001 30000 60000; do
		head -c "$size" "$FIXTURE/channel0_1" >trace/channel0_1
		efa_trace dump trace 2>stderr.txt | cut -d' ' -f1,3- >printed
		same "$(wc -l <stderr.txt)" 1
		contains "$(<stderr.txt)" "trace/channel0_1: at byte $size: the file is cut short"
		diff <(grep 'cpu_id = 0' whole) <(grep 'cpu_id = 0' printed)
		now=$(grep -c 'cpu_id = 1' printed || true)
		diff <(grep 'cpu_id = 1' whole | head -n "$now") <(grep 'cpu_id = 1' printed)
		((now >= before))
		before=$now
	done
	# Every event of the fixture is smaller than 300 bytes.
	((before > 60000 / 300))
}

@test "a damaged file, a stray one and a broken trace do not hide the others" {
	mkdir all
	cp -r "$FIXTURE" all/good
	cp -r "$FIXTURE" all/bad
	echo 'trace { oops };' >all/bad/metadata
	printf XXXX | dd of=all/good/channel0_0 conv=notrunc status=none
	seq 100 >all/good/notes.txt
	run -0 --separate-stderr efa_trace info all --format json
	same "$(jq -r '"\(.events) \(.warnings)"' <<<"$output")" "$(oracle "$FIXTURE" | grep -c 'cpu_id = 1') 3"
	contains "$stderr" "all/good/channel0_0: at byte 0: no CTF packet starts here"
	contains "$stderr" "all/bad/metadata: line 1: found '}' where = should come"
}

@test "metadata that is cut in its last declaration is still used" {
	cp -r "$FIXTURE" trace
	babeltrace2 --output-format ctf-metadata "$FIXTURE" >trace/metadata
	echo 'event { name = "unfinis' >>trace/metadata
	run -0 --separate-stderr efa_trace dump trace
	same "$output" "$(oracle "$FIXTURE")"
	contains "$stderr" "trace/metadata: it is cut short"
}

@test "metadata from Windows, with a byte order mark and CRLF" {
	sample odd
	oracle odd >expected
	sed -i -e '1s/^/\xef\xbb\xbf/' -e 's/$/\r/' odd/metadata
	efa_trace dump odd | diff expected -
}

@test "input that is not a trace gets a message that names the cause" {
	mkdir empty packed
	refused nowhere "cannot read nowhere: No such file"
	refused empty "there is no trace in empty"
	cp -r "$FIXTURE" trace
	tar -czf packed/trace.tgz trace
	tar -cf trace.tar trace
	for archive in packed packed/trace.tgz trace.tar; do
		refused "$archive" "it is an archive: unpack it"
	done
	refused trace/channel0_0 "give its directory, trace"
	: >trace/metadata
	refused trace "trace/metadata: it is empty"
	rm trace/metadata
	refused trace "its directory lacks the file \`metadata\`"
}

# with_fields TEXT [DECLARATIONS]: writes the metadata of a trace whose one event has these fields.
with_fields() {
	mkdir -p trace
	echo "typealias integer { size = 32; } := u32; trace { byte_order = le; }; ${2-}
		event { name = e; fields := struct { $1 }; };" >trace/metadata
}

@test "input beyond each limit is refused, with a message that names the limit" {
	with_fields "$(printf 'struct { %.0s' {1..70}) u32 x; $(printf '} s; %.0s' {1..70})"
	refused trace "types nest over 64 deep"
	with_fields "t30 x;" "typedef u32 t0; $(for i in {1..30}; do echo "typedef struct { t$((i - 1)) a, b; } t$i;"; done)"
	refused trace "over 1000000 fields"
	truncate -s 65M trace/metadata
	refused trace "over 64 MiB"

	with_fields "u32 n; struct { } x[n][n];"
	for case in '\xff\xff\xff\xff|2^28 elements' '\x00\x10\x00\x00|65,536 elements that take no room'; do
		printf '%b' "${case%|*}" >trace/stream
		run -0 efa_trace dump trace
		contains "$output" "${case#*|}"
	done
}

@test "each command reports lost events" {
	trace=lossy
	lossy_trace "$trace"
	contains "$(efa_trace info "$trace")" "lost       728 events"
	for command in "info --format csv" dump "latency --from sched_wakeup --to sched_wakeup --key cpu_id" \
		"path --key cpu_id" "export -o out.db" "query SELECT(count(*))FROM(events)"; do
		read -ra words <<<"$command"
		efa_trace "${words[0]}" "$trace" "${words[@]:1}" >/dev/null 2>stderr.txt
		contains "$command: $(<stderr.txt)" "the tracer lost 728 events"
	done
	same "$(sqlite3 out.db 'SELECT lost_events FROM losses')" 728
}

@test "a closed pipe ends the command quietly, and a full disk does not" {
	env --ignore-signal=PIPE "$BUILD/efa-trace" dump "$FIXTURE" 2>stderr.txt | head -n 1 >first
	same "$(<stderr.txt) $(wc -l <first)" " 1"
	to_full_disk() { efa_trace "$@" >/dev/full; }
	for command in dump info; do
		run -1 to_full_disk "$command" "$FIXTURE"
		contains "$output" "cannot write the output"
	done
}

@test "with no directory, the newest trace here is read, and named" {
	run -1 efa_trace info
	contains "$output" "there is no trace here"
	sample odd
	mkdir -p newer/deep newest-but-no-trace
	cp -r "$FIXTURE" newer/deep
	touch -d '1 hour ago' odd
	run -0 --separate-stderr efa_trace dump
	same "$stderr" "efa-trace: reading the newest trace here: newer"
	same "$output" "$(oracle "$FIXTURE")"
}
