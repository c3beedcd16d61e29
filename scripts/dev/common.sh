# SPDX-License-Identifier: GPL-2.0-or-later
# What every part of ./dev needs: places, messages, locks and cache entries.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
BUILD=$ROOT/build
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/tickprof
JOBS=${JOBS:-$(nproc)}
BACKPORT_BIN=$CACHE/backports/bin
# depmod and mke2fs are not on an ordinary user's path.
PATH=$BACKPORT_BIN:$PATH:/usr/sbin:/sbin

say() {
	printf 'dev: %s\n' "$*" >&2
}

die() {
	say "$@"
	exit "${DIE_STATUS:-1}"
}

# A short hash of standard input.
digest() {
	local sum

	sum=$(sha256sum)
	echo "${sum:0:12}"
}

# locked FILE COMMAND...: runs COMMAND in a subshell, holding FILE's lock.
locked() {
	local lock=$1

	shift
	[[ -d ${lock%/*} ]] || mkdir -p "${lock%/*}"
	(
		flock 9
		"$@"
	) 9>"$lock"
}

# logged LOG COMMAND...: runs COMMAND quietly, and shows LOG's end if it fails.
logged() {
	local log=$1

	shift
	if ! "$@" >>"$log" 2>&1 </dev/null 9>&-; then
		tail -n 40 "$log" >&2
		die "$1 failed; the whole log is $log"
	fi
}

# cached DIR FILLER ARG...: unless DIR exists, calls FILLER NEW ARG... to fill
# an empty folder, which then becomes DIR. So DIR is never seen half made.
cached() {
	[[ -d $1 ]] || locked "$1.lock" cached_fill "$@"
}

cached_fill() {
	local dir=$1 filler=$2

	shift 2
	[[ -d $dir ]] && return
	rm -rf "$dir.new"
	mkdir "$dir.new"
	"$filler" "$dir.new" "$@"
	mv "$dir.new" "$dir"
}

# Sets the BOARD_ and KERNEL_ variables from tests/board/boards/NAME.board.
board_load() {
	local file=$ROOT/tests/board/boards/$1.board

	[[ -f $file ]] ||
		die "there is no board named '$1'; choose from: $(board_names)"
	BOARD=$1
	KERNEL_NAME=$1
	KERNEL_TARGETS=()
	KERNEL_DEBIAN_ARCH=
	KERNEL_DTB=
	KERNEL_DTB_NODES=()
	BOARD_TIER=all
	BOARD_CHECKS=
	BOARD_COMPAT=
	BOARD_MAX_CPUS=8
	BOARD_MEMORY=512
	BOARD_ICOUNT=0
	BOARD_CMDLINE=
	BOARD_MODULES=()
	BOARD_THIRD_UART=
	# shellcheck source=tests/board/boards/arm.board
	. "$file"
	: "${KERNEL_DEBIAN_ARCH:=${BOARD_DEBIAN_ARCH:-}}"
}

board_names() {
	(cd "$ROOT/tests/board/boards" && grep -L '^BOARD_QEMU=()' -- *.board) |
		sed 's/\.board$//' | sort | paste -sd ' '
}
