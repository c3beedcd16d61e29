# SPDX-License-Identifier: GPL-2.0-or-later
# For board tests that reach a running board with tickprof --via.

free_port() {
	local port

	while port=$((20000 + RANDOM % 10000)); grep -q ":$(printf %04X $port) " /proc/net/tcp; do :; done
	echo $port
}

# assert_words_arrive PREFIX: a command's words, outputs, status and samples all
# pass. Each control character means something to a terminal.
assert_words_arrive() {
	local words=('a  b;c' $'\r\003\004\021\023\025\026\032\034\177\377' $'\n~~\n~.')

	# shellcheck disable=SC2016 # for the board's shell
	assert_status 7 tickprof record --via "$1" --source driver -- sh -c \
		'pair 100; printf "<%s>" "$@"; echo oops >&2; exit 7' sh "${words[@]}"
	assert_equal "$STDOUT" "$(printf '<%s>' "${words[@]}")"
	assert_match "$STDERR" '^oops$'
	assert_at_least "$(tickprof info --json profile.tprof | jq .stored)" 1
	assert_no_match "$(tickprof info profile.tprof 2>&1)" 'cut off|damaged'
}

# Once its script has been told to end. A case cannot wait for setup's child.
assert_board_ended_well() {
	wait_for test -d "$OUT/sysroot"
	wait_for test -s "$OUT.console"
	assert_match "$(<"$OUT.console")" '^board: exit 0'
	"$ROOT/scripts/dev/check-console" "$OUT.console"
}
