# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# What the tests of counters share.

load "$SOURCE/test/record/common"

# totals: prints what the latest count_* events of the trace that was read say, a row a line.
totals() {
	over_events counters/totals.awk | sort
}

# total KIND: prints the count and the bytes of all endpoints.
total() {
	totals | awk -v kind="$1" '$1 == "size" && $3 == kind { count += $5; bytes += $6 }
		END { print count + 0, bytes + 0 }'
}

top() {
	"${LIMITED[@]}" "$EFA_TRACE" top "$@" 3>&-
}
