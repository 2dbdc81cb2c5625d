# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Prepares a benchmark. Sets BUILD from the script's argument, or else makes a build. Then moves to
# the top of the source, and restarts the script in a network namespace with only loopback. A script
# that needs further tools defines install_tools before it sources this file.

BUILD=${1:+$(realpath -e "$1")}
cd "$(dirname "$0")/.." || exit
source scripts/lib/packages.bash
source scripts/lib/build.bash
source scripts/lib/loopback.bash

if ! is_restarted; then
	if [[ -z $BUILD ]]; then
		install_packages "${DEMO_PACKAGES[@]}" "${MPI_PACKAGES[@]}"
		build bench bench-programs --with-lttng
		BUILD=$PWD/build/bench
	else
		make -C "$BUILD" bench-programs >/dev/null
	fi
	install_packages time jq
	! declare -F install_tools >/dev/null || install_tools
fi
restart_on_loopback "bench/${0##*/}" "$BUILD"

# Reads lines that start with a number. Prints the median line, followed by the least and the
# greatest number.
median_round() {
	sort -g | awk '{ figures[NR] = $1; rows[NR] = $0 } END { print rows[(NR + 1) / 2], figures[1], figures[NR] }'
}
