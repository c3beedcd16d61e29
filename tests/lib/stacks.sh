# SPDX-License-Identifier: GPL-2.0-or-later
# What the tests of stack walking share.

# shellcheck source=tests/lib/board.sh
. "$(dirname "${BASH_SOURCE[0]}")/board.sh"

# The script that the next boot_recordings runs.
RECORDINGS=
HZ=10000
# Lockdep and KASAN make a sample dearer than that rate allows.
[[ -z $BOARD_CHECKS ]] || HZ=1000

# recording NAME SAMPLES [OPTION...] -- PROGRAM SHAPE [ARGUMENT...]
# The program is told how many milliseconds to run, after its SHAPE. The mips
# board can sample only at its tick, and takes a quarter as many.
# At these rates, copies need a large ring until the daemon has caught up.
recording() {
	local name=$1 milliseconds=$(($2 * 1000 / HZ)) options=(--hz "$HZ")

	[[ $BOARD != mips ]] || milliseconds=$(($2 * 10 / 4)) options=(--tick)
	shift 2
	while [[ $1 != -- ]]; do
		options+=("$1")
		shift
	done
	RECORDINGS+="tickctl record --source driver --buffer-size 8M"
	RECORDINGS+=" ${options[*]} -o $name.tprof"
	RECORDINGS+=" -- $2 $3 $milliseconds ${*:4}"$'\n'
}

# boot_recordings [OPTION...]
boot_recordings() {
	module stack_chain
	boot "$@" <<<"modprobe stack_chain"$'\n'"$RECORDINGS"
	RECORDINGS=
}

# assert_chain FOLDED PERCENT REGEX AMONG WHAT: shows the others if it fails.
assert_chain() {
	sort -t ' ' -k 2 -n -r "$1" | WANTED=$3 AMONG=$4 awk '
		{ line = $0; sub(/ [^ ]*$/, "") }
		$0 ~ ENVIRON["AMONG"] && $0 !~ ENVIRON["WANTED"] && shown++ < 8 {
			print "unwanted: " substr(line, length(line) - 600)
		}'
	assert_at_least "$(share "$1" "$3" "$4")" "$2" "$5"
}

# Builds for the 32-bit tasks of a 64-bit board; empty on the others.
case ${BOARD_COMPAT:-} in
armhf) COMPAT_CC=(--cc arm-linux-gnueabihf-gcc -marm -fno-omit-frame-pointer) ;;
i386) COMPAT_CC=(--cc i686-linux-gnu-gcc -fno-omit-frame-pointer) ;;
*) COMPAT_CC=() ;;
esac

# The outermost frame of a program. PowerPC's entry code jumps, and leaves none.
START='_+start'
[[ $KERNEL_ARCH != powerpc ]] || START=__libc_start_main

# Flags that sign return addresses, on the board that can.
SIGNED=()
[[ $BOARD != arm64-max ]] || SIGNED=(-mbranch-protection=pac-ret+leaf)

# A stripped C library is expected here, so its warning would only be noise.
stacks_of() {
	folded "$1" 2> >(sed '/it is stripped/d' >&2)
}
