# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# MPI's launchers and fi_pingpong listen on every interface, whatever their options say. So they run
# in a network namespace that has only loopback, where one can be made.

# Sets the array LOOPBACK to a command prefix that gives a command a new network namespace. The
# array is empty if no namespace can be made.
find_loopback() {
	# shellcheck disable=SC2016
	LOOPBACK=(sh -ec 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up; exec "$@"' sh)
	if ((EUID == 0)); then
		LOOPBACK=(unshare --net "${LOOPBACK[@]}")
	else
		# The user keeps their own ID, and has capabilities only until loopback is up.
		LOOPBACK=(unshare --net --map-current-user --keep-caps "${LOOPBACK[@]}"
			setpriv --inh-caps=-all --ambient-caps=-all)
	fi
	"${LOOPBACK[@]}" true 2>/dev/null && return
	LOOPBACK=()
	echo "# No network namespace can be made here, so launchers will listen on every interface."
}

# Whether restart_on_loopback has started this script.
is_restarted() {
	[[ ${RESTARTED_ON_LOOPBACK-} == "$$" ]]
}

# restart_on_loopback SCRIPT [ARGUMENT]...: executes the calling script again in a new namespace. In
# that second run, the function returns. Steps that need the network must come before the call.
restart_on_loopback() {
	is_restarted && return
	find_loopback
	RESTARTED_ON_LOOPBACK=$$ exec "${LOOPBACK[@]}" "$@"
}
