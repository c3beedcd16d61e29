# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh disable=SC2016
# Runs the applets of the BusyBox in $1 on its own bytes, with a scale of $2.
"$1" seq $(($2 * 300)) >/tmp/numbers
"$1" awk '{ sum[$1 % 97] += sqrt($1) } END { for (k in sum) print k, sum[k] }' /tmp/numbers
"$1" sed 's/\([0-9]\)\([0-9]\)/\2\1/g' /tmp/numbers | "$1" sort | "$1" uniq -c
"$1" head -c $(($2 * 10000)) "$1" | "$1" gzip | "$1" gunzip | "$1" sha256sum
i=0
while [ $((i += 1)) -lt $(($2 * 30)) ]; do
	echo "${i#1}" >/tmp/last
done
