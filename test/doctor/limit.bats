# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Jobs that send for longer than the size limit lets a plain `record` keep, and then go wrong.

load common

# late_patient PROCESSES AILMENT [OPTION OF RECORD]...
late_patient() {
	PRELUDE=${PRELUDE:-20000} HANG_MS=2000 PROGRAM=patient STATUS=any AILMENT=$2 serial "$1" --max-size 2M "${@:3}"
	contains "$(<said)" "stopped at --max-size"
	diagnose trace
}

@test "a wrong tag, long after the limit" {
	late_patient 2 wrong_tag
	problems_are unmatched_message:1 unfinished_op:1
	says "Rank 1 has waited * for tag 42 from rank 0, which sent tag 41"
	found '.[-1] | .kind, (.summary | test("size limit"))' "incomplete_trace true"
}

@test "a rank that stops polling" {
	IDLE=1 late_patient 2 chain
	problems_are unfinished_op:1
	says "Rank 1 has waited * for tag 42 from rank 0. Rank 0 has neither posted nor polled for"
}

@test "a circle of waiting over several nodes" {
	needs_root
	HOSTS=1 PRELUDE=5000 late_patient 3 circle
	first_is deadlock 1
}

@test "with too little room for the last moments, the counters show the circle" {
	PRELUDE=2000 late_patient 3 circle --max-size 256K
	first_is deadlock 1
}

@test "a sound job has no problem, whatever was under way at the limit" {
	late_patient 2 ping_pong
	problems_are
}

@test "a hang that begins before another process fills the limit" {
	(eventually eval 'babeltrace2 trace 2>/dev/null | grep -q "op_send: .* tag = 0x29,"' &&
		exec "${LIMITED[@]}" env SLURM_JOB_ID=9 SLURM_STEP_ID=0 SLURM_NTASKS=2 SLURM_PROCID=2 "${RECORD[@]}" -o trace --max-size 2M -- \
			"$BUILD/test/bin/load" 3) >/dev/null 2>>said 3>&- &
	flood=$!
	HANG_MS=4000 PROGRAM=patient STATUS=any AILMENT=wrong_tag serial 2 --max-size 2M
	wait "$flood"
	contains "$(<said)" "stopped at --max-size"
	diagnose trace
	first_is unmatched_message 1
	says "for tag 42 from rank 0, which sent tag 41"
}
