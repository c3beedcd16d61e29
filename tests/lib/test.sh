# SPDX-License-Identifier: GPL-2.0-or-later
# The library of every tests/*/NAME.test: cases, scratch space and workloads.
# docs/internals/development.md describes it.

set -eEuo pipefail
shopt -s inherit_errexit

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
STAGE=${STAGE:-$ROOT/build/stage}
TIER=${TIER:-default}
TEST_FILE=$(readlink -f "$0")
if [[ -z ${SCRATCH:-} ]]; then
	SCRATCH=$(mktemp -d)
	SCRATCH_IS_OURS=yes
fi
BIN=$SCRATCH/bin
TARGET_CC=gcc
export PATH=$BIN:$STAGE/bin:$PATH:/usr/sbin:/sbin
export LC_ALL=C.UTF-8
# Keeps a daemon that a test starts here apart from every other.
export TICKPROF_RUN_DIR=$SCRATCH/run
unset DEBUGINFOD_URLS
# As root, tickctl runs a daemon from another user's checkout only if that user
# ran sudo.
((EUID)) || export SUDO_UID=${SUDO_UID:-$(stat -c %u "$ROOT")}
DEFERRED=()
SKIP_STATUS=77

# shellcheck source=tests/lib/assert.sh
. "$ROOT/tests/lib/assert.sh"

# Results go to descriptor 8, past any redirection that a case has made.
exec 8>&1

# note TEXT: a measured figure, shown beside the result.
note() {
	echo "note: $*" >&8
}

skip() {
	note "skipped: $*"
	exit "$SKIP_STATUS"
}

# defer COMMAND...: runs it when this case ends, or from setup, the file.
defer() {
	DEFERRED=("$(printf '%q ' "$@")" "${DEFERRED[@]}")
}

run_deferred() {
	local command

	for command in "${DEFERRED[@]}"; do
		eval "$command" 2>/dev/null || true
	done
}

# wait_for COMMAND...: until it succeeds, for two minutes or $PATIENCE seconds.
wait_for() {
	local deadline=$((SECONDS + ${PATIENCE:-120}))

	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*"
		sleep 0.1
	done
}

# workload NAME [-o PROGRAM] [--cc COMPILER] [FLAG...]
# Builds tests/workloads/NAME.c or .cc with -O2 -g and those flags, as
# $BIN/PROGRAM. That is on the PATH: this machine's, or the board's.
workload() {
	local source=$ROOT/tests/workloads/$1.c program=${1##*/} cc=$TARGET_CC
	local command built

	if [[ -f ${source}c ]]; then
		source+=c
		cc=${cc%gcc}g++
	fi
	shift
	while [[ ${1:-} == -o || ${1:-} == --cc ]]; do
		[[ $1 == -o ]] && program=$2 || cc=$2
		shift 2
	done
	read -ra command <<<"$cc"
	command+=(-O2 -g -D_GNU_SOURCE -I"$ROOT" "$source" "$@")
	built=$(cat - "$source" <<<"${command[*]}" | sha256sum)
	built=$ROOT/build/workloads/${built:0:16}
	if [[ ! -f $built ]] || workload_is_stale "$built"; then
		mkdir -p "${built%/*}"
		"${command[@]}" -MMD -MF "$built.d" -o "$built.$BASHPID"
		mv "$built.$BASHPID" "$built"
	fi
	install -D "$built" "$BIN/$program"
}

# clang_for TRIPLE: prints a clang that links with the libraries of TRIPLE-gcc,
# which on a later Debian than 12 are in the cache.
clang_for() {
	local libgcc

	libgcc=$("$1-gcc" -print-libgcc-file-name)
	echo "clang --target=$1 --gcc-toolchain=$(realpath "${libgcc%/*}/../../../..")"
}

workload_is_stale() {
	local file

	for file in $(<"$1.d"); do
		[[ $file != /* || $file == *: || ! $file -nt $1 ]] || return 0
	done
	return 1
}

report_error() {
	echo "${BASH_SOURCE[1]##*/}:${BASH_LINENO[0]}: status $1: $BASH_COMMAND" >&2
}

run_case() {
	local name=${1#test_} status

	mkdir "$SCRATCH/$name.case"
	set +e
	trap - ERR
	(
		set -e
		DEFERRED=()
		trap run_deferred EXIT
		trap 'report_error $?' ERR
		cd "$SCRATCH/$name.case"
		"$1"
	) >"$SCRATCH/$name.log" 2>&1
	status=$?
	set -e
	case $status in
	0) echo "pass: $name" ;;
	"$SKIP_STATUS") echo "skip: $name" ;;
	*)
		sed 's/^/    /' "$SCRATCH/$name.log"
		echo "fail: $name"
		FAILED=1
		;;
	esac
}

finish_file() {
	local status=$?

	run_deferred
	[[ -z ${SCRATCH_IS_OURS:-} ]] || rm -rf "$SCRATCH"
	exit "$status"
}

# The last line of every test. Calls setup, if there is one, and then each
# function named test_*, in the file's order. $CASES is a regex that picks some.
run_cases() {
	local names name FAILED=0

	mkdir -p "$BIN"
	cd "$SCRATCH"
	trap finish_file EXIT
	trap 'report_error $?' ERR
	[[ $(type -t setup) != function ]] || setup
	mapfile -t names < <({
		sed -n 's/^\s*\(test_\w*\) *().*/\1/p' "$TEST_FILE"
		compgen -A function test_
	} | awk '!seen[$0]++')
	for name in "${names[@]}"; do
		[[ $name =~ ${CASES:-.} ]] || continue
		if [[ $(type -t "$name") == function ]]; then
			run_case "$name"
		else
			# The file defines it under an if, for other boards or tiers.
			echo "skip: ${name#test_} (not for${BOARD:+ $BOARD in} the $TIER tier)"
		fi
	done
	echo "end: all cases ran"
	exit "$FAILED"
}
