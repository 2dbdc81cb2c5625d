# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Records large traces under $WORK, and measures the cost of reading them.

# shellcheck source=bench/prepare.bash
source "$(dirname "$0")/prepare.bash"
source scripts/lib/port.bash

# shellcheck disable=SC2034 # For the scripts. This gives just over 10 million events.
ROUND_TRIPS=850000
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT
export EFA_SOFT_FABRIC=$WORK
EFA_TRACE=$BUILD/efa-trace

# record DIRECTORY ROUND-TRIPS
record() {
	local port server pingpong=(timeout 900 "$EFA_TRACE" record --soft --strict --max-size 1T -o "$WORK/$1" --
		fi_pingpong -p efa -e rdm -S 64 -I "$2")
	port=$(free_port)
	"${pingpong[@]}" -B "$port" >/dev/null &
	server=$!
	wait_for_port "$port" "$server"
	"${pingpong[@]}" -P "$port" 127.0.0.1 >/dev/null
	wait "$server"
}

# cost COMMAND...: prints its seconds and its peak MB. Its output goes to OUTPUT, or nowhere.
cost() {
	/usr/bin/time -o "$WORK/cost" -f '%e %M' timeout 900 "$@" >"${OUTPUT:-/dev/null}"
	awk '{ print $1, int($2 / 1000) + 1 }' "$WORK/cost"
}
