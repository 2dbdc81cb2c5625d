# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Records programs with a known fault, and checks the doctor's findings against that fault.
# shellcheck disable=SC2016,SC2034 # jq's variables; the bats files use ours.

load "$SOURCE/test/messages/common"

# diagnose_scenario PROCESSES SCENARIO [OPTION OF RECORD]...: records a scenario of hangs.c or
# slow.c into `trace`, and diagnoses it.
diagnose_scenario() {
	PROGRAM=scenario STATUS=any SCENARIO=$2 record_ranks "$1" "${@:3}"
	if [[ -d trace/snapshot-1 ]]; then diagnose trace/snapshot-1; else diagnose trace; fi
}

# Like diagnose_scenario, with a second run in parallel under the flight recorder. check_findings
# then checks both diagnoses.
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

# check_findings FILTER EXPECTED: checks that jq's FILTER, on the list of findings, gives EXPECTED.
check_findings() {
	local file
	for file in "${DIAGNOSES[@]}"; do
		same "$(jq -r "[.findings | $1] | join(\" \")" "$file")" "$2" ||
			fail "$file: $(<"${file%.json}.txt")" || return
	done
}

# first_finding_is KIND RANK [SEVERITY]: also runs the command that each finding suggests, and
# checks that it prints something.
first_finding_is() {
	local command
	check_findings '.[0] | .kind, .rank, .severity' "$1 $2 ${3:-problem}" || return
	while read -r command; do
		eval "efa_trace ${command#efa-trace }" >detail 2>/dev/null || fail "failed: $command" || return
		(($(wc -l <detail) > 1)) || [[ $command == *" dump "* && -s detail ]] ||
			fail "shows nothing: $command" || return
	done < <(jq -r '.findings[].command' findings.json)
}

# only_notes KIND RANK: checks that there is no problem, and that there is such a note. A busy
# machine can delay a rank, and so cause true notes of other kinds. This therefore moves the note to
# the front, for later checks of the first finding.
only_notes() {
	jq --arg kind "$1" --argjson rank "$2" \
		'.findings |= sort_by(.severity == "note", .kind != $kind or .rank != $rank)' findings.json >sorted.json
	mv sorted.json findings.json
	first_finding_is "$1" "$2" note
}

# problems_are KIND:RANK...: checks the list of problems in the full trace, ignoring any snapshot.
problems_are() {
	local DIAGNOSES=(findings.json)
	check_findings '.[] | select(.severity == "problem") | "\(.kind):\(.rank)"' "$*"
}

# first_finding_says PATTERN: checks the first finding's text against a shell pattern.
first_finding_says() {
	local text
	text=$(jq -r '.findings[0] | "\(.summary) \(.evidence) \(.advice)"' findings.json)
	[[ $text == *$1* ]] || fail "expected to find: $1"$'\n'"in: $text"
}

# costs LEAST MOST: checks the cost of the first finding, in ms.
costs() {
	local DIAGNOSES=(findings.json)
	check_findings ".[0].cost_ns / 1e6 | . >= $1 and . <= $2" true
}

# costs_at_least MS: the machine's load may stretch a cost, so the only upper bound is the job's
# duration.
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

# diagnose_mpi_hang RANKS SCENARIO: runs a scenario of scenario_mpi.c, takes a snapshot once it has
# hung for STALL seconds, and diagnoses that from its operations alone, unless WITH_CALLS is set.
diagnose_mpi_hang() {
	local options=(--no-mpi-calls)
	[[ -z ${WITH_CALLS-} ]] || options=()
	in_background "${RECORD[@]}" --strict -o trace --flight "${options[@]}" -- \
		"${MPIRUN[@]}" -n "$1" --mca odls_base_sigkill_timeout 0 "$BATS_FILE_TMPDIR/scenario" "$2"
	WAIT_SECONDS=90 eventually has_lines "$1" 'under way'
	sleep "${STALL:-0.8}"
	snapshot=$(efa_trace snapshot trace)
	kill -TERM "$PID"
	finish_with_failure
	diagnose "$snapshot"
}
