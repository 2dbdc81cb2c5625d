#!/usr/bin/env bats
# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# The setup events, and sessions that start late.
# Runs on each libfabric.

load common

# Checks the setup events of the client's two processes, which a trace must have whenever its
# session started.
trace_has_setup() {
	same "$(events setup_process pid | sort -u)" "$(cut -d' ' -f1 "$CALL_LOG" | sort -u)"
	same "$(events setup_process host command libfabric_major libfabric_minor | sort -u)" \
		"$(hostname) client $(libfabric_version | tr . ' ')"
	same "$(events setup_domain provider fabric nic software | sort -u)" "efa efa $(nic_name 0) $(is_software)"
	same "$(events setup_region len memory | sort -u)" "4194304 system"
	same "$(events setup_endpoint type packets | sort -u)" "rdm headers"
	same "$(events setup_queue format | sort -u)" tagged

	# Each process's address vector holds the other's endpoint, which has a NIC and a QP.
	same "$(events setup_address address | sort -u)" "$(events setup_endpoint address | sort -u)"
	same "$(events setup_endpoint address | sort -u | wc -l)" 2
	local gid
	for gid in $(events setup_card gid | sort -u); do
		contains "$(events setup_endpoint address)" "[$gid]"
		contains "$(events setup_handle gid)" "$gid"
	done
	same "$(events setup_qp ep | sort -u)" "$(events setup_endpoint ep | sort -u)"
}

# Starts the client, and waits until both of its processes have paused.
start_and_pause() {
	client run late >output &
	PROGRAM=$!
	eventually paused open
}

paused() {
	[[ $(grep -c "$1" output) == 2 ]]
}

finish() {
	touch "$CALL_LOG.open" "$CALL_LOG.used"
	wait "$PROGRAM"
}

@test "a session that starts before the program gets the setup events once" {
	start_session
	client run messages
	stop_session
	trace_has_setup
	same "$(count setup_process) $(count setup_endpoint) $(count setup_region_closed)" "2 2 2"
	(($(events setup_region duration | sort -n | head -n 1) > 0))
	same "$(count setup_pin len=4194304)" 2
}

@test "a session that starts late gets the setup events, and the completions of earlier operations" {
	start_and_pause
	start_session
	finish
	stop_session
	trace_has_setup
	# Each process's receive of 77 bytes was pending, and its buffers posted, before the start.
	same "$(count op_recv len=77) $(count op_end 'flags=0x8?4' len=77 'op=[1-9].*')" "0 2"
	same "$(count packet_recv type=EAGER_MSGRTM)" 6
}

@test "a second session gets the setup events while the program makes no call" {
	start_session
	start_and_pause
	start_session
	stop_session
	finish
	trace_has_setup
}

@test "a session that enables the events while it runs gets the setup events" {
	start_session lttng_ust_tracef:event
	start_and_pause
	lttng enable-event --userspace --channel wide 'efa:*'
	finish
	stop_session
	trace_has_setup
}

@test "the rank comes from the innermost launcher" {
	local settings expected
	while IFS=: read -r settings expected; do
		start_session efa:setup_process
		# shellcheck disable=SC2086 # Several settings.
		job run env $settings "$BUILD/test/bin/client" counters "$CALL_LOG" </dev/null
		stop_session
		same "$(events setup_process rank ranks rank_source | sort -u)" "$expected"
	done <<-END
		RANK=many:-1 -1 
		SLURM_PROCID=3 SLURM_NTASKS=4:3 4 SLURM_PROCID
		SLURM_PROCID=0 SLURM_STEP_ID=0 PMI_RANK=5 PMI_SIZE=6:5 6 PMI_RANK
		OMPI_COMM_WORLD_RANK=1 RANK=9 WORLD_SIZE=16 TORCHELASTIC_RUN_ID=a:9 16 RANK
	END
}

@test "setup calls that fail are recorded with their error" {
	needs_soft "it injects faults"
	start_session
	EFA_SOFT_FAULTS=max_qp=1,max_mr=12 FI_MR_CACHE_MAX_COUNT=0 run -0 client run limits
	stop_session
	[[ $output =~ endpoint:\ error\ ([1-9][0-9]*) ]]
	same "$(events setup_failed what=fi_enable status | count_equal_lines)" "2 ${BASH_REMATCH[1]}"
	same "$(events setup_failed what=ibv_reg_mr status size | count_equal_lines)" "2 12 4321"
	same "$(count setup_failed what=fi_mr_reg size=4321)" 2
}

@test "the verbs calls of a libfabric that is unloaded and loaded again are intercepted again" {
	start_session
	# No suppression can name what an unloaded library has leaked.
	LSAN_OPTIONS=detect_leaks=0 job run "$BUILD/test/bin/reload"
	stop_session
	same "$(count setup_pin len=12288)" 2
}
