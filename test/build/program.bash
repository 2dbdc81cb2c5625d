# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Builds a user's program of two files, and checks what it records and which libraries it loads.

# Prints the events of the last session with their own fields only.
events_without_context() {
	sed -E 's/\t(at|cpu_id|vpid|vtid)=[0-9]+//g; s/\t/ /g' "$EVENTS"
}

# record_user_program: runs ./app, built from user_*.c, and checks what it records.
record_user_program() {
	start_session 'efa:*,lttng_ust_tracef:*,lttng_ust_tracelog:*'
	timeout 60 ./app
	stop_session
	diff - <(events_without_context | sed -E 's/ (line|file|_msg_length)=[^ ]+//g') <<-'END'
		post_send wr_id=0x1 context=0x2
		post_recv wr_id=0x3 context=0x4
		lttng_ust_tracef:event msg=step 5 of six
		lttng_ust_tracelog:LTTNG_UST_TRACEPOINT_LOGLEVEL_WARNING func=work msg=7 left
		handle_tx_completion wr_id=0x1
	END
}

# build_user_program COMPILER: builds ./app with the flags in the array FLAGS.
build_user_program() {
	compile "$1" "$BATS_TEST_DIRNAME"/user_{main,work}.c "${FLAGS[@]}" -o app
}

# loaded_from NAME COMMAND...: prints the directory of each NAME.so* that the command loads.
loaded_from() {
	LD_DEBUG=files timeout 60 "${@:2}" 2>&1 >/dev/null | directories_of "$1"
}

# directories_of NAME: prints the directory of each NAME.so* in the output of LD_DEBUG=files, which
# is on standard input.
directories_of() {
	sed -n "s|.*calling init: \(.*\)/$1\.so[.0-9]*\$|\1|p" | xargs -rd '\n' realpath | sort -u
}
