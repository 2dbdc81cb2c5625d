# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Who can read a trace or reach a running job, and the effect of a low limit on open files.
# shellcheck disable=SC2016 # Scripts for other shells.

load common

efa_trace() {
	"${LIMITED[@]}" "$EFA_TRACE" "$@" 3>&-
}

modes() {
	find trace ! -type s -printf '%y%m\n' | sort -u | paste -sd,
}

@test "the files follow the umask, while the job runs and after it" {
	for case in 022:d755,f644 077:d700,f600 002:d775,f664; do
		rm -rf trace
		umask "${case%:*}"
		start_client --level counters --flight hang
		efa_trace snapshot trace
		same "$(modes)" "${case#*:}"
		release_client
		same "$(modes)" "${case#*:}"
	done
	rm -rf trace
	umask 027
	record -o trace --max-size 2M -- "$BUILD/test/bin/load" 3 >/dev/null
	same "$(modes)" d750,f640
}

# in_container COMMAND: checks top and snapshot on a job in its own network namespace. COMMAND runs
# in that namespace before the job.
in_container() {
	needs_root
	in_background unshare --net --uts sh -c "$1"' && exec "$@"' sh \
		"${RECORD[@]}" -o trace --level counters --flight -- "$CLIENT" hang "$CALL_LOG"
	await_client
	contains "$(efa_trace top trace --interval 100ms)" "2 processes here"
	same "$(efa_trace top trace --format prometheus | awk '/^efa_trace_operations_total.*"send"/ { print $NF }' | paste -sd,)" 10,10
	same "$(efa_trace snapshot trace)" trace/snapshot-1
	release_client
	same "$(find trace -type s)" ""
	run -1 efa_trace top trace
}

@test "snapshot and top reach a job in another network namespace" {
	in_container true
}

@test "snapshot and top reach a job that also has its own host name" {
	in_container "hostname container"
}

@test "75 processes in turn are all recorded with 256 descriptors" {
	wrap_commands_in sh -c 'ulimit -n 256 && exec "$@"' sh
	record -o trace --level counters -- sh -c 'for _ in $(seq 75); do "$0" 1 >/dev/null || exit; done' "$BUILD/test/bin/load"
	printed_one_line "from 75 processes"
	read_trace trace
	same "$(events setup_domain vpid | sort -u | wc -l) $(count record_exit)" "75 75"
}

@test "with more processes at once than the descriptors allow, each is recorded or counted as untraced" {
	wrap_commands_in sh -c 'ulimit -n 128 && exec "$@"' sh
	export FI_EFA_RX_SIZE=16 FI_EFA_TX_SIZE=16
	record -o trace --level ops -- sh -c 'for i in $(seq 40); do
			"$@" >"out.$i" & until grep -qs "1: under way" "out.$i"; do sleep 0.02; done
		done; touch "$3.go"; wait' sh "$CLIENT" hang "$CALL_LOG"
	read_trace trace
	traced=$(events setup_domain vpid | sort -u | wc -l) untraced=$(events record_untraced pid | sort -u | wc -l)
	((untraced > 0 && traced > 0 && traced + untraced == 80))
	printed_one_line "from $traced processes" "$untraced processes could not be recorded" ulimit
	[[ $(<stderr.txt) != *early* ]]
	contains "$(efa_trace info trace)" "$untraced processes that could not be recorded"
}
