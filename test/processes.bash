# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Finds the processes that a test started, and waits for them. Both bats and the soak use this file.

# eventually COMMAND...: retries COMMAND until it succeeds, for at most WAIT_SECONDS (default 30).
eventually() {
	local deadline=$((SECONDS + ${WAIT_SECONDS:-30}))
	until "$@"; do
		if ((SECONDS >= deadline)); then
			echo "gave up waiting for: $*" >&2
			return 1
		fi
		sleep 0.02
	done
}

# has_ended PID: a zombie counts as ended.
has_ended() {
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# shellcheck disable=SC2120
# marked_pids [NAME]: prints the pids of the processes whose environment has the VARIABLE=VALUE in
# MARK. With NAME, prints only those of that name.
marked_pids() {
	local file name
	for file in $(grep -lszxF -- "$MARK" /proc/[0-9]*/environ | tr -d '\0'); do
		file=${file%/environ}
		read -r name 2>/dev/null <"$file/comm" || continue
		[[ $name != "${1:-$name}" ]] || echo "${file#/proc/}"
	done
}

# shellcheck disable=SC2119
nothing_runs() {
	[[ -z $(marked_pids) ]]
}

# Waits for all marked processes to end. If some remain, lists them, kills them, and fails.
# shellcheck disable=SC2119
check_no_process_left() {
	local left
	eventually nothing_runs && return
	left=$(marked_pids)
	ps -o pid,stat,args -p "${left//$'\n'/,}"
	# shellcheck disable=SC2086
	kill -KILL $left
	return 1
}
