# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Which directory a trace goes to, with odd names, earlier traces, and concurrent jobs.
# shellcheck disable=SC2016 # Scripts for other shells.

load common

fingerprint() {
	(cd "$1" && find . -type f -exec cksum {} + | sort)
}

next_command() {
	PATH=$BUILD:$PATH eval "$(sed 's/.*; next: //' stderr.txt) --format json"
}

@test "spaces, accents, quotes and a leading dash in DIR, and the next command can be pasted" {
	for directory in "mes tracés/l'été \$(x) 100%s #1" -dash; do
		rm -f "$CALL_LOG"
		record -o "$directory" -- "$CLIENT" messages "$CALL_LOG"
		read_trace "./$directory"
		trace_matches_call_log
		same "$(next_command | jq .processes)" 2

		run -1 record -o "$directory" --flight -- sh -c '"$@"; exit 1' sh "$CLIENT" messages "$CALL_LOG"
		same "$(next_command | jq .processes)" 2
	done
}

@test "an earlier trace stays as it is, and the next goes beside it" {
	record -o trace -- "$CLIENT" rma "$CALL_LOG"
	before=$(fingerprint trace)
	for next in trace.2 trace.3; do
		rm "$CALL_LOG"
		record -o trace/ -- "$CLIENT" messages "$CALL_LOG"
		printed_one_line "in $next (beside an earlier run's); next: efa-trace doctor $next"
		read_trace "$next"
		trace_matches_call_log
	done
	same "$(fingerprint trace)" "$before"
}

@test "a trace made by lttng is kept too, but other files and a kernel trace may share DIR" {
	mkdir -p old/a/b logs
	cp -r "$SOURCE/test/fixtures/schema-1/trace" old/a/b
	before=$(fingerprint old)
	record -o old -- true
	printed_one_line "in old.2"
	same "$(fingerprint old)" "$before"

	echo text >logs/job.log
	cp -r "$SOURCE/test/fixtures/schema-1/trace" logs/kernel-node1
	record -o logs -- true
	printed_one_line "in logs:"
}

# ranks COUNT VARIABLE COMMAND...: acts as a launcher that gives each process its rank in VARIABLE.
ranks() {
	local rank pids=()
	for ((rank = 0; rank < $1; rank++)); do
		"${LIMITED[@]}" env "$2=$rank" "${@:3}" 3>&- &
		pids+=("$!")
	done 2>>stderr.txt
	for rank in "${pids[@]}"; do
		wait "$rank"
	done
}

# Waits until $1 ranks have arrived, since ranks that never overlap need not share a recorder.
BARRIER=(sh -c 'echo >>"$2"; until [ "$(wc -l <"$2")" -ge "$1" ]; do sleep 0.5; done' sh)

@test "srun, and torchrun, whose runs all have the same name: each run gets one directory" {
	for run in "" .2; do
		SLURM_JOB_ID=77 SLURM_STEP_ID=${run#.}0 SLURM_NTASKS=4 \
			ranks 4 SLURM_PROCID "${RECORD[@]}" -o srun -- "${BARRIER[@]}" 4 "a$run"
		TORCHELASTIC_RUN_ID=none MASTER_ADDR=127.0.0.1 MASTER_PORT=29500 WORLD_SIZE=4 \
			ranks 4 RANK "${RECORD[@]}" -o torch -- "${BARRIER[@]}" 4 "b$run"
	done
	same "$(echo srun* torch*) $(wc -l <stderr.txt)" "srun srun.2 torch torch.2 4"
	for directory in srun srun.2 torch torch.2; do
		read_trace "$directory"
		same "$(count record_options) $(events record_status rank | sort | paste -sd,)" "1 0,1,2,3"
	done
}

@test "a rank that starts after the others have ended still joins their directory" {
	for rank in 0 1; do
		SLURM_PROCID=$rank SLURM_NTASKS=2 SLURM_JOB_ID=5 SLURM_STEP_ID=0 record -o trace -- "$CLIENT" messages "$CALL_LOG"
	done
	printed_one_line "from 4 processes" "in trace;"
	read_trace trace
	trace_matches_call_log
}

@test "an abandoned launch takes no ranks from the next run of the same name" {
	export TORCHELASTIC_RUN_ID=none WORLD_SIZE=2
	RANK=0 record -o trace -- true
	before=$(fingerprint trace)
	sleep 3
	ranks 2 RANK "${RECORD[@]}" -o trace -- "${BARRIER[@]}" 2 arrived
	same "$(fingerprint trace)" "$before"
	read_trace trace.2
	same "$(events record_status rank | sort | paste -sd,)" 0,1
}

@test "200 ranks that start at the same instant share one daemon and one session" {
	mkfifo start_fifo
	: >stderr.txt
	export HOME=$PWD/home SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_NTASKS=200
	unset LTTNG_HOME
	mkdir home
	exec 8<>start_fifo
	cc -o other_provider "$BATS_TEST_DIRNAME/other_provider.c" -llttng-ust
	ranks 200 SLURM_PROCID sh -c 'echo >>loaded; read -r _ <start_fifo; exec "$@"' sh \
		"${RECORD[@]}" -o trace --event 'lttng_ust_tracef:*' -- \
		sh -c './other_provider && echo "$LTTNG_HOME" >>homes && read -r _ <start_fifo' &
	touch loaded homes
	eventually has_lines 200 '' loaded
	# Use a new FIFO, so that a rank's second read cannot take the line meant to start another
	# rank.
	mv start_fifo first_fifo
	mkfifo start_fifo
	exec 9<>start_fifo
	printf '\n%.0s' {1..200} >&8
	eventually has_lines 200 '' homes
	same "$(sort -u homes | wc -l) $(marked_pids lttng-sessiond | wc -l)" "1 1"
	printf '\n%.0s' {1..200} >&9
	wait $!
	printed_one_line "in trace;"
	same "$(echo trace*) $(ls trace) $(ls -A home)" "trace $(hostname) "
	read_trace trace
	same "$(events record_status code=0 rank | sort -n)" "$(seq 0 199)"
	same "$(count lttng_ust_tracef:event)" 600
}

@test "with no launcher, commands that overlap are one job" {
	start_client hang
	"${LIMITED[@]}" "${RECORD[@]}" -o trace -- "$CLIENT" messages second 2>second.stderr 3>&-
	release_client
	same "$(<second.stderr)" ""
	printed_one_line "from 4 processes" "in trace;"
}

@test "the removal of the directory while the job runs is reported" {
	record -o trace -- rm -r trace
	printed_one_line "trace was moved or removed while the job ran"
}
