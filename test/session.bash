# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# A private LTTng daemon, sessions on it, and their events as babeltrace2 reads them.

# For setup_file, or for a test that ends the daemon itself.
start_daemon() {
	# Short, because the daemon's sockets live in it.
	LTTNG_HOME=$(mktemp -d /tmp/efa-lttng.XXXXXX)
	export LTTNG_HOME LTTNG_UST_REGISTER_TIMEOUT=30000
	lttng-sessiond --no-kernel --daemonize --pidfile "$LTTNG_HOME/pid" 3>&- ||
		fail "cannot start lttng-sessiond. As root without \`unshare --mount\`, stop the system's first."
}

# stop_daemon [SIGNAL]
stop_daemon() {
	local pid
	if [[ -s $LTTNG_HOME/pid ]]; then
		pid=$(<"$LTTNG_HOME/pid")
		kill "-${1:-TERM}" "$pid"
		eventually has_ended "$pid"
	fi
	rm -rf "$LTTNG_HOME"
}

# create_session [ARGUMENTS OF enable-event]: of all efa: events by default.
create_session() {
	TRACE=$(mktemp -d "$BATS_TEST_TMPDIR/trace.XXXXXX")
	(($#)) || set -- 'efa:*'
	{
		lttng create --output "$TRACE" "${TRACE##*/}"
		lttng enable-channel --userspace --subbuf-size 1M --num-subbuf 8 wide
		lttng add-context --userspace --type vpid --type vtid
		lttng enable-event --userspace --channel wide "$@"
	} >/dev/null
}

start_session() {
	create_session "$@"
	lttng start >/dev/null
}

# Ends the session, and leaves its events in the file $EVENTS. Fails if any was lost.
stop_session() {
	lttng destroy "${TRACE##*/}" >/dev/null
	read_trace "$TRACE"
}

# read_trace DIRECTORY: an event a line, as NAME, then tab-separated FIELD=VALUE.
# Fails if any was lost, unless LOSSY is set.
read_trace() {
	EVENTS=$BATS_TEST_TMPDIR/events
	babeltrace2 --clock-cycles --no-delta "$1" >"$EVENTS.text" 2>"$EVENTS.warnings"
	[[ -n ${LOSSY-} ]] || same "$(<"$EVENTS.warnings")" ""
	sed -E -e 's/\( "([^"]*)" : container = [0-9]+ \)/\1/g' \
		-e 's/^\[0*([0-9]+)\] [^ ]+ (efa:)?([^ ]+): \{ /\3\tat=\1\t/' \
		-e 's/ \}$//; s/ \}, \{ /, /g; s/\[[0-9]+\] = //g; s/(\t|, )([a-z_0-9]+) = /\t\2=/g; s/"//g' \
		"$EVENTS.text" >"$EVENTS"
}

# events NAME [FIELD[=VALUE]]...: prints the FIELDs of the events that have the VALUEs.
# NAME and each VALUE are patterns for the whole text. The field `event` is the name.
events() {
	local IFS=$'\t'
	NAME=$1 WORDS="${*:2}" over_events events.awk
}

# over_events PROGRAM: runs an awk program of the test directory, with each event's fields in f.
over_events() {
	awk -f "$SOURCE/test/fields.awk" -f "$SOURCE/test/$1" "$EVENTS"
}

count() {
	events "$@" | wc -l
}

# Counts equal lines, and prints the result on one line.
count_equal_lines() {
	sort | uniq -c | sed -E 's/^ *//' | paste -sd,
}
