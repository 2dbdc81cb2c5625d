# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Helpers for every bats file. test/run sets SOURCE and BUILD. LIBFABRIC2, if set, is a directory
# that holds the libfabric.so.1 of a 2.x release.

bats_require_minimum_version 1.5.0

# shellcheck source=scripts/lib/port.bash
source "$SOURCE/scripts/lib/port.bash"
# shellcheck source=test/processes.bash
source "$SOURCE/test/processes.bash"

fail() {
	echo "$*" >&2
	return 1
}

# same ACTUAL EXPECTED
same() {
	[[ $1 == "$2" ]] || fail "expected: $2"$'\n'"  actual: $1"
}

# contains TEXT PART
contains() {
	[[ $1 == *"$2"* ]] || fail "expected to find: $2"$'\n'"in: $1"
}

# Makes the rest of the test run on libfabric 2.x.
use_libfabric2() {
	[[ -n ${LIBFABRIC2-} ]] || skip "LIBFABRIC2 names no libfabric 2.x"
	[[ -e $LIBFABRIC2/libfabric.so.1 ]]
	export LD_LIBRARY_PATH=$LIBFABRIC2
}

# Prints the sanitizer runtime that this build needs, if any. A program that was built without the
# sanitizer must have that runtime first in LD_PRELOAD.
sanitizer_runtime() {
	ldd "$BUILD/soft/.libs/libefa_soft.so" | awk '/lib[at]san/ { print $3 }'
}
