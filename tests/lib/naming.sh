# SPDX-License-Identifier: GPL-2.0-or-later
# For tests that give tickprof known addresses in real binaries. Those come from
# binutils, so any architecture can be tested with no board.

# shellcheck source=tests/lib/test.sh
. "$(dirname "${BASH_SOURCE[0]}")/test.sh"

# shellcheck disable=SC2034 # for the tests
TRIPLES=(x86_64-linux-gnu arm-linux-gnueabihf aarch64-linux-gnu
	riscv64-linux-gnu mips-linux-gnu)

# Puts fake_profile and symbolize on the PATH, from the build under test.
naming_tools() {
	local build=${STAGE%/stage} tools=(tests/tools/{fake_profile,symbolize})

	[[ $build != "$ROOT/build" ]] || build+=/host
	flock "$ROOT/build/lock" make -s -C "$build" "${tools[@]}"
	(cd "$build" && cp "${tools[@]}" "$BIN")
}

# program PATH [--cc COMPILER] [FLAG...]: builds the naming workload there.
program() {
	workload naming -o "naming.$BASHPID" "${@:2}"
	mkdir -p "$(dirname "$1")"
	mv "$BIN/naming.$BASHPID" "$1"
}

# offset FILE FUNCTION [BYTES]: the file offset that far into the function.
offset() {
	local found

	found=$(objdump -F --disassemble="$2" "$1" |
		sed -n "s/^[0-9a-f]* <$2> (File Offset: \(.*\)):$/\1/p")
	[[ $found ]] || fail "$1 has no $2"
	printf '0x%x\n' $((found + ${3:-0}))
}

# address FILE SYMBOL [BYTES]: the same as a link address.
address() {
	local found

	found=$(nm "$1" | awk -v name="$2" '$3 == name && !found++ { print $1 }')
	[[ $found ]] || fail "$1 has no $2"
	printf '0x%x\n' $((0x$found + ${3:-0}))
}

size_of() {
	echo $((0x$(nm -S "$1" | awk -v name="$2" '$4 == name { print $2 }')))
}

# tagged TAG [FILE]: the number of the workload's line with that tag.
tagged() {
	grep -n "tag: $1 " "${2:-$ROOT/tests/workloads/naming.c}" | cut -d: -f1
}

# line_address FILE TAG: the first instruction that addr2line puts on that line.
line_address() {
	objdump -d "$1" | sed -n 's/^ *\([0-9a-f]*\):\t.*/\1/p' |
		addr2line -ape "$1" |
		awk -v want="naming.c:$(tagged "$2")$" \
			'$2 ~ want && !found++ { sub(/:/, "", $1); print $1 }'
}

build_id() {
	readelf -n "$1" 2>/dev/null | sed -n 's/.*Build ID: //p'
}

# spin FILE [BOARD_COPY]: profile.tprof, with samples at 3:1 on the first and the
# last byte of hot_a and hot_b, in /bin/app.
spin() {
	local a b

	a=$(offset "$1" hot_a)
	b=$(offset "$1" hot_b)
	fake_profile >profile.tprof <<-END
		file /bin/app ${2:-$1}
		sample 40 $a
		sample 35 $((a + $(size_of "$1" hot_a) - 1))
		sample 15 $b
		sample 10 $((b + $(size_of "$1" hot_b) - 1))
	END
}

# names [OPTION...]: sets STDOUT to the sorted folded stacks, and STDERR.
names() {
	assert_status 0 tickprof export --format folded "$@"
	STDOUT=$(sort <<<"$STDOUT")
}

assert_hot() {
	assert_equal "$STDOUT" "app;hot_a${1:-} 75"$'\n'"app;hot_b${1:-} 25"
}

# assert_right [OPTION...]: the right names, and not a word of warning.
assert_right() {
	names "$@"
	assert_hot
	assert_equal "$STDERR" ''
}

# assert_unnamed REGEX [OPTION...]: all samples stay, with that one warning.
assert_unnamed() {
	names "${@:2}"
	assert_no_match "$STDOUT" '^app;[^[]'
	assert_equal "$(awk '{ sum += $NF } END { print sum }' <<<"$STDOUT")" 100
	assert_match "$STDERR" "$1"
	assert_equal "$(wc -l <<<"$STDERR")" 1 "warnings in: $STDERR"
}

# split_debug FILE DEBUG_FILE [OBJCOPY_FLAG...]: strips it, leaving a debuglink.
split_debug() {
	mkdir -p "$(dirname "$2")"
	objcopy --only-keep-debug "${@:3}" "$1" "$2"
	objcopy --strip-all --add-gnu-debuglink="$2" "$1"
}

# overwrite FILE OFFSET BYTES: BYTES is in printf's escapes.
overwrite() {
	printf '%b' "$3" | dd of="$1" bs=1 seek=$(($2)) conv=notrunc status=none
}

# What sstrip does, to a 64-bit file.
drop_section_headers() {
	strip "$1"
	overwrite "$1" 40 '\0\0\0\0\0\0\0\0'
	overwrite "$1" 60 '\0\0\0\0'
}
