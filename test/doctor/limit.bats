# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Jobs that go wrong only after their trace has reached its size limit.

load common

# diagnose_past_limit PROCESSES SCENARIO [OPTION OF RECORD]...
diagnose_past_limit() {
	WARMUP_ROUNDS=${WARMUP_ROUNDS:-20000} HANG_MS=2000 PROGRAM=scenario STATUS=any SCENARIO=$2 record_ranks "$1" --max-size 2M "${@:3}"
	contains "$(<stderr.txt)" "stopped at --max-size"
	diagnose trace
}

@test "a wrong tag, long after the limit" {
	diagnose_past_limit 2 wrong_tag
	problems_are unmatched_message:1 unfinished_op:1
	first_finding_says "Rank 1 has waited * for tag 42 from rank 0, which sent tag 41"
	check_findings '.[-1] | .kind, (.summary | test("size limit"))' "incomplete_trace true"
}

@test "a rank that stops polling" {
	IDLE=1 diagnose_past_limit 2 chain
	problems_are unfinished_op:1
	first_finding_says "Rank 1 has waited * for tag 42 from rank 0. Rank 0 has neither posted nor polled for"
}

@test "a deadlock over several nodes" {
	needs_root
	HOSTS=1 WARMUP_ROUNDS=5000 diagnose_past_limit 3 cycle
	first_finding_is deadlock 1
}

@test "with too little room for a flight recorder, the counters show the deadlock" {
	WARMUP_ROUNDS=2000 diagnose_past_limit 3 cycle --max-size 256K
	first_finding_is deadlock 1
}

@test "a healthy job has no problem, whatever was pending when it reached the limit" {
	diagnose_past_limit 2 ping_pong
	problems_are
}

@test "a hang that begins before another process fills the limit" {
	(eventually eval 'babeltrace2 trace 2>/dev/null | grep -q "op_send: .* tag = 0x29,"' &&
		exec "${LIMITED[@]}" env SLURM_JOB_ID=9 SLURM_STEP_ID=0 SLURM_NTASKS=2 SLURM_PROCID=2 "${RECORD[@]}" -o trace --max-size 2M -- \
			"$BUILD/test/bin/load" 3) >/dev/null 2>>stderr.txt 3>&- &
	flood=$!
	HANG_MS=4000 PROGRAM=scenario STATUS=any SCENARIO=wrong_tag record_ranks 2 --max-size 2M
	wait "$flood"
	contains "$(<stderr.txt)" "stopped at --max-size"
	diagnose trace
	first_finding_is unmatched_message 1
	first_finding_says "for tag 42 from rank 0, which sent tag 41"
}
