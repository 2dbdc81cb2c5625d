# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The build without --with-lttng: the macros cost nothing, and nothing needs LTTng.
# shellcheck disable=SC2154 # bats sets stderr.

load ../lib
load build

COMPILERS=(gcc clang g++ clang++)
MACROS=$BATS_TEST_DIRNAME/macros.c

setup_file() {
	export OFF=$BATS_FILE_TMPDIR/build
	share_source
	configure_in "$OFF"
	make -s -C "$OFF"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	efa_tp_flags "$OFF" --cflags
}

# Prints an object file's instructions, and the symbols that it needs.
code_of() {
	objdump --disassemble --reloc "$1" | tail -n +4
	nm --undefined-only "$1"
}

@test "the macros raise no warning, even if only they use a variable or a log level" {
	for compiler in "${COMPILERS[@]}"; do
		compile "$compiler" -O2 "${FLAGS[@]}" -c "$MACROS"
	done
	compile gcc -std=c99 -Wpedantic "${FLAGS[@]}" -c "$MACROS"
	compile g++ -std=c++11 -Wpedantic "${FLAGS[@]}" -c "$MACROS"
}

@test "the macros leave no instruction, even at -O0" {
	for compiler in "${COMPILERS[@]}"; do
		compile "$compiler" -O0 "${FLAGS[@]}" -c "$MACROS" -o with.o
		compile "$compiler" -O0 -w -DERASED -c "$MACROS" -o without.o
		contains "$(code_of with.o)" "<main>:"
		diff <(code_of with.o) <(code_of without.o)
	done
}

@test "the macros evaluate no argument" {
	efa_tp_flags "$OFF" --cflags --libs
	for compiler in "${COMPILERS[@]}"; do
		compile "$compiler" "$MACROS" "${FLAGS[@]}" -o macros
		run -0 ./macros
	done
}

@test "a format is still checked against its arguments" {
	run -1 compile gcc "${FLAGS[@]}" -c - <<<'#include "efa_tp.h"
		void f(void) { efa_tracef("%s", 1); }'
	contains "$output" "-Werror=format"
}

@test "no built file needs a library, a symbol or a header of LTTng" {
	for file in efa-trace prov/efa/.libs/libefa_tp{,-fi}.so soft/.libs/libefa_soft.so; do
		readelf --wide --dynamic --syms "$OFF/$file" >>needs
	done
	pkg-config --cflags --libs "$OFF/efa-tp.pc" >>needs
	find "$OFF" \( -name '*.Po' -o -name '*.Plo' \) -exec cat {} + >>needs
	contains "$(<needs)" "libc.so"
	contains "$(<needs)" "efa_tp.h"
	sed -i "s|$BATS_FILE_TMPDIR||g" needs
	run -1 grep -Ei 'lttng|urcu' needs
}

@test "run and env say how to rebuild" {
	for command in "run -- touch ran" "run --soft -- touch ran" env; do
		# shellcheck disable=SC2086
		run -1 --separate-stderr "$OFF/efa-trace" $command
		same "$output" ""
		contains "$stderr" "./configure --with-lttng && make"
	done
	[[ ! -e ran ]]
	contains "$("$OFF/efa-trace" --version)" "without LTTng"
}

@test "record still runs its command, and check says how to rebuild" {
	run -0 --separate-stderr "$OFF/efa-trace" record -- echo ran
	same "$output" ran
	contains "$stderr" "runs untraced: this build has no tracepoints"
	run -1 timeout 60 "$OFF/efa-trace" check --soft
	contains "$output" "./configure --with-lttng && make"
}

@test "soft still works, even where the plug-in is asked for" {
	run -0 timeout 60 "$OFF/efa-trace" soft -- fi_info -p efa
	contains "$output" "provider: efa"
	FI_HOOK=efa_tp FI_PROVIDER_PATH=$OFF/prov/efa/.libs \
		run -0 timeout 60 "$OFF/efa-trace" soft -- fi_info -p efa
	contains "$output" "provider: efa"
}
