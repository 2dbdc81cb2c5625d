# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Writes pages, and checks them in Chromium. The checks are the functions of the .js files here.

load "$SOURCE/test/system/common"

# page TRACE [OPTION]...: writes page.html.
page() {
	PAGE_TRACE=$1
	efa_trace view "$@" -o page.html 2>view.stderr || fail "$(<view.stderr)"
}

# in_page FILTER: prints the result of jq's FILTER on the page's data.
in_page() {
	grep '^{"version"' page.html | jq -cr "$1"
}

# page_has_events COUNT: checks the number of events in the page's histogram and in its table.
page_has_events() {
	same "$(in_page '[([.events.byName.strips[][1:][]] | add), (.detail.events.rows | length)] | unique')" "[$1]"
}

# page_passes CHECK...
page_passes() {
	[[ -d $SOURCE/node_modules/playwright-core ]] || skip "Playwright is missing: run \`npm ci\`"
	timeout -k 5 200 node "$SOURCE/test/view/drive.js" "$PAGE_TRACE" page.html "$@" 3>&-
}
