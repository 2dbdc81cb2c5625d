# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Starts a private LTTng session daemon, creates sessions on it, and reads their events with
# babeltrace2.

# Call this from setup_file, or from a test that stops the daemon itself.
start_daemon() {
	# The path must be short, because the daemon's Unix sockets are under it.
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

# create_session [ARGUMENTS OF enable-event]: enables all efa: events by default. Sets TRACE.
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

# Destroys the session, and leaves its events in the file $EVENTS. Fails if any event was lost.
stop_session() {
	lttng destroy "${TRACE##*/}" >/dev/null
	read_trace "$TRACE"
}

# read_trace DIRECTORY: writes the file $EVENTS with a line for each event: its name, and then
# FIELD=VALUE pairs, separated by tabs. Fails if any event was lost, unless LOSSY is set.
read_trace() {
	EVENTS=$BATS_TEST_TMPDIR/events
	babeltrace2 --clock-cycles --no-delta "$1" >"$EVENTS.text" 2>"$EVENTS.warnings"
	[[ -n ${LOSSY-} ]] || same "$(<"$EVENTS.warnings")" ""
	sed -E -e 's/\( "([^"]*)" : container = [0-9]+ \)/\1/g' \
		-e 's/^\[0*([0-9]+)\] [^ ]+ (efa:)?([^ ]+): \{ /\3\tat=\1\t/' \
		-e 's/ \}$//; s/ \}, \{ /, /g; s/\[[0-9]+\] = //g; s/(\t|, )([a-z_0-9]+) = /\t\2=/g; s/"//g' \
		"$EVENTS.text" >"$EVENTS"
}

# events NAME [FIELD[=VALUE]]...: prints each bare FIELD of the events that match NAME and every
# FIELD=VALUE. NAME and VALUE are regular expressions for the whole text. The field `event` holds
# the event's name.
events() {
	local IFS=$'\t'
	NAME=$1 WORDS="${*:2}" over_events events.awk
}

# over_events PROGRAM: runs the awk program test/PROGRAM on $EVENTS, with each event's fields in f.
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
