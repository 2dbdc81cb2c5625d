# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Helpers for the tests of the reading commands.
# shellcheck disable=SC2034 # The bats files use the variables.

load "$SOURCE/test/lib"

UPSTREAM=$SOURCE/test/fixtures/upstream
FIXTURE=$SOURCE/test/fixtures/schema-1/trace

setup() {
	prepare_reading
}

prepare_reading() {
	cd "$BATS_TEST_TMPDIR" || return
	# A zone with a half-hour offset, so that the tests notice if the time zone is ignored.
	export TZ=XST-5:30
}

efa_trace() {
	timeout 100 "$BUILD/efa-trace" "$@"
}

# value KEY COMMAND...: prints one value of the command's JSON.
value() {
	efa_trace "${@:2}" --format json | jq -r ".$1"
}

# sample NAME: makes the trace NAME in the working directory, from the files in samples/.
sample() {
	"$SOURCE/test/read/make-sample" "$1" "$1"
}

oracle() {
	babeltrace2 "$@" 2>/dev/null
}

# range_is_exact TRACE: checks that --begin and --end select events 500 to 1500, with each syntax
# for a time.
range_is_exact() {
	local first begin end range
	oracle --clock-seconds "$1" | sed -E 's/^\[([0-9]+)\.([0-9]+).*/\1\2/' >ns.txt
	first=$(head -n 1 ns.txt) begin=$(sed -n 500p ns.txt) end=$(sed -n 1500p ns.txt)
	oracle "$1" | sed -n 500,1500p >expected
	for range in "@$begin @$end" "$((begin - first))ns $((end - first))ns" \
		"$(head -n 1 expected | cut -c2-19) $(tail -n 1 expected | cut -c2-19)"; do
		efa_trace dump "$1" --begin "${range% *}" --end "${range#* }" | sed 1d | diff <(sed 1d expected) -
	done
}
