# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Runs the commands of docs/lttng.md as printed, in a new home directory, and checks what they print.
# Those of CONTRIBUTING.md follow, on the build that the guide has made.

load ../lib
load ../build/build

# The guide's pause lets the server start. On a busy machine a second may not do.
patient_sleep() {
	if [[ ${FUNCNAME[2]} == pingpong ]]; then
		# shellcheck disable=SC2154 # The guide sets it.
		wait_for_port "$port" "$!"
	else
		command sleep "$@"
	fi
}

setup_file() {
	export HOME=$BATS_FILE_TMPDIR/home OUT=$BATS_FILE_TMPDIR/out
	mkdir "$HOME" "$OUT"
	# Short, because the daemon's sockets live in it.
	LTTNG_HOME=$(mktemp -d /tmp/efa-lttng.XXXXXX)
	export LTTNG_HOME LTTNG_UST_REGISTER_TIMEOUT=30000 EFA_SOFT_FABRIC=$HOME
	share_source
	{
		declare -f eventually has_ended add_events patient_sleep wait_for_port port_in_state
		echo 'sleep() { patient_sleep "$@"; }'
		awk -f "$BATS_TEST_DIRNAME/extract.awk" "$SOURCE/docs/lttng.md"
		# shellcheck disable=SC2016
		echo 'cd "$COPY"; eventually has_ended "$(<~/sessiond.pid)"; rm -f ~/sessiond.pid'
		awk -f "$BATS_TEST_DIRNAME/extract.awk" "$SOURCE/CONTRIBUTING.md"
	} >"$HOME/guide.bash"
	cd "$COPY" || return
	# shellcheck disable=SC2016
	timeout 280 bash -eE -o pipefail -c 'trap '\''echo "failed: $BASH_COMMAND" >&2'\'' ERR
		source ~/guide.bash' 3>&-
}

teardown_file() {
	local pid
	if [[ -s $HOME/sessiond.pid ]]; then
		pid=$(<"$HOME/sessiond.pid")
		kill "$pid" 2>/dev/null || true
		eventually has_ended "$pid"
	fi
	rm -rf "$LTTNG_HOME"
}

setup() {
	cd "$OUT" || return
}

# events_in HEADING: prints the events that were shown there, without time, host and CPU.
events_in() {
	sed -nE 's/^\[[0-9:.]+\] \([^)]*\) [^ ]+ ([^ ]+): \{ cpu_id = [0-9]+ \},/\1/p' "$1"
}

# Takes out of its input what differs from run to run.
steady() {
	sed -E 's/^\[[0-9:.]+\] \([^)]*\) [^ ]+ //; s/0x[0-9A-F]+/HEX/g; s/(cpu_id|vpid) = [0-9]+/\1/g'
}

@test "each line of sample output is one that its commands print" {
	for sample in *.sample; do
		[[ -s $sample ]]
		same "$(steady <"$sample" | grep -vxFf <(steady <"${sample%.sample}"))" ""
	done
}

@test "the README's event is one that the guide's commands print, apart from the vpid context" {
	contains "$(steady <read-the-trace | sed 's/ { vpid },//')" "$(grep '^\[.* efa:' "$SOURCE/README.md" | steady)"
	grep -q '^\[.* efa:' "$SOURCE/README.md"
}

@test "the list has libfabric's tracepoints and efa-trace's own events" {
	contains "$(<list-the-events)" "efa:send_begin_msg_context "
	contains "$(<list-the-events)" "efa:op_send "
}

# fi_pingpong ends with one more message from each side.
@test "the trace has each send of both processes" {
	same "$(events_in read-the-trace | grep send_begin | grep -o 'vpid = [0-9]*' |
		sort | uniq -c | awk '{ print $1 }')" $'11\n11'
}

@test "each post shares its wr_id with a completion" {
	local posts
	posts=$(events_in read-the-trace | awk '/post_send/ { print $5, $10 }' | tr -d , | sort)
	(($(wc -l <<<"$posts") >= 22))
	same "$(events_in read-the-trace | awk '/tx_completion/ { print $5, $10 }' | sort)" "$posts"
}

@test "single events and a filter leave out the rest" {
	same "$(events_in record-less | cut -d' ' -f1 | sort | uniq -c | awk '{ print $1, $2 }')" \
		$'20 efa:op_send\n44 efa:send_begin_msg_context'
	# fi_pingpong adds the room that the provider asks for before each message.
	[[ $(events_in record-less | grep -o ' len = [0-9]*' | sort -u) =~ ^\ len\ =\ 65[5-9][0-9]{2}$ ]]
}

@test "the added event and the added class are recorded" {
	diff - <(events_in fire-the-events) <<-'END'
		efa:step_begin { step = 1 }
		efa:batch { queue = "uploads", size = 42 }
		efa:step_end { step = 1 }
	END
}

@test "text is recorded, down to the chosen log level" {
	diff - <(events_in trace-a-line-of-text) <<-'END'
		lttng_ust_tracef:event { _msg_length = 13, msg = "sent 42 of 50" }
		lttng_ust_tracelog:LTTNG_UST_TRACEPOINT_LOGLEVEL_WARNING { line = 8, file = "app.c", func = "main", _msg_length = 11, msg = "8 left over" }
	END
}

@test "the malloc wrapper's events land beside ours" {
	events_in use-lttng-s-prebuilt-helpers >"$BATS_TEST_TMPDIR/heap"
	same "$(cut -d' ' -f1 "$BATS_TEST_TMPDIR/heap" | sort -u)" $'efa:post_send\nlttng_ust_libc:malloc'
	same "$(awk '/malloc/ && $5 + 0 < 4096' "$BATS_TEST_TMPDIR/heap")" ""
}

@test "the analysis that CONTRIBUTING.md adds agrees with SQL" {
	same "$(tail -n 1 add-an-analysis | tr -d '\r' | cut -d, -f1,2,8,9)" "$("$BUILD/efa-trace" query --format csv \
		"$SOURCE/test/fixtures/schema-1/mpi" 'SELECT count(*), min(lead), max(lead), sum(lead) FROM
		(SELECT send_ns - recv_begin_ns AS lead FROM messages WHERE src_rank == 3) WHERE lead >= 0' | tail -n 1 | tr -d '\r')"
}

@test "each helper library that the guide names exists" {
	run -0 grep -o 'liblttng-ust-[a-z-]*\.so' "$SOURCE/docs/lttng.md"
	for library in "${lines[@]}"; do
		[[ -e $(pkg-config --variable=libdir lttng-ust)/$library ]] || fail "missing: $library"
	done
}
