# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The doctor's output formats, and its output for incomplete traces.
# shellcheck disable=SC2154 # bats sets stderr.

load common

setup_file() {
	BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR prepare_recording
	IDLE=2 diagnose_scenario 2 wrong_tag
	export HUNG=$PWD/trace
}

@test "text, CSV and JSON have the same findings, and say that the device was software" {
	diagnose "$HUNG"
	same "$(jq .software findings.json)" true
	same "$(grep -o '^PROBLEM [a-z_]*: rank .' findings.txt)" \
		"$(jq -r '.findings[] | "PROBLEM \(.kind): rank \(.rank)"' findings.json)"
	contains "$(tail -n 2 findings.txt)" "3 problems in 2 processes"
	contains "$(tail -n 1 findings.txt)" "The device was software"
	fits_a_screen
	efa_trace doctor "$HUNG" --format csv >findings.csv 2>stderr.txt
	contains "$(<stderr.txt)" "The device was software"
	same "$(sqlite3 :memory: '.import --csv findings.csv f' 'SELECT kind, cost_ns, ranks, evidence FROM f')" \
		"$(jq -r '.findings[] | "\(.kind)|\(.cost_ns)|\(.ranks)|\(.evidence)"' findings.json)"
}

@test "--where chooses findings, and names the key or kind that was meant" {
	same "$(efa_trace doctor "$HUNG" --format json --where 'rank == 1 && kind != "unmatched_*"' | jq -r '.findings[].kind')" unfinished_op
	contains "$(efa_trace doctor "$HUNG" --where 'severity == "note"')" "3 problems in 2 processes"
	run -1 --separate-stderr efa_trace doctor "$HUNG" --where 'kind == "dedlock"'
	contains "$stderr" deadlock
	run -1 --separate-stderr efa_trace doctor "$HUNG" --where 'rnak == 1'
	contains "$stderr" rank
}

@test "the suggested commands work for a directory with any name" {
	for directory in "it's a \$(trace);" ./-x; do
		cp -r "$HUNG" "$directory"
		diagnose "$directory"
		first_finding_is unmatched_message 1
	done
	efa_trace doctor --format json -- -x >findings.json
	first_finding_is unmatched_message 1
}

@test "the answer does not depend on the number of threads" {
	needs_root
	HOSTS=1 SLEEP_US=1000 RANK_ENV_2=SLEEP_US=10000 diagnose_scenario 4 ring
	first_finding_is straggler 2
	same "$(efa_trace doctor trace --threads 1)" "$(efa_trace doctor trace --threads 3)"

	rm -r trace/node1
	diagnose trace
	check_findings '.[] | select(.kind == "incomplete_trace") | .severity, .summary' \
		"note The trace lacks 1 of the job's 4 ranks, from rank 1."
}

@test "lost events are the first finding of a healthy job, and make no problem" {
	record --strict --buffer 16K -o trace -- "${PINGPONG[@]}" 30000
	count_trace trace
	((GAPS > 0))
	diagnose trace
	check_findings '.[0] | .kind, .severity' "incomplete_trace note"
	first_finding_says "The tracer lost"
	problems_are
}

@test "a job that never used libfabric gets a note that says so" {
	record -o trace -- true
	diagnose trace
	first_finding_is incomplete_trace "" note
	first_finding_says "no process that used libfabric"
}

@test "counters that contradict themselves give no cost below zero" {
	RANK_ENV_1=EFA_SOFT_FAULTS=loss=80% ROUNDS=40 diagnose_scenario 2 ring --level counters
	# Swap the fields min and sum, so that the minimum exceeds the mean.
	find trace -name metadata -exec sed -i 's/ _min;/ _tmp;/; s/ _sum;/ _min;/; s/ _tmp;/ _sum;/' {} +
	efa_trace doctor trace --where 'kind == "retransmits"' >findings.txt
	same "$(head -n 1 findings.txt | sed 's/ on .*(/ (/')" "Note retransmits: rank 1 (network, measured)"
}

@test "a file that is cut short" {
	local file
	cp -r "$HUNG" trace
	file=$(find trace -type f -name '*_[0-9]*' -size +0 ! -name '*.idx' | head -n 1)
	truncate --size -10 "$file"
	diagnose trace 2>stderr.txt
	contains "$(<stderr.txt)" "$file"
	check_findings '.[] | select(.kind == "incomplete_trace") | .summary' "Parts of the trace are damaged or cut short."
}

@test "healthy traces of upstream events have no problem, and the doctor lists what it could not check" {
	local trace count=0
	for trace in "$SOURCE"/test/fixtures/upstream/*/; do
		diagnose "$trace"
		problems_are
		contains "$(<findings.txt)" "Not looked for: "
		count=$((count + 1))
	done
	((count > 0))
}

@test "the gate of docs/diagnosing.md passes only a sound job, and a trace of no process is not called sound" {
	gate() { PATH=$BUILD:$PATH bash -c "$(grep '^efa-trace doctor trace .*| jq ' "$SOURCE/docs/diagnosing.md")"; }
	run ! gate
	"$BUILD/bench/bin/generate" trace --pattern ring --ranks 4 --hosts 1 --rounds 20 >/dev/null
	run -0 gate
	rm -r trace
	ln -s "$HUNG" trace
	run -1 gate
	rm trace
	record -o trace -- true
	run -1 gate
	same "$(efa_trace doctor trace | tail -n 1)" "There was nothing to examine."
}

@test "docs/diagnosing.md has a section for each kind in the table of rules" {
	local doctor=$SOURCE/src/analysis/doctor name
	sed -nE 's/^RULE\(([a-z_]+),.*/\1/p' "$doctor/rules/table.h" | sort -u >kinds
	contains "$(<kinds)" deadlock
	same "$(<kinds)" "$(sed -nE 's/^FINDING_KIND\(([a-z_]+),.*/\1/p' "$doctor"/rules/*.c | sort)"
	while read -r name; do
		grep -q "^### .*\`$name\`" "$SOURCE/docs/diagnosing.md" || fail "no section for $name"
	done <kinds
}
