# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# An event that is added to efa_tp_def.h needs no other edit.

load ../lib
load ../session
load build
load program

setup_file() {
	start_daemon
}

teardown_file() {
	stop_daemon
}

# record_calls CODE: rebuilds the library alone, then records a program that consists of CODE.
record_calls() {
	make -s prov/efa/libefa_tp.la
	efa_tp_flags . --cflags --libs
	compile gcc - "${FLAGS[@]}" -o app <<<"#include \"efa_tp.h\"
		int main(void) { $1; }"
	start_session
	timeout 60 ./app
	stop_session
}

@test "a new event works in a first build, and further events work after another make" {
	share_source
	add_events "$COPY/prov/efa/src/efa_tp_def.h" <<-'END'
		LTTNG_UST_TRACEPOINT_EVENT(efa, foo, LTTNG_UST_TP_ARGS(int, bar),
			LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(int, bar, bar)))
	END
	configure_in "$BATS_TEST_TMPDIR" --with-lttng
	cd "$BATS_TEST_TMPDIR"
	record_calls 'efa_tracepoint(foo, 42)'
	same "$(events_without_context)" "foo bar=42"

	add_events "$COPY/prov/efa/src/efa_tp_def.h" <<-'END'
		LTTNG_UST_TRACEPOINT_EVENT(efa, empty, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())
		LTTNG_UST_TRACEPOINT_EVENT(efa, nothing, LTTNG_UST_TP_ARGS(void), LTTNG_UST_TP_FIELDS())
		LTTNG_UST_TRACEPOINT_EVENT(efa, widest,
			LTTNG_UST_TP_ARGS(const char *, a, int, b, int, c, int, d, int, e,
				int, f, int, g, int, h, int, i, double, j),
			LTTNG_UST_TP_FIELDS(
				lttng_ust_field_string(a, a)
				lttng_ust_field_integer(int, sum, b + c + d + e + f + g + h + i)
				lttng_ust_field_float(double, j, j)))
	END
	record_calls 'efa_tracepoint(foo, 43); efa_tracepoint(empty); efa_tracepoint(nothing);
		efa_tracepoint(widest, "text", 1, 2, 3, 4, 5, 6, 7, 8, 0.5)'
	same "$(count '.*')" 4
	same "$(events foo bar)" 43
	same "$(count empty) $(count nothing)" "1 1"
	same "$(count widest a=text sum=36 j=0.5)" 1
}
