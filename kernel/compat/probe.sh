#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Usage: probe.sh PROBES.c OUTPUT.h COMPILER [FLAG...]
#
# Defines TP_HAVE_NAME for each PROBE(NAME) that compiles. One run of the
# compiler answers them all: each probe poses as a file of its own, and has
# failed if the diagnostics mention that file.
set -eu

probes=$1
output=$2
shift 2

names=$(sed -n 's/^PROBE(\([A-Z0-9_]*\)).*/\1/p' "$probes")
limit=-fmax-errors=0
if "$@" -dM -E -x c /dev/null | grep -q __clang__; then
	limit=-ferror-limit=0
fi
errors=$(awk -F'[()]' '/^PROBE\(/ { print "#line 1 \"probe-" $2 "\"" } 1' \
	"$probes" | LC_ALL=C "$@" -w "$limit" -fsyntax-only -x c - 2>&1) || :

failed() {
	case $errors in
	*"probe-$1:"*) return 0 ;;
	esac
	return 1
}

if failed MUST_PASS || ! failed MUST_FAIL; then
	printf '%s\n' "$errors" >&2
	echo "$0: cannot probe this kernel's headers with $1;" \
		"run 'make modules_prepare' in its tree" >&2
	exit 1
fi

for name in $names; do
	failed "$name" || echo "#define TP_HAVE_$name 1"
done >"$output"
