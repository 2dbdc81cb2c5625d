# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# How each benchmark starts: sets BUILD from the script's argument, or else makes a build,
# and moves to the top of the source.

BUILD=${1:+$(realpath -e "$1")}
cd "$(dirname "$0")/.." || exit
source scripts/lib/packages.bash
source scripts/lib/build.bash

if [[ -z $BUILD ]]; then
	install_packages "${DEMO_PACKAGES[@]}" "${MPI_PACKAGES[@]}"
	build bench bench-programs --with-lttng
	BUILD=$PWD/build/bench
else
	make -C "$BUILD" bench-programs >/dev/null
fi
