# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Records programs whose ailment is known, and holds the doctor's findings against that.
# shellcheck disable=SC2016,SC2034 # jq's variables; the bats files use ours.

load "$SOURCE/test/messages/common"

# diagnose_scenario PROCESSES SCENARIO [OPTION OF RECORD]...: see hangs.c and slow.c. Diagnoses `trace`.
diagnose_scenario() {
	PROGRAM=scenario STATUS=any SCENARIO=$2 record_ranks "$1" "${@:3}"
	if [[ -d trace/snapshot-1 ]]; then diagnose trace/snapshot-1; else diagnose trace; fi
}

# The same, and at the same time under the flight recorder. The checks below then hold for both.
diagnose_hang() {
	local flight
	mkdir flight
	(cd flight && EFA_SOFT_FABRIC=$PWD HANG_MS=${HANG_MS:-1600} diagnose_scenario "$@" --flight --stall "${STALL:-0.6}") &
	flight=$!
	diagnose_scenario "$@"
	wait "$flight"
	DIAGNOSES+=(flight/findings.json)
}

# diagnose TRACE
diagnose() {
	efa_trace doctor "$1" --format json >findings.json
	efa_trace doctor "$1" >findings.txt
	DIAGNOSES=(findings.json)
}

# check_findings FILTER EXPECTED: jq's FILTER makes that of the list of findings.
check_findings() {
	local file
	for file in "${DIAGNOSES[@]}"; do
		same "$(jq -r "[.findings | $1] | join(\" \")" "$file")" "$2" ||
			fail "$file: $(<"${file%.json}.txt")" || return
	done
}

# first_finding_is KIND RANK [SEVERITY]. Its command, and that of each other finding, shows something.
first_finding_is() {
	local command
	check_findings '.[0] | .kind, .rank, .severity' "$1 $2 ${3:-problem}" || return
	while read -r command; do
		eval "efa_trace ${command#efa-trace }" >detail 2>/dev/null || fail "failed: $command" || return
		(($(wc -l <detail) > 1)) || [[ $command == *" dump "* && -s detail ]] ||
			fail "shows nothing: $command" || return
	done < <(jq -r '.findings[].command' findings.json)
}

# only_notes KIND RANK: there is no problem, and that note, which later checks see as the first.
# A busy machine delays a rank, and so adds true notes of other kinds.
only_notes() {
	jq --arg kind "$1" --argjson rank "$2" \
		'.findings |= sort_by(.severity == "note", .kind != $kind or .rank != $rank)' findings.json >sorted.json
	mv sorted.json findings.json
	first_finding_is "$1" "$2" note
}

# problems_are KIND:RANK...: of the whole trace.
problems_are() {
	local DIAGNOSES=(findings.json)
	check_findings '.[] | select(.severity == "problem") | "\(.kind):\(.rank)"' "$*"
}

# first_finding_says PATTERN: the first finding's sentences match it, as in a shell.
first_finding_says() {
	local text
	text=$(jq -r '.findings[0] | "\(.summary) \(.evidence) \(.advice)"' findings.json)
	[[ $text == *$1* ]] || fail "expected to find: $1"$'\n'"in: $text"
}

# costs LEAST MOST: the first finding, in ms.
costs() {
	local DIAGNOSES=(findings.json)
	check_findings ".[0].cost_ns / 1e6 | . >= $1 and . <= $2" true
}

# The machine's load may stretch a time, but no cost is more than the job took.
costs_at_least() {
	costs "$1" "$(jq '.duration_ns / 1e6 + 1' findings.json)"
}

fits_a_screen() {
	(($(wc -l <findings.txt) <= 24 && $(grep -v '^  See: ' findings.txt | wc -L) <= 100)) ||
		fail "$(<findings.txt)"
}

build_mpi_scenario() {
	mpicc -O1 -o "$BATS_FILE_TMPDIR/scenario" "$SOURCE/test/doctor/scenario_mpi.c"
}

# diagnose_mpi_hang RANKS SCENARIO: diagnoses a snapshot from when it has hung for STALL seconds.
diagnose_mpi_hang() {
	in_background "${RECORD[@]}" --strict -o trace --flight -- \
		"${MPIRUN[@]}" -n "$1" --mca odls_base_sigkill_timeout 0 "$BATS_FILE_TMPDIR/scenario" "$2"
	WAIT_SECONDS=90 eventually has_lines "$1" 'under way'
	sleep "${STALL:-0.8}"
	snapshot=$(efa_trace snapshot trace)
	kill -TERM "$PID"
	finish_with_failure
	diagnose "$snapshot"
}
