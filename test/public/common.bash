# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Tests of other projects' traces, which are not in the source: see CONTRIBUTING.md. test/run hides
# those traces from every test outside this directory.

load "$SOURCE/test/read/common"

PUBLIC=$SOURCE/../shared/traces/public

setup() {
	[[ -d $PUBLIC ]] || skip "other projects' traces are not in ../shared/traces/public"
	prepare_reading
}
