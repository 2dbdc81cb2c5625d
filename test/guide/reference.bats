# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Checks that the generated reference is current and agrees with LTTng, and that the manual's links
# work.
# shellcheck disable=SC2016 # Markdown's backquotes.

load ../lib
load ../session

EVENTS=$SOURCE/docs/reference/events.md
HEADER=$SOURCE/prov/efa/src/efa_tp_def.h

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# rows FIRST-HEADING: prints the name of the section and the first two cells of each row, for the
# tables of the events' page that have this first heading.
rows() {
	awk -F' *[|] *' -v heading="$1" '
		{ gsub(/`/, "") }
		/^### / { section = substr($0, 5) }
		{ line = /^[|]/ ? line + 1 : 0 }
		line == 1 { wanted = $2 == heading }
		line > 2 && wanted { print section "\t" $2 "\t" $3 }' "$EVENTS"
}

# generator_refuses SED-SCRIPT MESSAGE: edits a copy of the header.
generator_refuses() {
	sed "$1" "$HEADER" >edited.h
	run -1 awk -f "$SOURCE/scripts/lib/events-to-markdown.awk" edited.h
	contains "$output" "$2"
}

@test "the generated files are current" {
	local file remedy="run scripts/generate-reference BUILD, and commit the result"
	"$SOURCE/scripts/generate-reference" "$BUILD" .
	for file in docs/reference/* man/generated; do
		diff -ru "$SOURCE/$file" "$file" || fail "$file is stale: $remedy"
	done
}

@test "the page lists every event with exactly the fields that LTTng records" {
	start_daemon
	run -0 env LD_PRELOAD="$(sanitizer_runtime) $BUILD/prov/efa/.libs/libefa_tp.so" \
		lttng list --userspace --fields
	stop_daemon
	diff <(rows field | cut -f 1,2 | sort) \
		<(awk '/ \(loglevel: / { event = $1 }
			event ~ /^efa:/ && $1 == "field:" { print substr(event, 5) "\t" $2 }' <<<"$output" | sort -u)
	(($(rows field | wc -l) > 100))
}

@test "the page gives every flag its bit, and has every label" {
	diff <(rows bit | cut -f 2,3) <(sed -nE 's/^\tEFA_TP_([A-Z_]+) = (0x[0-9a-f]+),$/\2\t\1/p' "$HEADER")
	diff <(rows value | cut -f 3) \
		<(sed -nE 's/^\t(EFA_TP_LABEL|lttng_ust_field_enum_value)\("?([A-Za-z_]+).*/\2/p' "$HEADER")
}

@test "the generator refuses a field without a description, and a description without a field" {
	generator_refuses '/@field overflow:/d' "the field overflow has no description"
	generator_refuses 's/@field overflow:.*/&\n * @field gone: Removed./' "the event has no field gone"
	generator_refuses 's/^EFA_TP_BACKDATED(op_read,/\n&/' "must stand directly above"
}

@test "each link between the pages leads to a file and a heading" {
	local page target heading checked=0
	for page in "$SOURCE"/*.md "$SOURCE"/docs/*.md "$SOURCE"/docs/*/*.md; do
		while IFS='#' read -r target heading; do
			target=${page%/*}/${target:-${page##*/}}
			[[ -e $target ]] || fail "$page links to $target"
			[[ -z $heading ]] || sed -nE "s/^#+ //; T; s/[^A-Za-z0-9_ -]//g; s/ /-/g; p" "$target" |
				grep -qixF -- "$heading" || fail "$page links to $target#$heading"
			checked=$((checked + 1))
		done < <(grep -oE '\]\([^):]*\)' "$page" | tr -d '])(' | sort -u)
	done
	((checked > 100))
}

@test "each path of the source that the architecture page names exists" {
	local path
	run -0 grep -oP '`\K(src|prov|soft|scripts)/[a-z_./]+' "$SOURCE/docs/dev/architecture.md"
	for path in "${lines[@]}"; do
		[[ -e $SOURCE/$path ]] || fail "missing: $path"
	done
}
