# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Records programs whose ailment is known, and holds the doctor's findings against that.
# shellcheck disable=SC2016,SC2034 # jq's variables; the bats files use ours.

load "$SOURCE/test/messages/common"

# patient PROCESSES AILMENT [OPTION OF RECORD]...: see hangs.c and slow.c. Diagnoses `trace`.
patient() {
	PROGRAM=patient STATUS=any AILMENT=$2 serial "$1" "${@:3}"
	if [[ -d trace/snapshot-1 ]]; then diagnose trace/snapshot-1; else diagnose trace; fi
}

# The same, and at the same time under the flight recorder. The checks below then hold for both.
hung_patient() {
	local flight
	mkdir flight
	(cd flight && EFA_SOFT_FABRIC=$PWD HANG_MS=${HANG_MS:-1600} patient "$@" --flight --stall "${STALL:-0.6}") &
	flight=$!
	patient "$@"
	wait "$flight"
	DIAGNOSES+=(flight/findings.json)
}

# diagnose TRACE
diagnose() {
	efa_trace doctor "$1" --format json >findings.json
	efa_trace doctor "$1" >findings.txt
	DIAGNOSES=(findings.json)
}

# found FILTER EXPECTED: jq's FILTER makes that of the list of findings.
found() {
	local file
	for file in "${DIAGNOSES[@]}"; do
		same "$(jq -r "[.findings | $1] | join(\" \")" "$file")" "$2" ||
			fail "$file: $(<"${file%.json}.txt")" || return
	done
}

# first_is KIND RANK [SEVERITY]. Its command, and that of each other finding, shows something.
first_is() {
	local command
	found '.[0] | .kind, .rank, .severity' "$1 $2 ${3:-problem}" || return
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
	first_is "$1" "$2" note
}

# problems_are KIND:RANK...: of the whole trace.
problems_are() {
	local DIAGNOSES=(findings.json)
	found '.[] | select(.severity == "problem") | "\(.kind):\(.rank)"' "$*"
}

# says PATTERN: the first finding's sentences match it, as in a shell.
says() {
	local text
	text=$(jq -r '.findings[0] | "\(.summary) \(.evidence) \(.advice)"' findings.json)
	[[ $text == *$1* ]] || fail "expected to find: $1"$'\n'"in: $text"
}

# costs LEAST MOST: the first finding, in ms.
costs() {
	local DIAGNOSES=(findings.json)
	found ".[0].cost_ns / 1e6 | . >= $1 and . <= $2" true
}

# The machine's load may stretch a time, but no cost is more than the job took.
costs_at_least() {
	costs "$1" "$(jq '.duration_ns / 1e6 + 1' findings.json)"
}

fits_a_screen() {
	(($(wc -l <findings.txt) <= 24 && $(grep -v '^  See: ' findings.txt | wc -L) <= 100)) ||
		fail "$(<findings.txt)"
}

build_mpi_patient() {
	mpicc -O1 -o "$BATS_FILE_TMPDIR/patient" "$SOURCE/test/doctor/patient_mpi.c"
}

# hang RANKS AILMENT: diagnoses a snapshot from when it has hung for STALL seconds.
hang() {
	in_background "${RECORD[@]}" --strict -o trace --flight -- \
		"${MPIRUN[@]}" -n "$1" --mca odls_base_sigkill_timeout 0 "$BATS_FILE_TMPDIR/patient" "$2"
	PATIENCE=90 eventually has_lines "$1" 'under way'
	sleep "${STALL:-0.8}"
	snapshot=$(efa_trace snapshot trace)
	kill -TERM "$PID"
	finish_badly
	diagnose "$snapshot"
}
