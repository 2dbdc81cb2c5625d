# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# However a job or its recorder ends, the trace is readable and no session is left.
# shellcheck disable=SC2016 # Scripts for other shells.

load common

# Sets DAEMON_HOME to the LTTNG_HOME of the job's first process.
save_daemon_home() {
	DAEMON_HOME=$(tr '\0' '\n' <"/proc/${PIDS[0]}/environ" | sed -n 's/^LTTNG_HOME=//p')
	[[ -d $DAEMON_HOME/.lttng ]]
}

recorder_has_gone() {
	[[ -z $(marked_pids efa-recorder; marked_pids efa-warden; marked_pids lttng-sessiond; marked_pids lttng-consumerd) &&
		! -e $DAEMON_HOME ]]
}

# Checks that the recorder has ended, and that the trace has the ten round trips of the `hang`
# scenario.
holds_the_round_trips() {
	eventually recorder_has_gone
	read_trace trace
	same "$(count op_send) $(count setup_endpoint)" "20 2"
}

@test "Ctrl-C" {
	start_client hang
	save_daemon_home
	kill -INT -- "-$PID"
	finish_with_failure
	printed_one_line "from 2 processes"
	holds_the_round_trips
	same "$(count record_clock moment=end)" 1
}

@test "SIGTERM to every process, the recorder's included, as from Slurm" {
	start_client hang
	save_daemon_home
	# shellcheck disable=SC2046
	kill -TERM $(marked_pids | sort -rn)
	finish_with_failure
	printed_one_line "from 2 processes"
	holds_the_round_trips
}

start_ranks() {
	mpicc -O1 -o mpi_hang "$BATS_TEST_DIRNAME/mpi_hang.c"
	in_background "$@"
	await_client
	save_daemon_home
}

holds_both_ranks() {
	eventually recorder_has_gone
	read_trace trace
	same "$(events op_send_inject tag=0x.*7A000 vpid | sort | uniq -c | awk '{ print $1 }' | paste -sd,)" 100,100
}

@test "SIGTERM to mpirun, with the recorder in each rank" {
	start_ranks "${MPIRUN[@]}" -n 2 "${RECORD[@]}" -o trace -- ./mpi_hang
	kill -TERM "$PID"
	finish_with_failure
	# From Open MPI 5, mpirun passes on nothing that a rank prints after the signal.
	if is_open_mpi_4; then printed_one_line "from 2 processes"; fi
	holds_both_ranks
	same "$(count record_clock moment=end)" 1
}

@test "SIGTERM to the recorder around mpirun" {
	start_ranks "${RECORD[@]}" -o trace -- "${MPIRUN[@]}" -n 2 ./mpi_hang
	kill -TERM "$PID"
	finish_with_failure
	printed_one_line "from 2 processes"
	holds_both_ranks
}

@test "kill -9 of a rank" {
	start_ranks "${MPIRUN[@]}" -n 2 "${RECORD[@]}" -o trace -- ./mpi_hang
	kill -KILL "${PIDS[1]}"
	finish 137
	holds_both_ranks
	same "$(events record_status rank=1 pid code signal)" "${PIDS[1]} -1 9"
	same "$(events record_exit rank=1 pid orderly)" "${PIDS[1]} 0"
}

@test "processes that outlive the command are reported" {
	record -o trace -- sh -c '"$@" >out & until [ "$(grep -c "under way" out)" = 2 ]; do sleep 0.05; done' \
		sh "$CLIENT" hang "$CALL_LOG"
	touch "$CALL_LOG.go"
	printed_one_line "2 processes went on after sh, unrecorded"
}

has_grown() {
	(($(du -sk trace | cut -f1) > 4096))
}

@test "kill -9 of a job at full rate, which may be inside an event" {
	for _ in 1 2 3; do
		rm -rf trace
		in_background "${RECORD[@]}" -o trace -- "${PINGPONG[@]}" 100000000
		eventually has_grown
		# shellcheck disable=SC2046
		kill -KILL $(marked_pids fi_pingpong)
		finish_with_failure
		printed_one_line "from 2 processes"
		count_trace trace
		((COUNTED > 10000))
	done
}

@test "kill -9 of the wrapper: the recording ends, and the job goes on" {
	start_client hang
	save_daemon_home
	kill -KILL "$PID"
	holds_the_round_trips
	kill -0 "${PIDS[@]}"
	touch "$CALL_LOG.go"
	eventually has_lines 3 ' error ' "$CALL_LOG"
}

@test "kill -9 of the wrapper's whole group" {
	start_client hang
	save_daemon_home
	kill -KILL -- "-$PID"
	holds_the_round_trips
}

# Checks both LTTng channels, because each is flushed by its own timer.
is_on_disk() {
	(($(babeltrace2 trace 2>/dev/null | grep -c -e efa:op_send: -e efa:setup_endpoint:) == 22))
}

# survives_kill MESSAGE NAME...: kills the named processes, and checks that the job still ends
# normally, that efa-trace prints MESSAGE, and that the trace is readable.
survives_kill() {
	start_client hang
	save_daemon_home
	[[ $2 == efa-recorder && $# == 2 ]] || eventually is_on_disk
	# shellcheck disable=SC2046
	kill -KILL $(for name in "${@:2}"; do marked_pids "$name"; done)
	release_client
	printed_one_line "$1"
	# If both the recorder and its supervisor are killed, the next recorder removes the daemon's
	# sockets.
	(($# == 2)) || record -o next -- true
	holds_the_round_trips
}

@test "kill -9 of the node's recorder" {
	survives_kill "whose recorder was killed" efa-recorder
}

@test "kill -9 of the recorder's supervisor" {
	survives_kill "stopped early" efa-warden
}

@test "kill -9 of the recorder and its supervisor" {
	survives_kill "whose recorder was killed" efa-warden efa-recorder
}

@test "kill -9 of LTTng's daemon" {
	survives_kill "LTTng's daemon or session was ended" lttng-sessiond
}

@test "kill -9 of LTTng's consumer" {
	survives_kill " early" lttng-consumerd
}

@test "a stream is not repaired until its last writer has closed it" {
	start_client hang
	save_daemon_home
	eventually is_on_disk
	# shellcheck disable=SC2046
	kill -KILL $(marked_pids lttng-consumerd)
	{
		echo "the start of a packet"
		touch "$CALL_LOG.go"
		eventually has_ended "${PIDS[0]}"
		sleep 1
		echo "and some more"
	} >>"$(find trace -name setup_0)"
	finish 0
	holds_the_round_trips
}

@test "a consumer that dies before it has written leaves no directory, and the job is not blamed" {
	in_background "${RECORD[@]}" -o trace -- sh -c \
		'echo ready; until [ -e go ]; do sleep 0.05; done; "$@"' sh "$CLIENT" messages "$CALL_LOG"
	eventually has_lines 1 ready
	mapfile -t consumers < <(marked_pids lttng-consumerd)
	kill -KILL "${consumers[@]}"
	eventually has_ended "${consumers[0]}"
	# The consumer may have written its metadata before it was killed.
	find trace -name metadata -exec truncate -s 0 {} +
	touch go
	finish 0
	printed_one_line " early"
	run ! grep "opened no provider" stderr.txt
	same "$(ls trace)" ""
}

@test "streams whose metadata was never made leave no directory either" {
	in_background "${RECORD[@]}" -o trace -- sh -c 'echo ready; until [ -e go ]; do sleep 0.05; done'
	eventually has_lines 1 ready
	find trace -name metadata -delete
	touch go
	finish 0
	same "$(ls trace)" ""
}

@test "streams that another user's processes left without metadata are removed, and the rest stays" {
	local other
	start_client steady
	other=$(echo trace/*/ust/uid)
	mkdir -p "$other"/6500{0,1}/64-bit
	touch "$other/65000/64-bit/metadata"
	# One metadata packet that has only its header of 296 bits.
	printf '\x57\x1d\xd1\x75%020d\x28\x01\0\0\0\x80\0\0\0\0\0\x01\x08' 0 >"$other/65001/64-bit/metadata"
	truncate -s 4096 "$other/65001/64-bit/metadata"
	release_client
	same "$(find "$other"/6500? -type f)" ""
	printed_one_line "next: efa-trace doctor"
	count_trace trace
	((COUNTED > 0))
}

@test "a trace that fills its disk stops, and stays readable" {
	on_disk 6M '"$@"' "${RECORD[@]}" -o disk/trace --max-size none -- "${PINGPONG[@]}" 100000
	printed_one_line "the disk is nearly full"
	contains "$(<out)" "=100k"
	count_trace copy
	((COUNTED > 10000))
}

@test "a trace whose disk is filled by another program stops, and stays readable" {
	on_disk 6M '"$@"' "${RECORD[@]}" -o disk/trace -- sh -c \
		'"$@"; sleep 1.5; ! cat /dev/zero >disk/filler 2>/dev/null; "$@"' sh "$CLIENT" messages "$CALL_LOG"
	printed_one_line "the disk is nearly full"
	rm copy/filler
	read_trace copy
	(($(count op_send) >= 40))
}

@test "a snapshot that does not fit is reported, and its space is freed" {
	on_disk 2M '! "$@"' "${RECORD[@]}" -o disk/trace --flight --max-size none -- sh -c '"$@"; exit 1' sh "${PINGPONG[@]}" 20000
	printed_one_line "tried to save 1 snapshot" "the disk is full"
	(($(du -sk copy | cut -f1) < 100))
}

@test "on a disk that is full already, the job runs untraced" {
	on_disk 1M '! cat /dev/zero >disk/filler 2>/dev/null; "$@"' "${RECORD[@]}" -o disk/trace -- echo ran
	same "$(<out)" ran
	printed_one_line "runs untraced: the disk of disk/trace has only 0 B free"
}
