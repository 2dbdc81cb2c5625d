# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# What the tests of the reading commands share.
# shellcheck disable=SC2034 # The bats files use the variables.

load "$SOURCE/test/lib"

SHARED=$SOURCE/../shared/traces
FIXTURE=$SOURCE/test/fixtures/schema-1/trace

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	# Half an hour off, so that a time zone which is ignored shows.
	export TZ=XST-5:30
}

efa_trace() {
	timeout 100 "$BUILD/efa-trace" "$@"
}

needs_shared() {
	[[ -d $SHARED ]] || skip "there is no folder ../shared/traces"
}

# value KEY COMMAND...: one value of the command's JSON.
value() {
	efa_trace "${@:2}" --format json | jq -r ".$1"
}

# sample NAME: makes that trace of samples/ here.
sample() {
	"$SOURCE/test/read/make-sample" "$1" "$1"
}

oracle() {
	babeltrace2 "$@" 2>/dev/null
}
