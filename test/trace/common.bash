# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# One daemon for each file of this directory, and one software fabric for each test.

load "$SOURCE/test/lib"
load "$SOURCE/test/session"
load "$SOURCE/test/jobs"
load "$SOURCE/test/trace/nic"

setup_file() {
	start_daemon
}

teardown_file() {
	stop_daemon
}

setup() {
	prepare_jobs
}

teardown() {
	lttng destroy --all >/dev/null 2>&1 || true
}
