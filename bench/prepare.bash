# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# What the benchmarks share. It sets BUILD from the script's argument, or else makes a build, moves
# to the top of the source, and restarts the script with only loopback. A script that needs more
# than the build does first defines install_tools.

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

# Of lines that start with a figure, prints the median line, and then the least and the greatest figure.
median_round() {
	sort -g | awk '{ figures[NR] = $1; rows[NR] = $0 } END { print rows[(NR + 1) / 2], figures[1], figures[NR] }'
}
