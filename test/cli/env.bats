# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# What efa-trace env prints, as shells read it.
# shellcheck disable=SC2016 # The inner shell expands its own variables.

load ../lib
load cli

# shell SHELL SCRIPT: in the script, $0 is efa-trace and `show` prints the settings.
shell() {
	with_sanitizer_runtime "$1" -ec 'show() { env | grep -E "^(FI|LD)_" | sort; }; '"$2" "$EFA_TRACE"
}

@test "env prints exports and nothing else" {
	run -0 "$EFA_TRACE" env
	same "$output" "export FI_PROVIDER_PATH='$(default_directory):$PLUGIN_DIRECTORY'
export FI_HOOK='efa_tp'"
}

@test "env gives the settings of run" {
	export FI_HOOK=perf
	for options in "" --soft "--soft --force-verbs"; do
		run -0 shell sh "eval \"\$(\"\$0\" env $options)\"; show"
		contains "$output" "FI_HOOK=efa_tp;perf"
		same "$output" "$(shell sh "env() { \"\$0\" run $options -- env; }; show")"
	done
}

@test "after eval, a program finds the software device and the plug-in" {
	FI_LOG_LEVEL=info run -0 shell sh 'eval "$("$0" env --soft)"; fi_info -p efa'
	contains "$output" $'\nprovider: efa'
	contains "$output" "registering provider: ofi_hook_efa_tp"
}

@test "a second eval, or run after eval, changes nothing" {
	for path in "" @ /a +/a/libx-fi.so; do
		FI_PROVIDER_PATH=$path FI_HOOK=perf shell bash '
			eval "$("$0" env --soft)"; show >once
			eval "$("$0" env --soft)"; show >twice
			"$0" run --soft -- env | grep -E "^(FI|LD)_" | sort >under-run'
		contains "$(<once)" "$SOFT_DEVICE"
		diff once twice
		diff once under-run
	done
}

@test "values come through eval whatever characters they hold" {
	odd=$'/it\'s "a" $HOME `echo x` \\ ! *\n/line'
	for name in sh bash; do
		FI_PROVIDER_PATH=$odd run -0 shell "$name" \
			'eval "$("$0" env)"; printenv FI_PROVIDER_PATH'
		same "$output" "$odd:$PLUGIN_DIRECTORY"
	done
}
