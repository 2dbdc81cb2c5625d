# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# However a job or its recorder ends, the trace is readable and no session is left.
# shellcheck disable=SC2016 # Scripts for other shells.

load common

# The daemon's directory, as the job's first process has it.
note_home() {
	DAEMON_HOME=$(tr '\0' '\n' <"/proc/${PIDS[0]}/environ" | sed -n 's/^LTTNG_HOME=//p')
	[[ -d $DAEMON_HOME/.lttng ]]
}

recorder_has_gone() {
	[[ -z $(ours efa-recorder; ours efa-warden; ours lttng-sessiond; ours lttng-consumerd) &&
		! -e $DAEMON_HOME ]]
}

# The `hang` scenario has made its ten round trips.
holds_the_round_trips() {
	eventually recorder_has_gone
	read_trace trace
	same "$(count op_send) $(count setup_endpoint)" "20 2"
}

@test "Ctrl-C" {
	start_client hang
	note_home
	kill -INT -- "-$PID"
	finish_badly
	said_once "from 2 processes"
	holds_the_round_trips
	same "$(count record_clock moment=end)" 1
}

@test "SIGTERM to every process, the recorder's included, as from Slurm" {
	start_client hang
	note_home
	# shellcheck disable=SC2046
	kill -TERM $(ours | sort -rn)
	finish_badly
	said_once "from 2 processes"
	holds_the_round_trips
}

start_ranks() {
	mpicc -O1 -o forever "$BATS_TEST_DIRNAME/forever.c"
	in_background "$@"
	await_client
	note_home
}

holds_both_ranks() {
	eventually recorder_has_gone
	read_trace trace
	same "$(events op_send_inject tag=0x.*7A000 vpid | sort | uniq -c | awk '{ print $1 }' | paste -sd,)" 100,100
}

@test "SIGTERM to mpirun, with the recorder in each rank" {
	start_ranks "${MPIRUN[@]}" -n 2 "${RECORD[@]}" -o trace -- ./forever
	kill -TERM "$PID"
	finish_badly
	# From Open MPI 5, mpirun passes on nothing that a rank prints after the signal.
	if is_open_mpi_4; then said_once "from 2 processes"; fi
	holds_both_ranks
	same "$(count record_clock moment=end)" 1
}

@test "SIGTERM to the recorder around mpirun" {
	start_ranks "${RECORD[@]}" -o trace -- "${MPIRUN[@]}" -n 2 ./forever
	kill -TERM "$PID"
	finish_badly
	said_once "from 2 processes"
	holds_both_ranks
}

@test "kill -9 of a rank" {
	start_ranks "${MPIRUN[@]}" -n 2 "${RECORD[@]}" -o trace -- ./forever
	kill -KILL "${PIDS[1]}"
	finish 137
	holds_both_ranks
	same "$(events record_status rank=1 pid code signal)" "${PIDS[1]} -1 9"
	same "$(events record_exit rank=1 pid orderly)" "${PIDS[1]} 0"
}

@test "processes that outlive the command are told of" {
	record -o trace -- sh -c '"$@" >out & until [ "$(grep -c "under way" out)" = 2 ]; do sleep 0.05; done' \
		sh "$CLIENT" hang "$JOURNAL"
	touch "$JOURNAL.go"
	said_once "2 processes went on after sh, unrecorded"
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
		kill -KILL $(ours fi_pingpong)
		finish_badly
		said_once "from 2 processes"
		count_trace trace
		((COUNTED > 10000))
	done
}

@test "kill -9 of the wrapper: the recording ends, and the job goes on" {
	start_client hang
	note_home
	kill -KILL "$PID"
	holds_the_round_trips
	kill -0 "${PIDS[@]}"
	touch "$JOURNAL.go"
	eventually has_lines 3 ' error ' "$JOURNAL"
}

@test "kill -9 of the wrapper's whole group" {
	start_client hang
	note_home
	kill -KILL -- "-$PID"
	holds_the_round_trips
}

# Each channel has a timer of its own.
is_on_disk() {
	(($(babeltrace2 trace 2>/dev/null | grep -c -e efa:op_send: -e efa:setup_endpoint:) == 22))
}

# killing MESSAGE NAME...: the job ends well all the same.
killing() {
	start_client hang
	note_home
	[[ $2 == efa-recorder && $# == 2 ]] || eventually is_on_disk
	# shellcheck disable=SC2046
	kill -KILL $(for name in "${@:2}"; do ours "$name"; done)
	release_client
	said_once "$1"
	# With both of its processes gone, it is for the next recorder to remove the daemon's sockets.
	(($# == 2)) || record -o next -- true
	holds_the_round_trips
}

@test "kill -9 of the node's recorder" {
	killing "whose recorder was killed" efa-recorder
}

@test "kill -9 of its warden" {
	killing "stopped early" efa-warden
}

@test "kill -9 of both" {
	killing "whose recorder was killed" efa-warden efa-recorder
}

@test "kill -9 of LTTng's daemon" {
	killing "LTTng's daemon or session was ended" lttng-sessiond
}

@test "kill -9 of LTTng's consumer" {
	killing " early" lttng-consumerd
}

@test "a stream is not mended until its last writer has let go" {
	start_client hang
	note_home
	eventually is_on_disk
	# shellcheck disable=SC2046
	kill -KILL $(ours lttng-consumerd)
	{
		echo "the start of a packet"
		touch "$JOURNAL.go"
		eventually has_ended "${PIDS[0]}"
		sleep 1
		echo "and some more"
	} >>"$(find trace -name setup_0)"
	finish 0
	holds_the_round_trips
}

@test "a consumer that dies before it has written leaves no directory, and the job is not blamed" {
	in_background "${RECORD[@]}" -o trace -- sh -c \
		'echo ready; until [ -e go ]; do sleep 0.05; done; "$@"' sh "$CLIENT" messages "$JOURNAL"
	eventually has_lines 1 ready
	mapfile -t consumers < <(ours lttng-consumerd)
	kill -KILL "${consumers[@]}"
	eventually has_ended "${consumers[0]}"
	# It may have been quicker than this test.
	find trace -name metadata -exec truncate -s 0 {} +
	touch go
	finish 0
	said_once " early"
	run ! grep "opened no provider" said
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

@test "streams that another user's processes left without metadata go, and the rest stays" {
	local other
	start_client steady
	other=$(echo trace/*/ust/uid)
	mkdir -p "$other"/6500{0,1}/64-bit
	touch "$other/65000/64-bit/metadata"
	# One packet, of a header alone: 296 bits.
	printf '\x57\x1d\xd1\x75%020d\x28\x01\0\0\0\x80\0\0\0\0\0\x01\x08' 0 >"$other/65001/64-bit/metadata"
	truncate -s 4096 "$other/65001/64-bit/metadata"
	release_client
	same "$(find "$other"/6500? -type f)" ""
	said_once "next: efa-trace doctor"
	count_trace trace
	((COUNTED > 0))
}

@test "a trace that fills its disk stops, and stays readable" {
	on_disk 6M '"$@"' "${RECORD[@]}" -o disk/trace --max-size none -- "${PINGPONG[@]}" 100000
	said_once "the disk is nearly full"
	contains "$(<out)" "=100k"
	count_trace copy
	((COUNTED > 10000))
}

@test "so does one whose disk is filled by another" {
	on_disk 6M '"$@"' "${RECORD[@]}" -o disk/trace -- sh -c \
		'"$@"; sleep 1.5; ! cat /dev/zero >disk/filler 2>/dev/null; "$@"' sh "$CLIENT" messages "$JOURNAL"
	said_once "the disk is nearly full"
	rm copy/filler
	read_trace copy
	(($(count op_send) >= 40))
}

@test "a snapshot that does not fit is told of, and gives the room back" {
	on_disk 2M '! "$@"' "${RECORD[@]}" -o disk/trace --flight --max-size none -- sh -c '"$@"; exit 1' sh "${PINGPONG[@]}" 20000
	said_once "tried to save 1 snapshot" "the disk is full"
	(($(du -sk copy | cut -f1) < 100))
}

@test "on a disk that is full already, the job runs untraced" {
	on_disk 1M '! cat /dev/zero >disk/filler 2>/dev/null; "$@"' "${RECORD[@]}" -o disk/trace -- echo ran
	same "$(<out)" ran
	said_once "runs untraced: the disk of disk/trace has only 0 B free"
}
