# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# --where, latency, path, query and export, checked against awk on babeltrace2's output.
# shellcheck disable=SC2154 # bats sets stderr.

load common
load ../session

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	read_trace "$FIXTURE"
}

count_matching() {
	value events info "$FIXTURE" --where "$@"
}

@test "--where has LTTng's operators, with their precedence" {
	same "$(count_matching 'len >= 1000 && len < 0x200000' --event 'efa:op_send*')" \
		"$(events 'op_send.*' len | awk '$1 >= 1000 && $1 < 2097152' | wc -l)"
	same "$(count_matching 'flags & 0x40 == 0x40' --event efa:op_recv)" "$(count op_recv 'flags=0x.*[4-7C-F].')"
	same "$(count_matching '(peer | 0) < 0 && ~len < 0 && (flags & 0x40) != 1' --event efa:op_recv)" "$(count op_recv peer=-1)"
	same "$(count_matching '!(peer != -1)' --event efa:op_recv)" "$(count op_recv peer=-1)"
	same "$(count_matching 'tag >> 32 == 0xFEDCBA98 || 0' --event efa:op_send)" "$(count op_send 'tag=0xFEDCBA98........')"
	same "$(count_matching 'tag > 0x8000000000000000' --event efa:op_send)" "$(count op_send 'tag=0x[89A-F]...............')"
	same "$(count_matching 'type == "EAGER_*"' --event efa:packet_recv)" "$(count packet_recv 'type=EAGER_.*')"
	same "$(count_matching 'provider == "e*a" && provider != "e\*a"')" "$(count setup_domain)"
	# shellcheck disable=SC2016
	same "$(count_matching '$ctx.cpu_id == 1')" "$(count '.*' cpu_id=1)"
	(($(count_matching 'len >= 1000') > 0 && $(count_matching 'type == "EAGER_*"') > 0))
}

@test "an event that lacks a field fails a condition on it, and may pass another" {
	same "$(count_matching '!(wr_id == 0)')" "$(grep -P '\twr_id=' "$EVENTS" | grep -cvP '\twr_id=0x0(\t|$)')"
	same "$(count_matching 'schema == 1 || qpn == 99999')" "$(count setup_process)"
}

@test "--where reaches into structures, arrays and variants" {
	sample odd
	same "$(value events info odd --where 'items[0].rows[ 1 ][0] == 3 && shape.x == -3')" 1
	same "$(value events info odd --where 'shape == "\"*" && text == "full" && hostname == "host" && vpid == 7')" 1
	same "$(value events info odd --where 'h < -3.14 && g == 1.5')" 1
}

@test "an invalid expression is a usage error, and a misspelt name gets a suggestion" {
	while IFS='|' read -r expression message; do
		run -2 efa_trace dump "$FIXTURE" --where "$expression"
		contains "$output" "$message"
	done <<-'END'
		len = 5|to compare, write ==
		len + 1 > 5|there is no arithmetic
		(len > 5|an operator or ) should come, at the end
		host == 'a'|double quotes
		len > 5 and op|an operator such as && should come, at 'and op'
	END
	run -1 efa_trace dump "$FIXTURE" --where 'wrid == 1'
	contains "$output" "no event has a field 'wrid': the nearest is 'wr_id'"
	while IFS='|' read -r expression message; do
		run -1 efa_trace info "$FIXTURE" --where "$expression"
		contains "$output" "$message"
	done <<-'END'
		len == "64"|'len' is a number
		provider == 5|'provider' is a text
		type == "EAGR_TAGRTM"|the nearest is "EAGER_TAGRTM"
		$ctx.perf:cpu:stalled-cycles > 0|a context 'perf_cpu_stalled_cycles'
	END
	run -0 efa_trace query "$FIXTURE" "SELECT 1 FROM events WHERE name = 'efa:op_sned'"
	contains "$output" "the nearest is 'efa:op_send'"
	run -1 efa_trace query "$FIXTURE" 'SELECT 1 FROM events WHERE name = "efa:op_send"'
	contains "$output" "a text takes single quotes"
	run -1 efa_trace latency "$FIXTURE" --from op_sned --to efa:op_end --key op
	contains "$output" "the nearest is 'efa:op_send'"
	run -1 efa_trace latency "$FIXTURE" --from efa:op_send --to efa:op_end --key contxt
	contains "$output" "efa:op_send has no field 'contxt': the nearest is 'context'"
	run -1 efa_trace query "$FIXTURE" 'SELECT 1 FROM "efa:op_sent"'
	contains "$output" 'the nearest is "efa:op_send"'
	run -1 efa_trace query "$FIXTURE" 'SELECT "lenn" FROM "efa:op_send"'
	contains "$output" 'the nearest is "len"'
}

# Prints the duration and the `len` of each send that completes, shortest first.
send_times() {
	{ events op_send event ep op at len time32 && events op_end event ep op at; } |
		awk '$1 == "op_send" { at[$2, $3] = $4 - ($4 - $6) % 2 ^ 32; len[$2, $3] = $5 } $1 == "op_end" && ($2, $3) in at { print $4 - at[$2, $3], len[$2, $3] }' |
		sort -n
}

SENDS=(latency "$FIXTURE" --from efa:op_send --to efa:op_end --key 'ep,op')

@test "latency: the exact figures, the percentiles within their error, and the unmatched" {
	send_times >ns.txt
	pairs=$(wc -l <ns.txt)
	((pairs > 10))
	efa_trace "${SENDS[@]}" --format json >result
	same "$(jq -r '"\(.count) \(.sum_ns) \(.min_ns) \(.max_ns) \(.unmatched_from) \(.unmatched_to)"' result)" \
		"$(awk 'NR == 1 { min = $1 } { sum += $1 } END { printf "%d %.0f %.0f %.0f", NR, sum, min, $1 }' ns.txt) $(($(count op_send) - pairs)) $(($(count op_end) - pairs))"
	for percent in 50 90 99; do
		exact=$(sed -n "$(((pairs * percent + 99) / 100))s/ .*//p" ns.txt)
		jq -e "(.p${percent}_ns - $exact | fabs) <= $exact * 0.004" result
	done
	same "$(jq -r '.slowest[].latency_ns' result)" "$(cut -d' ' -f1 ns.txt | tac | head -n 5)"
	same "$(efa_trace "${SENDS[@]}" | awk '/^from / { sum += $4 } END { print sum }')" "$pairs"
}

@test "latency: --by, --over and --where" {
	send_times >ns.txt
	same "$(efa_trace "${SENDS[@]}" --by len --format csv | sed 1d | cut -d, -f1,2)" \
		"$(cut -d' ' -f2 ns.txt | sort -n | uniq -c | awk '{ print $2 "," $1 }')"
	same "$(efa_trace "${SENDS[@]}" --over 100us --format csv | sed 1d | cut -d, -f1)" \
		"$(awk '$1 > 100000 { print $1 }' ns.txt | tac)"
	# Only the send has a context.
	same "$(value count "${SENDS[@]}" --where 'context != 0 && len == 1000')" "$(grep -c ' 1000$' ns.txt)"
}

@test "latency: --where may test fields of either event, but cannot compare the two events" {
	local errors=(latency "$FIXTURE" --from efa:op_recv --to efa:op_error --key 'ep,op')
	same "$(value count "${errors[@]}" --where 'ignore == 0 && status == 125')" "$(count op_error status=125)"
	run -1 efa_trace "${errors[@]}" --where 'ignore == status'
	contains "$output" "neither event has the fields"
}

# Writes a trace of the events a { x } and b { y }, from input lines of NAME TIME VALUE.
write_trace() {
	mkdir -p trace
	cat >trace/metadata <<-'END'
		typealias integer { size = 32; } := u32;
		trace { byte_order = le; };
		stream { event.header := struct { u32 id; u32 timestamp; }; };
		event { name = a; id = 0; fields := struct { u32 x; }; };
		event { name = b; id = 1; fields := struct { u32 y; }; };
	END
	perl -ane 'print pack "VVV", $F[0] eq "b", $F[1], $F[2]' >trace/stream
}

@test "latency: a reused key pairs with the latest, or the oldest, and may have two names" {
	write_trace <<-'END'
		b 1 7
		a 10 7
		a 20 7
		a 25 8
		b 50 7
	END
	figures() { efa_trace latency trace --from a --to b --key x=y "$@" --format json | jq -r '"\(.sum_ns) \(.unmatched_from) \(.unmatched_to)"'; }
	same "$(figures) $(figures --pair oldest)" "30 2 1 40 2 1"
	same "$(value sum_ns latency trace --from a --to a --key x)" 10
}

@test "latency: memory is bounded when nothing ever pairs, and it says so" {
	{ seq -f 'a 1 %.0f' 2200000 && echo b 9 1 && echo b 9 2200000; } | write_trace
	run -0 --separate-stderr efa_trace latency trace --from a --to b --key x=y --format json
	same "$(jq -r '"\(.count) \(.unmatched_from) \(.unmatched_to)"' <<<"$output")" "1 2199999 1"
	contains "$stderr" "1048576 events were counted as unmatched"
}

@test "path lists one message with the times between its steps" {
	read -r ep op < <(events op_send len=1000 ep op)
	efa_trace path "$FIXTURE" --where "ep == $ep && op == $op" --format json >steps
	grep -P "\tep=$ep\t.*\top=$op\t" "$EVENTS" |
		perl -ne '($name, $at) = /^(\w+)\tat=(\d+)/; $at -= ($at - $1) % 2**32 if /\ttime32=(\d+)/; print "$name $at\n"' |
		sort -snk2 >expected
	(($(wc -l <expected) >= 3))
	same "$(jq -r '.[] | "\(.name) \(.step_ns) \(.total_ns)"' steps)" \
		"$(awk 'NR == 1 { first = $2 } { printf "efa:%s %s %.0f\n", $1, NR == 1 ? "null" : sprintf("%.0f", $2 - last), $2 - first; last = $2 }' expected)"
	same "$(efa_trace path "$FIXTURE" --where "ep == $ep && op == $op" | grep -c "ep = $ep")" "$(wc -l <expected)"
}

@test "path --key times each step, and a reused key starts a new message" {
	write_trace <<-'END'
		a 10 7
		a 11 8
		b 14 7
		b 20 7
		b 21 8
		a 100 7
		b 101 7
	END
	same "$(efa_trace path trace --key x=y --format csv | cut -d, -f1-4,10,11)" \
		$'from,to,count,min_ns,max_ns,sum_ns\na,b,3,1,10,15\nb,b,1,6,6,6'
}

sql() {
	efa_trace query "$FIXTURE" --format csv "$1" | sed 1d
}

@test "query: the table of all events, and one for each name" {
	same "$(sql 'SELECT count(*), name FROM events GROUP BY name')" \
		"$(cut -f1 "$EVENTS" | LC_ALL=C sort | uniq -c | awk '{ print $1 ",efa:" $2 }')"
	same "$(sql 'SELECT pid, len, printf("0x%X", tag) FROM "efa:op_send"' 2>&1 | grep -c 'no such column')" 1
	same "$(sql "SELECT cpu, len, printf('0x%X', tag) FROM \"efa:op_send\"")" "$(events op_send cpu_id len tag | tr ' ' ,)"
	same "$(sql 'SELECT type_label FROM "efa:packet_recv"')" "$(events packet_recv type)"
	same "$(sql "SELECT json_extract(fields, '$.len') FROM events WHERE name = 'efa:op_recv'")" "$(events op_recv len)"
	same "$(sql 'SELECT percentile(len, 50), percentile(len, 100) FROM "efa:op_recv"')" \
		"$(events op_recv len | sort -n | awk '{ v[NR] = $1 } END { print v[int((NR + 1) / 2)] "," v[NR] }')"
}

@test "query: conditions pushed down to the reader give what SQLite gives on the exported file" {
	efa_trace export "$FIXTURE" -o 'my trace.db'
	same "$(sqlite3 'my trace.db' 'SELECT count(*) FROM events')" "$(wc -l <"$EVENTS")"
	time=$(sql 'SELECT time_ns FROM events LIMIT 1 OFFSET 700')
	while read -r statement; do
		statement=${statement//TIME/$time}
		expected=$(sqlite3 -csv 'my trace.db' "$statement")
		[[ $expected == [1-9]* ]] || fail "nothing from: $statement"
		same "$statement $(sql "$statement")" "$statement $expected"
	done <<-'END'
		SELECT count(*) FROM events WHERE time_ns > TIME
		SELECT count(*) FROM events WHERE time_ns = TIME
		SELECT count(*) FROM events WHERE time_ns <= TIME + 0.5 AND name LIKE 'EFA:OP%'
		SELECT count(*) FROM events WHERE name IN ('efa:op_end', 'efa:post_send') OR time_ns < TIME
		SELECT count(*) FROM events WHERE name = 'EFA:OP_END' COLLATE NOCASE AND name GLOB '*op_*'
		SELECT count(*) FROM "efa:op_end" WHERE op IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, '12') OR len = 24
		SELECT count(*), sum(e.time_ns - s.time_ns) FROM "efa:op_send" s JOIN "efa:op_end" e USING (ep, op)
		SELECT count(*) FROM "efa:op_send" s JOIN events e ON e.time_ns BETWEEN s.time_ns AND s.time_ns + 9000 AND e.name GLOB '*packet*'
		SELECT count(*) FROM events a JOIN events b ON b.name = a.name AND b.time_ns = a.time_ns
		SELECT count(*) FROM "efa:op_recv" r WHERE NOT EXISTS (SELECT 1 FROM "efa:op_end" e WHERE e.ep = r.ep AND e.op = r.op)
	END
}

@test "query: many tables at once stay within the limit of open files" {
	seq -f 'a 1 %.0f' 30 | write_trace
	for stream in {1..63}; do
		cp trace/stream "trace/s$stream"
	done
	ulimit -n 256
	same "$(efa_trace query trace --format csv "SELECT $(seq -f '(SELECT 0 * x FROM a LIMIT 1 OFFSET %g) +' 20) (SELECT count(*) FROM a)" 2>&1 | tail -n 1)" 1920
}

@test "export leaves the old file if it fails, and a field keeps its name" {
	run -1 efa_trace export "$FIXTURE" -o nowhere/x.db
	contains "$output" "cannot write nowhere/x.db: No such file"
	echo precious >old.db
	too_small() { trap '' XFSZ && ulimit -f 100 && efa_trace export "$FIXTURE" -o old.db; }
	run -1 too_small
	same "$(echo old.db*) $(<old.db)" "old.db precious"
	ln -s old.db link.db
	efa_trace export "$FIXTURE" -o link.db
	same "$(readlink link.db) $(head -c 6 old.db)" "old.db SQLite"
	same "$(sql 'SELECT pid FROM "efa:setup_process"')" "$(events setup_process pid)"
}

@test "long work shows progress on a terminal, and clears it" {
	# The pipe's reader starts late, so that the command takes long enough to show progress.
	SHELL=/bin/sh script -qec "'$BUILD/efa-trace' dump '$FIXTURE' | { sleep 2; cat >/dev/null; }" /dev/null </dev/null >screen
	contains "$(<screen)" "efa-trace: read "
	[[ $(<screen) == *$'\r\e[K' ]]

	# If the result also goes to the terminal, progress is shown until the result is printed.
	slow='WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n'
	SHELL=/bin/sh script -qec "timeout --foreground 2 '$BUILD/efa-trace' query '$FIXTURE' '$slow'" /dev/null </dev/null >screen || true
	contains "$(<screen)" "efa-trace: read "
}
