# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Provides an LTTng session daemon while a script runs. The user's own sessions are left alone.

# Starts a daemon unless one is reachable. Root and the group `tracing` reach the system's daemon if
# it runs, whatever LTTNG_HOME says.
acquire_daemon() {
	# The path must be short, because the daemon's Unix sockets are under it.
	LTTNG_HOME=$(mktemp -d /tmp/efa-lttng.XXXXXX)
	export LTTNG_HOME
	lttng --no-sessiond list >/dev/null 2>&1 ||
		lttng-sessiond --no-kernel --daemonize --pidfile "$LTTNG_HOME/pid"
}

# Stops the daemon only if acquire_daemon started it.
release_daemon() {
	local pid
	if [[ -s $LTTNG_HOME/pid ]]; then
		pid=$(<"$LTTNG_HOME/pid")
		kill "$pid"
		while grep -qs '^State:.[^Z]' "/proc/$pid/status"; do sleep 0.02; done
	fi
	rm -rf "$LTTNG_HOME"
}
