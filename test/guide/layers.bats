# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# `scripts/lint layers` finds each way in which a directory can come to depend on a later one.

load ../lib

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p src/{low,middle,high,beside}
	touch src/{low,middle,high,beside}/own.{h,js}
	# shellcheck disable=SC2016
	printf '%s\n' '## Directories' '| `src/low` | | |' '| `src/middle` | | `src/low` |' \
		'| `src/beside` | | |' '| `src/high` | | `src/middle` |' >table
}

lint() {
	awk -f "$SOURCE/scripts/lib/layers.awk" table src/*/*
}

# refuses FILE LINE MESSAGE
refuses() {
	echo "$2" >"$1"
	run -1 lint
	contains "$output" "$1:1: $3"
	rm "$1"
}

@test "a directory may include itself, what its row names, and what those may" {
	printf '#include %s\n' '"own.h"' '"middle/own.h"' '"low/own.h"' '"config.h"' '<stdio.h>' >src/high/a.c
	echo "import { a } from '../low/own.js';" >src/high/a.js
	run -0 lint
}

@test "any other is refused, however it is written" {
	local line
	for line in '#include "high/own.h"' '#include <high/own.h>' '# include "../high/own.h"'; do
		refuses src/low/a.c "$line" "src/low may not include src/high/own.h"
	done
	refuses src/high/a.c '#include "beside/own.h"' "src/high may not include src/beside/own.h"
	refuses src/low/a.js "} from '../high/own.js';" "src/low may not include src/high/own.js"
	refuses src/low/a.js "/** @type {import('../high/own.js').A} */" "src/low may not include src/high/own.js"
	refuses src/low/a.c '#include "../../test/unit.h"' "../../test/unit.h is not one of the product's sources"
}

@test "so are a directory without a row, and a table with a cycle" {
	mkdir src/new
	refuses src/new/a.c 'int a;' "table has no row for src/new"
	# shellcheck disable=SC2016
	sed -i 's/^| `src\/low` | | |/| `src\/low` | | `src\/high` |/' table
	run -1 lint
	contains "$output" "src/low names src/high, which is not above it"
}

@test "a cycle between files of one directory is refused, in C and in JavaScript" {
	touch src/low/{a,b,c}.h
	echo '#include "low/b.h"' >src/low/a.c
	echo '#include "low/c.h"' >src/low/b.c
	run -0 lint
	echo '#include "low/a.h"' >src/low/c.c
	run -1 lint
	contains "$output" "a cycle of includes: src/low/a -> src/low/b -> src/low/c -> src/low/a"
	rm src/low/c.c
	echo "import { b } from './b.js';" >src/high/a.js
	echo "import { a } from './a.js';" >src/high/b.js
	run -1 lint
	contains "$output" "src/high/a.js -> src/high/b.js -> src/high/a.js"
}

@test "a header that declares another file's function is refused, since it would hide a cycle" {
	printf 'const char *\nname_of(int id);\n' >src/low/a.h
	printf 'const char *name_of(int id)\n{\n}\n' >src/low/a.c
	printf 'static const char *\nname_of(int id)\n{\n}\n' >src/low/c.c
	run -0 lint
	mv src/low/a.c src/low/b.c
	run -1 lint
	contains "$output" "src/low/a.h:2: name_of() belongs in the header of src/low/b.c"
}
