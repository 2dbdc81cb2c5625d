# SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
# Runs the commands of docs/tutorial.md as printed, and checks that they lead to the cause.

load ../lib

setup_file() {
	export HOME=$BATS_FILE_TMPDIR OUT=$BATS_FILE_TMPDIR PATH=$BUILD:$PATH LTTNG_HOME=$BATS_FILE_TMPDIR
	export EFA_SOFT_FABRIC=$HOME FI_EFA_RX_SIZE=512 FI_EFA_TX_SIZE=512
	export OMPI_MCA_oob_tcp_if_include=lo OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
	awk -f "$BATS_TEST_DIRNAME/extract.awk" "$SOURCE/docs/tutorial.md" | sed 's/^exec .*/& 2>\&1/' >"$HOME/tutorial.bash"
	cd "$SOURCE" || return
	timeout -k 5 200 bash -e "$HOME/tutorial.bash" 3>&- || fail "$(tail "$OUT"/*-*)"
}

setup() {
	cd "$OUT" || return
}

# Takes out of its input what differs from run to run.
steady() {
	sed -E 's/[0-9.]+ (s|ms|us|ns|KiB)\b/N/g; s/ on [^ ,]+,/ on HOST,/; s/ +/ /g'
}

@test "each sample begins with a line that its commands print" {
	local samples=(*.sample) sample
	same "${#samples[@]}" 5
	for sample in "${samples[@]}"; do
		contains "$(steady <"${sample%.sample}")" "$(head -n 1 "$sample" | steady)"
	done
}

@test "the doctor's first finding is the rank that has five tiles, as the README shows" {
	same "$(head -n 1 ask-the-doctor | steady)" "$(grep ^PROBLEM "$SOURCE/README.md" | steady)"
	contains "$(head -n 1 ask-the-doctor)" "PROBLEM straggler: rank 3 "
}

@test "the report has 100 messages each way between neighbours, and the page is written" {
	same "$(awk '/^rank . +rank/ { print $2 $4 ":" $5 }' look-at-the-evidence | paste -sd ' ')" \
		"01:100 03:100 10:100 12:100 21:100 23:100 30:100 32:100"
	contains "$(<look-at-the-evidence)" "the receiver was not polling"
	[[ -s heat/slow.html ]]
}

@test "the stacks show rank 3 at its tiles, and the fix ends the finding" {
	same "$(awk '$1 == 3 { print $3, $2 }' find-the-function | sort -n | sed -n '$s/.* //p')" update_tile
	grep -Eq '^ +[012] +trade_edges ' find-the-function
	contains "$(<check-the-fix)" " in 4 processes over "
	run -1 grep 'PROBLEM straggler' check-the-fix
}
