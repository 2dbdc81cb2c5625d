# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Adds up the results of a long run. Each step that runs no tests counts as one test.

passed=0 failed=0 skipped=0

step() {
	echo "## $* (at $SECONDS s)"
	if "$@"; then
		passed=$((passed + 1))
	else
		echo "not ok - $*"
		failed=$((failed + 1))
		return 1
	fi
}

# tests COMMAND...: runs a command whose last line has its totals, and adds those to ours.
tests() {
	local log
	log=$(mktemp)
	echo "## $* (at $SECONDS s)"
	"$@" 2>&1 | tee "$log"
	if [[ $(tail -n 1 "$log") =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed(,\ ([0-9]+)\ skipped)?$ ]]; then
		passed=$((passed + BASH_REMATCH[1])) failed=$((failed + BASH_REMATCH[2]))
		skipped=$((skipped + ${BASH_REMATCH[4]:-0}))
	else
		echo "not ok - $*"
		failed=$((failed + 1))
	fi
	rm "$log"
}

totals() {
	local skips=
	((skipped == 0)) || skips=", $skipped skipped"
	echo "$passed passed, $failed failed$skips"
	((failed == 0))
}
