# SPDX-License-Identifier: GPL-2.0-or-later
# What tests/board/NAME.test adds to test.sh. The test runs on this machine,
# once for each board in its header, with that board's name in $BOARD.

# shellcheck source=tests/lib/test.sh
. "$(dirname "${BASH_SOURCE[0]}")/test.sh"

BOARD=${BOARD:-arm}
# Not empty where lockdep and KASAN make all that the kernel does slower.
BOARD_CHECKS=
# shellcheck source=tests/board/boards/arm.board
. "$ROOT/tests/board/boards/$BOARD.board"

# Whatever a test puts in $OVERLAY is laid over the board's root.
OVERLAY=$SCRATCH/overlay
PATH=${PATH#"$BIN":}
BIN=$OVERLAY/bin
TARGET_CC=$BOARD_TRIPLE-gcc
BOOT_OPTIONS=()

# The flags that give a workload frame pointers, where the CPU has them.
case $KERNEL_ARCH in
arm) FRAME_POINTERS=(-marm -mapcs-frame -fno-omit-frame-pointer) ;;
mips) FRAME_POINTERS=() ;;
*) FRAME_POINTERS=(-fno-omit-frame-pointer) ;;
esac

# module NAME...: adds tests/modules/NAME.c to the next boots, for modprobe.
module() {
	local name

	for name; do
		BOOT_OPTIONS+=(--module "$name")
	done
}

# package NAME...: adds Debian's packages, and all they depend on.
package() {
	local name

	for name; do
		BOOT_OPTIONS+=(--package "$name")
	done
}

# board_run OUT [OPTION...] <SCRIPT: ./dev board, with this test's additions.
board_run() {
	cat "$ROOT/tests/lib/guest.sh" - >"$1.sh"
	exec "$ROOT/dev" board "$BOARD" --add "$OVERLAY" --out "$1" \
		--console "$1.console" --timeout 900 --append "BOARD=$BOARD" \
		"${BOOT_OPTIONS[@]}" "${@:2}" "$1.sh" >"$1.log" 8>&-
}

# boot [OPTION...] <SCRIPT: runs SCRIPT on the board, in /out and under set -e,
# and fails if it does. Sets OUT, which holds /out; $OUT.log is the output.
boot() {
	boot_start "$@"
	boot_wait 0
}

# The same in the background, for a test that talks to the board meanwhile.
boot_start() {
	OUT=$(mktemp -d "$PWD/out.XXX")
	SYSROOT=$OUT/sysroot
	(board_run "$OUT" "$@") <&0 &
	BOOT_PID=$!
	defer boot_abandon
}

boot_abandon() {
	[[ -z $BOOT_PID ]] || kill "$BOOT_PID"
}

# boot_wait [STATUS]
boot_wait() {
	local status=0

	wait "$BOOT_PID" || status=$?
	BOOT_PID=
	((status == ${1:-0})) && return
	tail -n 40 "$OUT.log" >&2
	fail "the $BOARD board ended with status $status"
}

# folded NAME [OPTION...]: exports $OUT/NAME.tprof, or the folder $OUT/NAME, as
# folded stacks, and prints the path of the result.
folded() {
	local input=$OUT/$1

	[[ -e $input ]] || input+=.tprof
	tickprof export --format folded --sysroot "$SYSROOT" "${@:2}" "$input" \
		>"$PWD/${1//\//_}.folded"
	echo "$PWD/${1//\//_}.folded"
}

# info NAME JQ_FILTER: something from tickprof info --json.
info() {
	local input=$OUT/$1

	[[ -e $input ]] || input+=.tprof
	tickprof info --json --sysroot "$SYSROOT" "$input" | jq -r "$2"
}

# tried NAME: sets STATUS, STDOUT and STDERR from the board's "try NAME ...".
tried() {
	STATUS=$(<"$OUT/$1.status")
	STDOUT=$(<"$OUT/$1.stdout")
	STDERR=$(<"$OUT/$1.stderr")
}
