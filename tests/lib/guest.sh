# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# The start of every script that a test runs on a board. $BOARD is set, and so is
# $BOARD_CHECKS on a kernel with lockdep and KASAN.

set -e
cd /out

# try NAME COMMAND...: keeps its status and output, for "tried NAME".
try() {
	try_name=/out/$1
	try_status=0
	shift
	"$@" >"$try_name.stdout" 2>"$try_name.stderr" || try_status=$?
	echo $try_status >"$try_name.status"
}

# wait_for COMMAND...: until it succeeds, for a minute of the board's time.
wait_for() {
	wait_tries=6000
	until "$@"; do
		if [ $((wait_tries -= 1)) = 0 ]; then
			echo "gave up waiting for: $*"
			exit 1
		fi
		usleep 10000
	done
}

