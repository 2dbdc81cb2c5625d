# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Part of `kills`. Ranks are killed at full rate, probably inside an event, while they share a CPU
# and its ring buffer with rank 0. The trace must keep the other ranks' messages, and show any loss.
# shellcheck disable=SC2153,SC2154 # `kills` and common.bash set those variables.

# Each wave kills VICTIMS ranks at once. MOMENT_SECONDS later, a new rank makes LATER_ROUNDS rounds.
WAVES=2 VICTIMS=4 MOMENT_SECONDS=1 LATER_ROUNDS=2

# start_pinned_rank ARGUMENT...: starts the next rank, with those arguments for `load`. Writes its
# pid to load.RANK.
start_pinned_rank() {
	local options
	read -ra options <<<"${MODE_OPTIONS[$mode]}"
	rank=$((rank + 1))
	# The buffer is large enough that a consumer which waits for a CPU loses nothing.
	# shellcheck disable=SC2016
	start_rank "$rank" 200 "${confined[@]}" "$EFA_TRACE" record --soft -o trace "${options[@]}" \
		--buffer 64M --max-size 1T -- sh -c 'echo $$ >"$0"; exec "$@"' "load.$rank" taskset -c "$cpu" "$LOAD" "$@"
}

# Kills one wave of ranks. Adds to the file `excused` the first and the last round of rank 0 that
# may be incomplete: from before the victims start until MOMENT_SECONDS after their death.
kill_wave() {
	local victims=() pids=() one from
	from=$(rounds_of 0)
	while ((${#victims[@]} < VICTIMS)); do
		start_pinned_rank 1 hold
		victims+=("$rank")
	done
	for one in "${victims[@]}"; do
		eventually has_rounds "$one" 1 || return
		pids+=("$(<"load.$one")")
	done
	sleep_delay
	kill "-$signal" "${pids[@]}" || return
	for one in "${pids[@]}"; do
		eventually has_ended "$one" || return
	done
	sleep "$MOMENT_SECONDS"
	echo "$from $(rounds_of 0)" >>excused
	killed+=("${victims[@]}")

	start_pinned_rank "$LATER_ROUNDS"
	eventually has_rounds "$rank" "$LATER_ROUNDS" && eventually has_rounds 0 $(($(rounds_of 0) + 3))
}

# Prints "RANK ROUND MISSING" for each finished round that lacks sends, receives or completions.
incomplete_rounds() {
	local one
	for ((one = 0; one < RANKS; one++)); do
		awk -F , -v rank="$one" -v pid="$(<"load.$one")" -v rounds="$(grep -cxF "$RESULT" "out.$one")" \
			-v expected=$((4 * ROUND)) '
			$1 == pid { found[$2] = $3 }
			END { for (i = 0; i < rounds; i++) if (found[i] != expected) print rank, i, expected - found[i] }' found
	done
}

check_survivors() {
	local one round missing discarded lost
	# A message has four events: the start and the end of its send and of its receive.
	timeout 200 "$EFA_TRACE" query --format csv trace '
		SELECT pid, tag >> 32, count(*) + count(end_ns) FROM ops GROUP BY 1, 2' >found 2>error ||
		add_failure "query: $(<error)"
	incomplete_rounds >incomplete
	while read -r one round missing; do
		[[ " ${killed[*]} " != *" $one "* ]] || continue
		((one == 0)) && awk -v round="$round" '$1 <= round && round <= $2 { is = 1 } END { exit !is }' excused && continue
		echo "rank $one lacks $missing events of round $round"
	done <incomplete >unexcused
	[[ ! -s unexcused ]] || add_failure "$(wc -l <unexcused) rounds of the survivors are incomplete: $(sed -n 1p unexcused)"

	missing=$(awk '{ sum += $3 } END { print sum + 0 }' incomplete)
	discarded=$(awk '/ Discarded / { sum += $1 } END { print sum + 0 }' counts)
	lost=$("$EFA_TRACE" info trace --format json 2>/dev/null | jq '.lost_events + .lost_ctf_packets') || true
	[[ ! -s incomplete ]] || ((discarded && ${lost:-0})) ||
		add_failure "$missing events of operations are missing; babeltrace2 reports $discarded losses, and info ${lost:-0}"
	full_rate_runs=$((full_rate_runs + 1)) runs_with_loss=$((runs_with_loss + (discarded > 0)))
}

# Replaces the job, the kill and the checks of an ordinary run.
kill_at_full_rate() {
	local RANKS=$((1 + WAVES * (VICTIMS + 1))) rank=-1 killed=() cpu wave one status
	cpu=$(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status)
	touch hold excused
	start_pinned_rank 1 hold
	eventually has_rounds 0 3 || add_failure "the job did not start"
	for ((wave = 0; wave < WAVES; wave++)); do
		kill_wave || add_failure "the job failed or hung in wave $wave: $(cat stderr.*)"
	done
	rm hold
	check_no_process_left >left 2>&1 || add_failure "left running: $(<left)"
	wait
	((${#failures[@]} == 0)) || return 0

	for ((one = 0; one < RANKS; one++)); do
		status=0
		if [[ " ${killed[*]} " == *" $one "* ]]; then status=$((128 + $(kill -l "$signal"))); else check_rank "$one"; fi
		[[ $(<"status.$one") == "$status" ]] || add_failure "rank $one ended with status $(<"status.$one")"
	done
	! grep -v '^efa-trace: ' stderr.* >noise || add_failure "the job's stderr has: $(<noise)"
	check_opens trace
	check_survivors
}
