# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Helpers for the tests of counters.

load "$SOURCE/test/record/common"

# totals: prints the latest value of each row of the count_* events in $EVENTS, one on each line.
totals() {
	over_events counters/totals.awk | sort
}

# total KIND: prints the number of operations and their bytes, summed over all endpoints.
total() {
	totals | awk -v kind="$1" '$1 == "size" && $3 == kind { count += $5; bytes += $6 }
		END { print count + 0, bytes + 0 }'
}

# Makes the client's scenario `standing` post a tagged and a directed receive behind its pool.
post_behind_pool() {
	touch "$CALL_LOG.more"
	eventually has_lines 1 'posted more'
}
