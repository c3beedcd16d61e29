# SPDX-License-Identifier: GPL-2.0-or-later
# Assertions. Each ends the case when it fails. WHAT names a figure: it is
# printed with the value, pass or fail. Regexes are POSIX extended ones.

fail() {
	local depth=0

	while [[ ${BASH_SOURCE[depth + 1]:-} == */tests/lib/* ]]; do
		depth=$((depth + 1))
	done
	echo "${TEST_FILE##*/}:${BASH_LINENO[depth]}: $*" >&2
	exit 1
}

# run COMMAND...: never fails; sets STATUS, STDOUT and STDERR.
run() {
	local capture=$SCRATCH/run.$BASHPID

	STATUS=0
	"$@" >"$capture.out" 2>"$capture.err" || STATUS=$?
	STDOUT=$(tr -d '\0' <"$capture.out")
	STDERR=$(<"$capture.err")
}

# assert_equal GOT WANT [WHAT]
assert_equal() {
	[[ $1 == "$2" ]] && return
	if [[ $1$2 == *$'\n'* ]]; then
		diff -u --label wanted --label got <(echo "$2") <(echo "$1") >&2 ||
			fail "${3:-the text} differs"
	fi
	fail "${3:+$3: }got '$1', wanted '$2'"
}

# assert_match TEXT REGEX: some line of TEXT matches.
assert_match() {
	grep -aEq -- "$2" <<<"$1" || fail "no line matches /$2/ in:"$'\n'"${1:0:4000}"
}

assert_no_match() {
	local found

	found=$(grep -aE -m 5 -- "$2" <<<"$1") || return 0
	fail "/$2/ matches:"$'\n'"$found"
}

# assert_number GOT CONDITION WANTED WHAT: CONDITION is awk's, about "got".
assert_number() {
	[[ $1 =~ ^-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?$ ]] ||
		fail "${4:+$4: }'$1' is not a number"
	awk -v got="$1" "BEGIN { exit !($2) }" || fail "${4:+$4: }got $1, wanted $3"
	[[ -z $4 ]] || note "$4: $1"
}

# assert_within GOT WANT POINTS [WHAT]; POINTS may also be relative, as in 1%.
assert_within() {
	local margin=$3

	[[ $3 != *% ]] || margin="($2) * ${3%\%} / 100"
	assert_number "$1" "got >= $2 - $margin && got <= $2 + $margin" \
		"$2 within $3" "${4:-}"
}

# assert_at_least GOT LIMIT [WHAT]
assert_at_least() {
	assert_number "$1" "got >= $2" "at least $2" "${3:-}"
}

assert_at_most() {
	assert_number "$1" "got <= $2" "at most $2" "${3:-}"
}

# assert_status STATUS COMMAND...: also sets STDOUT and STDERR.
assert_status() {
	run "${@:2}"
	((STATUS == $1)) || fail "${*:2}: status $STATUS, wanted $1"$'\n'"$STDERR"
}

# assert_refused REGEX: the last run failed cleanly, with one line that matches.
assert_refused() {
	((STATUS > 0 && STATUS < 128)) ||
		fail "status $STATUS, wanted a refusal"$'\n'"$STDERR"
	[[ $STDERR != *$'\n'* ]] || fail "more than one line:"$'\n'"$STDERR"
	assert_match "$STDERR" "$1"
}

# assert_fails REGEX COMMAND...
assert_fails() {
	run "${@:2}"
	assert_refused "$1"
}

# weight FOLDED [REGEX [AND_REGEX]]: the weight of the stacks that match. They
# are matched without their weights, so that $ anchors to the leaf.
weight() {
	[[ -r $1 ]] || fail "there is no file $1"
	FIRST=${2:-} SECOND=${3:-} awk '
		{ weight = $NF; sub(/ [^ ]*$/, "") }
		$0 ~ ENVIRON["FIRST"] && $0 ~ ENVIRON["SECOND"] { sum += weight }
		END { printf "%.0f\n", sum }' "$1"
}

# share FOLDED REGEX [AMONG_REGEX]: the same, in percent of all or of some.
share() {
	local part whole

	part=$(weight "$1" "$2" "${3:-}")
	whole=$(weight "$1" "${3:-}")
	((whole > 0)) || fail "no stack in $1 matches /${3:-}/"
	awk "BEGIN { printf \"%.2f\n\", 100 * $part / $whole }"
}
