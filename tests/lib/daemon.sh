# SPDX-License-Identifier: GPL-2.0-or-later
# For tests of recording, on this machine or from a board's files.

# fact INPUT JQ_FILTER: something from tickprof info --json.
fact() {
	tickprof info --json "$1" 2>/dev/null | jq -r "$2"
}

# stacks INPUT: exports it as folded stacks, and prints the path of the result.
stacks() {
	local result

	result=$(mktemp "$PWD/folded.XXX")
	tickprof export --format folded ${SYSROOT:+--sysroot "$SYSROOT"} "$1" \
		>"$result" 2>"$result.stderr"
	echo "$result"
}

assert_books_balance() {
	assert_equal "$(fact "$1" '.taken > 0 and .taken == .stored + .lost + .rotated_out')" \
		true "taken = stored + lost + rotated out in ${1##*/}"
}

# assert_whole INPUT: it balances, and reads with no word of damage.
assert_whole() {
	assert_books_balance "$1"
	assert_status 0 tickprof info "$1"
	assert_no_match "$STDERR" 'closing|damage|cut'
}

# bytes_in FOLDER
bytes_in() {
	cat "$1"/*.tprof | wc -c
}

# field TEXT NAME: a value from the output of tickctl status.
field() {
	sed -n "s/^$2: *//p" <<<"$1"
}

# has_ended PID: it is gone, or a zombie that nobody has reaped. Every thread
# counts, since the sockets stay open until the last one ends.
has_ended() {
	! grep -qs '^State:.[^Z]' "/proc/$1"/task/*/status
}
