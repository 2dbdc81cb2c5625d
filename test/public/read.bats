# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The reader on other projects' traces, against babeltrace2 and their index.

load common

@test "each public trace gives the totals of its index" {
	local checked=0
	while IFS=$'\t' read -r name events lost packets _; do
		for threads in 1 3; do
			efa_trace info "$PUBLIC/$name" --format json --threads "$threads" >info.json 2>stderr.txt
			same "$name $(jq -r '"\(.events) \(.lost_events) \([.by_name[]] | add)"' info.json) $(<stderr.txt)" \
				"$name $events $lost $events "
			[[ $packets == - ]] || same "$name $(jq .lost_ctf_packets info.json)" "$name $packets"
		done
		same "$name $(efa_trace dump "$PUBLIC/$name" 2>/dev/null | wc -l)" "$name $events"
		checked=$((checked + 1))
	done < <(tail -n +2 "$PUBLIC/INDEX.tsv")
	same "$checked" "$(find "$PUBLIC" -mindepth 1 -maxdepth 1 -type d | wc -l)"
}

@test "dump equals babeltrace2 on each trace that it can read, and on their CTF 2 versions" {
	local checked=0
	for trace in "$PUBLIC"/*/; do
		[[ $trace != */tc-hello-lost/ ]] || continue
		oracle "${trace/\/bt2-//bt1-}" >expected
		# For an empty string, babeltrace2 2.0 can print the field's value in an earlier event.
		if [[ $trace == */tc-bug446190/ ]]; then
			same "$(grep -c /usr/local/lib/v7l/neon/vfp/libc.so.6 expected)" 2
			same "$(cat "$trace"/chan* | grep -ao /usr/local/lib/v7l/neon/vfp/libc.so.6 | wc -l)" 1
			sed -i -E '19790b empty; 20014b empty; 30715b empty; b; :empty s/filename = "[^"]*"/filename = ""/' expected
		fi
		efa_trace dump "$trace" 2>/dev/null | diff expected - >differences || fail "$trace: $(head differences)"
		checked=$((checked + 1))
	done
	((checked >= 31))
}

@test "where time goes back, dump goes on from where babeltrace2 stops" {
	oracle "$PUBLIC/tc-hello-lost" >expected || true
	efa_trace dump "$PUBLIC/tc-hello-lost" >all 2>stderr.txt
	[[ -s expected ]]
	diff expected <(head -n "$(wc -l <expected)" all)
	contains "$(<stderr.txt)" "lost 967700 events"
}

@test "--begin and --end give just the events between, in a trace of rotated files" {
	range_is_exact "$PUBLIC/bt1-lttng-tracefile-rotation"
}
