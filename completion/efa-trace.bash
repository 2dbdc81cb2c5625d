# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Completion of efa-trace and efa-trace-mpi, for bash-completion. Commands and options come from --help.

# _efa_trace_choices COMMAND OPTION: prints the values, where there are only a few.
_efa_trace_choices() {
	case "$1 $2" in
	'record --level') echo counters ops packets ;;
	'record --max-size') echo none ;;
	'top --format') echo text csv json prometheus ;;
	'top --by') echo rank kind nic ;;
	'top --sort') echo rank bytes latency oldest idle unpolled errors ;;
	'export --format') echo sqlite perfetto ;;
	'report --by') echo rank peer host nic size protocol tag site call ;;
	'messages --sort') echo latency queued wire unmatched transfer bytes send id ;;
	'latency --pair') echo latest oldest ;;
	*' --format') echo text csv json ;;
	esac
}

_efa_trace_offer() {
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

_efa_trace() {
	# shellcheck disable=SC2034 # _init_completion sets the first five.
	local cur prev words cword split program help short long value i
	local -A values=()
	_init_completion -s -n : || return
	program=${words[0]/#\~\//$HOME/}

	if ((cword == 1)) || [[ $cword == 2 && $prev == help ]]; then
		if [[ $cur == -* ]]; then
			_efa_trace_offer '--help --version'
		else
			_efa_trace_offer "$("$program" --help 2>/dev/null | sed -n '/^Example/q; s/^  \([a-z]*\) .*/\1/p')"
		fi
		return
	fi

	help=$("$program" "${words[1]}" --help 2>/dev/null) || return
	while IFS=: read -r short long value; do
		values[$long]=$value values[${short:-$long}]=$value
	done < <(sed -nE 's/^  ((-[a-z]), )?(--[a-z-]+) ([A-Z]*) .*/\2:\3:\4/p' <<<"$help")

	# What follows our options is a command line of its own.
	if [[ ${help%%$'\n'*} == *' CMD '* ]]; then
		for ((i = 2; i <= cword; i++)); do
			if [[ ${words[i - 1]} == -- || (${words[i]} != -* && ! ${values[${words[i - 1]}]-}) ]]; then
				_efa_trace_delegate "$i"
				return
			fi
		done
	fi

	case ${values[${prev:--}]-} in
	DIR) _filedir -d ;;
	FILE) _filedir ;;
	?*) _efa_trace_offer "$(_efa_trace_choices "${words[1]}" "$prev")" ;;
	*)
		if [[ $cur == -* ]]; then
			_efa_trace_offer "$(printf '%s\n' "${!values[@]}" | grep -e ^--)"
		elif [[ ${help%%$'\n'*} =~ TRACE|DIR|' A B ' ]]; then
			_filedir -d
		fi
		;;
	esac
}

# _efa_trace_delegate INDEX: completes from words[INDEX] on as a command. COMP_WORDS, by which
# _command_offset counts, has a word such as --event=efa:* in several pieces.
_efa_trace_delegate() {
	local before offset
	printf -v before %s "${words[@]:0:$1}"
	for ((offset = 0; ${#before} && offset < COMP_CWORD; offset++)); do
		before=${before:${#COMP_WORDS[offset]}}
	done
	_command_offset "$offset"
}

complete -F _efa_trace efa-trace efa-trace-mpi
