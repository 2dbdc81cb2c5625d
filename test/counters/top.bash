# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Helpers for the tests of `efa-trace top`.

top() {
	"${LIMITED[@]}" "$EFA_TRACE" top "$@" 3>&-
}

QUICK=(--interval 10ms)

# scripts/check unpacks promtool into build/promtool, unless it is installed.
promtool_accepts() {
	PATH=$PATH:$SOURCE/build/promtool/usr/bin promtool check metrics <"$1"
}

# metric NAME PATTERN: prints the values in the file `metrics` whose labels match.
metric() {
	grep "^efa_trace_$1{.*$2" metrics | awk '{ print $NF }' | paste -sd' '
}

# rows FILTER [OPTION]...: prints the result of jq's FILTER on the rows, on one line.
rows() {
	top trace "${QUICK[@]}" --format json "${@:2}" | jq -r "$1" | paste -sd' '
}
